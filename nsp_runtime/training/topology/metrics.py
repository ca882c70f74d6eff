"""TMbed's and SignalP's metrics."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from sklearn.metrics import matthews_corrcoef

from nsp_runtime.topology.labels import HELIX, INSIDE, OUTSIDE, STRAND
from nsp_runtime.topology.prediction import Segment, TopologyPrediction, find_segments
from nsp_runtime.training.topology.dataset import UNKNOWN, TopologyExample

MAX_END_DEVIATION = 5
_DECIMALS = 4

type Pairs = Sequence[tuple[TopologyExample, TopologyPrediction]]


def compute_topology_metrics(pairs: Pairs) -> dict[str, Any]:
    """A metric that the labels cannot give is None."""
    return {
        "proteins": len(pairs),
        "helical_recall": _compute_mean(
            HELIX in actual.labels for true, actual in pairs if HELIX in true.topology
        ),
        "barrel_recall": _compute_mean(
            STRAND in actual.labels for true, actual in pairs if STRAND in true.topology
        ),
        "membrane_false_positive_rate": _compute_mean(
            HELIX in actual.labels or STRAND in actual.labels
            for true, actual in pairs
            if not {HELIX, STRAND, UNKNOWN} & {*true.topology}
        ),
        **_score_segments(pairs),
        **_score_signal_peptides(pairs),
        "gpi_recall": _compute_mean(
            actual.gpi_anchor for true, actual in pairs if true.gpi_anchor == "yes"
        ),
        "gpi_false_positive_rate": _compute_mean(
            actual.gpi_anchor for true, actual in pairs if true.gpi_anchor == "no"
        ),
    }


def _score_segments(pairs: Pairs) -> dict[str, float | None]:
    """Score membrane proteins. A prediction among unlabeled residues is not scored."""
    is_recalled, is_correct, has_correct_side = [], [], []
    for true, actual in pairs:
        if expected := _find_membrane_segments(true.topology):
            predicted = _find_membrane_segments(actual.labels)
            is_recalled += [_has_match(segment, predicted) for segment in expected]
            is_correct += [
                _has_match(segment, expected)
                for segment in predicted
                if {*true.topology[segment.start : segment.end]} != {UNKNOWN}
            ]
            has_correct_side += [
                labels[0] == labels[1]
                for labels in zip(true.topology, actual.labels, strict=True)
                if {*labels} <= {INSIDE, OUTSIDE}
            ]
    return {
        "segment_recall": _compute_mean(is_recalled),
        "segment_precision": _compute_mean(is_correct),
        "side_accuracy": _compute_mean(has_correct_side),
    }


def _find_membrane_segments(labels: str) -> list[Segment]:
    return [s for s in find_segments(labels) if s.label in (HELIX, STRAND)]


def _has_match(segment: Segment, others: Iterable[Segment]) -> bool:
    return any(
        other.label == segment.label
        and abs(other.start - segment.start) <= MAX_END_DEVIATION
        and abs(other.end - segment.end) <= MAX_END_DEVIATION
        for other in others
    )


def _score_signal_peptides(pairs: Pairs) -> dict[str, float | None]:
    pairs = [(true, actual) for true, actual in pairs if true.signal_peptide]
    is_true = np.array([true.signal_length > 0 for true, _ in pairs], bool)
    is_predicted = np.array([bool(actual.cleavage_site) for _, actual in pairs], bool)
    is_exact = np.array([t.signal_length == a.cleavage_site for t, a in pairs], bool)
    mcc = matthews_corrcoef(is_true, is_predicted) if len({*is_true}) == 2 else None
    return {
        "signal_mcc": mcc and round(float(mcc), _DECIMALS),
        "cleavage_recall": _compute_mean(is_exact[is_true]),
        "cleavage_precision": _compute_mean(is_exact[is_predicted]),
        **{
            f"{name}_recall": _compute_mean(
                actual.signal_peptide == name
                for true, actual in pairs
                if true.signal_peptide == name
            )
            for name in ("sec", "lipoprotein", "tat")
        },
    }


def _compute_mean(outcomes: Iterable[bool]) -> float | None:
    values = list(outcomes)
    return round(float(np.mean(values)), _DECIMALS) if values else None
