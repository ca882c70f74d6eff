"""Resolution of a `RuntimeConfig` to a device, a compute mode and a thread count."""

import logging
import warnings
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Self

import torch

from nsp_runtime.errors import InputError
from nsp_runtime.runtime.compute_mode import ComputeMode
from nsp_runtime.runtime.config import Device, Precision, RuntimeConfig
from nsp_runtime.runtime.float32_precision import enforce_ieee_float32
from nsp_runtime.runtime.resources import get_default_thread_count
from nsp_runtime.runtime.thread_pool import WorkerPool

_logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class ExecutionContext:
    device: torch.device
    precision: Precision
    compute_mode: ComputeMode
    thread_count: int

    @classmethod
    def from_config(cls, config: RuntimeConfig) -> Self:
        device = select_device(config.device)
        if config.precision == "exact":
            compute_mode = ComputeMode.FLOAT32
        else:
            compute_mode = ComputeMode.from_device(device)
        thread_count = config.threads or get_default_thread_count()
        return cls(device, config.precision, compute_mode, int(thread_count))

    def create_worker_pool(self) -> WorkerPool:
        """Return a pool of `thread_count` workers, or of one worker for a GPU.

        Each task runs under `disable_tf32`, because tasks that were submitted ahead
        can outlast the caller's own `disable_tf32` block.
        """
        worker_count = self.thread_count if self.device.type == "cpu" else 1
        return WorkerPool(worker_count, task_context=self.disable_tf32)

    def disable_tf32(self) -> AbstractContextManager[None]:
        """Keep float32 operations in full precision, whatever the caller configured.

        The block is cheap, reentrant and thread-safe. It has no effect in float16 mode.
        """
        if self.compute_mode.dtype == torch.float16:
            return nullcontext()
        return enforce_ieee_float32(self.device.type)


def select_device(requested_device: Device) -> torch.device:
    """Return the GPU if it is requested or `auto`, and it can run a kernel."""
    if requested_device == "cpu":
        return torch.device("cpu")
    is_usable, failure_reason = _probe_gpu()
    if is_usable:
        return torch.device("cuda")
    if requested_device == "cuda":
        raise InputError(
            f"device 'cuda' is unusable: {failure_reason or 'torch detects no GPU'}; "
            "use device 'cpu' or 'auto'"
        )
    if failure_reason:
        _logger.warning(
            "using the CPU, because the GPU is unusable: %s", failure_reason
        )
    return torch.device("cpu")


def _probe_gpu() -> tuple[bool, str | None]:
    """Return whether a kernel runs and, if a GPU or driver is present, why it fails.

    `torch.cuda.is_available` only counts devices. It is true for a GPU that the torch
    build has no kernels for, and reports an outdated driver only as a warning.
    """
    with warnings.catch_warnings(record=True) as caught_warnings:
        warnings.simplefilter("always", UserWarning)
        try:
            if torch.cuda.is_available():
                torch.ones(1, device="cuda").item()
                return True, None
        except (RuntimeError, torch.cuda.DeferredCudaCallError) as error:
            return False, _extract_first_sentence(str(error))
    if caught_warnings:
        return False, _extract_first_sentence(str(caught_warnings[0].message))
    return False, None


def _extract_first_sentence(message: str) -> str:
    return message.strip().partition("\n")[0].partition(". ")[0]
