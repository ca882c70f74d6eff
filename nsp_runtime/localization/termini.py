"""Hits whose class depends on a terminus that the query lacks."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from nsp_runtime.localization.features import SORTING_MOTIFS
from nsp_runtime.localization.hits import Hit

_N_TERMINALLY_TARGETED_CLASSES = {
    "cell wall",
    "chloroplast",
    "endoplasmic reticulum",
    "fimbrium",
    "golgi apparatus",
    "mitochondrion",
    "outer membrane",
    "periplasm",
    "plastid",
    "secreted",
    "vacuole",
}
_C_TERMINAL_MOTIFS = {"peroxisome": "PTS1", "endoplasmic reticulum": "KDEL"}
_MIN_N_TERMINAL_SIGNAL_LENGTH = 15
_MIN_C_TERMINAL_SIGNAL_LENGTH = 3


class TerminusCheck(NamedTuple):
    hits: list[Hit]
    """The hits whose class can be transferred."""
    is_terminus_missing: bool
    """Whether the highest-scoring hit was removed."""


def check_termini(
    sequence: str,
    hits: Sequence[Hit],
    get_hit_sequence: Callable[[Hit], str],
    *,
    check_n_terminus: bool = True,
    check_c_terminus: bool = True,
) -> TerminusCheck:
    """Remove the hits that are targeted by an end that `sequence` lacks."""
    transferable_hits = [
        hit
        for hit in hits
        if not (check_n_terminus and _lacks_n_terminal_signal(hit))
        and not (
            check_c_terminus
            and _lacks_c_terminal_signal(sequence, hit, get_hit_sequence)
        )
    ]
    top_hit = max(hits, key=lambda hit: (hit.identical, hit.bits), default=None)
    return TerminusCheck(
        transferable_hits, top_hit is not None and top_hit not in transferable_hits
    )


def _lacks_n_terminal_signal(hit: Hit) -> bool:
    """The hit has room for a signal before the alignment, and the query has none."""
    alignment = hit.alignment
    return (
        hit.localization in _N_TERMINALLY_TARGETED_CLASSES
        and alignment.query_start <= _MIN_N_TERMINAL_SIGNAL_LENGTH
        and alignment.hit_start - alignment.query_start >= _MIN_N_TERMINAL_SIGNAL_LENGTH
    )


def _lacks_c_terminal_signal(
    sequence: str, hit: Hit, get_hit_sequence: Callable[[Hit], str]
) -> bool:
    if hit.localization not in _C_TERMINAL_MOTIFS:
        return False
    motif = SORTING_MOTIFS[_C_TERMINAL_MOTIFS[hit.localization]]
    hit_sequence = get_hit_sequence(hit)
    query_tail_length = len(sequence) - hit.alignment.query_end
    hit_tail_length = len(hit_sequence) - hit.alignment.hit_end
    return (
        query_tail_length < _MIN_C_TERMINAL_SIGNAL_LENGTH
        and hit_tail_length - query_tail_length >= _MIN_C_TERMINAL_SIGNAL_LENGTH
        and motif.search(hit_sequence) is not None
        and motif.search(sequence) is None
    )
