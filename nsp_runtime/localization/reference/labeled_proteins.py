"""Tables and FASTA files of proteins that are labeled with a localization class."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from nsp_runtime.errors import InputError
from nsp_runtime.io.tables import read_rows
from nsp_runtime.localization.labels import (
    EXPERIMENTAL,
    GO_TERMS,
    ORGANISM_DOMAINS,
    ORGANISMS,
    Domain,
    Organism,
    get_allowed_classes,
)
from nsp_runtime.localization.reference.database import ReferenceEntry
from nsp_runtime.sequences.formats import read_records
from nsp_runtime.sequences.records import Notice, RawRecord
from nsp_runtime.sequences.validation import validate_record

type Row = dict[str, str]

# The accepted names of the accession, label and sequence columns.
_COLUMN_NAMES = ("accession", "entry", "id"), ("label", "localization"), ("sequence",)
_CLASS_SYNONYMS = {
    "cytosol": "cytoplasm",
    "extracellular": "secreted",
    "extra-cellular": "secreted",
}
_ORGANISM_PATTERNS: dict[Organism, str] = {
    "animal": r"animal(?:s|ia)?|metazoa",
    "fungus": r"fung(?:us|i|al)",
    "plant": r"plant(?:s|ae)?|viridiplantae",
    "eukaryota": r"eukaryot(?:a|es?|ic)",
    "gram-negative": r"gram[ _-]?(?:negative|-)",
    "gram-positive": r"gram[ _-]?(?:positive|\+)",
    "bacteria": r"bacteri(?:a|al|um)",
    "archaea": r"archae(?:a|al|on)",
}


class LabeledProtein(NamedTuple):
    line: int
    organism: Organism
    entry: ReferenceEntry
    """`entry.localization` is empty if the protein has no class."""
    split: str = ""

    @property
    def domain(self) -> Domain:
        return ORGANISM_DOMAINS[self.organism]


def read_labeled_table(
    path: Path, organism: Organism | None, experimental: bool = False
) -> Iterator[LabeledProtein | Notice]:
    """`organism` and `experimental` are the defaults for rows that state neither."""
    for line, row in read_rows(path, [*chain(*_COLUMN_NAMES)]):
        accession, label, sequence = (get_field(path, row, *n) for n in _COLUMN_NAMES)
        context = f"{path}, line {line}"
        row_organism = require_organism(
            _read_organism(row, context) or organism, context
        )
        evidence = row.get("evidence", "").lower()
        yield from label_record(
            RawRecord(line, accession, sequence),
            row_organism,
            resolve_class_name(label, row_organism, context),
            evidence == EXPERIMENTAL if evidence else experimental,
            row.get("split", "").lower(),
        )


def read_labeled_fasta(
    path: Path, organism: Organism | None, experimental: bool
) -> Iterator[LabeledProtein | Notice]:
    """Read FASTA whose headers have the class name after the id."""
    for record in read_records(path):
        if isinstance(record, Notice):
            yield record
            continue
        context = f"{path}, line {record.line}"
        organism = require_organism(organism, context)
        if not (label := " ".join(record.header.split()[1:])):
            raise InputError(
                f"{context}: the header has no class; expected a header such as "
                "'>P1 secreted'"
            )
        class_name = resolve_class_name(label, organism, context)
        yield from label_record(record, organism, class_name, experimental)


def label_record(
    record: RawRecord,
    organism: Organism,
    label: str,
    experimental: bool,
    split: str = "",
) -> Iterator[LabeledProtein | Notice]:
    """Validate `record` like prediction input; yield its notices, then its proteins."""
    proteins, notices = validate_record(record, record.line)
    yield from notices
    evidence = EXPERIMENTAL if experimental else "unknown"
    for protein in proteins:
        entry = ReferenceEntry(protein.accession, label, evidence, protein.sequence)
        yield LabeledProtein(record.line, organism, entry, split)


def resolve_class_name(label: str, organism: Organism, context: str) -> str:
    """Accept a class name, a synonym or the name of its only GO term, in any case."""
    classes = get_allowed_classes(organism)
    names = {"": "", **_CLASS_SYNONYMS, **{name: name for name in classes}}
    for name in classes:
        if len(GO_TERMS[name]) == 1:
            names[GO_TERMS[name][0].name.lower()] = name
    try:
        return names[" ".join(label.lower().replace("_", " ").split())]
    except KeyError:
        raise InputError(
            f"{context}: invalid label {label!r} for organism {organism}; expected one "
            f"of: {', '.join(classes)}"
        ) from None


def get_field(path: Path, row: Row, *column_names: str) -> str:
    """Return the field of the first of `column_names` that the table has."""
    for name in column_names:
        if name in row:
            return row[name]
    raise InputError(f"{path} has no column {column_names[0]!r} in its header")


def require_organism(organism: Organism | None, context: str) -> Organism:
    if organism is None:
        raise InputError(f"{context} does not state an organism; pass --organism")
    return organism


def _read_organism(row: Row, context: str) -> Organism | None:
    """`organism` may hold any text, such as a species, if `domain` has a value."""
    organism_text, domain_text = row.get("organism", ""), row.get("domain", "")
    organism, domain = parse_organism(organism_text), parse_organism(domain_text)
    if organism and domain and ORGANISM_DOMAINS[organism] != ORGANISM_DOMAINS[domain]:
        raise InputError(
            f"{context}: organism {organism_text!r} contradicts domain {domain_text!r}"
        )
    if not (organism or domain) and (organism_text or domain_text):
        column = "domain" if domain_text else "organism"
        raise InputError(
            f"{context}: invalid {column} {row[column]!r}; expected one of: "
            + ", ".join(ORGANISMS)
        )
    return organism or domain


def parse_organism(text: str) -> Organism | None:
    for organism, pattern in _ORGANISM_PATTERNS.items():
        if re.fullmatch(pattern, text, re.IGNORECASE):
            return organism
    return None
