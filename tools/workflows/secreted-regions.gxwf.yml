class: GalaxyWorkflow
label: "nsp: exposed and disordered regions of secreted proteins"
doc: >-
  Selects the reliably secreted proteins, and writes their exposed and disordered
  regions as FASTA. No region includes a signal peptide.
license: MIT
creator:
  - {class: Organization, name: The nsp project}
inputs:
  proteome:
    type: data
    format: [fasta, fasta.gz, genbank, genbank.gz, embl, gff3, gff3.gz, swiss]
    doc: Protein sequences, or an annotated genome.
  organism:
    type: string
    restrictOnConnections: true
    doc: Excludes the compartments that the organism lacks.
  model:
    type: string
    restrictOnConnections: true
    doc: A model that is installed on this server.
outputs:
  secreted: {outputSource: join/out_file1}
  exposed: {outputSource: exposed/sequences}
  disordered: {outputSource: disordered/sequences}
  notices: {outputSource: annotate/notices}
steps:
  annotate:
    doc: Predict structure and localization.
    tool_id: nsp_annotate
    tool_version: 0.2.0+galaxy0
    in: {input: proteome, organism: organism, model: model}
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
  filter:
    doc: Keep the secreted proteins with a reliability of 80 or more.
    tool_id: Filter1
    tool_version: 1.1.1
    in: {input: annotate/localization}
    state:
      input: {__class__: ConnectedValue}
      cond: "c3=='secreted' and c4>=80"
      header_lines: 1
    out:
      out_file1: {hide: true}
  join:
    doc: Add each protein's structure summary.
    tool_id: join1
    tool_version: 2.1.3
    in: {input1: filter/out_file1, input2: annotate/proteins}
    state:
      input1: {__class__: ConnectedValue}
      field1: "1"
      input2: {__class__: ConnectedValue}
      field2: "1"
      unmatched: ""
      partial: ""
      fill_empty_columns: {fill_empty_columns_switch: no_fill}
      header: "-H"
    out:
      out_file1: {rename: secreted proteins}
  exposed:
    doc: Write the regions of exposed residues.
    tool_id: nsp_extract
    tool_version: 0.2.0+galaxy0
    in: {source: annotate/residues, only: join/out_file1}
    state:
      source: {__class__: ConnectedValue}
      only: {__class__: ConnectedValue}
      locations: null
      min_reliability: 0
      region: {kind: exposed, cutoff: 0.25, outside: false, min_length: 10, max_gap: 1, whole: false}
    out:
      sequences: {rename: exposed regions}
  disordered:
    doc: Write the regions of disordered residues.
    tool_id: nsp_extract
    tool_version: 0.2.0+galaxy0
    in: {source: annotate/residues, only: join/out_file1}
    state:
      source: {__class__: ConnectedValue}
      only: {__class__: ConnectedValue}
      locations: null
      min_reliability: 0
      region: {kind: disordered, cutoff: 0.5, min_length: 10, max_gap: 0, whole: false}
    out:
      sequences: {rename: disordered regions}
