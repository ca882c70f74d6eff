"""Structure outputs agree with each other and with the topology."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nsp_runtime import Protein, StructurePrediction
from nsp_runtime.structure.reconciliation import reconcile_values
from nsp_runtime.topology.prediction import TopologyPrediction


def create_values(q8_probabilities, disorder):
    q3 = np.add.reduceat(q8_probabilities, [0, 3, 5], axis=1)
    geometry = np.zeros((len(disorder), 3))
    return np.column_stack([q8_probabilities, q3, disorder, geometry]).astype(
        np.float32
    )


def predict_structure(values, is_conditional, topology=None):
    protein = Protein("", "", "A" * len(values))
    reconciled = reconcile_values(values, is_conditional, topology)
    return StructurePrediction.from_values(protein, reconciled, topology)


def create_helix_values(length, p_helix, disorder):
    q8 = np.tile([0, p_helix, 0, 0, 0, 0, 0, 1 - p_helix], (length, 1))
    return create_values(q8, np.full(length, disorder))


@given(st.integers(0, 10**6), st.booleans(), st.sampled_from(["MH", "BE"]))
def test_membrane_segment_is_ordered_helix_or_strand(seed, is_conditional, classes):
    rng, (label, expected) = np.random.default_rng(seed), classes
    labels = "S" * 15 + "O" * 10 + label * 20 + "I" * 5
    values = create_values(rng.dirichlet([0.1] * 8, 50), rng.random(50))
    topology = TopologyPrediction(None, labels, *rng.random((2, 50)), "sec", False)
    actual = predict_structure(values, is_conditional, topology)
    assert actual.q3[25:45] == actual.q8[25:45] == expected * 20
    assert max(actual.disorder[:15].max(), actual.disorder[25:45].max()) < 0.5
    np.testing.assert_allclose(actual.q3_prob.sum(1), 1, atol=1e-4)
    q8_sums = np.add.reduceat(actual.q8_prob, [0, 3, 5], axis=1)
    np.testing.assert_allclose(q8_sums, actual.q3_prob, atol=1e-4)


def test_disordered_residue_counts_as_coil():
    actual = predict_structure(create_helix_values(10, 0.8, 0.75), is_conditional=True)
    assert actual.q3_prob[0] == pytest.approx([0.2, 0, 0.8])


@pytest.mark.parametrize(
    ("length", "p_helix", "is_ordered"),
    [(60, 0.99, True), (20, 0.99, False), (60, 0.8, False)],
)
def test_only_a_long_confident_helix_overrules_disorder(length, p_helix, is_ordered):
    actual = predict_structure(create_helix_values(length, p_helix, 0.7), True)
    assert set(actual.disorder < 0.5) == {is_ordered}


@pytest.mark.parametrize(("disorder", "expected"), [(0.9, 0.2), (0.1, 0.1)])
def test_long_helix_reduces_disorder_only_to_lower_limit(disorder, expected):
    actual = predict_structure(create_helix_values(60, 1, disorder), True)
    assert actual.disorder == pytest.approx(expected, abs=1e-4)


def test_signal_peptide_is_less_certainly_ordered_than_membrane_helix():
    labels, p_signal = "S" * 15 + "M" * 20, np.repeat([1.0, 0], [15, 20])
    topology = TopologyPrediction(None, labels, p_signal, 1 - p_signal, "sec", False)
    actual = predict_structure(create_helix_values(35, 0.5, 0.9), True, topology)
    assert actual.disorder == pytest.approx([0.2] * 15 + [0] * 20, abs=1e-4)


def test_membrane_probability_reduces_disorder_outside_decoded_segments():
    p_signal, p_membrane = np.zeros(2), np.array([0, 0.4])
    topology = TopologyPrediction(None, "II", p_signal, p_membrane, "none", False)
    actual = predict_structure(create_helix_values(2, 0.5, 0.7), True, topology)
    assert actual.disorder == pytest.approx([0.7, 0.42], abs=1e-4)


def test_unconditional_head_without_topology_is_unchanged():
    values = create_helix_values(60, 0.99, 0.7)
    np.testing.assert_array_equal(reconcile_values(values, False, None), values)
