"""The topology head: one convolutional network per cross-validation fold."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from nsp_runtime.models.directory import ModelDirectory
from nsp_runtime.models.manifest import HeadEntry
from nsp_runtime.models.weights import load_head_weights
from nsp_runtime.tasks.residue_head.config import HeadConfig
from nsp_runtime.tasks.residue_head.network import PackedEmbeddings, ResidueNetwork
from nsp_runtime.topology.labels import RESIDUE_CLASSES, SIGNAL_TYPES
from nsp_runtime.topology.spec import TOPOLOGY_SPEC

_OUTPUT_SIZES = [len(RESIDUE_CLASSES), len(SIGNAL_TYPES)]


class TopologyEntry(HeadEntry, frozen=True, kw_only=True):
    head: HeadConfig
    member_count: int
    training: dict[str, Any]
    """The training configuration, data and losses. Prediction does not read it."""


class TopologyNetwork(ResidueNetwork):
    def __init__(self, config: HeadConfig, input_size: int) -> None:
        super().__init__(config, input_size, sum(_OUTPUT_SIZES))

    def forward(self, packed: PackedEmbeddings) -> list[Tensor]:
        """Return the log probabilities of `RESIDUE_CLASSES` and of `SIGNAL_TYPES`."""
        logits = self.compute_logits(packed).split(_OUTPUT_SIZES, 1)
        return [part.log_softmax(1) for part in logits]


class TopologyHead(nn.Module):
    """Member k was trained without fold k."""

    def __init__(self, members: Sequence[nn.Module]) -> None:
        super().__init__()
        self.members = nn.ModuleList(members)

    def forward(self, embeddings: Sequence[Tensor]) -> Tensor:
        """Return the members' mean `Probabilities`, with the proteins concatenated."""
        first_member = self.members[0]
        assert isinstance(first_member, TopologyNetwork)
        packed = first_member.pack_embeddings(embeddings)
        outputs = [torch.cat(member(packed), 1) for member in self.members]
        return torch.stack(outputs).exp().mean(0)


def load_topology_head(model: ModelDirectory) -> TopologyHead:
    entry = model.get_head_entry(TOPOLOGY_SPEC.name, TopologyEntry)
    return load_head_weights(
        model,
        TOPOLOGY_SPEC.name,
        lambda input_size: TopologyHead(
            [TopologyNetwork(entry.head, input_size) for _ in range(entry.member_count)]
        ),
    )
