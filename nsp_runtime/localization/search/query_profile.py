"""Position-specific scores of a query, corrected for its local composition.

The kernels read sequences as ASCII. The low five bits of a letter are its column.
"""

import math

import numpy as np
from numpy.typing import NDArray

from nsp_runtime.localization.search.compilation import compile_kernel
from nsp_runtime.localization.search.scoring import (
    BACKGROUND_FREQUENCIES,
    NONSTANDARD_CODE,
    SUBSTITUTION_SCORES,
    encode_residues,
)

type Letters = NDArray[np.uint8]
type QueryProfile = NDArray[np.int8]

SCORE_SCALE = 4
"""Profile units per BLOSUM62 unit, so that rounding keeps small corrections."""
SEPARATOR = "@"
"""Delimits concatenated sequences. Its score ends an ungapped extension."""
COLUMN_LETTERS = "".join(chr(ord(SEPARATOR) + column) for column in range(32))

_SEPARATOR_SCORE = -128
_HALF_WINDOW_LENGTH = 20
_UNGAPPED_LAMBDA = 0.3176 / SCORE_SCALE
# Weights of 1 would make the scores of a low-complexity region neutral, and let gapped
# alignments grow through it.
_POSITIVE_BIAS_WEIGHT = 1.15
_NEGATIVE_BIAS_WEIGHT = 0.8


def _build_tables() -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return the scores and the odds ratios of all pairs of `COLUMN_LETTERS`."""
    codes = encode_residues(COLUMN_LETTERS)
    scores = np.pad(SUBSTITUTION_SCORES, ((0, 0), (0, 1)), constant_values=-1)
    scores = SCORE_SCALE * scores.take(codes, axis=1)
    scores[:, 0] = _SEPARATOR_SCORE
    odds = np.exp(_UNGAPPED_LAMBDA * scores)
    odds /= BACKGROUND_FREQUENCIES @ odds[:NONSTANDARD_CODE]
    odds[NONSTANDARD_CODE] = odds[:, codes == NONSTANDARD_CODE] = 1
    return scores[codes], odds[codes]


_SCORES, _ODDS = _build_tables()


def encode_letters(sequence: str) -> Letters:
    return np.frombuffer(sequence.encode("ascii"), np.uint8)


def build_query_profile(query: Letters) -> QueryProfile:
    """Return one row of BLOSUM62 scores per residue, minus the local bias.

    A letter's bias is the logarithm of its mean odds ratio against the neighboring
    residues of `query`. Subtracting it keeps low-complexity regions and membrane
    helices from matching by composition alone.
    """
    profile = np.empty((len(query), len(COLUMN_LETTERS)), np.int8)
    _fill_profile(query, _SCORES, _ODDS, profile)
    return profile


@compile_kernel
def _fill_profile(
    query: Letters,
    scores: NDArray[np.float64],
    odds: NDArray[np.float64],
    profile: QueryProfile,
) -> None:
    for column in range(profile.shape[1]):
        # Positions beyond the ends of the query have an odds ratio of 1.
        window_sum = 2.0 * _HALF_WINDOW_LENGTH + 1
        for index in range(-_HALF_WINDOW_LENGTH, len(query)):
            if index + _HALF_WINDOW_LENGTH < len(query):
                window_sum += odds[query[index + _HALF_WINDOW_LENGTH] & 31, column] - 1
            if index >= 0:
                row = query[index] & 31
                mean_odds = (window_sum - odds[row, column]) / (2 * _HALF_WINDOW_LENGTH)
                weight = (
                    _POSITIVE_BIAS_WEIGHT if mean_odds > 1 else _NEGATIVE_BIAS_WEIGHT
                )
                bias = weight * math.log(mean_odds) / _UNGAPPED_LAMBDA
                profile[index, column] = math.floor(scores[row, column] - bias + 0.5)
            if index >= _HALF_WINDOW_LENGTH:
                window_sum -= odds[query[index - _HALF_WINDOW_LENGTH] & 31, column] - 1
