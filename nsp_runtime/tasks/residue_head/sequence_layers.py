"""The layers that give every residue the context of the whole protein."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from nsp_runtime.tasks.residue_head.config import HeadConfig
from nsp_runtime.tasks.residue_head.padding import PaddingIndex

_ATTENTION_HEAD_COUNT = 8


class BiLstm(nn.Module):
    def __init__(self, config: HeadConfig, input_size: int) -> None:
        super().__init__()
        sizes = [input_size] + [2 * config.hidden_size] * config.layer_count
        *input_sizes, self.output_size = sizes
        self.forwards, self.backwards = (
            nn.ModuleList(nn.LSTM(size, config.hidden_size) for size in input_sizes)
            for _ in range(2)
        )
        self.dropout = nn.Dropout(config.dropout)

    def forward(
        self, inputs: Tensor, forward_index: PaddingIndex, reverse_index: PaddingIndex
    ) -> Tensor:
        for lstms in zip(self.forwards, self.backwards, strict=True):
            states = [
                index.unpad_rows(lstm(index.pad_rows(inputs))[0])
                for lstm, index in zip(
                    lstms, (forward_index, reverse_index), strict=True
                )
            ]
            inputs = self.dropout(torch.cat(states, 1))
        return inputs


class Transformer(nn.Module):
    """NetSurfP-3.0's comparison model, with sinusoidal position encodings."""

    def __init__(self, config: HeadConfig, input_size: int) -> None:
        super().__init__()
        self.output_size = input_size
        self.layers = nn.ModuleList(
            nn.TransformerEncoderLayer(
                input_size,
                _ATTENTION_HEAD_COUNT,
                config.hidden_size,
                config.dropout,
                norm_first=True,
            )
            for _ in range(config.layer_count)
        )

    def forward(
        self, inputs: Tensor, forward_index: PaddingIndex, reverse_index: PaddingIndex
    ) -> Tensor:
        encodings = _encode_positions(forward_index.shape[0], self.output_size)
        padded = forward_index.pad_rows(inputs) + encodings.to(inputs)
        is_padding = forward_index.pad_rows(inputs.new_ones(len(inputs), 1)) == 0
        for layer in self.layers:
            padded = layer(padded, src_key_padding_mask=is_padding[..., 0].T)
        return functional.layer_norm(
            forward_index.unpad_rows(padded), [self.output_size]
        )


def _encode_positions(step_count: int, size: int) -> Tensor:
    frequencies = 10_000 ** -(torch.arange(0, size, 2) / size)
    angles = torch.outer(torch.arange(step_count), frequencies)
    return torch.stack([angles.sin(), angles.cos()], 2).view(step_count, 1, size)
