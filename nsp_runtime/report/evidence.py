"""The text that explains a prediction, as both reports show it."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import cast

from msgspec import Struct

from nsp_runtime.localization.compartments import COMPARTMENTS, get_location
from nsp_runtime.localization.hits import Hit
from nsp_runtime.localization.labels import Organism
from nsp_runtime.localization.prediction import LocalizationPrediction
from nsp_runtime.report import ProteinResults
from nsp_runtime.report.text import format_range, truncate_text
from nsp_runtime.sequences.flags import MIN_UNFLAGGED_LENGTH
from nsp_runtime.sequences.records import Protein
from nsp_runtime.tasks.writer import RunMetadata

FLAG_EXPLANATIONS = {
    "partial": (
        "The input marks this gene as incomplete, so a sorting signal at either end "
        "may be missing."
    ),
    "short": (
        f"The sequence has fewer than {MIN_UNFLAGGED_LENGTH} residues, unlike the "
        "proteins that the model was trained on, so the prediction is uncertain."
    ),
    "low_complexity": (
        "Much of the sequence is repetitive or unknown, so it carries little "
        "information and the prediction is uncertain."
    ),
    "terminus_missing": (
        "The sequence lacks an end that its homolog has. It may be a fragment or an "
        "isoform without the homolog's sorting signal."
    ),
    "random_like": (
        "The model cannot distinguish this sequence from a shuffled one. It may not be "
        "a real protein, so the prediction is uncertain."
    ),
}

_TOP_PROBABILITY_COUNT = 4
_MIN_LISTED_PROBABILITY = 0.005
# UniProt's documented accession format, with an optional isoform or version suffix.
_UNIPROT_ACCESSION = re.compile(
    r"([OPQ][0-9][A-Z0-9]{3}[0-9]|[A-NR-Z][0-9](?:[A-Z][A-Z0-9]{2}[0-9]){1,2})"
    r"(?:[-.][0-9]+)?"
)
# Hierarchy nodes whose stored names are unclear in a sentence.
_NODE_NAMES = {
    "not cytoplasm": "cell envelope or secreted",
    "exported": "beyond the inner membrane",
    "outside the cell": "cell surface or secreted",
    "cell surface": "cell surface (cell wall or fimbrium)",
}
# Locations that are not exactly one class of the cell diagram.
_LOCATION_CLASSES = {
    "lysosome/vacuole": ["vacuole"],
    "plastid": ["plastid", "chloroplast"],
}
_AGREEMENT_SUFFIXES = {
    True: ", which agrees with the homolog",
    False: ", which differs from the homolog",
    None: "",
}


class Fact(Struct, frozen=True, omit_defaults=True):
    title: str
    text: str
    url: str = ""
    """The link target of `text`."""


class Evidence(Struct, frozen=True, rename="camel"):
    facts: list[Fact]
    probability_tables: dict[str, list[tuple[str, float]]]
    """By title: (name, probability) pairs, most probable first."""
    path_title: str
    path_steps: list[tuple[str, float]]
    """(description, probability given the previous steps) pairs."""


def get_organism(prediction: LocalizationPrediction, metadata: RunMetadata) -> Organism:
    return prediction.organism or cast(Organism, metadata.organism)


def get_other_locations(prediction: LocalizationPrediction) -> list[str]:
    """Return `locations` without the compartment of the primary class."""
    primary_location = get_location(prediction.localization)
    return [name for name in prediction.locations if name != primary_location]


def get_location_classes(prediction: LocalizationPrediction) -> tuple[str, ...]:
    """Return the primary class, followed by the classes of the other locations."""
    classes = [prediction.localization]
    for location in get_other_locations(prediction):
        classes += _LOCATION_CLASSES.get(location, [location])
    return tuple(classes)


def get_flags(results: ProteinResults) -> tuple[str, ...]:
    """Return the union of all tasks' flags, the localization's first."""
    localization_flags = results.localization.flags if results.localization else ()
    structure_flags = results.structure.flags if results.structure else ()
    return tuple(dict.fromkeys(localization_flags + structure_flags))


def explain_flags(results: ProteinResults) -> list[Fact]:
    return [Fact(flag, FLAG_EXPLANATIONS[flag]) for flag in get_flags(results)]


def describe_evidence(prediction: LocalizationPrediction) -> Evidence:
    tables = {"Most probable classes": _rank_probabilities(prediction.probabilities)}
    # A prokaryote's locations are its classes, so their table would be a duplicate.
    if prediction.location_probabilities.keys() <= COMPARTMENTS.keys():
        tables["Locations, each predicted independently"] = _rank_probabilities(
            prediction.location_probabilities, prediction.locations
        )
    return Evidence(
        facts=[*_iter_facts(prediction)],
        probability_tables={title: rows for title, rows in tables.items() if rows},
        path_title=f"Decision path to {prediction.denovo_localization}",
        path_steps=[
            (_describe_step(number, step.branch, step.rejected), step.probability)
            for number, step in enumerate(prediction.path, 1)
        ],
    )


def get_uniprot_url(hit_id: str) -> str:
    """Return the URL of the UniProt accession in `hit_id`, or "" if it has none."""
    match = _UNIPROT_ACCESSION.fullmatch(Protein(hit_id, "", "").accession)
    return f"https://www.uniprot.org/uniprotkb/{match[1]}/entry" if match else ""


def _rank_probabilities(
    probabilities: Mapping[str, float], required_names: Collection[str] = ()
) -> list[tuple[str, float]]:
    ranked = sorted(probabilities.items(), key=lambda item: -item[1])
    return [
        (name, probability)
        for rank, (name, probability) in enumerate(ranked)
        if name in required_names
        or (rank < _TOP_PROBABILITY_COUNT and probability >= _MIN_LISTED_PROBABILITY)
    ]


def _describe_step(number: int, branch: str, rejected: str) -> str:
    branch, rejected = (_NODE_NAMES.get(node, node) for node in (branch, rejected))
    return f"{number}. {branch}, rather than {rejected}"


def _iter_facts(prediction: LocalizationPrediction) -> Iterator[Fact]:
    if other_locations := get_other_locations(prediction):
        yield Fact("Also in", ", ".join(other_locations))
    if prediction.membrane_association:
        yield Fact("Membrane association", prediction.membrane_association)
    if prediction.organism:
        yield Fact("Organism", prediction.organism)
    for term in prediction.go_terms:
        yield Fact("GO term", f"{term.name} ({term.id})")
    if hit := prediction.hit:
        title = "Homolog" if prediction.source == "homology" else "Overruled homolog"
        yield Fact(title, truncate_text(hit.accession), get_uniprot_url(hit.accession))
        yield from _iter_hit_facts(hit, len(prediction.protein.sequence))
    if prediction.denovo_localization:
        suffix = _AGREEMENT_SUFFIXES[prediction.sources_agree]
        yield Fact("From sequence alone", prediction.denovo_localization + suffix)


def _iter_hit_facts(hit: Hit, query_length: int) -> Iterator[Fact]:
    evidence = truncate_text(hit.evidence)
    yield Fact("Homolog's location", f"{hit.localization} (evidence: {evidence})")
    scope = "(the same sequence)" if hit.identical else "of the aligned residues"
    yield Fact("Identity", f"{hit.identity:g}% {scope}; E-value {hit.evalue:g}")
    aligned_range = format_range(hit.alignment.query_start, hit.alignment.query_end)
    yield Fact(
        "Coverage",
        f"{hit.coverage:g}%: the aligned part of this protein or of the homolog, "
        f"whichever percentage is lower. Residues {aligned_range} of this protein's "
        f"{query_length:,} are aligned.",
    )
