"""Option validation and device selection, with simulated GPUs."""

import warnings

import pytest
import torch

from nsp_runtime import InputError
from nsp_runtime.runtime.compute_mode import ComputeMode
from nsp_runtime.runtime.config import RuntimeConfig
from nsp_runtime.runtime.device import ExecutionContext, select_device

NO_KERNEL = "CUDA error: no kernel image is available for execution on the device"
OLD_DRIVER = (
    "CUDA initialization: The NVIDIA driver on your system is too old "
    "(found version 12040)"
)


@pytest.fixture(params=[NO_KERNEL, OLD_DRIVER], ids=["unsupported GPU", "old driver"])
def failure_reason(request, monkeypatch):
    """Make torch fail as it does with an unusable GPU, and return the reason."""

    def launch_kernel(*_, **__):
        raise torch.AcceleratorError(f"{NO_KERNEL}\nFor debugging consider ...")

    def check_availability():
        if request.param == OLD_DRIVER:
            warnings.warn(f"{OLD_DRIVER}. Please update your GPU driver", stacklevel=1)
        return request.param == NO_KERNEL

    monkeypatch.setattr(torch, "ones", launch_kernel)
    monkeypatch.setattr(torch.cuda, "is_available", check_availability)
    return request.param


def test_auto_falls_back_to_cpu_and_logs_reason(failure_reason, caplog):
    assert select_device("auto").type == "cpu"
    assert caplog.messages == [
        f"using the CPU, because the GPU is unusable: {failure_reason}"
    ]


def test_cuda_error_states_reason(failure_reason):
    with pytest.raises(InputError) as raised:
        select_device("cuda")
    (line,) = str(raised.value).splitlines()
    assert f"device 'cuda' is unusable: {failure_reason};" in line


def test_auto_is_silent_without_gpu(monkeypatch, caplog):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert select_device("auto").type == "cpu"
    assert caplog.messages == []


def test_cuda_is_rejected_without_gpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(InputError, match="torch detects no GPU"):
        select_device("cuda")


@pytest.mark.parametrize(
    ("precision", "expected"),
    [("auto", ComputeMode.FLOAT16), ("exact", ComputeMode.FLOAT32)],
)
def test_auto_selects_working_gpu(precision, expected, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", lambda *_, **__: torch.tensor(1))
    context = ExecutionContext.from_config(RuntimeConfig(precision=precision))
    assert (context.device.type, context.compute_mode) == ("cuda", expected)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("device", "gpu"),
        ("precision", "high"),
        ("threads", 0),
        ("threads", "4"),
        ("threads", 1.5),
    ],
)
def test_invalid_option_error_names_parameter_and_value(name, value):
    with pytest.raises(InputError, match=f"invalid {name} {value!r}"):
        RuntimeConfig(**{name: value})
