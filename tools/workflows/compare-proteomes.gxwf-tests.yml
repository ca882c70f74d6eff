- doc: Names with quotes, spaces and $(...) stay text
  job:
    proteomes:
      class: Collection
      collection_type: list
      elements:
        - {class: File, identifier: "it's \"A\" $(id)", path: test-data/located.fasta, filetype: fasta}
        - {class: File, identifier: strain B, path: test-data/clean.fasta.gz, filetype: fasta.gz}
    organism: animal
    model: tiny
  outputs:
    comparison:
      asserts:
        - {that: has_line, line: "localization\tit's \"A\" $(id)\tstrain B"}
        - {that: has_line_matching, expression: 'plasma membrane\t1\t0'}
