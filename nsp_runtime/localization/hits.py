"""Homology search results, common to the default search and PSI-BLAST."""

import operator
from collections.abc import Iterable
from typing import TYPE_CHECKING, Self

from msgspec import Struct

from nsp_runtime.localization.labels import EXPERIMENTAL

if TYPE_CHECKING:
    from nsp_runtime.localization.reference.database import ReferenceEntry

MAX_EVALUE = 1e-3


class Alignment(Struct, frozen=True):
    """A pairwise alignment. Positions are 1-based and inclusive; a gap is `-`."""

    query_start: int
    query_end: int
    hit_start: int
    hit_end: int
    query: str
    hit: str

    @classmethod
    def from_identical_sequence(cls, sequence: str) -> Self:
        return cls(1, len(sequence), 1, len(sequence), sequence, sequence)

    def compute_identity(self) -> float:
        """Return the percentage of gap-free columns that have equal residues."""
        match_count: int = sum(map(operator.eq, self.query, self.hit))
        gap_count = self.query.count("-") + self.hit.count("-")
        return round(100 * match_count / (len(self.query) - gap_count), 1)


class Hit(Struct, frozen=True):
    """A reference protein that aligns to the query."""

    accession: str
    localization: str
    evidence: str
    identity: float
    coverage: float
    """The aligned percentage of the query or of the hit, whichever is lower."""
    evalue: float
    bits: float
    identical: bool
    """Whether the query and the hit are equal over their full lengths."""
    alignment: Alignment

    @property
    def is_exact_match(self) -> bool:
        return self.identical and self.evidence == EXPERIMENTAL

    @classmethod
    def from_alignment(
        cls,
        query: str,
        entry: "ReferenceEntry",
        alignment: Alignment,
        evalue: float,
        bits: float,
    ) -> Self:
        is_identical = query == entry.sequence
        if is_identical:  # A local alignment may omit the ends of equal sequences.
            alignment = Alignment.from_identical_sequence(query)
        coverage = min(
            (alignment.query_end - alignment.query_start + 1) / len(query),
            (alignment.hit_end - alignment.hit_start + 1) / len(entry.sequence),
        )
        return cls(
            accession=entry.accession,
            localization=entry.localization,
            evidence=entry.evidence,
            identity=alignment.compute_identity(),
            coverage=round(100 * coverage, 1),
            evalue=float(f"{evalue:.2g}"),
            bits=round(bits, 1),
            identical=is_identical,
            alignment=alignment,
        )


def select_highest_identity_hit(hits: Iterable[Hit]) -> Hit | None:
    """Select the hit that LocTree3 uses.

    Ties go to an identical sequence, then the higher bit score, then the first
    accession in sort order.
    """
    return min(
        hits,
        key=lambda hit: (-hit.identity, not hit.identical, -hit.bits, hit.accession),
        default=None,
    )
