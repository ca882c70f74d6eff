"""Labels, loss and metrics, against manual calculations and scikit-learn."""

import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from sklearn.metrics import accuracy_score, matthews_corrcoef

from nsp_runtime import Protein, StructurePrediction
from nsp_runtime.structure.head import StructureHead, StructureOutputs
from nsp_runtime.tasks.residue_head.config import HEAD_PRESETS
from nsp_runtime.training.config import TRAINING_PRESETS
from nsp_runtime.training.structure.labels import Chain, Labels
from nsp_runtime.training.structure.loss import calibrate_head, compute_multitask_loss
from nsp_runtime.training.structure.metrics import Scorer, compute_disorder_auc
from tests.support import generate_random_protein

PAPER_CONFIG = TRAINING_PRESETS["paper"]
# One unresolved residue, three standard ones, one nonstandard and one masked.
CHAIN = Chain(
    id="sample",
    sequence="MAGGXA",
    q8="CHGEBH",
    disorder="100000",
    mask="111110",
    asa=[10, 12.9, 52, 208, 30, 40],
    phi=[0, -170, 90, None, 0, 0],
)


@pytest.mark.parametrize(("angle_loss", "error"), [("squared", 0.5), ("distance", 1)])
def test_loss_matches_manual_calculation(angle_loss, error):
    zeros = StructureOutputs(*(torch.zeros(6, size) for size in (8, 3, 2, 1, 2, 2)))
    classes = math.log(8) + 5 * math.log(3) + 5 * math.log(2)
    expected = classes + 100 * (0.1**2 + 0.5**2 + 1**2) / 3 + 5 * error
    loss = compute_multitask_loss(
        zeros, Labels.from_chain(CHAIN), replace(PAPER_CONFIG, angle_loss=angle_loss)
    )
    assert loss == pytest.approx(expected, abs=1e-3)


def test_loss_reaches_only_labeled_residues():
    outputs = [torch.rand(6, size, requires_grad=True) for size in (8, 3, 2, 1, 2, 2)]
    compute_multitask_loss(
        StructureOutputs(*outputs), Labels.from_chain(CHAIN), PAPER_CONFIG
    ).backward()
    reached = [
        "".join(str(int(row.any())) for row in output.grad) for output in outputs
    ]
    assert reached == ["111110", "111110", "111110", "011100", "011000", "000000"]


def test_metrics_matches_manual_calculation():
    values = np.column_stack(
        [
            np.eye(8)[["GHIBESTC".index(state) for state in "CHHECC"]] * 0.92 + 0.01,
            np.eye(3)[["HEC".index(state) for state in "CHHECC"]] * 0.55 + 0.15,
            [0.95, 0.65, 0.15, 0.15, 0.15, 0.9],
            [0.9, 0.05, 0.25, 0.5, 0.9, 0.9],
            [99, 170, 80, 99, 99, 99],
            np.zeros(6),
        ]
    )
    prediction = StructurePrediction.from_values(
        Protein("", "", CHAIN.sequence), values
    )
    assert Scorer(
        [prediction], [Labels.from_chain(CHAIN)]
    ).compute_pooled() == pytest.approx(
        {
            "q3": 80,
            "q8": 60,
            "rsa_r": 1,
            "asa_r": np.corrcoef([6.45, 26, 52], [12.9, 52, 208])[0, 1],
            "disorder_mcc": 3 / math.sqrt(2 * 1 * 4 * 3),
            "disorder_fpr": 0.25,
            "phi_mae": 15,
            "psi_mae": None,
            "q3_ece": 0.8 - 0.7,
            "q8_ece": 0.93 - 0.6,
            "disorder_ece": (0.05 + 0.65 + 3 * 0.15) / 5,
        }
    )


def generate_results(count, seed, disordered=0.2):
    rng = np.random.default_rng(seed)
    predictions, labels = [], []
    for length in rng.integers(5, 60, count):
        sequence = generate_random_protein(length)
        values = rng.random((length, 15))
        predictions.append(
            StructurePrediction.from_values(Protein("", "", sequence), values)
        )
        chain = Chain(
            id="",
            sequence=sequence,
            q8="".join(rng.choice(list("GHIBESTC"), length)),
            disorder="".join(np.where(rng.random(length) < disordered, "1", "0")),
            asa=(100 * rng.random(length)).tolist(),
        )
        labels.append(Labels.from_chain(chain))
    return predictions, labels


