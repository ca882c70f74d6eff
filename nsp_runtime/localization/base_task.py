"""The behavior that the tasks of all localization methods have in common."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from nsp_runtime.localization.config import LocalizationConfig
from nsp_runtime.localization.flags import apply_flags
from nsp_runtime.localization.hits import Hit
from nsp_runtime.localization.labels import ORGANISM_DOMAINS, Organism
from nsp_runtime.localization.organism_table import OrganismTable
from nsp_runtime.localization.prediction import LocalizationPrediction
from nsp_runtime.localization.reference.database import ReferenceDatabase
from nsp_runtime.localization.spec import LOCALIZATION_SPEC
from nsp_runtime.sequences.database import SequenceDatabase
from nsp_runtime.sequences.records import Protein
from nsp_runtime.tasks.base import Results, Task
from nsp_runtime.tasks.resources import Resources
from nsp_runtime.tasks.writer import RunMetadata

type HitFilter = Callable[[Protein, Sequence[Hit]], Sequence[Hit]]
"""Selects the hits that a prediction may use. It is not part of the cache key."""


class LocalizationTask[Output](Task[Output, LocalizationPrediction]):
    name = LOCALIZATION_SPEC.name

    def __init__(
        self,
        resources: Resources,
        config: LocalizationConfig,
        hit_filter: HitFilter | None,
    ) -> None:
        self._resources, self._config, self._hit_filter = resources, config, hit_filter
        self._reference = ReferenceDatabase.from_directory(config.reference)
        self.input_paths = (Path(config.reference),) if config.reference else ()
        self._table = None
        self._organisms = {config.organism}
        """The organisms that a protein may have."""
        self._input_organisms = {config.organism}
        """The organisms that the input's proteins have."""
        if config.organism_table is not None:
            self._table = OrganismTable(Path(config.organism_table))
            self._organisms |= self._table.organisms
            self.input_paths += (self._table.path,)

    @abstractmethod
    def predict_localization(
        self, protein: Protein, output: Output, upstream: Results
    ) -> LocalizationPrediction:
        """Combine the hits and the de novo evidence in `output`."""

    def get_input_checksums(self) -> dict[str, Any]:
        """They are independent of the proteins, so that `nsp merge` accepts parts."""
        if self._table is None:
            return {}
        checksums = {"organism_table_sha256": self._table.sha256}
        if self._config.method != "denovo":
            for domain in sorted({ORGANISM_DOMAINS[name] for name in self._organisms}):
                checksum = self._reference.get_checksum(domain)
                checksums[f"{domain}_reference_sha256"] = checksum
        return checksums

    def prepare_input(self, database: SequenceDatabase) -> None:
        if self._table:
            self._table.warn_about_unmatched_names(database.iter_proteins())
            database.separate_variants(self._get_organism)
            self._input_organisms = {*map(self._get_organism, database.iter_proteins())}

    def get_cache_input(self, protein: Protein) -> object:
        organism = self._get_organism(protein)
        missing_termini = protein.provenance.missing_termini
        if organism == self._config.organism and not missing_termini:
            return protein.sequence
        is_denovo = self._config.method == "denovo"
        index_key = organism if is_denovo else self._get_index_key(organism)
        return protein.sequence, missing_termini, index_key

    def extend_metadata(self, metadata: RunMetadata) -> RunMetadata:
        return metadata._replace(
            organism=self._config.organism,
            method=self._config.method,
            has_organism_table=self._table is not None,
        )

    def serialize(self, protein: Protein, output: Output, upstream: Results) -> bytes:
        return msgspec.json.encode(self.predict_localization(protein, output, upstream))

    def deserialize(
        self, protein: Protein, entry: bytes, upstream: Results
    ) -> LocalizationPrediction:
        prediction = msgspec.json.decode(entry, type=LocalizationPrediction)
        organism = self._table.find_organism(protein) if self._table else None
        return apply_flags(
            protein.sequence,
            replace(prediction, protein=protein, organism=organism),
            protein.provenance.missing_termini,
        )

    def _get_organism(self, protein: Protein) -> Organism:
        organism = self._table.find_organism(protein) if self._table else None
        return organism or self._config.organism

    def _create_fingerprint(self, weights_sha256: str) -> dict[str, Any]:
        fingerprint = {
            "organism": self._config.organism,
            "method": self._config.method,
            "svms_sha256": weights_sha256,
        }
        if self._config.method != "denovo":
            fingerprint["reference"] = self._reference.name
            domain = ORGANISM_DOMAINS[self._config.organism]
            fingerprint["reference_sha256"] = self._reference.get_checksum(domain)
        return fingerprint

    def _get_index_key(self, organism: Organism) -> tuple[str, str]:
        """Identify the reference entries that are searched, for `Resources`."""
        return self._reference.get_checksum(ORGANISM_DOMAINS[organism]), organism

    def _filter_hits(self, protein: Protein, hits: Sequence[Hit]) -> Sequence[Hit]:
        return self._hit_filter(protein, hits) if self._hit_filter else hits
