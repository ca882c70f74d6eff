"""The forward pass, compared with fair-esm and across compute modes."""

import pytest
import torch

from nsp_runtime import ModelError
from nsp_runtime.encoder.checkpoint import open_checkpoint
from nsp_runtime.encoder.esm import EsmEncoder
from nsp_runtime.encoder.loading import write_one_hot_encoder
from nsp_runtime.runtime.compute_mode import ComputeMode
from tests.encoder.support import (
    SHORT_SEQUENCES,
    assert_matches_oracle,
    compute_embeddings,
    requires_bfloat16,
    requires_int8,
)
from tests.oracles import fair_esm
from tests.support import (
    AMINO_ACIDS,
    CPU,
    GB1,
    UBIQUITIN,
    compute_relative_error,
    generate_random_protein,
)


@pytest.mark.parametrize("layers", [[6], [4, 0, 2]])
def test_esm2_matches_fair_esm(tiny_encoder_path, layers):
    oracle = fair_esm.load_esm2_8m(tiny_encoder_path)
    assert_matches_oracle(tiny_encoder_path, oracle, layers)


def test_output_size_is_embedding_channel_count(esm1b_file):
    encoder = EsmEncoder(open_checkpoint(esm1b_file), [1, 3], ComputeMode.FLOAT32, CPU)
    (embedding,) = encoder.encode_batch([GB1])
    assert embedding.shape == (len(GB1), encoder.output_size) == (56, 128)


@pytest.mark.parametrize("layers", [[4], [-1], []])
def test_invalid_layers_are_rejected(esm1b_file, layers):
    with pytest.raises(ModelError, match=r"invalid layers .* layers 0 to 3"):
        compute_embeddings(esm1b_file, [GB1], layers)


@pytest.mark.parametrize(
    ("compute_mode", "tolerance"),
    [
        (ComputeMode.FLOAT32, 1e-4),
        pytest.param(ComputeMode.INT8, 0, marks=requires_int8),
        pytest.param(ComputeMode.INT8_BFLOAT16, 0, marks=requires_bfloat16),
    ],
)
def test_embedding_is_independent_of_batch_composition(
    tiny_encoder_path, compute_mode, tolerance
):
    protein = generate_random_protein(301)
    sequences = [protein, protein[::-1], *SHORT_SEQUENCES, generate_random_protein(17)]
    batched = compute_embeddings(
        tiny_encoder_path, sequences, [6], compute_mode, worker_count=3
    )
    encoder = EsmEncoder(open_checkpoint(tiny_encoder_path), [6], compute_mode, CPU)
    unbatched = [encoder.encode_batch([sequence])[0] for sequence in sequences]
    torch.testing.assert_close(batched, unbatched, rtol=0, atol=tolerance)


@requires_int8
def test_int8_approximates_float32(tiny_encoder_path):
    (actual,) = compute_embeddings(tiny_encoder_path, [GB1], [6], ComputeMode.INT8)
    (expected,) = compute_embeddings(tiny_encoder_path, [GB1], [6])
    assert 0 < (actual - expected).norm() / expected.norm() < 0.1


@requires_bfloat16
def test_bfloat16_attention_adds_under_a_fifth_to_int8_error(tiny_encoder_path):
    sequences = [UBIQUITIN * 2, GB1, UBIQUITIN + GB1, generate_random_protein(1022)]
    float32, int8, mixed = (
        torch.cat(compute_embeddings(tiny_encoder_path, sequences, [6], mode))
        for mode in (ComputeMode.FLOAT32, ComputeMode.INT8, ComputeMode.INT8_BFLOAT16)
    )
    int8_error = compute_relative_error(int8, float32)
    assert not mixed.equal(int8)
    assert compute_relative_error(mixed, float32) < 1.2 * int8_error


def test_float16_approximates_float32(tiny_encoder_path):
    (actual,) = compute_embeddings(tiny_encoder_path, [GB1], [6], ComputeMode.FLOAT16)
    (expected,) = compute_embeddings(tiny_encoder_path, [GB1], [6])
    assert actual.dtype == torch.float16
    assert compute_relative_error(actual, expected) < 0.01


def test_one_hot_encoder_has_one_channel_per_standard_residue(tmp_path):
    entry = write_one_hot_encoder(tmp_path)
    (embedding,) = compute_embeddings(
        tmp_path / entry.path, [AMINO_ACIDS + "XU"], entry.layers
    )
    assert embedding.equal(torch.eye(22, 20))
