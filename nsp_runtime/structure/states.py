"""Which residues are in each of `STATES`, from the values of one table column."""

import numpy as np

from nsp_runtime.sequences.alphabet import encode_ascii
from nsp_runtime.structure.labels import DISORDER_CUTOFF, EXPOSED_RSA
from nsp_runtime.tasks.regions import Mask
from nsp_runtime.tasks.residue_table import Floats

Q3_STATE_LABELS = {"helix": "H", "strand": "E", "coil": "C"}
STATE_COLUMNS = dict.fromkeys(Q3_STATE_LABELS, "q3") | {
    "exposed": "rsa",
    "disordered": "disorder",
}
"""The column of `residues.tsv`, and the attribute of a prediction, for each state."""
_DEFAULT_CUTOFFS = {"exposed": EXPOSED_RSA, "disordered": DISORDER_CUTOFF}


def compute_state_mask(
    state: str, values: str | Floats, cutoff: float | None = None
) -> Mask:
    """`values` are those of `STATE_COLUMNS[state]`. `cutoff` applies to numbers."""
    if isinstance(values, str):
        return np.equal(encode_ascii(values), ord(Q3_STATE_LABELS[state]))
    return values >= (_DEFAULT_CUTOFFS[state] if cutoff is None else cutoff)


def count_state(state: str, values: str | Floats) -> int:
    """Return the number of true values in `compute_state_mask(state, values)`."""
    if isinstance(values, str):
        return values.count(Q3_STATE_LABELS[state])
    return int(np.count_nonzero(compute_state_mask(state, values)))
