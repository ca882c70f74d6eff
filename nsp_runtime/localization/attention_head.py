"""The multi-label localization head: one attention network per fold."""

from collections.abc import Sequence
from itertools import batched
from typing import Any

import numpy as np
import torch
from msgspec.structs import replace
from torch import Tensor, nn

from nsp_runtime.localization.attention_network import (
    AttentionConfig,
    AttentionNetwork,
    LocalizationScores,
    compute_mean_scores,
    encode_context,
    summarize_hidden_states,
)
from nsp_runtime.localization.head import LocalizationHead, LocalizationHeadEntry
from nsp_runtime.localization.hits import Hit
from nsp_runtime.localization.labels import Organism
from nsp_runtime.localization.multilabel import (
    predict_locations,
    predict_membrane_association,
)
from nsp_runtime.localization.prediction import LocalizationPrediction
from nsp_runtime.localization.spec import LOCALIZATION_SPEC
from nsp_runtime.models.weights import load_head_weights
from nsp_runtime.tasks.base import check_finite
from nsp_runtime.tasks.resources import Resources
from nsp_runtime.topology.prediction import TopologyPrediction

_PROTEINS_PER_FORWARD_PASS = {"cpu": 8, "cuda": 128}


class AttentionEntry(LocalizationHeadEntry, frozen=True, kw_only=True):
    head: AttentionConfig
    member_count: int
    thresholds: dict[str, float]
    """The probability from which each eukaryotic compartment is in `locations`."""
    training: dict[str, Any]


class AttentionHead(LocalizationHead[LocalizationScores]):
    max_reliability = 99
    """Curated data sets disagree on about 1% of the sequences that they share."""

    def __init__(self, resources: Resources, organism: Organism) -> None:
        self._resources, self._organism = resources, organism
        self._entry = resources.model.get_head_entry(
            LOCALIZATION_SPEC.name, AttentionEntry
        )

    def get_fingerprint(self) -> dict[str, Any]:
        return {"thresholds": self._entry.thresholds}

    def load_weights(self) -> nn.ModuleList:
        return self._resources.load_once("attention networks", self._read_members)

    @torch.inference_mode()
    def compute_scores(
        self, sequences: Sequence[str], hidden_states: Sequence[Tensor]
    ) -> list[LocalizationScores]:
        members, device = self.load_weights(), self._resources.device_context.device
        scores = []
        for indices in batched(
            range(len(sequences)), _PROTEINS_PER_FORWARD_PASS[device.type]
        ):
            summaries = torch.stack(
                [summarize_hidden_states(hidden_states[i].to(device)) for i in indices]
            )
            contexts = torch.tensor(
                [encode_context(sequences[i], self._organism) for i in indices],
                device=device,
            )
            scores += compute_mean_scores([m(summaries, contexts) for m in members])
        check_finite(np.array([score.random for score in scores], np.float32))
        return scores

    def predict_localization(
        self,
        sequence: str,
        scores: LocalizationScores,
        hits: Sequence[Hit],
        topology: TopologyPrediction | None,
    ) -> LocalizationPrediction:
        entry, organism = self._entry, self._organism
        prediction = predict_locations(
            scores, hits, organism, entry.auto_rule, entry.thresholds
        )
        association = predict_membrane_association(
            sequence, prediction, scores.membrane_bound, organism, topology
        )
        return replace(prediction, membrane_association=association)

    def _read_members(self) -> nn.ModuleList:
        entry = self._entry
        members = load_head_weights(
            self._resources.model,
            LOCALIZATION_SPEC.name,
            lambda input_size: nn.ModuleList(
                AttentionNetwork(entry.head, input_size)
                for _ in range(entry.member_count)
            ),
        )
        return members.to(self._resources.device_context.device)
