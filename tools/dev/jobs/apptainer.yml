# Run every nsp tool in the image, with no network and a read-only home directory.
runners:
  local: {load: "galaxy.jobs.runners.local:LocalJobRunner", workers: 4}
execution:
  default: apptainer
  environments:
    local: {runner: local}
    apptainer:
      runner: local
      require_container: true
      singularity_enabled: true
      singularity_cmd: apptainer
      singularity_run_extra_arguments: --no-privs --net --network none
      container_override: [{type: singularity, identifier: "@IMAGE_PATH@"}]
      singularity_volumes: $defaults,@WORK_DIRECTORY@/tools:ro,@WORK_DIRECTORY@/models:ro
      # Galaxy sets HOME to this. With --no-privs, the directory's mode also applies to root.
      env: [{name: _GALAXY_JOB_HOME_DIR, value: "@WORK_DIRECTORY@/home"}]
tools:
  - {class: local, environment: local}
