"""The GPU backend: large batches, and variable-length FlashAttention if supported."""

from functools import partial

import torch
from torch import Tensor

from nsp_runtime.encoder.backends.base import Layer
from nsp_runtime.encoder.backends.reference import ReferenceBackend
from nsp_runtime.encoder.config import EncoderConfig
from nsp_runtime.encoder.packed_batch import PackedBatch


class CudaBackend(ReferenceBackend):
    token_budget = 32_768

    def __init__(
        self, config: EncoderConfig, device: torch.device, dtype: torch.dtype
    ) -> None:
        super().__init__(config, device, dtype)
        self.has_flash_attention = self._probe_flash_attention()

    def create_attention(self, batch: PackedBatch) -> Layer:
        if self.has_flash_attention:
            return partial(_compute_varlen_attention, batch.offsets, max(batch.lengths))
        return super().create_attention(batch)

    def _probe_flash_attention(self) -> bool:
        """Return False in float32, and on GPUs older than Ampere, such as the T4."""
        shape = (1, self.config.attention_head_count, 16, self.config.head_size)
        sample = torch.empty(shape, device=self.device, dtype=self.dtype)
        parameters = torch.backends.cuda.SDPAParams(
            sample, sample, sample, None, 0.0, False, False
        )
        return torch.backends.cuda.can_use_flash_attention(parameters)


def _compute_varlen_attention(offsets: Tensor, max_length: int, qkv: Tensor) -> Tensor:
    # `torch.nn.attention.varlen` wraps this operator, but takes seconds to import.
    heads: Tensor = torch.ops.aten._flash_attention_forward(
        *qkv.unbind(1),
        cum_seq_q=offsets,
        cum_seq_k=offsets,
        max_q=max_length,
        max_k=max_length,
        dropout_p=0.0,
        is_causal=False,
        return_debug_mask=False,
    )[0]
    return heads.flatten(1)
