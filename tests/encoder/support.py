"""Inputs, markers and helpers of the encoder tests."""

import pytest

from nsp_runtime.encoder.checkpoint import open_checkpoint
from nsp_runtime.encoder.embedding import embed_sequences
from nsp_runtime.encoder.esm import EsmEncoder
from nsp_runtime.runtime.compute_mode import (
    ComputeMode,
    has_bfloat16_kernels,
    has_int8_kernels,
)
from nsp_runtime.runtime.thread_pool import WorkerPool
from tests.oracles import fair_esm
from tests.support import (
    CPU,
    GB1,
    UBIQUITIN,
    compute_relative_error,
    generate_random_protein,
)

SHORT_SEQUENCES = [UBIQUITIN, "M", GB1, GB1[::-1], "MKUBZXOLV"]
SEQUENCES = [*SHORT_SEQUENCES, generate_random_protein(1022)]

requires_int8 = pytest.mark.skipif(not has_int8_kernels(), reason="requires AVX2")
requires_bfloat16 = pytest.mark.skipif(
    not has_bfloat16_kernels(), reason="requires AVX-512 BF16"
)


def compute_embeddings(
    encoder_path,
    sequences,
    layers,
    compute_mode=ComputeMode.FLOAT32,
    device=CPU,
    worker_count=2,
):
    encoder = EsmEncoder(open_checkpoint(encoder_path), layers, compute_mode, device)
    with WorkerPool(worker_count) as workers:
        embeddings = embed_sequences(encoder, sequences, workers)
        return [embedding.cpu() for embedding in embeddings]


def assert_matches_oracle(encoder_path, oracle, layers, tolerance=1e-4, **options):
    embeddings = compute_embeddings(encoder_path, SEQUENCES, layers, **options)
    for sequence, actual in zip(SEQUENCES, embeddings, strict=True):
        expected = fair_esm.compute_embedding(oracle, sequence, layers)
        assert compute_relative_error(actual, expected) < tolerance
