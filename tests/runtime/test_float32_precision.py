"""`disable_tf32` under the ways in which a caller can configure torch."""

import multiprocessing
import threading

import pytest
import torch
from torch import backends

from nsp_runtime.runtime.compute_mode import ComputeMode
from nsp_runtime.runtime.device import ExecutionContext

OPERATIONS = {
    "cuda": [backends.cuda.matmul, backends.cudnn.conv, backends.cudnn.rnn],
    "cpu": [backends.mkldnn.matmul, backends.mkldnn.conv, backends.mkldnn.rnn],
}
CALLER_SETTINGS = [
    "pass",
    "torch.set_float32_matmul_precision('high')",
    "torch.set_float32_matmul_precision('medium')",
    "backends.cuda.matmul.allow_tf32 = True",
    "backends.cudnn.allow_tf32 = False",
    "backends.fp32_precision = 'tf32'",
    "backends.cudnn.fp32_precision = 'tf32'",
    "backends.cudnn.conv.fp32_precision = 'ieee'",
]


def create_context(device_type):
    return ExecutionContext(torch.device(device_type), "exact", ComputeMode.FLOAT32, 1)


def read_precisions(device_type):
    return [operation.fp32_precision for operation in OPERATIONS[device_type]]


def read_state():
    """Return all precisions, and what they become if the global default changes."""
    state = [read_precisions("cuda"), read_precisions("cpu")]
    default_precision = backends.fp32_precision
    backends.fp32_precision = "ieee"
    state += [read_precisions("cuda"), read_precisions("cpu")]
    backends.fp32_precision = default_precision
    return state


def observe_block(caller_setting):
    """Return the state before, the precisions inside and the state after the block."""
    exec(caller_setting)
    state_before, precisions_inside = read_state(), []
    for device_type in OPERATIONS:
        with create_context(device_type).disable_tf32():
            precisions_inside += read_precisions(device_type)
    return state_before, precisions_inside, read_state()


@pytest.fixture(scope="module", params=CALLER_SETTINGS)
def observations(request):
    # torch's initial settings cannot be restored, so each case runs in its own process.
    processes = multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload(["nsp_runtime.runtime.device"])
    with processes.Pool(1) as pool:
        return pool.apply(observe_block, [request.param])


def test_reduced_precision_is_disabled_inside_block(observations):
    _, precisions_inside, _ = observations
    assert set(precisions_inside) <= {"ieee", "none"}


def test_caller_settings_are_restored(observations):
    state_before, _, state_after = observations
    assert state_after == state_before


def test_settings_are_restored_after_exception():
    expected = read_state()
    with pytest.raises(KeyError), create_context("cuda").disable_tf32():
        raise KeyError
    assert read_state() == expected


def test_worker_task_outlasting_caller_block_keeps_full_precision():
    context, expected = create_context("cuda"), read_state()
    has_started, has_caller_exited = threading.Event(), threading.Event()

    def read_after_caller_exits():
        has_started.set()
        has_caller_exited.wait()
        return read_precisions("cuda")

    with context.create_worker_pool() as workers:
        with context.disable_tf32():
            precisions = workers.submit(read_after_caller_exits)
            has_started.wait()
        has_caller_exited.set()
        assert precisions.result() == ["ieee"] * 3
    assert read_state() == expected


@pytest.mark.skipif(not torch.cuda.is_available(), reason="requires a GPU")
def test_gpu_matmul_is_exact_when_caller_enables_tf32(monkeypatch):
    monkeypatch.setattr(backends.cuda.matmul, "fp32_precision", "tf32")
    # TF32's 10-bit mantissa would round these values to 1.
    inputs = torch.full((256, 256), 1 + 2**-14, device="cuda")
    with create_context("cuda").disable_tf32():
        assert (inputs @ torch.eye(256, device="cuda")).equal(inputs)
