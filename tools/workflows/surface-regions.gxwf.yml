class: GalaxyWorkflow
label: "nsp: surface-exposed regions of a genome's exported proteins"
doc: >-
  Annotates the genes of a genome, and writes the exposed, outward-facing regions of its
  secreted and cell-surface proteins as FASTA.
license: MIT
creator:
  - {class: Organization, name: The nsp project}
inputs:
  genome:
    type: data
    format: [genbank, genbank.gz, embl, gff3, gff3.gz]
    doc: An annotated genome. A GFF3 file must include its sequence.
  organism:
    type: string
    restrictOnConnections: true
    doc: Excludes the compartments that the organism lacks.
  model:
    type: string
    restrictOnConnections: true
    doc: A model that is installed on this server.
outputs:
  surface_regions: {outputSource: extract/sequences}
  summary: {outputSource: annotate/summary}
  annotated_genes: {outputSource: annotate/genome}
  notices: {outputSource: annotate/notices}
steps:
  annotate:
    doc: Predict structure features, topology and localization.
    tool_id: nsp_annotate
    tool_version: 0.2.0+galaxy0
    in: {input: genome, organism: organism, model: model}
    state:
      input: {__class__: ConnectedValue}
      organism: {__class__: ConnectedValue}
      model: {__class__: ConnectedValue}
      format: [tsv, genome]
      advanced:
        method: {name: auto}
        reference: {source: default}
        min_reliability: 80
        organism_table: null
        precision: auto
        strict: false
  extract:
    doc: Write the regions of the proteins whose localization has a reliability of 70 or more.
    tool_id: nsp_extract
    tool_version: 0.2.0+galaxy0
    in: {source: annotate/residues, only: annotate/summary}
    state:
      source: {__class__: ConnectedValue}
      only: {__class__: ConnectedValue}
      locations: [secreted, outer membrane, cell wall, fimbrium, plasma membrane]
      min_reliability: 70
      region: {kind: exposed, cutoff: 0.25, outside: true, min_length: 8, max_gap: 2, whole: false}
    out:
      sequences: {rename: surface-exposed regions}
