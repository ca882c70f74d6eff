"""The fused backend, on a GPU or else in Triton's interpreter (see conftest.py)."""

import logging

import pytest
import torch
from torch.nn import functional

from nsp_runtime.encoder import esm
from nsp_runtime.encoder.backends.cuda import CudaBackend
from nsp_runtime.encoder.backends.selection import select_backend
from nsp_runtime.encoder.config import EncoderConfig
from nsp_runtime.encoder.packed_batch import PackedBatch
from nsp_runtime.runtime.compute_mode import ComputeMode
from tests.encoder.support import compute_embeddings
from tests.oracles import fair_esm
from tests.support import GB1, compute_relative_error

fused = pytest.importorskip("nsp_runtime.encoder.backends.fused")
DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
HEAD_COUNT = 20


def select_gpu_backend(monkeypatch):
    monkeypatch.setattr(CudaBackend, "_probe_flash_attention", lambda _: False)
    config = EncoderConfig(1, 320, HEAD_COUNT, rotary=True, token_dropout=True)
    gpu = torch.device("cuda")
    return select_backend(ComputeMode.from_device(gpu), gpu, config)


@pytest.fixture(params=[16, 24, 64], ids="head size {}".format)
def backend(request):
    torch.manual_seed(request.param)
    config = EncoderConfig(
        1, HEAD_COUNT * request.param, HEAD_COUNT, rotary=True, token_dropout=True
    )
    return fused.FusedBackend(config, DEVICE, torch.float16)


@pytest.mark.parametrize("has_residual", [False, True])
def test_layer_norm_matches_torch(backend, has_residual):
    size = backend.config.hidden_size
    weight, bias = torch.randn(2, size, device=DEVICE)
    # The squares of these values overflow float16.
    hidden_states, residual = (500 * torch.randn(2, 5, size, device=DEVICE) + 99).half()
    expected_sum = hidden_states.float() + has_residual * residual.float()
    expected = functional.layer_norm(expected_sum, [size], weight, bias)
    normalize = backend.create_layer_norm(weight, bias)
    actual = normalize(hidden_states, residual if has_residual else None)
    assert compute_relative_error(actual, expected) < 1e-3
    assert compute_relative_error(hidden_states, expected_sum) < 1e-3


def test_rotary_embedding_matches_complex_multiplication(backend):
    head_size = backend.config.head_size
    batch = PackedBatch.from_sequences(["MKV", "AC"], DEVICE)
    table = torch.randn(5, head_size // 2, dtype=torch.complex64, device=DEVICE)
    qkv = torch.randn(9, 3, HEAD_COUNT, head_size, device=DEVICE).half()
    pairs = torch.view_as_complex(qkv.float().unflatten(-1, (-1, 2)))
    pairs[:, :2] *= table[[0, 1, 2, 3, 4, 0, 1, 2, 3], None, None]
    actual = backend.create_rotary_embedding(batch, table)(qkv)
    assert compute_relative_error(actual, torch.view_as_real(pairs).flatten(-2)) < 1e-3


def test_fused_encoder_matches_fair_esm(tiny_encoder_path, monkeypatch):
    monkeypatch.setattr(
        esm,
        "select_backend",
        lambda _, device, config: fused.FusedBackend(config, device, torch.float16),
    )
    sequence, layers = GB1[:10], [1, 2]
    (actual,) = compute_embeddings(
        tiny_encoder_path, [sequence], layers, ComputeMode.FLOAT16, DEVICE
    )
    oracle = fair_esm.load_esm2_8m(tiny_encoder_path)
    expected = fair_esm.compute_embedding(oracle, sequence, layers)
    assert compute_relative_error(actual, expected) < 0.01


@pytest.mark.parametrize(
    ("value", "is_fused"), [("1", True), ("0", False), ("", False)]
)
def test_environment_variable_selects_backend(monkeypatch, value, is_fused):
    monkeypatch.setenv("NSP_FUSED_KERNELS", value)
    monkeypatch.setattr(fused.FusedBackend, "__init__", lambda *_: None)
    assert isinstance(select_gpu_backend(monkeypatch), fused.FusedBackend) == is_fused


def test_plain_kernels_are_selected_without_a_compiler(monkeypatch, caplog):
    def fail_to_compile(*_):
        raise RuntimeError("Failed to find C compiler.\nSpecify CC.")

    monkeypatch.setattr(fused, "FusedBackend", fail_to_compile)
    monkeypatch.setenv("NSP_FUSED_KERNELS", "1")
    with caplog.at_level(logging.WARNING):
        backend = select_gpu_backend(monkeypatch)
    assert type(backend) is CudaBackend
    assert caplog.messages[0].endswith("Triton failed: Failed to find C compiler.")
