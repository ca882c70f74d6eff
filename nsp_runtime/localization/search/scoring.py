"""Integer residue codes, BLOSUM62 scores and background frequencies."""

import numpy as np
from Bio.Align import substitution_matrices
from numpy.typing import NDArray

RESIDUES = "ARNDCQEGHILKMFPSTWYV"
"""The standard residues, in the column order of PSI-BLAST's profiles."""
NONSTANDARD_CODE = len(RESIDUES)

_CODE_TABLE = bytes((RESIDUES + chr(byte)).index(chr(byte)) for byte in range(256))
_BLOSUM62 = substitution_matrices.load("BLOSUM62")

SUBSTITUTION_SCORES = np.array(
    [[_BLOSUM62[row, column] for column in RESIDUES] for row in RESIDUES + "X"]
)
"""BLOSUM62 in half bits. The last row applies to all nonstandard residues."""

# Robinson and Robinson (1991), as used by BLAST.
BACKGROUND_FREQUENCIES = np.array([
    0.07805, 0.05129, 0.04487, 0.05364, 0.01925, 0.04264, 0.06295,
    0.07377, 0.02199, 0.05142, 0.09019, 0.05744, 0.02243, 0.03856,
    0.05203, 0.07120, 0.05841, 0.01330, 0.03216, 0.06441,
])  # fmt: skip


def encode_residues(sequence: str) -> NDArray[np.uint8]:
    """Map each residue to its index in `RESIDUES`, or to `NONSTANDARD_CODE`."""
    return np.frombuffer(sequence.encode("ascii").translate(_CODE_TABLE), np.uint8)
