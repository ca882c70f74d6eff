"""Flags and a reliability cap for sequences outside the calibrated range."""

from msgspec.structs import replace

from nsp_runtime.localization.hits import Hit
from nsp_runtime.localization.prediction import LocalizationPrediction
from nsp_runtime.sequences.flags import (
    FLAGS,
    LOW_COMPLEXITY,
    PARTIAL,
    TERMINUS_MISSING,
    compute_sequence_flags,
)
from nsp_runtime.sequences.provenance import Termini

# De novo predictions for fragments of 12 to 50 residues are correct in 6% to 19%.
MAX_FLAGGED_RELIABILITY = 20
# Without its signal, a protein is cytoplasmic. The input may be a fragment, however.
MAX_TERMINUS_MISSING_RELIABILITY = 60
# A hit with lower coverage suggests that the query is a fragment of a longer protein.
_MIN_HIT_COVERAGE_PERCENT = 50


def apply_flags(
    sequence: str, prediction: LocalizationPrediction, missing_termini: Termini = ""
) -> LocalizationPrediction:
    """Return `prediction` with the flags of `sequence` added to its own.

    The reliability of a flagged sequence is capped at `MAX_FLAGGED_RELIABILITY`,
    unless a homolog of similar length supports the predicted class. A partial gene is
    capped only if it lacks the N-terminus, and a homolog of any length supports it.
    """
    all_flags = {*compute_sequence_flags(sequence, missing_termini), *prediction.flags}
    flags = all_flags - {PARTIAL}
    reliability = prediction.reliability
    if "N" in missing_termini and _get_supporting_hit(prediction) is None:
        reliability = min(reliability, MAX_TERMINUS_MISSING_RELIABILITY)
    if flags and not _has_supporting_homolog(prediction, flags):
        reliability = min(
            reliability,
            MAX_TERMINUS_MISSING_RELIABILITY
            if flags == {TERMINUS_MISSING}
            else MAX_FLAGGED_RELIABILITY,
        )
    ordered_flags = tuple(sorted(all_flags, key=FLAGS.index))
    return replace(prediction, flags=ordered_flags, reliability=reliability)


def _get_supporting_hit(prediction: LocalizationPrediction) -> Hit | None:
    hit = prediction.hit
    return hit if hit and hit.localization == prediction.localization else None


def _has_supporting_homolog(
    prediction: LocalizationPrediction, flags: set[str]
) -> bool:
    if (hit := _get_supporting_hit(prediction)) is None:
        return False
    # Unrelated low-complexity sequences align with high identity and coverage.
    if LOW_COMPLEXITY in flags:
        return hit.identical
    return hit.coverage >= _MIN_HIT_COVERAGE_PERCENT
