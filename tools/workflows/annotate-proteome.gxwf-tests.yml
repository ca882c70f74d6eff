- doc: Four human proteins
  job:
    proteome: {class: File, path: test-data/located.fasta, filetype: fasta}
    organism: animal
    model: tiny
  outputs:
    locations:
      asserts:
        - {that: has_line_matching, expression: 'localization\t.+: localization'}
        - {that: has_line_matching, expression: 'secreted\t2'}
    go_pairs:
      asserts:
        - {that: has_line_matching, expression: 'P07305\tGO:0005634'}
    regions:
      asserts:
        - {that: has_line_matching, expression: 'P30556\tnsp\tpeptide_helix\t.*'}
