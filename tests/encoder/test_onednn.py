"""The oneDNN kernels, compared with float64."""

import os
import subprocess
import sys
from functools import partial

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn.functional import scaled_dot_product_attention

from nsp_runtime.encoder.backends.onednn import Int8Linear, compute_bfloat16_attention
from nsp_runtime.encoder.checkpoint import open_checkpoint
from nsp_runtime.encoder.esm import EsmEncoder
from nsp_runtime.runtime.compute_mode import ComputeMode
from nsp_runtime.runtime.thread_pool import WorkerPool
from tests.encoder.support import requires_bfloat16, requires_int8
from tests.support import CPU, GB1, compute_relative_error

pytestmark = requires_int8


def compute_unpacked_and_packed_outputs(weight, bias, inputs):
    linear = Int8Linear(weight, bias, unpacked_call_count=1)
    with torch.inference_mode():
        return torch.stack([linear(inputs.clone()), linear(inputs.clone())])


def assert_within_quantization_error(weight, bias, inputs):
    actual = compute_unpacked_and_packed_outputs(weight, bias, inputs)
    expected = inputs.double() @ weight.double().T + bias
    # Each factor of each term is off by at most half a quantization step.
    input_error = inputs.abs().amax(1, keepdim=True) / 254
    weight_error = weight.abs().amax(1) / 127
    error_bound = (
        input_error * weight.abs().sum(1)
        + (inputs.abs() + input_error).sum(1, keepdim=True) * weight_error
    )
    assert ((actual - expected).abs() <= error_bound + 1e-5).all()


@given(st.integers(1, 70), st.integers(1, 90), st.integers(1, 70), st.floats(-5, 5))
def test_int8_linear_error_is_bounded(token_count, pair_count, output_size, offset):
    torch.manual_seed(token_count)
    inputs = torch.randn(token_count, 2 * pair_count) + offset
    inputs *= torch.rand(token_count, 1)
    weight = torch.randn(output_size, 2 * pair_count)
    assert_within_quantization_error(weight, torch.randn(output_size), inputs)


def test_int8_linear_does_not_saturate():
    patterns = [[1, 1], [-1, -1], [1, 0], [1, -1], [0, 0], [1, 0, 0, 1], [0, 1, 1, 0]]
    rows = [pattern * (640 // len(pattern)) for pattern in patterns]
    extremes = torch.tensor(rows).float()
    weight = extremes.repeat(10, 1)
    for inputs in (extremes, extremes[:1], extremes.repeat(40, 1)):
        assert_within_quantization_error(weight, torch.zeros(70), inputs)


def test_int8_linear_is_independent_of_layout_and_thread_count():
    torch.manual_seed(0)
    shapes = [(3, 5120, 64), (78, 1280, 1280), (300, 322, 130)]
    for token_count, input_size, output_size in shapes:
        compute_outputs = partial(
            compute_unpacked_and_packed_outputs,
            torch.randn(output_size, input_size),
            torch.randn(output_size),
            torch.randn(token_count, input_size),
        )
        expected, _ = compute_outputs()
        for worker_count in (1, 3, 8):
            with WorkerPool(worker_count) as workers:
                assert (workers.submit(compute_outputs).result() == expected).all()


def test_embedding_is_unchanged_while_layers_are_packed(esm1b_directory):
    checkpoint = open_checkpoint(esm1b_directory)
    encoder = EsmEncoder(checkpoint, [3], ComputeMode.INT8, CPU)
    with WorkerPool(3) as workers:
        expected, *repeats = workers.map(encoder.encode_batch, [[GB1]] * 30)
    torch.testing.assert_close(repeats, [expected] * 29, rtol=0, atol=0)


@pytest.mark.parametrize("instruction_set", ["AVX2", "AVX512_CORE"])
def test_int8_linear_is_exact_without_vnni(instruction_set):
    tests = [
        test_int8_linear_does_not_saturate,
        test_int8_linear_is_independent_of_layout_and_thread_count,
    ]
    test_ids = [f"{__file__}::{test.__name__}" for test in tests]
    result = subprocess.run(
        [sys.executable, "-m", "pytest", *test_ids],
        env=os.environ | {"ONEDNN_MAX_CPU_ISA": instruction_set},
        capture_output=True,
        text=True,
    )
    assert "2 passed" in result.stdout


@requires_bfloat16
@given(st.integers(1, 400), st.integers(1, 7), st.sampled_from([16, 24, 64]))
def test_bfloat16_attention_approximates_float64(token_count, head_count, head_size):
    torch.manual_seed(token_count)
    qkv = torch.randn(token_count, 3, head_count, head_size)
    heads = scaled_dot_product_attention(*qkv.double().permute(1, 2, 0, 3))
    expected = heads.transpose(0, 1).flatten(1)
    # With an 8-bit significand, a score of 4 is off by up to 1/64, and its softmax
    # weight by the same fraction.
    assert compute_relative_error(compute_bfloat16_attention(qkv), expected) < 0.03
