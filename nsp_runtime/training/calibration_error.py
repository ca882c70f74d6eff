"""The expected calibration error, from sums that can be added across proteins."""

import numpy as np
from numpy.typing import NDArray

from nsp_runtime.tasks.residue_table import Floats

_BIN_EDGES = np.arange(11) / 10


def sum_excess_by_bin(probabilities: Floats, outcomes: NDArray[np.bool]) -> list[float]:
    """Return the count, then each bin's sum of probability minus outcome."""
    excess, _ = np.histogram(
        probabilities, _BIN_EDGES, weights=probabilities - outcomes
    )
    return [len(probabilities), *excess]


def compute_calibration_error(sums: Floats) -> Floats:
    """The first axis of `sums` is that of `sum_excess_by_bin`."""
    return np.asarray(np.abs(sums[1:]).sum(0) / sums[0])
