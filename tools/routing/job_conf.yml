# Galaxy's job configuration, with TPV as the dispatcher. If you already use TPV, add only
# the two tpv_config_files to your dispatcher.
runners:
  local: {load: "galaxy.jobs.runners.local:LocalJobRunner", workers: 4}
  slurm: {load: "galaxy.jobs.runners.slurm:SlurmJobRunner"}
execution:
  default: local
  environments:
    local: {runner: local}
    tpv_dispatcher:
      runner: dynamic
      type: python
      function: map_tool_to_destination
      rules_module: tpv.rules
      tpv_config_files: [config/tpv_rules.yml, config/tpv_destinations.yml]
tools:
  - {id: nsp_structure, environment: tpv_dispatcher}
  - {id: nsp_localize, environment: tpv_dispatcher}
  - {id: nsp_annotate, environment: tpv_dispatcher}
  - {id: nsp_reference, environment: tpv_dispatcher}
  - {id: nsp_split, environment: tpv_dispatcher}
  - {id: nsp_merge, environment: tpv_dispatcher}
  - {id: nsp_extract, environment: tpv_dispatcher}
  - {id: nsp_compare, environment: tpv_dispatcher}
  - {id: nsp_install_model, environment: tpv_dispatcher}
  - {id: nsp_install_reference, environment: tpv_dispatcher}
