"""The structure head: the layout of its outputs, their activations and decoding."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from nsp_runtime.structure.labels import Q3, Q8, Q8_GROUP_SIZES
from nsp_runtime.tasks.residue_head.config import HeadConfig
from nsp_runtime.tasks.residue_head.network import ResidueNetwork


class StructureOutputs(NamedTuple):
    """One row per residue. Classes are logits, and angles are (sine, cosine)."""

    q8: Tensor
    q3: Tensor
    disorder: Tensor
    rsa: Tensor
    phi: Tensor
    psi: Tensor


class StructureHead(ResidueNetwork):
    def __init__(self, config: HeadConfig, input_size: int) -> None:
        output_sizes = (len(Q8), len(Q3) if config.separate_q3 else 0, 2, 1, 2, 2)
        super().__init__(config, input_size, sum(output_sizes))
        self.output_sizes = output_sizes

    def forward(self, embeddings: Sequence[Tensor]) -> StructureOutputs:
        logits = self.compute_logits(self.pack_embeddings(embeddings))
        raw = StructureOutputs(*logits.split(self.output_sizes, 1))
        return raw._replace(
            q3=raw.q3 if raw.q3.numel() else _sum_q8_groups(raw.q8),
            rsa=raw.rsa.sigmoid(),
            phi=raw.phi.tanh(),
            psi=raw.psi.tanh(),
        )


def _sum_q8_groups(q8: Tensor) -> Tensor:
    """Return Q3 logits whose probabilities are sums of Q8 probabilities."""
    return torch.stack([group.logsumexp(1) for group in q8.split(Q8_GROUP_SIZES, 1)], 1)


def decode_outputs(outputs: StructureOutputs) -> Tensor:
    """Return the columns of `structure.labels.VALUE_COLUMNS`."""
    return torch.column_stack(
        [
            outputs.q8.softmax(1),
            outputs.q3.softmax(1),
            outputs.disorder.softmax(1)[:, 1],
            outputs.rsa,
            torch.atan2(*outputs.phi.T).rad2deg(),
            torch.atan2(*outputs.psi.T).rad2deg(),
        ]
    )
