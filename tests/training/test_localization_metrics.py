"""The localization metrics, on simulated predictions that are perfectly calibrated."""

import numpy as np
import pytest
from sklearn.metrics import accuracy_score, precision_score, recall_score

from nsp_runtime.localization.prediction import LocalizationPrediction
from nsp_runtime.training.localization.metrics import compute_metrics

CLASSES = ["a", "b", "c"]
RNG = np.random.default_rng(0)
TRUE_LABELS = RNG.choice(CLASSES, 2000, p=[0.6, 0.3, 0.1])
RELIABILITIES = RNG.integers(40, 101, len(TRUE_LABELS))
PREDICTED_LABELS = np.where(
    RNG.random(len(TRUE_LABELS)) < RELIABILITIES / 100,
    TRUE_LABELS,
    np.where(TRUE_LABELS == "a", "b", "a"),
)
ACCURACY = accuracy_score(TRUE_LABELS, PREDICTED_LABELS)


def create_predictions(labels, reliabilities):
    return [
        LocalizationPrediction(
            localization=label, reliability=reliability, source="denovo"
        )
        for label, reliability in zip(labels, reliabilities, strict=True)
    ]


@pytest.fixture(scope="module")
def report():
    """Includes one unlabeled protein and a class that is never predicted."""
    predictions = create_predictions([*PREDICTED_LABELS, "a"], [*RELIABILITIES, 77])
    return compute_metrics(predictions, [*TRUE_LABELS, ""], [*CLASSES, "unused"])


def test_overall_accuracy_matches_scikit_learn(report):
    assert report["q"] == pytest.approx(100 * ACCURACY, abs=0.01)


@pytest.mark.parametrize(
    ("key", "oracle"), [("accuracy", precision_score), ("coverage", recall_score)]
)
def test_class_scores_match_scikit_learn(report, key, oracle):
    actual = [report["classes"][name][key] for name in CLASSES]
    expected = 100 * oracle(TRUE_LABELS, PREDICTED_LABELS, average=None)
    assert actual == pytest.approx(expected, abs=0.01)


def test_class_without_predictions_has_no_precision(report):
    assert report["classes"]["unused"]["accuracy"] is None


def test_error_matches_standard_error_of_sampling_without_replacement(report):
    variance = ACCURACY * (1 - ACCURACY) / 300 * (1 - 300 / 2000)
    assert report["q_error"] == pytest.approx(100 * variance**0.5, rel=0.1)


def test_accuracy_above_reliability_threshold_matches_simulation(report):
    assert report["from_reliability"][90]["q"] == pytest.approx(95, abs=2.5)
    assert report["q_of_reliable_half"] == pytest.approx(85, abs=2.5)


def test_calibration_error_is_mean_gap_between_reliability_and_accuracy():
    # The bin at 90 is 40 points overconfident, and the bin at 50 is exact.
    predictions = create_predictions("abab", [90, 90, 50, 50])
    assert compute_metrics(predictions, [*"aaaa"], CLASSES)["calibration_error"] == 20


def test_unlabeled_protein_is_reported_separately(report):
    assert report["proteins"] == len(TRUE_LABELS)
    assert report["without_a_class"]["median_reliability"] == 77
