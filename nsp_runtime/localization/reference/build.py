"""Construction of a reference database: `nsp reference build`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from nsp_runtime.errors import InputError
from nsp_runtime.io.atomic import open_atomic_directory
from nsp_runtime.io.text import open_text_output, read_first_lines
from nsp_runtime.localization.labels import DOMAINS, EXPERIMENTAL, Domain, Organism
from nsp_runtime.localization.reference.database import (
    REFERENCE_FILES,
    ReferenceDatabase,
    ReferenceEntry,
    write_reference,
)
from nsp_runtime.localization.reference.labeled_proteins import (
    LabeledProtein,
    read_labeled_fasta,
    read_labeled_table,
)
from nsp_runtime.localization.reference.uniprot import (
    LOCATION_COLUMN,
    normalize_column_name,
    read_flat_file,
    read_tsv_download,
)
from nsp_runtime.sequences.notices import NOTICES_FILE, write_notices
from nsp_runtime.sequences.records import Notice

type _EntriesBySequence = dict[tuple[Domain, str], ReferenceEntry]


def build_reference(
    source: Path,
    output_directory: Path,
    *,
    organism: Organism | None,
    experimental: bool,
    extend: ReferenceDatabase | None,
    force: bool,
) -> tuple[dict[Domain, int], int]:
    """Return the entry count of each domain, and the notice count."""
    # `extend` is not a protected input: its entries are carried over, so it may be
    # the output directory itself.
    with open_atomic_directory(
        output_directory,
        (NOTICES_FILE, *REFERENCE_FILES),
        force,
        owner="reference",
        inputs=[source],
        repair=True,
    ) as staging_directory:
        entries, notices = _collect_entries(
            _read_source(source, organism, experimental)
        )
        if not entries:
            cause = f"; {notices[0]}" if notices else ""
            raise InputError(f"{source} has no protein with a usable location{cause}")
        if extend:
            entries = {
                (domain, entry.sequence): entry
                for domain in extend.checksums
                for entry in extend.read_entries(domain)
            } | entries
        tables = {
            domain: rows
            for domain in DOMAINS
            if (rows := [entry for key, entry in entries.items() if key[0] == domain])
        }
        write_reference(staging_directory, output_directory.resolve().name, tables)
        with open_text_output(staging_directory / NOTICES_FILE) as file:
            write_notices(file, notices)
    return {domain: len(rows) for domain, rows in tables.items()}, len(notices)


def _read_source(
    path: Path, organism: Organism | None, experimental: bool
) -> Iterator[LabeledProtein | Notice]:
    lines = [line for line in read_first_lines(path) if line.strip()]
    if lines and lines[0].startswith("ID   "):
        return read_flat_file(path, organism)
    if any(line.lstrip(' \t"').startswith(">") for line in lines):
        return read_labeled_fasta(path, organism, experimental)
    if any(LOCATION_COLUMN in normalize_column_name(line) for line in lines):
        return read_tsv_download(path, organism)
    return read_labeled_table(path, organism, experimental)


def _collect_entries(
    items: Iterable[LabeledProtein | Notice],
) -> tuple[_EntriesBySequence, list[Notice]]:
    """Keep one entry per sequence, or none if its duplicates differ in class."""
    notices: list[Notice] = []
    groups: dict[tuple[Domain, str], list[LabeledProtein]] = defaultdict(list)
    for item in items:
        if isinstance(item, Notice):
            notices.append(item)
        elif item.entry.localization:
            groups[item.domain, item.entry.sequence].append(item)
        else:
            notices.append(_create_skip_notice(item, "it has no class"))
    entries = {}
    for key, proteins in groups.items():
        if len({protein.entry.localization for protein in proteins}) > 1:
            reason = "the same sequence has another class elsewhere"
        else:
            proteins.sort(key=lambda protein: protein.entry.evidence != EXPERIMENTAL)
            entries[key] = proteins.pop(0).entry
            reason = f"{entries[key].accession} has the same sequence"
        notices += (_create_skip_notice(protein, reason) for protein in proteins)
    return entries, sorted(notices, key=lambda notice: notice.line)


def _create_skip_notice(protein: LabeledProtein, reason: str) -> Notice:
    return Notice(protein.entry.accession, protein.line, "skipped", reason)
