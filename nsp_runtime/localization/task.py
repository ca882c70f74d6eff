"""The localization task with the methods auto, homology and denovo."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec.structs import replace

from nsp_runtime.errors import ModelError
from nsp_runtime.localization.attention_head import AttentionHead
from nsp_runtime.localization.base_task import HitFilter, LocalizationTask
from nsp_runtime.localization.config import LocalizationConfig
from nsp_runtime.localization.decision import predict_homology
from nsp_runtime.localization.head import LocalizationHead, LocalizationHeadEntry
from nsp_runtime.localization.hits import Hit
from nsp_runtime.localization.labels import (
    LOCTREE_METHODS,
    Organism,
    get_allowed_classes,
)
from nsp_runtime.localization.loctree.task import LoctreeTask
from nsp_runtime.localization.prediction import LocalizationPrediction
from nsp_runtime.localization.svm_head import SvmHead
from nsp_runtime.localization.termini import check_termini
from nsp_runtime.sequences.flags import TERMINUS_MISSING
from nsp_runtime.sequences.records import Protein
from nsp_runtime.tasks.base import Batch, Futures, Results
from nsp_runtime.tasks.resources import Resources
from nsp_runtime.topology.spec import TOPOLOGY_SPEC

if TYPE_CHECKING:
    from nsp_runtime.localization.search.homology_search import HomologySearch

HEAD_TYPES: dict[str, Callable[[Resources, Organism], LocalizationHead[Any]]] = {
    "svm": SvmHead,
    "attention": AttentionHead,
}
"""Keyed by the `kind` of a manifest's localization entry."""


class Evidence(NamedTuple):
    hits: Sequence[Hit]
    batch_scores: Future[list[Any]] | None
    """The head's outputs for several proteins; None for the method homology."""
    score_row: int


class EmbeddingLocalizationTask(LocalizationTask[Evidence]):
    upstream_task_names = (TOPOLOGY_SPEC.name,)

    def __init__(
        self,
        resources: Resources,
        config: LocalizationConfig,
        hit_filter: HitFilter | None,
    ) -> None:
        super().__init__(resources, config, hit_filter)
        model = resources.model
        self._entry = model.get_head_entry(self.name, LocalizationHeadEntry)
        if self._entry.kind not in HEAD_TYPES:
            raise ModelError(
                f"model {model.manifest.name!r} has a localization head of the unknown "
                f"kind {self._entry.kind!r}; upgrade nsp"
            )
        self._heads = {
            organism: HEAD_TYPES[self._entry.kind](resources, organism)
            for organism in sorted(self._organisms)
        }
        self.input_paths += (model.path,)
        if config.method != "homology":
            self.layers = model.get_head_layers(self.name)

    def get_fingerprint(self) -> dict[str, Any]:
        entry = self._entry
        return self._create_fingerprint(entry.sha256) | {
            "rule": entry.auto_rule if self.layers else entry.homology_rule,
            **self._heads[self._config.organism].get_fingerprint(),
        }

    def load_resources(self) -> None:
        for organism in self._input_organisms:
            if self.layers:
                self._heads[organism].load_weights()
            self._load_search(organism)

    def submit_batch(self, batch: Batch) -> Futures[Evidence]:
        indices_by_organism: dict[Organism, list[int]] = {}
        for index, protein in enumerate(batch.proteins):
            organism = self._get_organism(protein)
            indices_by_organism.setdefault(organism, []).append(index)
        return [
            future
            for organism, indices in indices_by_organism.items()
            for future in self._submit_proteins(batch, indices, organism)
        ]

    def predict_localization(
        self, protein: Protein, output: Evidence, upstream: Results
    ) -> LocalizationPrediction:
        organism = self._get_organism(protein)
        head = self._heads[organism]
        topology = upstream.get(TOPOLOGY_SPEC.name) if self.layers else None
        hits, is_terminus_missing = self._filter_hits(protein, output.hits), False
        if search := self._load_search(organism):
            hits, is_terminus_missing = check_termini(
                protein.sequence,
                hits,
                search.get_hit_sequence,
                check_n_terminus="N" not in protein.provenance.missing_termini,
                check_c_terminus="C" not in protein.provenance.missing_termini,
            )
        if output.batch_scores:
            scores = output.batch_scores.result()[output.score_row]
            prediction = head.predict_localization(
                protein.sequence, scores, hits, topology
            )
        else:
            classes = get_allowed_classes(organism)
            prediction = predict_homology(hits, classes, self._entry.homology_rule)
        return replace(
            prediction,
            reliability=min(prediction.reliability, head.max_reliability),
            flags=prediction.flags + (TERMINUS_MISSING,) * is_terminus_missing,
        )

    def _submit_proteins(
        self, batch: Batch, indices: Sequence[int], organism: Organism
    ) -> Futures[Evidence]:
        search = self._load_search(organism)
        sequences = [batch.proteins[index].sequence for index in indices]
        scores = None
        if self.layers:
            # A task of its own, so that searches neither wait for a GPU nor hold
            # hidden states.
            hidden_states = [batch.hidden_states[index] for index in indices]
            scores = self._resources.device_workers.submit(
                partial(self._heads[organism].compute_scores, sequences, hidden_states)
            )

        def collect_evidence(row: int) -> dict[int, Evidence]:
            hits = search.search(sequences[row]) if search else []
            return {indices[row]: Evidence(hits, scores, row)}

        workers = self._resources.cpu_workers
        return [
            workers.submit(partial(collect_evidence, row))
            for row in range(len(indices))
        ]

    def _load_search(self, organism: Organism) -> "HomologySearch | None":
        if self._config.method == "denovo":
            return None
        # Imported here, because importing Numba is slow.
        from nsp_runtime.localization.search.homology_search import HomologySearch

        return self._resources.load_once(
            ("search", self._get_index_key(organism)),
            lambda: HomologySearch(self._reference.read_entries(organism)),
        )


def create_task(
    resources: Resources, hit_filter: HitFilter | None = None, **options: Any
) -> LocalizationTask[Any]:
    """Create the task for the fields of a `LocalizationConfig`, given as `options`."""
    config = LocalizationConfig(**options)
    if config.method in LOCTREE_METHODS:
        return LoctreeTask(resources, config, hit_filter)
    return EmbeddingLocalizationTask(resources, config, hit_filter)
