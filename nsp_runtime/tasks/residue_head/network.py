"""NetSurfP's network: parallel convolutions, batch norm and sequence layers."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from nsp_runtime.tasks.residue_head.config import HeadConfig
from nsp_runtime.tasks.residue_head.padding import PaddingIndex
from nsp_runtime.tasks.residue_head.sequence_layers import BiLstm, Transformer
from nsp_runtime.tasks.standardized_linear import apply_standardized_linear

_SEQUENCE_LAYERS: dict[str, type[BiLstm | Transformer]] = {
    "lstm": BiLstm,
    "transformer": Transformer,
}


class PackedEmbeddings(NamedTuple):
    rows: Tensor
    forward_index: PaddingIndex
    reverse_index: PaddingIndex
    gap_index: PaddingIndex


class ResidueNetwork(nn.Module):
    """The attribute names are the tensor names of stored heads."""

    def __init__(self, config: HeadConfig, input_size: int, output_size: int) -> None:
        super().__init__()
        size = config.projection_size or input_size
        self.projection = nn.Sequential()
        if config.projection_size:
            self.projection.append(nn.BatchNorm1d(input_size, affine=False))
            self.projection.append(nn.Dropout(config.dropout))
            self.projection.append(nn.Linear(input_size, size))
        self.dropout = nn.Dropout(config.dropout)
        self.convolutions = nn.ModuleList(
            nn.Conv1d(size, config.channel_count, kernel_size, padding="same")
            for kernel_size in config.kernel_sizes
        )
        self._gap = max(config.kernel_sizes, default=0) // 2
        size += config.channel_count * len(config.kernel_sizes)
        self.norm = nn.BatchNorm1d(size)
        self.encoder = _SEQUENCE_LAYERS[config.layer_type](config, size)
        self.outputs = nn.Linear(self.encoder.output_size, output_size)

    def pack_embeddings(self, embeddings: Sequence[Tensor]) -> PackedEmbeddings:
        """The result suits every network with the same configuration and device."""
        device = self.outputs.weight.device
        lengths = [embedding.shape[0] for embedding in embeddings]
        return PackedEmbeddings(
            torch.cat(list(embeddings)).to(device),
            *PaddingIndex.create_bidirectional(lengths, device),
            PaddingIndex.create_gapped(lengths, self._gap, device),
        )

    def compute_logits(self, packed: PackedEmbeddings) -> Tensor:
        """Return one row per residue, with the proteins concatenated."""
        rows, forward_index, reverse_index, gap_index = packed
        inputs = self._project_rows(rows)
        padded = gap_index.pad_rows(self.dropout(inputs)).permute(1, 2, 0)
        local_features = [
            gap_index.unpad_rows(convolution(padded).permute(2, 0, 1)).relu()
            for convolution in self.convolutions
        ]
        features = self.norm(torch.cat([inputs, *local_features], 1))
        logits: Tensor = self.outputs(
            self.encoder(features, forward_index, reverse_index)
        )
        return logits

    def _project_rows(self, rows: Tensor) -> Tensor:
        if self.training or not self.projection:
            projected: Tensor = self.projection(rows.to(self.outputs.weight))
            return projected
        norm, _, linear = self.projection
        assert isinstance(norm, nn.BatchNorm1d)
        assert isinstance(linear, nn.Linear)
        return apply_standardized_linear(rows, norm, linear)
