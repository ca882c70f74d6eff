"""The default homology search: seeds, ungapped extension, then gapped alignment."""

import math
from collections.abc import Sequence

import numpy as np

from nsp_runtime.localization.hits import MAX_EVALUE, Alignment, Hit
from nsp_runtime.localization.reference.database import ReferenceEntry
from nsp_runtime.localization.search.gapped_alignment import (
    ScoredAlignment,
    align_candidates,
)
from nsp_runtime.localization.search.query_profile import (
    SCORE_SCALE,
    build_query_profile,
    encode_letters,
)
from nsp_runtime.localization.search.seed_index import SeedIndex

# The worst-case time and memory of an alignment grow with the product of the lengths.
MAX_SEARCH_LENGTH = 3000
_MAX_CANDIDATE_COUNT = 32
_MAX_HIT_COUNT = 6
# The Karlin-Altschul parameters of BLOSUM62 with gap costs 11 and 1, as in BLAST.
_LAMBDA = 0.267 / SCORE_SCALE
_BIT_SCORE_K = 0.041
# The composition correction lowers chance scores. With this K, shuffled proteins have
# about as many hits as their E-values predict.
_K = 0.004


class HomologySearch:
    """A thread-safe search index over `entries`."""

    def __init__(self, entries: Sequence[ReferenceEntry]) -> None:
        self._entries = entries
        self._index_by_sequence = {
            entry.sequence: index for index, entry in enumerate(entries)
        }
        self._sequences_by_accession = {e.accession: e.sequence for e in entries}
        self._index = SeedIndex([e.sequence[:MAX_SEARCH_LENGTH] for e in entries])

    def get_hit_sequence(self, hit: Hit) -> str:
        return self._sequences_by_accession[hit.accession]

    def search(self, sequence: str) -> list[Hit]:
        """Return hits with E-values of at most `MAX_EVALUE`, and an identical entry."""
        query = encode_letters(sequence[:MAX_SEARCH_LENGTH])
        profile = build_query_profile(query)
        candidates = self._index.find_candidates(query, profile, _MAX_CANDIDATE_COUNT)
        # As in HMMER, an E-value is that of one pair times the number of entries.
        evalue_factor = _K * len(query) * len(self._entries)
        target_lengths = self._index.lengths[candidates[:, 1]]
        min_scores = np.log(evalue_factor * target_lengths / MAX_EVALUE) / _LAMBDA
        alignments = list(
            align_candidates(
                query, profile, self._index, candidates, min_scores, _MAX_HIT_COUNT
            )
        )
        # An identical entry can be too short or too repetitive to be significant, and
        # near-duplicates can outrank it.
        identical_index = self._index_by_sequence.get(sequence)
        if identical_index is not None and all(
            item.sequence_index != identical_index for item in alignments
        ):
            score = max(int(profile[np.arange(len(query)), query & 31].sum()), 0)
            alignment = Alignment.from_identical_sequence(sequence)
            alignments.append(ScoredAlignment(identical_index, score, alignment))
        return [
            Hit.from_alignment(
                sequence,
                self._entries[index],
                alignment,
                evalue_factor * self._index.lengths[index] * math.exp(-_LAMBDA * score),
                (_LAMBDA * score - math.log(_BIT_SCORE_K)) / math.log(2),
            )
            for index, score, alignment in alignments
        ]
