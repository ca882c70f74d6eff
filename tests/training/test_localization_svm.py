"""Fitting, quantization and calibration of the SVM trees, on Gaussian clusters."""

import numpy as np
import pytest
import torch
from sklearn.svm import SVC

from nsp_runtime.localization.fusion import fuse_probabilities
from nsp_runtime.localization.labels import CLASSES
from nsp_runtime.localization.reference.database import ReferenceEntry
from nsp_runtime.localization.reference.labeled_proteins import LabeledProtein
from nsp_runtime.localization.svm import TreePrediction
from nsp_runtime.training.localization.calibration import (
    CalibrationExample,
    calibrate_svm,
    fit_fusion_weights,
)
from nsp_runtime.training.localization.svm import fit_tree, quantize_svm
from tests.localization.support import create_hit

ARCHAEAL_CLASSES = CLASSES["archaea"]


def generate_clusters(count, seed, standard_deviation=1.0):
    rng = np.random.default_rng(seed)
    class_indices = rng.integers(3, size=count)
    noise = rng.normal(size=(count, 12)) * standard_deviation
    points = np.eye(3, 12)[class_indices] * 2 + noise
    return np.float32(points / 4), [ARCHAEAL_CLASSES[index] for index in class_indices]


def fit_svm(points, labels, thread_count=1, cytoplasm_weight=1):
    proteins = [
        LabeledProtein(0, "archaea", ReferenceEntry("", label, "", ""))
        for label in labels
    ]
    weights = {("archaea", name): 1 for name in ARCHAEAL_CLASSES}
    weights["archaea", "cytoplasm"] = cytoplasm_weight
    features = torch.from_numpy(points)
    return fit_tree("archaea", features, proteins, weights, thread_count)


def predict_probabilities(svm, points):
    predictions = [
        TreePrediction(svm.tree, log_odds, ARCHAEAL_CLASSES)
        for log_odds in svm.compute_log_odds(points).tolist()
    ]
    return np.array(
        [[*prediction.probabilities.values()] for prediction in predictions]
    )


def compute_accuracy(probabilities, labels):
    return np.equal(np.take(ARCHAEAL_CLASSES, probabilities.argmax(1)), labels).mean()


@pytest.fixture(scope="module")
def svm():
    return fit_svm(*generate_clusters(500, 0))


def test_root_weights_match_scikit_learn_linear_svm(svm):
    points, labels = generate_clusters(500, 0)
    expected = SVC(kernel="linear").fit(points, np.equal(labels, "cytoplasm")).coef_[0]
    assert np.corrcoef(svm.weights[0], expected)[0, 1] > 0.97


def test_mean_confidence_matches_held_out_accuracy(svm):
    points, labels = generate_clusters(2000, 1)
    probabilities = predict_probabilities(svm, points)
    accuracy = compute_accuracy(probabilities, labels)
    assert accuracy > 0.8
    assert probabilities.max(1).mean() == pytest.approx(accuracy, abs=0.04)


def test_weights_are_independent_of_thread_count(svm):
    parallel_svm = fit_svm(*generate_clusters(500, 0), thread_count=2)
    np.testing.assert_array_equal(parallel_svm.weights, svm.weights)


def test_fitting_preserves_torch_thread_count():
    thread_count = torch.get_num_threads()
    fit_svm(*generate_clusters(30, 0), thread_count=thread_count + 1)
    assert torch.get_num_threads() == thread_count


@pytest.mark.parametrize(("weight", "expected_prior"), [(1, 1 / 3), (10, 5 / 6)])
def test_class_weights_set_priors(weight, expected_prior):
    points, labels = generate_clusters(200, 0, standard_deviation=5)
    weighted_svm = fit_svm(points, labels, cytoplasm_weight=weight)
    prior = predict_probabilities(weighted_svm, points)[:, 0].mean()
    assert prior == pytest.approx(expected_prior, abs=0.08)


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.int8, 0.1), (np.float16, 0.01)])
def test_quantization_preserves_log_odds(svm, dtype, tolerance):
    points, _ = generate_clusters(100, 1)
    quantized_svm = quantize_svm(svm, dtype)
    assert quantized_svm.weights.dtype == dtype
    np.testing.assert_allclose(
        quantized_svm.compute_log_odds(points),
        svm.compute_log_odds(points),
        atol=tolerance,
    )


def test_calibration_reduces_svm_overconfidence(svm):
    points, labels = generate_clusters(1500, 1, standard_deviation=2)
    calibrated_svm = calibrate_svm(svm, svm.compute_log_odds(points), labels)
    probabilities = predict_probabilities(calibrated_svm, points)
    accuracy = compute_accuracy(probabilities, labels)
    assert predict_probabilities(svm, points).max(1).mean() > accuracy + 0.1
    assert probabilities.max(1).mean() == pytest.approx(accuracy, abs=0.03)


def test_fusion_weights_reproduce_hit_precision():
    rng = np.random.default_rng(0)
    prior = dict.fromkeys(ARCHAEAL_CLASSES, 1 / 3)
    precisions = {30: 0.5, 90: 0.95}
    hits = {
        identity: [create_hit("secreted", identity=identity)] for identity in precisions
    }
    examples = []
    for identity, precision in [*precisions.items()] * 600:
        is_correct = rng.random() < precision
        label = "secreted" if is_correct else rng.choice(ARCHAEAL_CLASSES[:2])
        examples.append(CalibrationExample([label], prior, hits[identity]))
    weights = fit_fusion_weights(examples)
    for identity, precision in precisions.items():
        probabilities = fuse_probabilities(weights, prior, hits[identity])
        assert probabilities["secreted"] == pytest.approx(precision, abs=0.04)
