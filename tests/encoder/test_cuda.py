"""The CUDA backend, compared with fair-esm and the reference backend on the CPU."""

import pytest
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from nsp_runtime.encoder.backends.cuda import CudaBackend
from nsp_runtime.encoder.backends.reference import ReferenceBackend
from nsp_runtime.encoder.config import EncoderConfig
from nsp_runtime.encoder.packed_batch import PackedBatch
from nsp_runtime.runtime.compute_mode import ComputeMode
from tests.encoder.support import SEQUENCES, assert_matches_oracle
from tests.oracles import fair_esm
from tests.support import CPU, compute_relative_error

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="requires a GPU")
GPU = torch.device("cuda")


@pytest.mark.parametrize(
    ("compute_mode", "tolerance"),
    [
        (ComputeMode.FLOAT32, 1e-4),
        (ComputeMode.FLOAT16, 0.03),
        (ComputeMode.FLOAT16_FUSED, 0.03),
    ],
)
def test_esm2_matches_fair_esm(tiny_encoder_path, compute_mode, tolerance):
    oracle = fair_esm.load_esm2_8m(tiny_encoder_path)
    assert_matches_oracle(
        tiny_encoder_path, oracle, [6], tolerance, compute_mode=compute_mode, device=GPU
    )


def test_esm1b_matches_fair_esm_without_flash_attention(esm1b_file):
    with sdpa_kernel(SDPBackend.EFFICIENT_ATTENTION):
        assert_matches_oracle(
            esm1b_file,
            fair_esm.create_random_esm1b(),
            [3],
            tolerance=0.03,
            compute_mode=ComputeMode.FLOAT16,
            device=GPU,
        )


@pytest.mark.parametrize("head_size", [16, 32, 64])
def test_varlen_attention_matches_reference_backend(head_size):
    if torch.cuda.get_device_capability() < (8, 0):
        pytest.skip("requires an Ampere or later GPU")
    config = EncoderConfig(1, 20 * head_size, 20, rotary=True, token_dropout=True)
    backend = CudaBackend(config, GPU, torch.float16)
    assert backend.has_flash_attention

    torch.manual_seed(0)
    batch = PackedBatch.from_sequences(SEQUENCES, GPU)
    qkv = torch.randn(len(batch.tokens), 3, 20, head_size).half()
    actual = backend.create_attention(batch)(qkv.to(GPU)).cpu()
    reference = ReferenceBackend(config, CPU, torch.float32)
    expected = reference.create_attention(batch)(qkv.float())
    assert compute_relative_error(actual, expected) < 0.01
