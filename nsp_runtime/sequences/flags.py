"""Flags for sequences that are unlike the proteins on which the models are trained."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from nsp_runtime.sequences.alphabet import encode_ascii
from nsp_runtime.sequences.provenance import Termini
from nsp_runtime.sequences.shifts import view_shifts

PARTIAL = "partial"
SHORT = "short"
LOW_COMPLEXITY = "low_complexity"
TERMINUS_MISSING = "terminus_missing"
RANDOM_LIKE = "random_like"
FLAGS = (PARTIAL, SHORT, LOW_COMPLEXITY, TERMINUS_MISSING, RANDOM_LIKE)
"""In output order."""

# About 40% of random sequences of 30 to 50 residues get a confident localization,
# against under 15% at 60 residues.
MIN_UNFLAGGED_LENGTH = 55

_STANDARD_RESIDUES = encode_ascii("ACDEFGHIKLMNPQRSTVWY")
# Together, these limits flag under 0.1% of the training proteins.
_MAX_NONSTANDARD_FRACTION = 0.25
_MIN_ENTROPY_BITS = 2.5
_MAX_REPEAT_PERIOD = 30
_MAX_REPEAT_IDENTITY = 0.6


def compute_sequence_flags(
    sequence: str, missing_termini: Termini = ""
) -> tuple[str, ...]:
    """Return the flags that apply to the upper-case `sequence`, in output order."""
    conditions = {
        PARTIAL: bool(missing_termini),
        SHORT: len(sequence) < MIN_UNFLAGGED_LENGTH,
        LOW_COMPLEXITY: has_low_complexity(sequence),
    }
    return tuple(flag for flag, applies in conditions.items() if applies)


# Several tasks and writers ask about each protein, at most one writer batch apart.
@lru_cache(maxsize=64)
def has_low_complexity(sequence: str) -> bool:
    """Test the non-empty `sequence` as a whole; one biased region does not suffice."""
    codes = encode_ascii(sequence)
    counts = np.bincount(codes, minlength=128).take(_STANDARD_RESIDUES).tolist()
    return (
        sum(counts) < (1 - _MAX_NONSTANDARD_FRACTION) * len(codes)
        or _has_low_entropy(counts, len(codes))
        or _compute_repeat_identity(codes) > _MAX_REPEAT_IDENTITY
    )


def _has_low_entropy(counts: list[int], length: int) -> bool:
    # The entropy is at least -log2 of the highest frequency, which decides most cases.
    if max(counts) * 2**_MIN_ENTROPY_BITS < sum(counts):
        return False
    frequencies = np.array([count for count in counts if count]) / sum(counts)
    entropy = -(frequencies * np.log2(frequencies)).sum()
    # A peptide's entropy cannot exceed log2(length), so its limit is half of that.
    return bool(entropy < min(_MIN_ENTROPY_BITS, np.log2(length) / 2))


def _compute_repeat_identity(codes: NDArray[np.uint8]) -> float:
    """Return the highest identity of `codes` to itself shifted by a short period."""
    max_period = min(_MAX_REPEAT_PERIOD, len(codes) // 2)
    shifted = view_shifts(codes, max_period + 1)
    matches = np.packbits(shifted[1:] == shifted[0], axis=1)
    match_counts: list[int] = np.bitwise_count(matches).sum(1).tolist()
    return max(match_counts, default=0) / (len(codes) - max_period)
