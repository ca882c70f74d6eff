"""The dtypes and quantization that an encoder runs with, and their availability."""

import os
from enum import StrEnum

import torch

FUSED_KERNELS_VARIABLE = "NSP_FUSED_KERNELS"


class ComputeMode(StrEnum):
    """The values appear in cache keys, embedding store names and run records."""

    FLOAT32 = "float32"
    FLOAT16 = "float16"
    FLOAT16_FUSED = "float16-fused"
    """The fused GPU backend, and the heads' first layers in float16."""
    INT8 = "int8"
    """Linear layers in int8; activations and attention in float32."""
    INT8_BFLOAT16 = "int8-bfloat16"
    """Linear layers in int8, attention in bfloat16; activations in float32."""

    @classmethod
    def from_device(cls, device: torch.device) -> "ComputeMode":
        """Return the fastest mode that `device` supports."""
        if device.type == "cuda":
            return cls.FLOAT16_FUSED if is_kernel_fusion_enabled() else cls.FLOAT16
        if not has_int8_kernels():
            return cls.FLOAT32
        return cls.INT8_BFLOAT16 if has_bfloat16_kernels() else cls.INT8

    @property
    def dtype(self) -> torch.dtype:
        """The dtype of the hidden states."""
        is_float16 = self in (ComputeMode.FLOAT16, ComputeMode.FLOAT16_FUSED)
        return torch.float16 if is_float16 else torch.float32


def is_kernel_fusion_enabled() -> bool:
    return os.environ.get(FUSED_KERNELS_VARIABLE) == "1"


def has_int8_kernels() -> bool:
    """Return whether torch and the CPU support oneDNN's vectorized int8 kernels."""
    has_instructions = torch.backends.cpu.get_cpu_capability() in {"AVX2", "AVX512"}
    return has_instructions and torch.backends.mkldnn.is_available()


def has_bfloat16_kernels() -> bool:
    """Return whether the CPU has AVX-512 BF16, and oneDNN is allowed to use it."""
    has_instructions = torch.cpu.get_capabilities().get("avx512_bf16")
    return bool(has_instructions and torch.ops.mkldnn._is_mkldnn_bf16_supported())
