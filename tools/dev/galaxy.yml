# A development Galaxy. Paths are relative to the work directory, to which this file is copied.
galaxy:
  data_dir: state
  managed_config_dir: state/config
  tool_config_file: builtin_tool_conf.xml,tool_conf.xml
  tool_data_path: state/tool-data
  tool_data_table_config_path: tool_data_table_conf.xml,tools/nsp/tool_data_table_conf.xml.test
  data_manager_config_file: tools/data_manager_nsp/data_manager_conf.xml
  job_config_file: job_conf.yml
  admin_users: planemo@galaxyproject.org
  outputs_to_working_directory: true
  enable_celery_tasks: true
  metadata_strategy: directory_celery
  log_level: INFO
  # Concurrent tests can hold SQLite's write lock for longer than the default timeout of 5 s.
  database_connection: sqlite:///state/universe.sqlite?isolation_level=IMMEDIATE&timeout=120
  # Disable every feature that uses the network.
  tool_sheds_config_file: tool_sheds_conf.xml
  conda_auto_init: false
  conda_auto_install: false
  dependency_resolvers: []
  involucro_auto_init: false
  enable_mulled_containers: false
  edam_panel_views: ""
  tool_training_recommendations: false
  container_resolvers:
    - {type: explicit_singularity}
