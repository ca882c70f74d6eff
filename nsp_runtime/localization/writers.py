"""The localization formats: TSV, JSON, LocTree3's four columns, and GO pairs."""

import shutil
from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import asdict

from nsp_runtime.io.tables import escape_formula_prefix, format_field, write_rows
from nsp_runtime.localization.hits import Hit
from nsp_runtime.localization.labels import GO_TERMS, UNKNOWN
from nsp_runtime.localization.prediction import (
    LocalizationPrediction,
    MembraneAssociation,
    PathStep,
)
from nsp_runtime.localization.spec import LOCALIZATION_TABLE, LOCTREE_COLUMNS_LINE
from nsp_runtime.tasks.writer import Fraction, JsonArrayWriter, Writer

_LOCTREE_PREAMBLE = """\
# Predicted by {program}, an independent implementation of LocTree3.
# Organism: {organism}. Method: {method}. Score is the reliability, from 0 to 100.
"""
_LOCTREE_SECTION_TITLES = {"homology": "From a homolog", "denovo": "De novo"}

_ClassName = Annotated[str, Meta(extra_json_schema={"enum": [*GO_TERMS, UNKNOWN]})]


class LocalizationJsonEntry(Struct, frozen=True, forbid_unknown_fields=True):
    """One protein."""

    id: str
    accession: str
    localization: _ClassName
    reliability: Annotated[int, Meta(ge=0, le=100)]
    source: Literal["homology", "denovo"]
    go_ids: list[Annotated[str, Meta(pattern="^GO:[0-9]{7}$")]]
    go_terms: list[str]
    exact_match: bool
    denovo_localization: _ClassName | None
    sources_agree: bool | None
    runner_up: _ClassName | None
    description: str
    probabilities: dict[str, Fraction]
    hit: Hit | None
    path: list[PathStep]
    locations: tuple[str, ...]
    membrane_association: MembraneAssociation | None
    flags: tuple[str, ...]
    location_probabilities: dict[str, Fraction]


def build_json_entry(prediction: LocalizationPrediction) -> LocalizationJsonEntry:
    go_terms = prediction.go_terms
    return LocalizationJsonEntry(
        id=prediction.protein.id,
        accession=prediction.protein.accession,
        localization=prediction.localization,
        reliability=prediction.reliability,
        source=prediction.source,
        go_ids=[term.id for term in go_terms],
        go_terms=[term.name for term in go_terms],
        exact_match=prediction.exact_match,
        denovo_localization=prediction.denovo_localization,
        sources_agree=prediction.sources_agree,
        runner_up=prediction.runner_up,
        description=prediction.protein.description,
        probabilities=prediction.probabilities,
        hit=prediction.hit,
        path=prediction.path,
        locations=prediction.locations,
        membrane_association=prediction.membrane_association,
        flags=prediction.flags,
        location_probabilities=prediction.location_probabilities,
    )


class LocalizationJsonWriter(JsonArrayWriter[LocalizationPrediction]):
    def build_entry(self, prediction: LocalizationPrediction) -> LocalizationJsonEntry:
        return build_json_entry(prediction)


def build_localization_row(prediction: LocalizationPrediction) -> dict[str, object]:
    """The values of `localization.tsv`, by column name."""
    entry = build_json_entry(prediction)
    values = asdict(entry)
    values["description"] = escape_formula_prefix(entry.description)
    if entry.runner_up:
        probability = entry.probabilities[entry.runner_up]
        values["runner_up_probability"] = f"{probability:.4f}"
    if hit := entry.hit:
        values |= {
            "hit": escape_formula_prefix(hit.accession),
            "identity": hit.identity,
            "evalue": hit.evalue,
            "coverage": hit.coverage,
            "hit_localization": hit.localization,
            "hit_evidence": escape_formula_prefix(hit.evidence),
        }
    return values


class LocalizationTsvWriter(Writer[LocalizationPrediction]):
    def start(self) -> None:
        self._files[0].write(LOCALIZATION_TABLE.format_header())

    def write(self, prediction: LocalizationPrediction) -> None:
        row = build_localization_row(prediction)
        self._files[0].write(LOCALIZATION_TABLE.format_row(row))


class LoctreeWriter(Writer[LocalizationPrediction]):
    """As in LocTree3, a section per source replaces a source column."""

    def start(self) -> None:
        metadata = self._metadata._replace(organism=self._metadata.organism_description)
        self._files[0].write(_LOCTREE_PREAMBLE.format_map(metadata._asdict()))
        self._sections = {"homology": self._files[0], "denovo": self._open_spool_file()}
        for source, file in self._sections.items():
            title = _LOCTREE_SECTION_TITLES[source]
            file.write(f"#\n# {title}\n{LOCTREE_COLUMNS_LINE}\n")

    def write(self, prediction: LocalizationPrediction) -> None:
        row = (
            format_field(prediction.protein.id),
            str(prediction.reliability),
            prediction.localization,
            "; ".join(f"{term.name} {term.id}" for term in prediction.go_terms),
        )
        write_rows(self._sections[prediction.source], [row])

    def finish(self) -> None:
        self._sections["denovo"].seek(0)
        shutil.copyfileobj(self._sections["denovo"], self._files[0])


class GoWriter(Writer[LocalizationPrediction]):
    def write(self, prediction: LocalizationPrediction) -> None:
        if prediction.reliability >= self._metadata.min_reliability:
            id_field = format_field(prediction.protein.id)
            rows = [(id_field, term.id) for term in prediction.go_terms]
            write_rows(self._files[0], rows)
