"""NetSurfP's metrics, calibration errors and CAID's ROC AUC.

All but the AUC are functions of sums over residues. One set of sums per chain therefore
gives the pooled score, NetSurfP's average over batches and the bootstrap interval.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import roc_auc_score

from nsp_runtime.sequences.alphabet import encode_labels
from nsp_runtime.structure.labels import DISORDER_CUTOFF, Q3, Q8
from nsp_runtime.structure.prediction import StructurePrediction
from nsp_runtime.tasks.residue_table import Floats
from nsp_runtime.training.calibration_error import (
    compute_calibration_error,
    sum_excess_by_bin,
)
from nsp_runtime.training.structure.labels import UNLABELED, Labels

BATCH_SIZE = 15
RESAMPLE_COUNT = 1000

Scores = dict[str, float | None]
"""Q3 and Q8 are percentages. A metric that the labels cannot give is None."""


class Scorer:
    def __init__(
        self, predictions: Sequence[StructurePrediction], labels: Sequence[Labels]
    ) -> None:
        chains = [
            _compute_sums(*pair) for pair in zip(predictions, labels, strict=True)
        ]
        self._chain_count = len(chains)
        self._sums = {
            name: np.array([chain[name] for chain in chains], float)
            for name in _FORMULAS
        }

    def compute_pooled(self) -> Scores:
        scores = self._compute_scores(lambda sums: sums.sum(0, keepdims=True))
        return {name: _replace_nan(values[0]) for name, values in scores.items()}

    def compute_batch_averaged(self) -> Scores:
        """As in NetSurfP: average over batches in file order, weighted by size."""
        starts = np.arange(0, self._chain_count, BATCH_SIZE)
        sizes = np.diff(starts, append=self._chain_count)
        scores = self._compute_scores(lambda sums: np.add.reduceat(sums, starts))
        if self._sums["disorder_mcc"].any():
            scores["disorder_mcc"] = np.nan_to_num(scores["disorder_mcc"])
        averages: Scores = {}
        for name, values in scores.items():
            is_known = ~np.isnan(values)
            mean = (
                np.average(values[is_known], weights=sizes[is_known])
                if any(is_known)
                else None
            )
            averages[name] = mean and float(mean)
        return averages

    def compute_intervals(self) -> dict[str, list[float] | None]:
        """Return 95% bootstrap intervals of the pooled scores, by resampling chains."""
        probabilities = np.full(self._chain_count, 1 / self._chain_count)
        resamples = np.random.default_rng(0).multinomial(
            self._chain_count, probabilities, RESAMPLE_COUNT
        )
        return {
            name: None
            if np.isnan(values).all()
            else np.nanpercentile(values, [2.5, 97.5]).tolist()
            for name, values in self._compute_scores(
                lambda sums: resamples @ sums
            ).items()
        }

    def _compute_scores(
        self, aggregate: Callable[[Floats], Floats]
    ) -> dict[str, Floats]:
        with np.errstate(divide="ignore", invalid="ignore"):
            return {
                name: formula(aggregate(self._sums[name]).T)
                for name, formula in _FORMULAS.items()
            }


def compute_disorder_auc(
    predictions: Sequence[StructurePrediction], labels: Sequence[Labels]
) -> float | None:
    """Return the area under the ROC curve, pooled over the labeled residues."""
    targets = np.concatenate([chain.disorder for chain in labels])
    scores = np.concatenate([prediction.disorder for prediction in predictions])
    is_scored = targets != UNLABELED
    if len(np.unique(targets[is_scored])) < 2:
        return None
    return float(roc_auc_score(targets[is_scored], scores[is_scored]))


def _compute_sums(
    predicted: StructurePrediction, labels: Labels
) -> dict[str, Sequence[Any]]:
    def score_classes(
        predicted_labels: str,
        probabilities: Floats,
        alphabet: str,
        true_indices: NDArray[np.int64],
    ) -> tuple[NDArray[np.bool], Floats]:
        indices, is_known = (
            encode_labels(predicted_labels, alphabet),
            true_indices != UNLABELED,
        )
        return (indices == true_indices)[is_known], probabilities[
            is_known, indices[is_known]
        ]

    q3_is_correct, q3_confidence = score_classes(
        predicted.q3, predicted.q3_prob, Q3, labels.q3
    )
    q8_is_correct, q8_confidence = score_classes(
        predicted.q8, predicted.q8_prob, Q8, labels.q8
    )
    is_scored = labels.disorder != UNLABELED
    is_disordered, disorder = (
        labels.disorder[is_scored] == 1,
        predicted.disorder[is_scored],
    )
    is_predicted = disorder >= DISORDER_CUTOFF
    return {
        "q3": _sum_for_mean(100 * q3_is_correct),
        "q8": _sum_for_mean(100 * q8_is_correct),
        "rsa_r": _sum_moments(predicted.rsa, labels.rsa),
        "asa_r": _sum_moments(predicted.asa, labels.asa),
        # Matthews' correlation is Pearson's, between predictions and labels.
        "disorder_mcc": _sum_moments(is_predicted, is_disordered),
        "disorder_fpr": _sum_for_mean(is_predicted[~is_disordered]),
        "phi_mae": _sum_for_mean(_compute_angle_errors(predicted.phi, labels.phi)),
        "psi_mae": _sum_for_mean(_compute_angle_errors(predicted.psi, labels.psi)),
        "q3_ece": sum_excess_by_bin(q3_confidence, q3_is_correct),
        "q8_ece": sum_excess_by_bin(q8_confidence, q8_is_correct),
        "disorder_ece": sum_excess_by_bin(disorder, is_disordered),
    }


def _sum_for_mean(values: NDArray[Any]) -> list[float]:
    return [len(values), values.sum()]


def _compute_mean(sums: Floats) -> Floats:
    return np.asarray(sums[1] / sums[0])


def _sum_moments(predicted: NDArray[Any], target: NDArray[Any]) -> list[float]:
    is_known = ~np.isnan(target)
    x, y = predicted[is_known].astype(float), target[is_known].astype(float)
    return [len(x), x.sum(), y.sum(), x @ x, y @ y, x @ y]


def _compute_correlation(sums: Floats) -> Floats:
    n, x, y, xx, yy, xy = sums
    # Constant values leave only rounding error in these differences.
    is_variable = ~np.isclose(n * xx, x * x, 1e-9, 0) & ~np.isclose(
        n * yy, y * y, 1e-9, 0
    )
    deviations = np.sqrt((n * xx - x * x) * (n * yy - y * y))
    correlation: Floats = np.where(is_variable, (n * xy - x * y) / deviations, np.nan)
    return correlation


def _compute_angle_errors(predicted: Floats, target: NDArray[np.float32]) -> Floats:
    differences = (predicted - target)[~np.isnan(target)]
    return np.abs((differences + 180) % 360 - 180)


def _replace_nan(value: np.float64) -> float | None:
    return None if np.isnan(value) else float(value)


_FORMULAS: dict[str, Callable[[Floats], Floats]] = {
    **dict.fromkeys(["q3", "q8"], _compute_mean),
    **dict.fromkeys(["rsa_r", "asa_r", "disorder_mcc"], _compute_correlation),
    **dict.fromkeys(["disorder_fpr", "phi_mae", "psi_mae"], _compute_mean),
    **dict.fromkeys(["q3_ece", "q8_ece", "disorder_ece"], compute_calibration_error),
}
