- doc: A workflow that was saved with the tools of release 0.1.0 runs
  job:
    proteome: {class: File, path: ../../../test-data/located.fasta, filetype: fasta}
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
