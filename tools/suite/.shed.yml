name: suite_nsp
owner: nsp
type: repository_suite_definition
description: The nsp tools, with their data managers
long_description: >-
  Installs the repositories nsp and data_manager_nsp.
homepage_url: https://example.org/nsp
remote_repository_url: https://example.org/nsp/tree/main/tools/suite
categories: [Sequence Analysis, Proteomics]
