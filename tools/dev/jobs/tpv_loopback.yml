# Two partitions of one node. The partition `gpu` has no GPU; it only shows the routing.
global:
  context:
    nsp_gpu_from_bytes: 2000
destinations:
  cpu:
    runner: slurm
    max_accepted_gpus: 0
    scheduling:
      require: [nsp]
    params: {shell_plugin: LocalShell, job_plugin: Slurm, job_partition: cpu}
  gpu:
    inherits: cpu
    min_accepted_gpus: 1
    max_accepted_gpus: 1
    params: {job_partition: gpu}