def compute_expected_scores(predictions, labels):
    true_labels = Labels.from_parts(labels)
    predicted = ["HEC".index(state) for result in predictions for state in result.q3]
    rsa = np.concatenate([result.rsa for result in predictions])
    disorder = np.concatenate([result.disorder for result in predictions])
    resolved = true_labels.disorder == 0
    return {
        "q3": 100 * accuracy_score(true_labels.q3, predicted),
        "rsa_r": np.corrcoef(rsa[resolved], true_labels.rsa[resolved])[0, 1],
        "disorder_mcc": matthews_corrcoef(true_labels.disorder, disorder >= 0.5),
    }


@given(st.integers(0, 10**6), st.sampled_from([0.002, 0.2]))
def test_pooled_and_batch_averaged_scores(seed, disordered):
    predictions, labels = generate_results(34, seed, disordered)
    scorer = Scorer(predictions, labels)
    batches = [
        compute_expected_scores(predictions[n : n + 15], labels[n : n + 15])
        for n in (0, 15, 30)
    ]
    for name, pooled in compute_expected_scores(predictions, labels).items():
        assert (scorer.compute_pooled()[name] or 0) == pytest.approx(pooled, abs=1e-9)
        averaged = np.average([batch[name] for batch in batches], weights=[15, 15, 4])
        assert scorer.compute_batch_averaged()[name] == pytest.approx(
            averaged, abs=1e-9
        )
    assert scorer.compute_batch_averaged()["phi_mae"] is None


def test_intervals_match_the_binomial_where_residues_are_independent():
    predictions, labels = generate_results(300, seed=0)
    scorer = Scorer(predictions, labels)
    q3, residues = scorer.compute_pooled()["q3"], sum(len(chain.q3) for chain in labels)
    margin = 1.96 * math.sqrt(q3 * (100 - q3) / residues)
    assert scorer.compute_intervals()["q3"] == pytest.approx(
        [q3 - margin, q3 + margin], abs=margin / 5
    )
    assert scorer.compute_intervals()["psi_mae"] is None


@pytest.mark.parametrize("separate_q3", [False, True])
@torch.no_grad()
def test_calibration_undoes_overconfidence(separate_q3):
    torch.manual_seed(0)
    head = StructureHead(
        replace(HEAD_PRESETS["small"], separate_q3=separate_q3), 4
    ).eval()
    head.outputs.weight *= 100
    embeddings = list(torch.randn(200, 100, 4))
    calibrated = head(embeddings)
    sampled = [
        logits.softmax(1).multinomial(1)[:, 0].numpy() for logits in calibrated[:3]
    ]
    classes = sum(head.output_sizes[:3])
    head.outputs.weight[:classes] *= 1.5
    head.outputs.bias[:classes] *= 1.5

    temperatures = calibrate_head(head, head(embeddings), Labels(*sampled, *[None] * 4))
    assert [*temperatures.values()] == pytest.approx(
        [1.5] * (2 + separate_q3), abs=0.08
    )
    for actual, expected in zip(head(embeddings), calibrated, strict=True):
        torch.testing.assert_close(
            actual.softmax(1), expected.softmax(1), atol=0.03, rtol=0
        )


@given(st.integers(0, 10**6))
def test_q8_labels_never_contradict_q3(seed):
    (prediction,), _ = generate_results(1, seed)
    groups = {"H": "GHI", "E": "BE", "C": "STC"}
    for q3, q8, row in zip(
        prediction.q3, prediction.q8, prediction.q8_prob, strict=True
    ):
        probabilities = dict(zip("GHIBESTC", row, strict=True))
        assert q8 == max(groups[q3], key=probabilities.get)


def test_disorder_auc_is_the_probability_of_a_correct_ranking():
    predictions, labels = generate_results(5, seed=0)
    scores = np.concatenate([result.disorder for result in predictions])
    is_disordered = Labels.from_parts(labels).disorder == 1
    expected = np.mean(scores[is_disordered, None] > scores[~is_disordered])
    assert compute_disorder_auc(predictions, labels) == pytest.approx(
        expected, abs=1e-3
    )


def test_conditional_labels_omit_classes_of_disordered_residues():
    labels = Labels.from_chain(CHAIN).mask_disordered_classes()
    assert labels.q3.tolist() == [-1, 0, 0, 1, 1, -1]
    assert labels.disorder.tolist() == [1, 0, 0, 0, 0, -1]
