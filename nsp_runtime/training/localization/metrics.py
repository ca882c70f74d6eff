"""LocTree's evaluation metrics, in percent.

The keys use LocTree's terms: `q` is the overall accuracy, and a class's `accuracy`
and `coverage` are its precision and recall.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nsp_runtime.localization.prediction import LocalizationPrediction
from nsp_runtime.training.calibration_error import (
    compute_calibration_error,
    sum_excess_by_bin,
)

_SUBSET_COUNT = 1000
_SUBSET_FRACTION = 0.15
_RELIABILITY_THRESHOLDS = (0, 50, 60, 70, 80, 90, 95)


def compute_metrics(
    predictions: Sequence[LocalizationPrediction],
    labels: Sequence[str],
    classes: Sequence[str],
) -> dict[str, Any]:
    """Score `predictions`. For an empty label, only the reliability is reported."""
    is_labeled = np.array(labels) != ""
    reliabilities = np.array([prediction.reliability for prediction in predictions])
    report: dict[str, Any] = {"proteins": int(is_labeled.sum())}
    if is_labeled.any():
        predicted_labels, sources = np.array(
            [(prediction.localization, prediction.source) for prediction in predictions]
        )[is_labeled].T
        true_labels = np.array(labels)[is_labeled]
        is_correct = predicted_labels == true_labels
        subsets = _sample_subsets(len(is_correct))
        report |= _score_selection("q", is_correct, np.ones_like(is_correct), subsets)
        report["classes"] = {
            name: {"proteins": int((true_labels == name).sum())}
            | _score_selection(
                "accuracy", is_correct, predicted_labels == name, subsets
            )
            | _score_selection("coverage", is_correct, true_labels == name, subsets)
            for name in classes
        }
        report["by_source"] = {
            source: {
                "proteins": int((sources == source).sum()),
                "q": _compute_mean_percent(is_correct[sources == source]),
            }
            for source in ("homology", "denovo")
        }
        report |= _score_reliability(is_correct, reliabilities[is_labeled])
    if not is_labeled.all():
        unlabeled_reliabilities = reliabilities[~is_labeled]
        report["without_a_class"] = {
            "proteins": len(unlabeled_reliabilities),
            "median_reliability": float(np.median(unlabeled_reliabilities)),
            "reaching": {
                threshold: _compute_mean_percent(unlabeled_reliabilities >= threshold)
                for threshold in _RELIABILITY_THRESHOLDS[1:]
            },
        }
    return report


def _sample_subsets(protein_count: int) -> NDArray[np.bool]:
    """Return one mask per subset, sampled without replacement as for LocTree3."""
    subset_size = max(round(protein_count * _SUBSET_FRACTION), 1)
    masks = np.tile(np.arange(protein_count) < subset_size, (_SUBSET_COUNT, 1))
    return np.random.default_rng(0).permuted(masks, axis=1)


def _score_selection(
    key: str,
    is_correct: NDArray[np.bool],
    is_selected: NDArray[np.bool],
    subsets: NDArray[np.bool],
) -> dict[str, Any]:
    """Return the selected proteins' percent correct and its RMS error over subsets."""
    if not is_selected.any():
        return {key: None, f"{key}_error": None}
    selected_counts = subsets[:, is_selected].sum(1)
    correct_counts = subsets[:, is_selected & is_correct].sum(1)
    is_nonempty = selected_counts > 0
    subset_scores = correct_counts[is_nonempty] / selected_counts[is_nonempty]
    deviations = subset_scores - is_correct[is_selected].mean()
    error = round(100 * float(np.sqrt(np.square(deviations).mean())), 2)
    return {key: _compute_mean_percent(is_correct[is_selected]), f"{key}_error": error}


def _score_reliability(
    is_correct: NDArray[np.bool], reliabilities: NDArray[np.int64]
) -> dict[str, Any]:
    sums = np.array(sum_excess_by_bin(reliabilities / 100, is_correct))
    masks = {
        threshold: reliabilities >= threshold for threshold in _RELIABILITY_THRESHOLDS
    }
    return {
        "q_of_reliable_half": _compute_mean_percent(
            is_correct[reliabilities >= np.median(reliabilities)]
        ),
        "calibration_error": round(100 * float(compute_calibration_error(sums)), 2),
        "from_reliability": {
            threshold: {
                "share": _compute_mean_percent(mask),
                "mean_reliability": _compute_mean_percent(reliabilities[mask] / 100),
                "q": _compute_mean_percent(is_correct[mask]),
            }
            for threshold, mask in masks.items()
        },
    }


def _compute_mean_percent(values: NDArray[Any]) -> float | None:
    return round(100 * float(values.mean()), 2) if len(values) else None
