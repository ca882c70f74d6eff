"""Conversion between the packed layout and the padded (step, protein) layout."""

import math
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

# oneDNN and cuDNN prepare a kernel for each distinct shape, so step counts are rounded.
_MIN_STEP_MULTIPLE = 128
_STEP_COUNT_SIGNIFICANT_BITS = 5


class PaddingIndex(NamedTuple):
    """The position of each packed row in a padded (step, protein) tensor.

    Padding is zero and follows a protein's last step, in both directions. It therefore
    equals a convolution's own padding and affects no LSTM state that is read. Unlike
    `PackedSequence`, this layout uses the fused LSTM kernels on CPUs.
    """

    flat_indices: Tensor
    shape: tuple[int, int]

    @classmethod
    def create_bidirectional(
        cls, lengths: list[int], device: torch.device
    ) -> tuple[Self, Self]:
        """Return the index for N- to C-terminal order, and the one for the reverse."""
        sizes = np.array(lengths)
        columns = np.arange(len(sizes)).repeat(sizes)
        forward_steps = np.arange(len(columns)) - (sizes.cumsum() - sizes)[columns]
        reverse_steps = sizes[columns] - 1 - forward_steps
        indices = np.stack([forward_steps, reverse_steps]) * len(sizes) + columns
        forward, reverse = torch.from_numpy(indices).to(device, non_blocking=True)
        shape = max(lengths), len(lengths)
        return cls(forward, shape), cls(reverse, shape)

    @classmethod
    def create_gapped(cls, lengths: list[int], gap: int, device: torch.device) -> Self:
        """Return the index of one column, with `gap` zeros after each protein.

        A convolution over it wastes no work on proteins of unequal length.
        """
        offsets = gap * np.arange(len(lengths)).repeat(lengths)
        indices = torch.from_numpy(np.arange(len(offsets)) + offsets)
        used_count = int(indices[-1]) + 1
        multiple = max(
            (1 << used_count.bit_length()) >> _STEP_COUNT_SIGNIFICANT_BITS,
            _MIN_STEP_MULTIPLE,
        )
        step_count = math.ceil(used_count / multiple) * multiple
        return cls(indices.to(device, non_blocking=True), (step_count, 1))

    def pad_rows(self, rows: Tensor) -> Tensor:
        padded = rows.new_zeros(*self.shape, rows.shape[1]).flatten(0, 1)
        return padded.index_copy(0, self.flat_indices, rows).view(*self.shape, -1)

    def unpad_rows(self, padded: Tensor) -> Tensor:
        return padded.flatten(0, 1).index_select(0, self.flat_indices)
