"""`structure.netsurfp.txt`: the ten tab-separated columns of NetSurfP-3.0."""

import numpy as np

from nsp_runtime.io.tables import format_field
from nsp_runtime.structure.states import compute_state_mask
from nsp_runtime.structure.writers.batches import Predictions, ResidueTableWriter
from nsp_runtime.tasks.residue_table import ResidueRows

# Downstream scripts skip NetSurfP-3.0's preamble by its line count: 21 lines, of which
# the first is empty. `nsp merge` requires the same text in all parts.
_PREAMBLE = """
# Predicted by {program}.
#
# nsp is an independent implementation of NetSurfP-3.0, with its own weights.
# Its numbers differ from those of the original program. The method is from:
#
#   Hoie et al. 2022, Nucleic Acids Research, doi:10.1093/nar/gkac439
#
# One row a residue, in the order of the input.
# Fields are separated by tabs.
#
# Column 1: E (exposed) if column 5 is 0.25 or more, else B (buried)
# Column 2: residue letter
# Column 3: protein id
# Column 4: position, from 1
# Column 5: relative solvent accessibility, 0 to 1
# Column 6: accessible area, in square angstroms
# Column 7: always 0.0
# Column 8: probability of helix
# Column 9: probability of strand
# Column 10: probability of coil
"""


class NetsurfpWriter(ResidueTableWriter):
    def format_header(self) -> str:
        return _PREAMBLE.format(program=self._metadata.program)

    def format_proteins(self, predictions: Predictions) -> list[memoryview]:
        proteins = [prediction.protein for prediction in predictions]
        rsa = np.concatenate([prediction.rsa for prediction in predictions])
        burial = np.where(compute_state_mask("exposed", rsa), b"E", b"B")
        rows = ResidueRows([len(protein.sequence) for protein in proteins])
        rows.add_characters([burial.tobytes().decode()])
        rows.add_characters(protein.sequence for protein in proteins)
        rows.add_ids(format_field(protein.id) for protein in proteins)
        rows.add_positions()
        rows.add_fractions([rsa])
        rows.add_measurements([prediction.asa for prediction in predictions])
        rows.add_constant("0.0")
        rows.add_fractions([prediction.q3_prob for prediction in predictions])
        return rows.join_columns()
