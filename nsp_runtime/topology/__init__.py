"""Signal peptides, membrane segments and GPI anchors."""
