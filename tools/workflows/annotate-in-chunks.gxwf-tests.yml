- doc: An id that repeats across two chunks
  job:
    proteome: {class: File, path: test-data/duplicate-ids.fasta, filetype: fasta}
    residues_in_a_chunk: 110
    organism: animal
    model: tiny
  outputs:
    residues:
      asserts:
        - {that: has_n_lines, n: 209}
        - {that: has_line_matching, expression: 'p\t28\tA\t[\d.]+\t[\d.]+\t[HEC]\t.*'}
    proteins:
      asserts:
        - {that: has_text_matching, expression: '^id\t.*\np\t.*\np_2\t.*\nq\t.*\n$'}
    localization:
      asserts:
        - {that: has_n_lines, n: 4}
