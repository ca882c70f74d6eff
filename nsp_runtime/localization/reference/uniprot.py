"""Readers of UniProt flat files and TSV downloads."""

import re
from collections.abc import Iterator, Sequence
from io import StringIO
from pathlib import Path

from Bio import SwissProt

from nsp_runtime.errors import InputError
from nsp_runtime.io.tables import escape_formula_prefix, read_rows
from nsp_runtime.io.text import read_lines
from nsp_runtime.localization.labels import DOMAINS, ORGANISM_DOMAINS, Domain, Organism
from nsp_runtime.localization.reference.labeled_proteins import (
    LabeledProtein,
    get_field,
    label_record,
    require_organism,
)
from nsp_runtime.localization.reference.location_parser import (
    UnresolvedLocationError,
    parse_location_class,
)
from nsp_runtime.sequences.records import Notice, RawRecord

LOCATION_COLUMN = "subcellular location cc"
"""UniProt's "Subcellular location [CC]" after `normalize_column_name`."""

# UniProt's feature text, or a summary of it. Any other value denotes an empty field.
_TRANSMEMBRANE_FIELD = re.compile(r"transmem|helical|yes|true|[1-9]", re.IGNORECASE)
_MONTHS = "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC"
_EVIDENCE_TAGS_START_DATE = 2014, _MONTHS.index("OCT")


def normalize_column_name(name: str) -> str:
    """Ignore case and punctuation, which R replaces with dots."""
    return re.sub(r"[\W_]+", " ", name).strip().lower()


def read_flat_file(
    path: Path, organism: Organism | None
) -> Iterator[LabeledProtein | Notice]:
    for line, text in _split_entries(path):
        try:
            entry = SwissProt.read(StringIO(text))
            _, month, year = entry.annotation_update[0].split("-")
            update_date = int(year), _MONTHS.index(month)
            record = RawRecord(line, entry.accessions[0], entry.sequence)
        except (ValueError, AssertionError, LookupError, TypeError) as error:
            raise InputError(
                f"{path}: the entry at line {line} is corrupt or truncated; "
                "download the file again"
            ) from error
        yield from _label_entry(
            record,
            _find_domain(",".join(entry.organism_classification[:1]), organism),
            entry.comments,
            any(feature.type == "TRANSMEM" for feature in entry.features),
            # An untagged statement in an unreviewed entry was never experimental.
            has_evidence_tags=update_date >= _EVIDENCE_TAGS_START_DATE
            or entry.data_class != "Reviewed",
        )


def read_tsv_download(
    path: Path, organism: Organism | None
) -> Iterator[LabeledProtein | Notice]:
    for line, raw_row in read_rows(path, ("entry", "sequence")):
        row = {normalize_column_name(name): text for name, text in raw_row.items()}
        if lineage := row.get("taxonomic lineage"):
            domain = _find_domain(lineage, organism)
        else:
            domain = ORGANISM_DOMAINS[
                require_organism(organism, f"{path}, line {line}")
            ]
        accession = get_field(path, row, "entry")
        yield from _label_entry(
            RawRecord(line, accession, get_field(path, row, "sequence")),
            domain,
            [get_field(path, row, LOCATION_COLUMN)],
            bool(_TRANSMEMBRANE_FIELD.match(row.get("transmembrane", ""))),
            has_evidence_tags=True,
        )


def _split_entries(path: Path) -> Iterator[tuple[int, str]]:
    """Yield the first line number and the text of each flat-file entry."""
    start = 0
    lines: list[str] = []
    for line_number, line in enumerate(read_lines(path), 1):
        if line.strip():
            start = start if lines else line_number
            lines.append(line)
        if line.startswith("//"):
            yield start, "".join(lines)
            lines = []
    if lines:
        yield start, "".join(lines)


def _find_domain(lineage: str, organism_filter: Organism | None) -> Domain | None:
    """Return None for a virus, or for a domain other than `organism_filter`'s."""
    taxa = {taxon.partition("(")[0].strip() for taxon in lineage.lower().split(",")}
    domains = [ORGANISM_DOMAINS[organism_filter]] if organism_filter else DOMAINS
    return next((domain for domain in domains if domain in taxa), None)


def _label_entry(
    record: RawRecord,
    domain: Domain | None,
    comments: Sequence[str],
    is_transmembrane: bool,
    has_evidence_tags: bool,
) -> Iterator[LabeledProtein | Notice]:
    try:
        if domain is None:
            raise UnresolvedLocationError("it is from a virus or from another domain")
        label = parse_location_class(
            comments, domain, is_transmembrane, has_evidence_tags
        )
    except UnresolvedLocationError as error:
        accession = escape_formula_prefix(record.header)
        yield Notice(accession, record.line, "skipped", str(error))
    else:
        yield from label_record(record, domain, label, experimental=True)
