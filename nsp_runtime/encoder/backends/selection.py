"""Selection of the backend for a compute mode and a device."""

import logging

import torch

from nsp_runtime.encoder.backends.base import Backend
from nsp_runtime.encoder.backends.cuda import CudaBackend
from nsp_runtime.encoder.backends.onednn import Int8Backend, Int8Bfloat16Backend
from nsp_runtime.encoder.backends.reference import ReferenceBackend
from nsp_runtime.encoder.config import EncoderConfig
from nsp_runtime.runtime.compute_mode import ComputeMode

_logger = logging.getLogger(__name__)


def select_backend(
    compute_mode: ComputeMode, device: torch.device, config: EncoderConfig
) -> Backend:
    if device.type == "cuda":
        if compute_mode is ComputeMode.FLOAT16_FUSED:
            return _create_fused_backend(config, device)
        return CudaBackend(config, device, compute_mode.dtype)
    if compute_mode is ComputeMode.INT8:
        return Int8Backend(config, device, compute_mode.dtype)
    if compute_mode is ComputeMode.INT8_BFLOAT16:
        return Int8Bfloat16Backend(config, device, compute_mode.dtype)
    return ReferenceBackend(config, device, compute_mode.dtype)


def _create_fused_backend(config: EncoderConfig, device: torch.device) -> Backend:
    """Fall back to the plain kernels if Triton cannot compile and run its own."""
    try:
        from nsp_runtime.encoder.backends.fused import FusedBackend

        return FusedBackend(config, device, torch.float16)
    # Triton's failures have no common type: it may be absent, or lack a C compiler,
    # Python's headers, a writable cache directory or support for the GPU.
    except Exception as error:
        reason = str(error).strip().partition("\n")[0]
        _logger.warning("using slower GPU kernels, because Triton failed: %s", reason)
        return CudaBackend(config, device, torch.float16)
