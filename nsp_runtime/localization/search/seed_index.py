"""Selection of the reference sequences to align to a query.

Two nearby matches of a spaced seed on one diagonal start an ungapped extension. The
sequences with the highest-scoring extensions are the candidates.

The kernels convert indices to `uint64`, which omits Numba's test for negative indices.
"""

from collections.abc import Sequence

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from nsp_runtime.localization.search.compilation import compile_kernel
from nsp_runtime.localization.search.query_profile import (
    COLUMN_LETTERS,
    SCORE_SCALE,
    SEPARATOR,
    Letters,
    QueryProfile,
    encode_letters,
)

type Integers = NDArray[np.int64]

_REDUCED_ALPHABET = ("AST", "C", "DN", "EQ", "FY", "G", "H", "ILMV", "KR", "P", "W")
_REDUCED_CODES = np.array(
    [
        next(
            (code for code, group in enumerate(_REDUCED_ALPHABET) if letter in group),
            len(_REDUCED_ALPHABET),
        )
        for letter in COLUMN_LETTERS
    ],
    np.uint8,
)
_REDUCED_CODE_COUNT = len(_REDUCED_ALPHABET) + 1
# No two distances are equal, so overlapping seeds share at most one position.
_SEED_OFFSETS = (0, 1, 4, 6)
_KMER_COUNT = _REDUCED_CODE_COUNT ** len(_SEED_OFFSETS)
_MAX_KMER_FREQUENCY_RATIO = 16
"""A k-mer whose count exceeds this multiple of the mean is not used as a seed."""
_MIN_MEAN_KMER_COUNT = 200
"""The mean is raised to this, because a small reference is fast with all seeds."""
_MAX_SEED_DISTANCE = 40
_UNGAPPED_X_DROP = 10 * SCORE_SCALE
_MIN_UNGAPPED_SCORE = 22 * SCORE_SCALE
# The reference is scanned in blocks, so that the diagonal table fits in the L2 cache.
_DIAGONAL_TABLE_SIZE = 1 << 17


class SeedIndex:
    """A k-mer index over the concatenation of `sequences`."""

    def __init__(self, sequences: Sequence[str]) -> None:
        self.letters = encode_letters(SEPARATOR.join(["", *sequences, ""]))
        self.lengths = np.array([len(sequence) for sequence in sequences], np.int64)
        self.starts = np.cumsum(np.append(1, self.lengths + 1))
        """The position of each sequence in `letters`, followed by `len(letters)`."""
        self.max_length = int(self.lengths.max(initial=0))
        kmers = np.empty(_count_kmers(self.letters), np.uint16)
        _fill_kmers(self.letters, _REDUCED_CODES, kmers)
        counts = np.bincount(kmers, minlength=_KMER_COUNT)
        # The positions of each k-mer ascend, and end with a sentinel.
        self._kmer_offsets = np.cumsum(counts + 1) - counts - 1
        self._positions = np.full(
            len(kmers) + _KMER_COUNT, np.iinfo(np.uint32).max, np.uint32
        )
        _fill_positions(kmers, self._kmer_offsets.copy(), self._positions)
        mean_count = max(len(kmers) / _KMER_COUNT, _MIN_MEAN_KMER_COUNT)
        is_masked = counts > _MAX_KMER_FREQUENCY_RATIO * mean_count
        self._kmer_offsets[is_masked] += counts[is_masked]

    def find_candidates(
        self, query: Letters, profile: QueryProfile, max_count: int
    ) -> Integers:
        """Return up to `max_count` rows in descending order of ungapped score.

        A row has the score, the sequence's index, and the position of the best seed
        in `query` and in `letters`.
        """
        candidates = np.zeros((max_count, 4), np.int64)
        # One kernel does all the work, because each call has to reacquire the GIL.
        _scan_seeds(
            query,
            profile,
            _REDUCED_CODES,
            self._kmer_offsets,
            self._positions,
            self.letters,
            self.starts,
            np.empty(_count_kmers(query), np.uint16),
            np.empty(_count_kmers(query), np.int64),
            np.empty(_DIAGONAL_TABLE_SIZE, np.uint32),
            candidates,
        )
        return candidates[candidates[:, 0] > 0]


def _count_kmers(letters: Letters) -> int:
    return max(len(letters) - _SEED_OFFSETS[-1], 0)


