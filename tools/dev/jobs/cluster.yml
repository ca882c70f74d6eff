# The TPV rules of tools/routing, with a local Slurm cluster and an embedded Pulsar.
runners:
  local: {load: "galaxy.jobs.runners.local:LocalJobRunner", workers: 2}
  slurm: {load: "galaxy.jobs.runners.cli:ShellJobRunner"}
  pulsar:
    load: galaxy.jobs.runners.pulsar:PulsarEmbeddedJobRunner
    pulsar_app_config:
      staging_directory: state/pulsar_staging
      persistence_directory: state/pulsar_persist
      conda_auto_init: false
      conda_auto_install: false
      tool_dependency_dir: none
execution:
  default: tpv_dispatcher
  environments:
    local: {runner: local}
    pulsar:
      runner: pulsar
      remote_metadata: false
      default_file_action: copy
      dependency_resolution: none
    tpv_dispatcher:
      runner: dynamic
      type: python
      function: map_tool_to_destination
      rules_module: tpv.rules
      tpv_config_files: [source/tools/routing/tpv_rules.yml, jobs/tpv_loopback.yml]
tools:
  - {class: local, environment: local}
  - {id: nsp_structure, environment: pulsar}
