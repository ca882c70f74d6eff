"""The maximum accessible surface area of each residue."""

from statistics import mean

import numpy as np
from Bio.Data.IUPACData import extended_protein_values, protein_letters_3to1
from Bio.Data.PDBData import residue_sasa_scales
from numpy.typing import NDArray

from nsp_runtime.sequences.alphabet import encode_ascii

# Biopython names the theoretical maxima of Tien et al. 2013 after the last author.
_TIEN_AREAS = {
    protein_letters_3to1[name.title()]: area
    for name, area in residue_sasa_scales["Wilke"].items()
}
STANDARD_RESIDUES = "".join(_TIEN_AREAS)
_RESIDUE_ALTERNATIVES = extended_protein_values | {"U": "C", "O": "K"}
_MAX_ASA_BY_BYTE = np.array(
    [
        mean(
            _TIEN_AREAS[residue]
            for residue in _RESIDUE_ALTERNATIVES.get(chr(byte), STANDARD_RESIDUES)
        )
        for byte in range(128)
    ]
)


def get_max_asa(sequence: str) -> NDArray[np.float64]:
    """In square angstroms. An ambiguous letter gets the mean of its alternatives."""
    return _MAX_ASA_BY_BYTE[encode_ascii(sequence)]
