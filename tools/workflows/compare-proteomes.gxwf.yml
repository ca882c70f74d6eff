class: GalaxyWorkflow
label: "nsp: compare proteomes by localization"
doc: >-
  Localizes each proteome of a collection, and writes a table of classes by proteome.
license: MIT
creator:
  - {class: Organization, name: The nsp project}
inputs:
  proteomes:
    type: collection
    collection_type: list
    doc: A protein FASTA file for each proteome, plain or gzipped.
  organism:
    type: string
    restrictOnConnections: true
    doc: Excludes the compartments that the organism lacks.
  model:
    type: string
    restrictOnConnections: true
    doc: A model that is installed on this server.
outputs:
  localization: {outputSource: localize/localization}
  notices: {outputSource: localize/notices}
  comparison: {outputSource: compare/comparison}
steps:
  localize:
    doc: One job per proteome.
    tool_id: nsp_localize
    tool_version: 0.2.0+galaxy0
    in: {input: proteomes, organism: organism, model: model}
    state:
      input: {__class__: ConnectedValue}
      organism: {__class__: ConnectedValue}
      model: {__class__: ConnectedValue}
      format: [tsv]
      advanced:
        method: {name: auto}
        reference: {source: default}
        min_reliability: 80
        organism_table: null
        precision: auto
        strict: false
  compare:
    doc: The collection's identifiers become the column names.
    tool_id: nsp_compare
    tool_version: 0.2.0+galaxy0
    in: {tables: localize/localization}
    state:
      tables: {__class__: ConnectedValue}
      min_reliability: 0
      percent: false
    out:
      comparison: {rename: classes by proteome}
