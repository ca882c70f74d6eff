class: GalaxyWorkflow
label: "nsp: annotate a proteome"
doc: >-
  Structure features and localization, with reports, regions, GO pairs for enrichment
  and protein counts by localization.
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
  summary: {outputSource: annotate/summary}
  residues: {outputSource: annotate/residues}
  proteins: {outputSource: annotate/proteins}
  localization: {outputSource: annotate/localization}
  regions: {outputSource: annotate/gff3}
  go_pairs: {outputSource: annotate/go}
  pdf_report: {outputSource: annotate/pdf}
  interactive_report: {outputSource: annotate/html}
  notices: {outputSource: annotate/notices}
  locations: {outputSource: count/comparison}
steps:
  annotate:
    doc: Predict structure features and localization.
    tool_id: nsp_annotate
    tool_version: 0.2.0+galaxy0
    in: {input: proteome, organism: organism, model: model}
    state:
      input: {__class__: ConnectedValue}
      organism: {__class__: ConnectedValue}
      model: {__class__: ConnectedValue}
      format: [tsv, pdf, html, gff3, go]
      advanced:
        method: {name: auto}
        reference: {source: default}
        min_reliability: 80
        organism_table: null
        precision: auto
        strict: false
    out:
      localization: {rename: "#{input}: localization"}
  count:
    doc: Count the proteins of each class.
    tool_id: nsp_compare
    tool_version: 0.2.0+galaxy0
    in: {tables: annotate/localization}
    state:
      tables: {__class__: ConnectedValue}
      min_reliability: 0
      percent: false
    out:
      comparison: {rename: proteins by location}
