"""X-drop alignment with affine gaps, in both directions from a seed.

The kernels convert indices to `uint64`, which omits Numba's test for negative indices.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from nsp_runtime.localization.hits import Alignment
from nsp_runtime.localization.search.compilation import compile_kernel
from nsp_runtime.localization.search.query_profile import (
    SCORE_SCALE,
    Letters,
    QueryProfile,
)
from nsp_runtime.localization.search.seed_index import Integers, SeedIndex

# BLAST's default costs. A gap's first position costs _GAP_OPEN_COST.
_GAP_OPEN_COST = 12 * SCORE_SCALE
_GAP_EXTENSION_COST = 1 * SCORE_SCALE
_X_DROP = 40 * SCORE_SCALE
_UNREACHABLE_SCORE = -(1 << 28)
_REPEAT_SHIFTS = (-21, -14, -7, 7, 14, 21)
"""Multiples of the period of a coiled coil."""
_REPEAT_TOLERANCE = 2.0 * SCORE_SCALE
"""Per square root of the alignment length: about 2.5 standard deviations of chance."""
_BACKGROUND_SCORE = -0.95 * SCORE_SCALE
"""The mean score of two unrelated residues."""
_GAP_LETTER = ord("-")

# A traceback cell has the state of its best score in its low two bits. Bit `state + 1`
# is set if the next cell's gap of that state extends this cell's.
_MATCH, _TARGET_GAP, _QUERY_GAP = range(3)


class _Extension(NamedTuple):
    query_length: int
    target_length: int
    column_count: int


class ScoredAlignment(NamedTuple):
    sequence_index: int
    score: int
    alignment: Alignment


def align_candidates(
    query: Letters,
    profile: QueryProfile,
    index: SeedIndex,
    candidates: Integers,
    min_scores: NDArray[np.float64],
    max_count: int,
) -> Iterator[ScoredAlignment]:
    """Yield the first `max_count` alignments that reach their `min_scores`.

    Unrelated coiled coils align well, and equally well when shifted by whole heptads.
    The score that such shifts retain beyond chance is therefore subtracted.
    """
    row_count, column_count = len(query) + 1, index.max_length + 1
    extensions = np.empty((max_count, 2, 3), np.int64)
    columns = np.empty((max_count, 2, row_count + column_count, 2), np.uint8)
    accepted = np.empty((max_count, 2), np.int64)
    accepted_count = _extend_candidates(
        query,
        profile,
        index.letters,
        index.starts,
        candidates,
        min_scores,
        np.empty((column_count, 2), np.int32),
        np.empty(row_count * column_count, np.uint8),
        np.empty(row_count, np.int64),
        extensions,
        columns,
        accepted,
    )
    for rank, (row, score) in enumerate(accepted[:accepted_count].tolist()):
        _, sequence_index, query_index, position = candidates[row].tolist()
        hit_index = position - int(index.starts[sequence_index])
        left, right = map(_Extension._make, extensions[rank].tolist())
        left_pairs = columns[rank, 0, : left.column_count].tobytes().decode()
        right_pairs = columns[rank, 1, : right.column_count].tobytes().decode()
        alignment = Alignment(
            query_start=query_index - left.query_length + 1,
            query_end=query_index + right.query_length,
            hit_start=hit_index - left.target_length + 1,
            hit_end=hit_index + right.target_length,
            query=left_pairs[::2] + right_pairs[::2][::-1],
            hit=left_pairs[1::2] + right_pairs[1::2][::-1],
        )
        yield ScoredAlignment(sequence_index, score, alignment)


@compile_kernel
def _extend_candidates(
    query: Letters,
    profile: QueryProfile,
    letters: Letters,
    starts: Integers,
    candidates: Integers,
    min_scores: NDArray[np.float64],
    row_scores: NDArray[np.int32],
    traceback: NDArray[np.uint8],
    row_offsets: Integers,
    extensions: Integers,
    columns: Letters,
    accepted: Integers,
) -> int:
    """Fill the last three arguments, and return the number of accepted candidates.

    `extensions` and `columns` are indexed by rank, then by side: left, right. `columns`
    has pairs of a query and a target letter, from the outer end to the seed. `accepted`
    has each rank's row in `candidates`, and its score.
    """
    rank = 0
    for row in range(len(candidates)):
        sequence_index = candidates[row, 1]
        query_index, position = candidates[row, 2], candidates[row, 3]
        total_score, repeat_score = 0, 0.0
        for side in range(2):
            step = 2 * side - 1
            query_origin, target_origin = query_index - side, position - side
            if side:
                max_query_length = len(query) - query_index
                max_target_length = starts[sequence_index + 1] - 1 - position
            else:
                max_query_length = query_index
                max_target_length = position - starts[sequence_index]
            score, query_length, target_length = _fill_traceback(
                profile, letters, query_origin, target_origin, step,
                max_query_length, max_target_length, row_scores, traceback, row_offsets,
            )  # fmt: skip
            total_score += score
            extensions[rank, side, 0] = query_length
            extensions[rank, side, 1] = target_length
            column, state = 0, _MATCH
            while query_length or target_length:
                cell = traceback[row_offsets[query_length] + target_length]
                if state == _MATCH or not cell & (2 << state):
                    state = cell & 3
                if state == _MATCH:
                    repeat_score += _sum_shifted_scores(
                        profile,
                        query_origin + step * query_length,
                        letters[target_origin + step * target_length],
                    )
                query_letter = target_letter = _GAP_LETTER
                if state != _QUERY_GAP:
                    query_letter = query[query_origin + step * query_length]
                    query_length -= 1
                if state != _TARGET_GAP:
                    target_letter = letters[target_origin + step * target_length]
                    target_length -= 1
                columns[rank, side, column, 0] = query_letter
                columns[rank, side, column, 1] = target_letter
                column += 1
            extensions[rank, side, 2] = column
        if total_score < min_scores[row]:
            continue
        excess_score = repeat_score / len(_REPEAT_SHIFTS)
        column_count = extensions[rank, 0, 2] + extensions[rank, 1, 2]
        total_score -= max(int(excess_score - _REPEAT_TOLERANCE * column_count**0.5), 0)
        if total_score >= min_scores[row]:
            accepted[rank, 0], accepted[rank, 1] = row, total_score
            rank += 1
            if rank == len(accepted):
                break
    return rank


@compile_kernel
def _sum_shifted_scores(profile: QueryProfile, query_index: int, letter: int) -> float:
    """Return how far `letter` scores above chance at whole heptads from its partner."""
    total = 0.0
    for shift in _REPEAT_SHIFTS:
        if 0 <= query_index + shift < len(profile):
            total += profile[query_index + shift, letter & 31] - _BACKGROUND_SCORE
    return total


@compile_kernel
def _fill_traceback(
    profile: QueryProfile,
    letters: Letters,
    query_origin: int,
    target_origin: int,
    step: int,
    max_query_length: int,
    max_target_length: int,
    row_scores: NDArray[np.int32],
    traceback: NDArray[np.uint8],
    row_offsets: Integers,
) -> tuple[int, int, int]:
    """Return the score, query length and target length of the best extension.

    Cell (row, column) aligns the residues at `origin + step * row` and `origin + step *
    column`, and is stored at `traceback[row_offsets[row] + column]`. A row spans only
    the cells within `_X_DROP` of the best score. `row_scores` holds, for each column,
    the previous row's best score and the score of a gap that continues from it.
    """
    best_score = best_row = best_column = first_column = cell_count = 0
    last_column = -1
    for row in range(max_query_length + 1):
        scores = profile[query_origin + step * row]  # Row 0 has no matches.
        row_offsets[row] = cell_count - first_column
        match_score = _UNREACHABLE_SCORE if row else 0
        query_gap_score = _UNREACHABLE_SCORE
        column, previous_last_column = first_column, last_column
        first_column = last_column = -1
        while True:
            above_score = target_gap_score = _UNREACHABLE_SCORE
            if column <= previous_last_column:
                above_score = row_scores[uint64(column), 0]
                target_gap_score = row_scores[uint64(column), 1]
            score = max(match_score, target_gap_score, query_gap_score)
            state = (score != match_score) << (score != target_gap_score)
            opened_score = score - _GAP_OPEN_COST
            target_gap_score -= _GAP_EXTENSION_COST
            query_gap_score -= _GAP_EXTENSION_COST
            traceback[uint64(cell_count)] = (
                state
                | (target_gap_score > opened_score) << (_TARGET_GAP + 1)
                | (query_gap_score > opened_score) << (_QUERY_GAP + 1)
            )
            cell_count += 1
            row_scores[uint64(column), 0] = score
            row_scores[uint64(column), 1] = max(target_gap_score, opened_score)
            query_gap_score = max(query_gap_score, opened_score)
            if score >= best_score - _X_DROP:
                if first_column < 0:
                    first_column = column
                last_column = column
                if score > best_score:
                    best_score, best_row, best_column = score, row, column
            elif column > previous_last_column:
                break
            if column == max_target_length:
                break
            column += 1
            letter = letters[uint64(target_origin + step * column)]
            match_score = above_score + scores[letter & 31]
        if first_column < 0:
            break
    return best_score, best_row, best_column
