# A site's own TPV configuration: a default tool, and destinations without tags.
global:
  default_inherits: default
tools:
  default:
    abstract: true
    cores: 2
    mem: 8
    gpus: 0
destinations:
  site_cpu:
    runner: slurm
  site_gpu:
    runner: slurm
    min_accepted_gpus: 1
    max_accepted_gpus: 4
