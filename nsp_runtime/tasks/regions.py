"""Conversion of a per-residue mask to intervals."""

import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.bool]


def find_intervals(mask: Mask) -> list[tuple[int, int]]:
    """The maximal intervals of true values, as zero-based half-open (start, end)."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))
