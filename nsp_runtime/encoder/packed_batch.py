"""A batch of tokenized sequences, concatenated without padding."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Self

import numpy as np
import torch
from torch import Tensor

from nsp_runtime.encoder.tokenizer import SPECIAL_TOKEN_COUNT, tokenize_sequence


@dataclass(frozen=True)
class PackedBatch:
    """All tensors are one-dimensional int32."""

    tokens: Tensor
    position_ids: Tensor
    """The index of each token within its sequence."""
    offsets: Tensor
    """The index of each sequence's first token, followed by the total token count."""
    lengths: list[int]
    """The token count of each sequence, including its start and end tokens."""

    @classmethod
    def from_sequences(cls, sequences: Sequence[str], device: torch.device) -> Self:
        lengths = [len(sequence) + SPECIAL_TOKEN_COUNT for sequence in sequences]
        tokens = np.frombuffer(b"".join(map(tokenize_sequence, sequences)), np.uint8)
        offsets = np.array([0, *accumulate(lengths)])
        position_ids = np.arange(len(tokens)) - offsets[:-1].repeat(lengths)

        def to_device(array: np.ndarray) -> Tensor:
            tensor = torch.from_numpy(array.astype(np.int32))
            return tensor.to(device, non_blocking=True)

        return cls(
            to_device(tokens), to_device(position_ids), to_device(offsets), lengths
        )
