"""Reads the proteins of a `residues.tsv`, and rejects incomplete or invalid ones."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from nsp_runtime.errors import InputError
from nsp_runtime.io.tables import (
    MISSING_VALUES,
    create_range_error,
    parse_number,
    read_columns,
    read_table,
)
from nsp_runtime.io.temporary_database import TemporaryDatabase
from nsp_runtime.sequences.records import Protein
from nsp_runtime.structure.labels import Q3
from nsp_runtime.tasks.residue_table import Floats
from nsp_runtime.topology.labels import TOPOLOGY_LABELS

TOPOLOGY_COLUMN = "topology"
_ALPHABETS = {"aa": "A-Z", "q3": Q3, TOPOLOGY_COLUMN: TOPOLOGY_LABELS}
_SCHEMA = """
    CREATE TABLE lengths (id PRIMARY KEY, length) WITHOUT ROWID;
    CREATE TABLE seen_ids (id PRIMARY KEY) WITHOUT ROWID;
"""


class ProteinValues(NamedTuple):
    protein: Protein
    values: Mapping[str, str | Floats] = {}
    """The requested columns: a string for a column of letters, otherwise an array."""
    topology: str | None = None


def read_residue_table(
    path: Path, columns: Sequence[str] = ()
) -> Iterator[ProteinValues]:
    with closing(TemporaryDatabase("the protein ids", _SCHEMA)) as database:
        yield from _iter_proteins(path, columns, database)


def _iter_proteins(
    path: Path, columns: Sequence[str], database: TemporaryDatabase
) -> Iterator[ProteinValues]:
    required_columns = ("id", "n", "aa", *columns)
    rows = read_columns(path, required_columns, "residues.tsv", [TOPOLOGY_COLUMN])
    for entry in _iter_protein_lengths(path):
        database.execute_statement("REPLACE INTO lengths VALUES (?, ?)", entry)
    for protein_id, protein_rows in groupby(rows, lambda row: row[1][0]):
        line_numbers, fields = zip(*protein_rows, strict=True)
        _, positions, letters, *value_fields, labels = zip(*fields, strict=True)
        _check_positions(path, line_numbers, protein_id, positions)
        statement = "INSERT OR IGNORE INTO seen_ids VALUES (?)"
        if not database.execute_statement(statement, (protein_id,)).rowcount:
            raise InputError(
                f"{path}, line {line_numbers[0]}: the id {protein_id!r} is repeated; "
                "join tables with `nsp merge`, which makes ids unique"
            )
        sequence = _parse_letters(path, line_numbers, "aa", letters)
        query = "SELECT length FROM lengths WHERE id = ? AND length > ?"
        for (length,) in database.iter_rows(query, (protein_id, len(sequence))):
            raise InputError(
                f"{path}, line {line_numbers[-1]}: {protein_id} has {len(sequence)} "
                f"residues, but length {length:.0f} in the proteins.tsv of the same "
                "directory; the table is truncated"
            )
        values = {}
        for column, column_fields in zip(columns, value_fields, strict=True):
            parse_values = _parse_letters if column in _ALPHABETS else _parse_fractions
            values[column] = parse_values(path, line_numbers, column, column_fields)
        topology = None
        if set(labels) - MISSING_VALUES - {""}:
            topology = _parse_letters(path, line_numbers, TOPOLOGY_COLUMN, labels)
        yield ProteinValues(Protein(protein_id, "", sequence), values, topology)


def _iter_protein_lengths(residues_path: Path) -> Iterator[tuple[str, float]]:
    """Only `proteins.tsv` can reveal a truncation at the end of a line."""
    path, columns = residues_path.resolve().with_name("proteins.tsv"), ("id", "length")
    if not path.is_file() or not set(columns) <= set(read_table(path, columns).columns):
        return
    rows = read_columns(path, columns, "proteins.tsv")
    for _, (protein_id, length) in rows:
        yield protein_id, parse_number(length)


def _check_positions(
    path: Path, line_numbers: Sequence[int], protein_id: str, positions: Sequence[str]
) -> None:
    is_invalid = _parse_numbers(positions) != np.arange(1, len(positions) + 1)
    if is_invalid.any():
        index = int(is_invalid.argmax())
        raise InputError(
            f"{path}, line {line_numbers[index]}: n is {positions[index]!r}, "
            f"expected {index + 1}, so {protein_id} lacks or repeats residues; use "
            "the complete, unsorted table, and select proteins with --only"
        )


def _parse_letters(
    path: Path, line_numbers: Sequence[int], column: str, fields: Sequence[str]
) -> str:
    pattern = re.compile(f"[{_ALPHABETS[column]}]")
    if invalid_fields := {
        field for field in set(fields) if not pattern.fullmatch(field)
    }:
        index = min(map(fields.index, invalid_fields))
        raise InputError(
            f"{path}, line {line_numbers[index]}: invalid {column} {fields[index]!r}; "
            f"expected one letter of {_ALPHABETS[column]}"
        )
    return "".join(fields)


def _parse_fractions(
    path: Path, line_numbers: Sequence[int], column: str, fields: Sequence[str]
) -> Floats:
    values = _parse_numbers(fields)
    is_valid = (values >= 0) & (values <= 1)
    if not is_valid.all():
        index = int(is_valid.argmin())
        raise create_range_error(path, line_numbers[index], column, fields[index], 1)
    return values


def _parse_numbers(fields: Sequence[str]) -> Floats:
    return np.fromiter(map(parse_number, fields), np.float64, len(fields))
