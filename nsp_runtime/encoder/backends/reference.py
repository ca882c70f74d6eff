"""The backend in plain torch: the base class of the others, and their test oracle."""

from functools import partial
from itertools import groupby

import torch
from torch import Tensor
from torch.nn import functional

from nsp_runtime.encoder.backends.base import Layer, ResidualNorm
from nsp_runtime.encoder.config import EncoderConfig
from nsp_runtime.encoder.packed_batch import PackedBatch


class ReferenceBackend:
    """Implements `Backend` in float32 or float16, on any device."""

    # A few hundred tokens saturate a CPU core, and small batches balance the workers.
    token_budget = 768

    def __init__(
        self, config: EncoderConfig, device: torch.device, dtype: torch.dtype
    ) -> None:
        self.config = config
        self.device = device
        self.dtype = dtype

    def create_linear(self, weight: Tensor, bias: Tensor) -> Layer:
        return partial(
            functional.linear, weight=weight.to(self.dtype), bias=bias.to(self.dtype)
        )

    def create_gelu_linear(self, weight: Tensor, bias: Tensor) -> Layer:
        linear = self.create_linear(weight, bias)
        return lambda inputs: torch.ops.aten.gelu_(linear(inputs))

    def create_layer_norm(self, weight: Tensor, bias: Tensor) -> ResidualNorm:
        weight, bias = weight.to(self.dtype), bias.to(self.dtype)

        def add_and_normalize(hidden_states: Tensor, residual: Tensor | None) -> Tensor:
            if residual is not None:
                hidden_states += residual
            return functional.layer_norm(
                hidden_states, weight.shape, weight, bias, self.config.norm_epsilon
            )

        return add_and_normalize

    def create_rotary_embedding(self, batch: PackedBatch, table: Tensor) -> Layer:
        # Repeat the table for every head, so that the multiplication is one contiguous
        # vectorized loop per token.
        head_count = self.config.attention_head_count
        rotations = table[batch.position_ids].repeat(1, head_count)[:, None]

        def rotate_queries_and_keys(qkv: Tensor) -> Tensor:
            channels = qkv.flatten(2)[:, :2]
            float32_channels = channels.float()
            pairs = torch.unflatten(float32_channels, -1, (-1, 2))
            torch.view_as_complex(pairs).mul_(rotations)
            if float32_channels is not channels:
                channels.copy_(float32_channels)
            return qkv

        return rotate_queries_and_keys

    def create_attention(self, batch: PackedBatch) -> Layer:
        # Consecutive sequences of equal length share a kernel call, which reduces the
        # overhead for short peptides.
        group_shapes = [
            (len(list(group)), length) for length, group in groupby(batch.lengths)
        ]
        group_token_counts = [count * length for count, length in group_shapes]

        def compute_attention(qkv: Tensor) -> Tensor:
            groups = qkv.split(group_token_counts)
            outputs: list[Tensor] = []
            for group, shape in zip(groups, group_shapes, strict=True):
                outputs += self.compute_group_attention(group.unflatten(0, shape))
            return torch.cat(outputs)

        return compute_attention

    def compute_group_attention(self, qkv: Tensor) -> list[Tensor]:
        """Compute attention for `qkv`, shaped (sequences, length, 3, heads, head_size).

        The returned tensors concatenate to (sequences * length, hidden_size).
        """
        query, key, value = qkv.permute(2, 0, 3, 1, 4)
        heads = functional.scaled_dot_product_attention(query, key, value)
        return [heads.transpose(1, 2).reshape(-1, self.config.hidden_size)]
