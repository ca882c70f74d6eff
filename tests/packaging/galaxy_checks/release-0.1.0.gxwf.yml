# The workflow secreted-regions, unchanged from release 0.1.0.
class: GalaxyWorkflow
label: "nsp: exposed and disordered regions of secreted proteins"
doc: >-
  Picks the confidently secreted proteins, and writes their exposed and disordered
  regions as FASTA for the next tool. A region at the very start is often the signal
  peptide, which the mature protein lacks.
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
    doc: It rules out compartments that the organism lacks.
  model:
    type: string
    restrictOnConnections: true
    doc: One of the models on this server.
outputs:
  secreted: {outputSource: join/out_file1}
  exposed: {outputSource: exposed/sequences}
  disordered: {outputSource: disordered/sequences}
  notices: {outputSource: annotate/notices}
steps:
  annotate:
    doc: Predict structure and localization.
    tool_id: nsp_annotate
    tool_version: 0.1.0+galaxy0
    in: {input: proteome, organism: organism, model: model}
    state: {format: [tsv]}
  filter:
    doc: Keep the secreted proteins with a reliability of 80 or more.
    tool_id: Filter1
    tool_version: 1.1.1
    in: {input: annotate/localization}
    state: {cond: "c3=='secreted' and c4>=80", header_lines: 1}
    out:
      out_file1: {hide: true}
  join:
    doc: Add each protein's description and shares.
    tool_id: join1
    tool_version: 2.1.3
    in: {input1: filter/out_file1, input2: annotate/proteins}
    state: {field1: "1", field2: "1", header: "-H"}
    out:
      out_file1: {rename: secreted proteins}
  exposed:
    doc: Stretches of exposed residues.
    tool_id: nsp_extract
    tool_version: 0.1.0+galaxy0
    in: {source: annotate/residues, only: join/out_file1}
    state: {region: {kind: exposed, cutoff: 0.25, min_length: 10, max_gap: 1}}
    out:
      sequences: {rename: exposed regions}
  disordered:
    doc: Stretches of disordered residues.
    tool_id: nsp_extract
    tool_version: 0.1.0+galaxy0
    in: {source: annotate/residues, only: join/out_file1}
    state: {region: {kind: disordered, cutoff: 0.5, min_length: 10, max_gap: 0}}
    out:
      sequences: {rename: disordered regions}
