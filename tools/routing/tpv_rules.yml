# The resources of each nsp job. Memory is in GB.
global:
  context:
    # Two CPU cores need about ten minutes for this much FASTA. A chunk from `nsp split`
    # is at least five times as large, unless it is the only chunk.
    nsp_gpu_from_bytes: 100000

tools:
  (.*/)?nsp_(structure|localize|annotate|extract|compare|split|merge|reference|install_model|install_reference)(/.*)?$:
    cores: 1
    gpus: 0
    # Doubled on each resubmission. Exhausted GPU memory is no reason to resubmit.
    mem: 4 * 2 ** sum(entry.state == "resubmitted" for entry in getattr(job, "state_history", []))
    scheduling:
      require: [nsp]
    resubmit:
      with_more_memory:
        condition: memory_limit_reached and attempt <= 2
        destination: tpv_dispatcher

  (.*/)?nsp_install_model(/.*)?$:
    scheduling:
      require: [nsp-download]

  (.*/)?nsp_(structure|localize|annotate)(/.*)?$:
    cores: 4
    rules:
      - id: nsp_gpu_for_large_input
        # TPV estimates the decompressed size. Three localization methods use no encoder.
        if: |
          helpers.get_input_size(job, "input") * 2**30 >= nsp_gpu_from_bytes and not (
              "nsp_localize" in tool.id and any(
                  helpers.job_args_match(job, app, {"advanced": {"method": {"name": name}}})
                  for name in ("homology", "loctree3", "loctree2")
              )
          )
        gpus: 1
        mem: 12 * 2 ** sum(entry.state == "resubmitted" for entry in getattr(job, "state_history", []))
