# Destinations for nsp jobs, with Slurm and Apptainer. Set the partitions and paths.
# The required tags keep other tools off these destinations, and nsp jobs on them.
destinations:
  nsp_container:
    abstract: true
    max_accepted_gpus: 0
    scheduling:
      require: [nsp]
    params:
      singularity_enabled: true
      singularity_cmd: apptainer
      container_override:
        - type: singularity
          identifier: /data/nsp/images/nsp-{tool.version.split('+')[0]}-cpu.sif

  nsp_cpu:
    inherits: nsp_container
    runner: slurm
    params:
      native_specification: --cpus-per-task={cores} --mem={round(mem * 1024)}
      # Optional caches of results and of compiled kernels. The first is an SQLite file, so use
      # a disk that is local to the node.
      # singularity_volumes: $defaults,/local/nsp-cache:rw
      # singularity_env_NSP_CACHE: /local/nsp-cache
      # singularity_env_NUMBA_CACHE_DIR: /local/nsp-cache/numba
      # singularity_env_TRITON_CACHE_DIR: /local/nsp-cache/triton

  nsp_gpu:
    inherits: nsp_cpu
    min_accepted_gpus: 1
    max_accepted_gpus: 1
    params:
      native_specification: --partition=gpu --gres=gpu:{gpus} --cpus-per-task={cores} --mem={round(mem * 1024)}
      singularity_run_extra_arguments: --nv
      # If the partition has V100 or older cards, use the image `-cuda126.sif`.
      container_override:
        - type: singularity
          identifier: /data/nsp/images/nsp-{tool.version.split('+')[0]}-cuda.sif
      # A job without a usable GPU fails, instead of reserving the card while it runs on the CPU.
      singularity_env_NSP_DEVICE: cuda
      # Galaxy clears the container's environment, which would expose every GPU of the node.
      singularity_env_CUDA_VISIBLE_DEVICES: $CUDA_VISIBLE_DEVICES

  # The model data manager downloads, so it runs on Galaxy's host and not on a compute node.
  nsp_download:
    inherits: nsp_container
    runner: local
    scheduling:
      require: [nsp-download]
    # Behind a proxy with a private certificate authority, or with a Hugging Face mirror:
    # params:
    #   singularity_volumes: $defaults,/etc/ssl/certs/ca-certificates.crt:ro
    #   singularity_env_SSL_CERT_FILE: /etc/ssl/certs/ca-certificates.crt
    #   singularity_env_HTTPS_PROXY: http://proxy.example.org:3128
    #   singularity_env_HF_ENDPOINT: https://mirror.example.org
