biolib_version: 2
description_file: README.md
main_output_file: /report.html

modules:
  main:
    image: local-docker://localhost/nsp:0.2.0-cpu
    command: nsp annotate --model model --output output --format tsv,json,html,pdf
    working_directory: /home/biolib/
    default_machine: cpu.xlarge
    source_files:
      - COPY /model/ /home/biolib/model/
    input_files:
      - COPY / /home/biolib/
    output_files:
      - COPY /home/biolib/output/ /

arguments:
  - key: --input
    description: Protein sequences, in FASTA
    type: sequence
    required: true
  - key: --organism
    description: Organism
    type: dropdown
    required: true
    options:
      Animal: animal
      Fungus: fungus
      Plant or alga: plant
      Other eukaryote, or mixed eukaryotes: eukaryota
      Gram-negative bacterium: gram-negative
      Gram-positive bacterium without an outer membrane (not mycobacteria): gram-positive
      Mycobacterium or Corynebacterium; other or mixed bacteria: bacteria
      Archaeon: archaea
