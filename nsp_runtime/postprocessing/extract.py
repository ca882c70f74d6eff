"""`nsp extract`: selected proteins, or regions of them, as FASTA."""

from collections.abc import Collection, Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from nsp_runtime.errors import InputError
from nsp_runtime.io.atomic import open_atomic_file
from nsp_runtime.io.tables import parse_header, read_table, split_line
from nsp_runtime.io.text import read_first_lines, require_file
from nsp_runtime.postprocessing.localization_reader import read_localization_table
from nsp_runtime.postprocessing.region_filter import RegionFilter
from nsp_runtime.postprocessing.residue_reader import ProteinValues, read_residue_table
from nsp_runtime.sequences.loading import load_sequences
from nsp_runtime.sequences.records import Notice

_ID_COLUMNS = ("id", "accession")


class ProteinFilter(NamedTuple):
    id_table: Path
    locations: Collection[str] = ()
    """A protein must have one of these classes or compartments, if there are any."""
    min_reliability: int = 0

    def read_ids(self) -> dict[str, int]:
        """Return the line number in `id_table` of each selected id or accession."""
        numbered_ids = _read_ids(self.id_table)
        if self.locations or self.min_reliability:
            require_file(self.id_table)
            selected_lines = {
                line_number
                for line_number, row in read_localization_table(self.id_table)
                if row.reliability >= self.min_reliability
                and (not self.locations or row.has_any_location(self.locations))
            }
            numbered_ids = (item for item in numbered_ids if item[0] in selected_lines)
        return {name: line_number for line_number, name in numbered_ids if name}


def extract_sequences(
    source: Path,
    output: Path,
    *,
    protein_filter: ProteinFilter | None,
    region_filter: RegionFilter | None,
    force: bool,
) -> tuple[int, list[Notice]]:
    """Return the number of sequences written, and the notices about a FASTA source."""
    sequence_count = 0
    inputs = [source, protein_filter.id_table if protein_filter else None]
    notices: list[Notice] = []
    with open_atomic_file(output, force, owner="extract", inputs=inputs) as file:
        if region_filter:
            items = read_residue_table(source, region_filter.columns)
        elif _is_table(source):
            items = read_residue_table(source)
        else:
            items = _read_fasta_proteins(source, notices)
        if protein_filter:
            items = _select_proteins(items, protein_filter, source, notices)
        for item in items:
            records = (
                region_filter.extract_records(item) if region_filter else [item.protein]
            )
            file.writelines(record.fasta for record in records)
            sequence_count += len(records)
    return sequence_count, notices


def _is_table(path: Path) -> bool:
    for line in read_first_lines(path):
        if line.lstrip(' "').startswith(">"):
            return False
        if "id" in (columns := parse_header(line)) and len(columns) > 1:
            return True
    return False


def _read_fasta_proteins(path: Path, notices: list[Notice]) -> Iterator[ProteinValues]:
    with load_sequences(path) as database:
        notices.extend(database.iter_notices())
        yield from map(ProteinValues, database.iter_proteins())


def _select_proteins(
    items: Iterator[ProteinValues],
    protein_filter: ProteinFilter,
    source: Path,
    notices: list[Notice],
) -> Iterator[ProteinValues]:
    requested_ids = protein_filter.read_ids()
    # Concatenated tables repeat their header.
    matched_ids = set(_ID_COLUMNS)
    for item in items:
        if matches := requested_ids.keys() & {item.protein.id, item.protein.accession}:
            matched_ids |= matches
            yield item
    for name, line_number in requested_ids.items():
        if name not in matched_ids:
            cause = next(
                (f"skipped {notice}" for notice in notices if notice.id == name),
                "expected ids or accessions in the first column",
            )
            raise InputError(
                f"--only {protein_filter.id_table}, line {line_number}: {source} has "
                f"no protein {name}; {cause}"
            )


def _read_ids(path: Path) -> Iterator[tuple[int, str]]:
    """From the first column that is named `id` or `accession`, else from column 1."""
    table = read_table(path, _ID_COLUMNS, allow_short_rows=True)
    indices = [index for index, name in enumerate(table.columns) if name in _ID_COLUMNS]
    if indices:
        for line_number, fields in table.iter_rows():
            if not fields[0].startswith("#"):
                yield line_number, fields[indices[0]].strip()
        return
    for line_number, line in chain([(1, table.header_line)], table.numbered_lines):
        if not line.startswith("#"):
            yield line_number, split_line(path, line_number, line, "\t")[0].strip()
