- doc: Selects the outer membrane protease Pla of a Yersinia plasmid, but not its transposase
  job:
    genome: {class: File, path: test-data/plasmid.gb, filetype: genbank}
    organism: gram-negative
    model: random
  outputs:
    surface_regions:
      asserts:
        - {that: has_line_matching, expression: '>YP_pPCP08:\d+-\d+ exposed,outside'}
        - {that: not_has_text, text: YP_pPCP01}
        # The signal peptide is in no region.
        - {that: not_has_text, text: 'YP_pPCP08:1-'}
    annotated_genes:
      asserts:
        - {that: has_text, text: "\tCDS\t", n: 10}
