"""DeepLoc's metrics of out-of-fold predictions, and the thresholds that they set."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import precision_recall_curve

from nsp_runtime.localization.compartments import COMPARTMENTS, get_location
from nsp_runtime.localization.prediction import LocalizationPrediction
from nsp_runtime.tasks.writer import MIN_RELIABILITY
from nsp_runtime.training.localization.fold_table import FoldExample

_DECIMALS = 4
_MIN_THRESHOLD, _DEFAULT_THRESHOLD = 0.2, 0.5

type Pairs = Sequence[tuple[FoldExample, LocalizationPrediction]]


def fit_thresholds(
    probabilities: NDArray[np.float32], targets: NDArray[np.float32]
) -> dict[str, float]:
    """Maximize each compartment's F1 score. Rows whose targets are NaN are ignored."""
    is_labeled = ~np.isnan(targets[:, 0])
    thresholds = dict.fromkeys(COMPARTMENTS, _DEFAULT_THRESHOLD)
    for name, scores, is_true in zip(
        COMPARTMENTS, probabilities[is_labeled].T, targets[is_labeled].T, strict=True
    ):
        if is_true.any():
            precision, recall, candidates = precision_recall_curve(is_true, scores)
            f1 = (precision * recall / np.maximum(precision + recall, 1e-9))[:-1]
            best = max(float(candidates[f1.argmax()]), _MIN_THRESHOLD)
            thresholds[name] = round(best, 2)
    return thresholds


def score_by_source(pairs: Pairs) -> dict[str, dict[str, Any]]:
    groups = defaultdict(list)
    for example, prediction in pairs:
        groups[example.source].append((example, prediction))
    return {source: _score_pairs(group) for source, group in groups.items()}


def _score_pairs(pairs: Pairs) -> dict[str, Any]:
    is_correct = np.array([p.localization in e.classes for e, p in pairs])
    is_true_location = np.array(
        [
            get_location(p.localization) in (e.compartments or e.classes)
            for e, p in pairs
        ]
    )
    is_reliable = np.array([p.reliability >= MIN_RELIABILITY for _, p in pairs])
    scores = {
        "accuracy": is_correct.mean(),
        "reliable_fraction": is_reliable.mean(),
        "reliable_precision": is_true_location[is_reliable].sum()
        / max(int(is_reliable.sum()), 1),
        "flagged_fraction": np.mean([bool(p.flags) for _, p in pairs]),
    }
    if eukaryotes := [(e, p) for e, p in pairs if e.compartments]:
        true = np.array(
            [[n in e.compartments for n in COMPARTMENTS] for e, _ in eukaryotes]
        )
        predicted = np.array(
            [[n in p.locations for n in COMPARTMENTS] for _, p in eukaryotes]
        )
        hits, totals = 2 * (true & predicted).sum(0), true.sum(0) + predicted.sum(0)
        scores |= {
            "micro_f1": hits.sum() / totals.sum(),
            "macro_f1": (hits[totals > 0] / totals[totals > 0]).mean(),
            "exact_match": (true == predicted).all(1).mean(),
            "jaccard": ((true & predicted).sum(1) / (true | predicted).sum(1)).mean(),
        }
    rounded = {name: round(float(value), _DECIMALS) for name, value in scores.items()}
    return {"proteins": len(pairs)} | rounded
