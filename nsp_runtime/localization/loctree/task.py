"""The localization task with the methods loctree3 and loctree2.

They use PSI-BLAST profiles, and therefore neither a model nor a GPU.
"""

from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from nsp_runtime.io.metadata import verify_file
from nsp_runtime.localization.base_task import HitFilter, LocalizationTask
from nsp_runtime.localization.config import LocalizationConfig
from nsp_runtime.localization.decision import predict_loctree
from nsp_runtime.localization.hits import Hit
from nsp_runtime.localization.labels import ORGANISM_DOMAINS, Domain, Organism
from nsp_runtime.localization.loctree.model import ProfileSvms
from nsp_runtime.localization.loctree.profile_kernel import KERNELS
from nsp_runtime.localization.prediction import LocalizationPrediction
from nsp_runtime.localization.search.psiblast import (
    PsiBlast,
    describe_blast,
    start_psiblast,
)
from nsp_runtime.localization.svm import HierarchicalSvm, LogOdds
from nsp_runtime.localization.svm_head import (
    check_tree_covers_organism,
    create_tree_prediction,
)
from nsp_runtime.sequences.records import Protein
from nsp_runtime.tasks.base import Batch, Futures, Results
from nsp_runtime.tasks.resources import Resources


class ProfileEvidence(NamedTuple):
    hits: list[Hit]
    log_odds: LogOdds | None
    """None if the profile has no kernel features."""


class LoctreeTask(LocalizationTask[ProfileEvidence]):
    def __init__(
        self,
        resources: Resources,
        config: LocalizationConfig,
        hit_filter: HitFilter | None,
    ) -> None:
        super().__init__(resources, config, hit_filter)
        svms = ProfileSvms.from_directory(config.profile_svms)
        self._weights_path, self._sha256 = svms.weights, svms.index.sha256
        self._trees = svms.index.trees
        for organism in sorted(self._organisms):
            tree = self._trees.get(ORGANISM_DOMAINS[organism], {})
            check_tree_covers_organism(tree, organism, svms.weights)
        database = config.profile_database
        self._database = Path(database) if database else None
        self._blast_fingerprint = resources.load_once(
            ("blast", self._database), partial(describe_blast, self._database)
        )
        self.input_paths += (svms.weights.parent,)

    def get_fingerprint(self) -> dict[str, Any]:
        return self._create_fingerprint(self._sha256) | self._blast_fingerprint

    def load_resources(self) -> None:
        for organism in self._input_organisms:
            self._load_organism(organism)

    def submit_batch(self, batch: Batch) -> Futures[ProfileEvidence]:
        workers = self._resources.cpu_workers
        return [
            workers.submit(partial(self._collect_evidence, index, protein))
            for index, protein in enumerate(batch.proteins)
        ]

    def predict_localization(
        self, protein: Protein, output: ProfileEvidence, upstream: Results
    ) -> LocalizationPrediction:
        hits = output.hits if self._config.method == "loctree3" else []
        tree_prediction = None
        if output.log_odds is not None:
            organism = self._get_organism(protein)
            tree = self._trees[ORGANISM_DOMAINS[organism]]
            tree_prediction = create_tree_prediction(tree, output.log_odds, organism)
        return predict_loctree(self._filter_hits(protein, hits), tree_prediction)

    def _collect_evidence(
        self, index: int, protein: Protein
    ) -> dict[int, ProfileEvidence]:
        organism = self._get_organism(protein)
        svms, psiblast = self._load_organism(organism)
        hits, profile = psiblast.search(protein.sequence)
        features = KERNELS[ORGANISM_DOMAINS[organism]].compute_features(profile)
        log_odds = svms.compute_log_odds(features) if features.any() else None
        return {index: ProfileEvidence(hits, log_odds)}

    def _load_organism(self, organism: Organism) -> tuple[HierarchicalSvm, PsiBlast]:
        domain, resources = ORGANISM_DOMAINS[organism], self._resources
        svms_key = ("profile-svms", self._sha256, domain)
        search_key = ("psiblast", self._get_index_key(organism), self._database)
        return (
            resources.load_once(svms_key, partial(self._read_svms, domain)),
            resources.open_once(search_key, partial(self._start_psiblast, organism)),
        )

    def _read_svms(self, domain: Domain) -> HierarchicalSvm:
        verify_file(self._weights_path, self._sha256)
        return HierarchicalSvm.from_file(
            self._weights_path, domain, self._trees[domain]
        )

    def _start_psiblast(self, organism: Organism) -> AbstractContextManager[PsiBlast]:
        return start_psiblast(self._reference.read_entries(organism), self._database)
