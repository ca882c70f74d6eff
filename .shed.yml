# Before publishing, set `owner` and the two URLs, here and in tools/.
name: nsp
owner: nsp
description: Protein structure features, membrane topology and subcellular localization from sequence alone
long_description: >-
  Open implementations of NetSurfP-3.0 and LocTree3, with tools to split, merge,
  compare and extract their results.
type: unrestricted
homepage_url: https://example.org/nsp
remote_repository_url: https://example.org/nsp/tree/main
categories: [Sequence Analysis, Proteomics]
include:
  - source: [tools/*.xml, tools/*.sample, tools/*.test, tools/tool-data/*]
    strip_components: 1
  - test-data/**
