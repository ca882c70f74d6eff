class: GalaxyWorkflow
label: "nsp: annotate a large proteome in chunks"
doc: >-
  Splits a proteome into chunks of equal residue count, annotates them in parallel, and
  merges the tables.
license: MIT
creator:
  - {class: Organization, name: The nsp project}
inputs:
  proteome:
    type: data
    format: [fasta, fasta.gz]
    doc: Protein sequences.
  organism:
    type: string
    restrictOnConnections: true
    doc: Excludes the compartments that the organism lacks.
  model:
    type: string
    restrictOnConnections: true
    doc: A model that is installed on this server.
  residues_in_a_chunk:
    type: int
    default: 1000000
    doc: The approximate maximum number of residues per chunk.
outputs:
  residues: {outputSource: merge_residues/merged}
  proteins: {outputSource: merge_proteins/merged}
  localization: {outputSource: merge_localization/merged}
  notices: {outputSource: split/notices}
  run_records: {outputSource: annotate/run}
steps:
  split:
    doc: Repair the records, make ids unique and split.
    tool_id: nsp_split
    tool_version: 0.2.0+galaxy0
    in: {input: proteome, residues: residues_in_a_chunk}
    state:
      input: {__class__: ConnectedValue}
      residues: {__class__: ConnectedValue}
      strict: false
    out:
      chunks: {hide: true}
  annotate:
    doc: One job per chunk.
    tool_id: nsp_annotate
    tool_version: 0.2.0+galaxy0
    in: {input: split/chunks, organism: organism, model: model}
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
    out:
      residues: {hide: true}
      proteins: {hide: true}
      summary: {hide: true}
      localization: {hide: true}
      notices: {hide: true}
  merge_residues:
    doc: Merge the chunks' residue tables.
    tool_id: nsp_merge
    tool_version: 0.2.0+galaxy0
    in: {parts: annotate/residues}
    state:
      parts: {__class__: ConnectedValue}
      run_records: null
    out:
      merged: {rename: residues}
  merge_proteins:
    doc: Merge the chunks' protein tables.
    tool_id: nsp_merge
    tool_version: 0.2.0+galaxy0
    in: {parts: annotate/proteins}
    state:
      parts: {__class__: ConnectedValue}
      run_records: null
    out:
      merged: {rename: proteins}
  merge_localization:
    doc: Merge the chunks' localization tables.
    tool_id: nsp_merge
    tool_version: 0.2.0+galaxy0
    in: {parts: annotate/localization}
    state:
      parts: {__class__: ConnectedValue}
      run_records: null
    out:
      merged: {rename: localization}
