"""Structure predictions and embeddings of the bundled models."""

import numpy as np
import pytest

from nsp_runtime import Predictor, predict_structure
from nsp_runtime.runtime.compute_mode import ComputeMode
from tests.support import CPU, GB1, UBIQUITIN, generate_random_protein


def predict_sequences(sequences, **options):
    return list(predict_structure(sequences, **{"model": "tiny"} | options))


def stack_probabilities(result):
    return np.column_stack(
        [result.q8_prob, result.q3_prob, result.rsa, result.disorder]
    )


def compute_differences(first, second):
    return abs(stack_probabilities(first) - stack_probabilities(second))


@pytest.mark.parametrize(
    "model",
    [
        "tiny",
        pytest.param("fast", marks=pytest.mark.large_model),
        pytest.param("accurate", marks=pytest.mark.large_model),
    ],
)
def test_ubiquitin_matches_its_crystal_structure(model):
    (ubiquitin,) = predict_sequences([UBIQUITIN], model=model)
    helix, strand = slice(24, 32), slice(2, 6)
    assert ubiquitin.q3[helix] == ubiquitin.q8[helix] == "H" * 8
    assert ubiquitin.q3[strand] == ubiquitin.q8[strand] == "E" * 4
    assert ubiquitin.phi[helix] == pytest.approx(-63, abs=15)
    assert ubiquitin.psi[helix] == pytest.approx(-42, abs=15)
    assert ubiquitin.psi[strand] == pytest.approx(135, abs=35)
    core, surface = [2, 25, 29], [15, 31, 62]  # I3, V26, I30; E16, D32, K63
    assert ubiquitin.rsa[core].max() < 0.25 < ubiquitin.rsa[surface].min()
    assert ubiquitin.asa[25] == pytest.approx(174 * ubiquitin.rsa[25], abs=0.006)
    assert ubiquitin.disorder[helix].max() < 0.1


def test_expression_tag_is_disordered():
    (tagged,) = predict_sequences(["MGSSHHHHHHSSGLVPRGSH" + UBIQUITIN])
    assert tagged.disorder[:10].min() > 0.5 > tagged.disorder[25:80].max()


def test_every_residue_has_distinct_prediction_at_any_length():
    lengths = [1022, 1023, 1024, 1649, 1849, 6001, 1]
    results = predict_sequences([generate_random_protein(length) for length in lengths])
    for length, result in zip(lengths, results, strict=True):
        assert len(result.q3) == len(result.q8) == len(result.phi) == length
        assert result.q8_prob.sum(1) == pytest.approx(1, abs=1e-4)
        assert len(np.unique(stack_probabilities(result), axis=0)) == length


@pytest.mark.parametrize(("precision", "tolerance"), [("auto", 0.02), ("exact", 1e-4)])
def test_result_is_independent_of_batch_and_thread_count(precision, tolerance):
    long_sequence = generate_random_protein(1100)
    sequences = ["AAAA", "Y" * 30, UBIQUITIN, long_sequence, GB1, "AAAA", "M"]
    batched_results = predict_sequences(sequences, precision=precision, threads=3)
    with Predictor("tiny", precision=precision, threads=1) as predictor:
        for sequence, batched in zip(sequences, batched_results, strict=True):
            (single,) = predictor.predict_structure([sequence])
            assert batched.protein.sequence == sequence
            assert compute_differences(single, batched).max() <= tolerance


def test_input_order_is_preserved_across_batches():
    sequences = [
        generate_random_protein(5 + seed * 37 % 90, seed) for seed in range(250)
    ]
    forward, backward = predict_sequences(sequences), predict_sequences(sequences[::-1])
    for first, second in zip(forward, reversed(backward), strict=True):
        assert compute_differences(first, second).max() <= 0.02


@pytest.mark.skipif(
    ComputeMode.from_device(CPU) is ComputeMode.FLOAT32, reason="requires int8 support"
)
def test_quantized_result_is_close_to_exact_result():
    (quantized,), (exact,) = (
        predict_sequences([UBIQUITIN + GB1], precision=precision, device="cpu")
        for precision in ("auto", "exact")
    )
    assert 0 < compute_differences(quantized, exact).mean() < 0.01
