name: data_manager_nsp
owner: nsp
description: Installs models and references for the nsp tools
long_description: >-
  Data managers that fill the data tables nsp_models and nsp_references.
type: unrestricted
homepage_url: https://example.org/nsp
remote_repository_url: https://example.org/nsp/tree/main/tools/data_managers
categories: [Data Managers]
include:
  - data_manager_conf.xml
  - data_manager/*
  - source: [../*.sample, ../*.test, ../tool-data/*, ../test-data/*.loc, ../test-data/located.fasta]
    strip_components: 1
