"""The operations that a backend provides to the encoder's forward pass."""

from collections.abc import Callable
from typing import Protocol

import torch
from torch import Tensor

from nsp_runtime.encoder.packed_batch import PackedBatch

type Layer = Callable[[Tensor], Tensor]
type ResidualNorm = Callable[[Tensor, Tensor | None], Tensor]
"""Adds a residual, if any, to the hidden states in place, and returns their norm."""


class Backend(Protocol):
    """Kernels for one encoder configuration, device and compute mode.

    Linear layers and layer norms are created once, from float32 parameters on `device`.
    Rotary embedding and attention are created once per batch, and shared by all layers.
    """

    device: torch.device
    dtype: torch.dtype
    """The dtype of the hidden states."""
    token_budget: int
    """The maximum number of tokens in a batch of several windows."""

    def create_linear(self, weight: Tensor, bias: Tensor) -> Layer:
        """Return a linear layer, which may overwrite its input."""

    def create_gelu_linear(self, weight: Tensor, bias: Tensor) -> Layer:
        """Return a linear layer followed by a GELU."""

    def create_layer_norm(self, weight: Tensor, bias: Tensor) -> ResidualNorm:
        """Return a layer norm, whose output is a new tensor."""

    def create_rotary_embedding(self, batch: PackedBatch, table: Tensor) -> Layer:
        """Return a layer that rotates queries and keys, and may overwrite its input.

        Its input and output are (tokens, 3, heads, head_size). Channels 2i and 2i + 1
        of a head form a complex number, which is multiplied by `table[position, i]`.
        """

    def create_attention(self, batch: PackedBatch) -> Layer:
        """Return self-attention within each sequence of `batch`.

        It maps (tokens, 3, heads, head_size) to (tokens, hidden_size).
        """