@compile_kernel
def _fill_kmers(
    letters: Letters, reduced_codes: Letters, kmers: NDArray[np.uint16]
) -> None:
    for position in range(len(kmers)):
        kmer = 0
        for offset in _SEED_OFFSETS:
            code = reduced_codes[letters[uint64(position + offset)] & 31]
            kmer = kmer * _REDUCED_CODE_COUNT + code
        kmers[position] = kmer


@compile_kernel
def _fill_positions(
    kmers: NDArray[np.uint16], cursors: Integers, positions: NDArray[np.uint32]
) -> None:
    for position in range(len(kmers)):
        positions[cursors[kmers[position]]] = position
        cursors[kmers[position]] += 1


@compile_kernel
def _scan_seeds(
    query: Letters,
    profile: QueryProfile,
    reduced_codes: Letters,
    kmer_offsets: Integers,
    positions: NDArray[np.uint32],
    letters: Letters,
    starts: Integers,
    kmers: NDArray[np.uint16],
    cursors: Integers,
    diagonal_table: NDArray[np.uint32],
    candidates: Integers,
) -> None:
    """Fill `candidates`. The three arguments before it are scratch space.

    `cursors` holds each query k-mer's offset in `positions`. `diagonal_table` holds,
    for each diagonal, the position up to which a seed pairs with the previous one.
    """
    _fill_kmers(query, reduced_codes, kmers)
    for query_index in range(len(kmers)):
        cursors[query_index] = kmer_offsets[kmers[query_index]]
    for slot in range(_DIAGONAL_TABLE_SIZE):
        diagonal_table[slot] = 0
    block_size = _DIAGONAL_TABLE_SIZE - len(profile)
    for block_end in range(block_size, len(letters) + block_size, block_size):
        for query_index in range(len(cursors)):
            cursor = cursors[query_index]
            while positions[uint64(cursor)] < block_end:
                position = positions[uint64(cursor)]
                cursor += 1
                slot = (position - query_index) & (_DIAGONAL_TABLE_SIZE - 1)
                pairing_end = position + _MAX_SEED_DISTANCE
                if position >= diagonal_table[slot]:
                    diagonal_table[slot] = pairing_end
                elif pairing_end > diagonal_table[slot]:  # Not extended yet.
                    score, length = _extend_seed(
                        profile, letters, query_index, position
                    )
                    diagonal_table[slot] = pairing_end + length
                    if score >= _MIN_UNGAPPED_SCORE and score > candidates[-1, 0]:
                        _insert_candidate(
                            candidates, starts, score, query_index, position
                        )
            cursors[query_index] = cursor


@compile_kernel
def _extend_seed(
    profile: QueryProfile, letters: Letters, query_index: int, position: int
) -> tuple[int, int]:
    """Return the best ungapped score, and the length of its part after the seed."""
    score = best_score = length = 0
    for offset in range(len(profile) - query_index):
        column = letters[uint64(position + offset)] & 31
        score += profile[uint64(query_index + offset), column]
        if score < best_score - _UNGAPPED_X_DROP:
            break
        if score > best_score:
            best_score, length = score, offset
    score = best_score
    for offset in range(1, min(query_index, position) + 1):
        column = letters[uint64(position - offset)] & 31
        score += profile[uint64(query_index - offset), column]
        if score < best_score - _UNGAPPED_X_DROP:
            break
        if score > best_score:
            best_score = score
    return best_score, length


@compile_kernel
def _insert_candidate(
    candidates: Integers, starts: Integers, score: int, query_index: int, position: int
) -> None:
    """Keep `candidates` sorted by descending score, with one row per sequence."""
    sequence_index, upper_bound = 0, len(starts)
    while upper_bound - sequence_index > 1:
        middle = (sequence_index + upper_bound) >> 1
        if starts[middle] <= position:
            sequence_index = middle
        else:
            upper_bound = middle
    # Overwrite the sequence's row if it has one, otherwise an empty or the last row.
    row = 0
    while row < len(candidates) - 1 and candidates[row, 1] != sequence_index:
        row += 1
    if score <= candidates[row, 0]:
        return
    while row > 0 and candidates[row - 1, 0] < score:
        for column in range(candidates.shape[1]):
            candidates[row, column] = candidates[row - 1, column]
        row -= 1
    candidates[row, 0], candidates[row, 1] = score, sequence_index
    candidates[row, 2], candidates[row, 3] = query_index, position
