"""The interface of localization heads, which predict from the encoder's output."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

from torch import Tensor

from nsp_runtime.localization.hits import Hit
from nsp_runtime.localization.prediction import LocalizationPrediction
from nsp_runtime.models.manifest import HeadEntry
from nsp_runtime.topology.prediction import TopologyPrediction


class LocalizationHeadEntry(HeadEntry, frozen=True, kw_only=True):
    """The manifest keys that every kind of localization head has."""

    kind: str = "svm"
    auto_rule: dict[str, float]
    homology_rule: dict[str, float]


class LocalizationHead[Scores](ABC):
    """A head for one organism. Constructing it validates it and loads no weights."""

    max_reliability: ClassVar[int] = 100

    @abstractmethod
    def load_weights(self) -> object:
        """Load the weights through `Resources`, which memoizes them."""

    def get_fingerprint(self) -> dict[str, Any]:
        """Return the manifest values that results depend on, apart from the rules."""
        return {}

    @abstractmethod
    def compute_scores(
        self, sequences: Sequence[str], hidden_states: Sequence[Tensor]
    ) -> list[Scores]:
        """Reduce each protein's hidden states to a small result."""

    @abstractmethod
    def predict_localization(
        self,
        sequence: str,
        scores: Scores,
        hits: Sequence[Hit],
        topology: TopologyPrediction | None,
    ) -> LocalizationPrediction:
        """Fuse the de novo `scores` with `hits`, which may be empty."""
