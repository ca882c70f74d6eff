"""The SVM localization head: a class tree over pooled hidden states."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from torch import Tensor

from nsp_runtime.errors import ModelError
from nsp_runtime.localization.decision import predict_auto
from nsp_runtime.localization.features import (
    build_feature_vector,
    match_sorting_motifs,
    pool_hidden_states,
)
from nsp_runtime.localization.head import LocalizationHead, LocalizationHeadEntry
from nsp_runtime.localization.hierarchy import Tree, prune_tree
from nsp_runtime.localization.hits import Hit
from nsp_runtime.localization.labels import (
    ORGANISM_DOMAINS,
    Domain,
    Organism,
    get_allowed_classes,
)
from nsp_runtime.localization.prediction import LocalizationPrediction
from nsp_runtime.localization.spec import LOCALIZATION_SPEC
from nsp_runtime.localization.svm import HierarchicalSvm, LogOdds, TreePrediction
from nsp_runtime.tasks.base import check_finite
from nsp_runtime.tasks.resources import Resources
from nsp_runtime.topology.prediction import TopologyPrediction


class LocalizationEntry(LocalizationHeadEntry, frozen=True, kw_only=True):
    pools: tuple[str, ...]
    trees: dict[Domain, dict[str, tuple[str, str]]]
    training: dict[str, Any]
    signals: tuple[str, ...] = ()
    """The sorting motifs, whose features follow the pools."""


class SvmHead(LocalizationHead[LogOdds]):
    def __init__(self, resources: Resources, organism: Organism) -> None:
        self._resources, self._organism = resources, organism
        self._domain = ORGANISM_DOMAINS[organism]
        model = resources.model
        self._entry = model.get_head_entry(LOCALIZATION_SPEC.name, LocalizationEntry)
        self._tree = self._entry.trees.get(self._domain, {})
        check_tree_covers_organism(self._tree, organism, model.path)

    def load_weights(self) -> HierarchicalSvm:
        return self._resources.load_once(("svms", self._domain), self._read_svms)

    def compute_scores(
        self, sequences: Sequence[str], hidden_states: Sequence[Tensor]
    ) -> list[LogOdds]:
        feature_vectors = (
            build_feature_vector(
                pool_hidden_states(states),
                self._entry.pools,
                match_sorting_motifs(sequence, self._domain, self._entry.signals),
            )
            for sequence, states in zip(sequences, hidden_states, strict=True)
        )
        return list(map(self.load_weights().compute_log_odds, feature_vectors))

    def predict_localization(
        self,
        sequence: str,
        scores: LogOdds,
        hits: Sequence[Hit],
        topology: TopologyPrediction | None,
    ) -> LocalizationPrediction:
        tree_prediction = create_tree_prediction(self._tree, scores, self._organism)
        return predict_auto(hits, tree_prediction, self._entry.auto_rule)

    def _read_svms(self) -> HierarchicalSvm:
        path = self._resources.model.verify_head_weights(LOCALIZATION_SPEC.name)
        return HierarchicalSvm.from_file(path, self._domain, self._tree)


def check_tree_covers_organism(tree: Tree, organism: Organism, path: Path) -> None:
    if not prune_tree(tree, get_allowed_classes(organism)):
        raise ModelError(
            f"{path} was not trained for organism {organism!r}; choose another model"
        )


def create_tree_prediction(
    tree: Tree, log_odds: LogOdds, organism: Organism
) -> TreePrediction:
    check_finite(log_odds)
    return TreePrediction(tree, log_odds.tolist(), get_allowed_classes(organism))
