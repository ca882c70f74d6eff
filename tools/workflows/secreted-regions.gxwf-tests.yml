- doc: Selects growth hormone and lysozyme, but not a receptor or a histone
  job:
    proteome: {class: File, path: test-data/located.fasta, filetype: fasta}
    organism: animal
    model: tiny
  outputs:
    secreted:
      asserts:
        - {that: has_n_lines, n: 3}
        - {that: has_line_matching, expression: 'P61626\t.*\tsecreted\t148\t.*'}
    exposed:
      asserts:
        - {that: has_line_matching, expression: '>P01241:\d+-\d+ exposed'}
        - {that: not_has_text, text: P07305}
    disordered:
      asserts:
        - {that: not_has_text, text: P07305}
