"""Merges tables that have a header, and restores the format of re-saved ones."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby, islice
from operator import itemgetter
from typing import TextIO

from nsp_runtime.errors import InputError
from nsp_runtime.io.tables import (
    MISSING_VALUES,
    Table,
    parse_number,
    read_table,
    split_header,
)
from nsp_runtime.io.text import read_blocks
from nsp_runtime.postprocessing.merge.canonical_rows import CanonicalRowMatcher
from nsp_runtime.postprocessing.merge.parts import PartFile, derive_accession
from nsp_runtime.tasks.layouts import Column, TableLayout

ColumnKey = tuple[str, int]
"""The lower-case name and its occurrence number, because joined tables repeat names."""
_Block = tuple[str, str, int]
"""A protein id, one or more of its rows, and their number of lines."""


def merge_tables(
    layout: TableLayout, files: Sequence[PartFile], output: TextIO
) -> None:
    output_layout = _select_columns(
        layout, read_table(files[0].path, [layout.id_column])
    )
    output.write(output_layout.format_header())
    for file in files:
        table = read_table(file.path, [layout.id_column])
        reader = _TableReader(output_layout, table, file, files[0])
        blocks = reader.iter_blocks()
        if layout.row_unit != "protein":
            blocks = _join_blocks(blocks)
        for protein_id, text, line_count in blocks:
            if layout.row_unit == "residue":
                file.add_protein(protein_id, text, line_count)
            elif layout.row_unit != "notice":
                file.add_protein(protein_id, text)
            output.write(text.replace("\n", layout.line_terminator))


def _join_blocks(blocks: Iterator[_Block]) -> Iterator[_Block]:
    for protein_id, group in groupby(blocks, itemgetter(0)):
        _, texts, line_counts = zip(*group, strict=True)
        yield protein_id, "".join(texts), sum(line_counts)


def _select_columns(layout: TableLayout, table: Table) -> TableLayout:
    """The column order of `layout` if `table` has the same columns, else its own."""
    columns = {column.name.lower(): column for column in layout.columns}
    table_names = sorted(filter(None, table.columns))
    required_count = len(columns) - layout.optional_column_count
    for column_count in (len(columns), required_count):
        if table_names == sorted(list(columns)[:column_count]):
            return replace(layout, columns=layout.columns[:column_count])
    # pandas and R write their row index as a column without a name.
    names = filter(None, split_header(table.header_line))
    return replace(
        layout,
        columns=tuple(
            columns.get(name.lower()) or Column(layout.format_field(name))
            for name in names
        ),
    )


class _LineCursor:
    """Reads lines in ascending order, and skips those that are not requested."""

    def __init__(
        self, numbered_lines: Iterator[tuple[int, str]], line_number: int
    ) -> None:
        self._numbered_lines = numbered_lines
        self.line_number = line_number
        """That of the last line that was read."""

    def iter_lines_after(self, line_number: int) -> Iterator[tuple[int, str]]:
        skipped_count = max(line_number - self.line_number, 0)
        for numbered_line in islice(self._numbered_lines, skipped_count, None):
            self.line_number = numbered_line[0]
            yield numbered_line


class _TableReader:
    """Yields the rows of one part as text in `layout`, with LF as the terminator."""

    def __init__(
        self, layout: TableLayout, table: Table, file: PartFile, first_file: PartFile
    ) -> None:
        self._layout, self._table, self._new_ids = layout, table, file.part.new_ids
        names = [name.lower() for name in split_header(layout.format_header())]
        keys, table_keys = _number_names(names), _number_names(table.columns)
        differences = {name for name, _ in set(keys) ^ set(table_keys) if name}
        if differences:
            raise InputError(
                f"{file.path} begins differently from {first_file.path}: only one has "
                f"the column {min(differences)!r}; merge tables with the same columns"
            )
        self._matcher = CanonicalRowMatcher(layout)
        self._indices = [table_keys.index(key) for key in keys]
        self._id_index = names.index(layout.id_column)
        self._accession_index = names.index("accession") if "accession" in names else 0
        self._has_layout_header = self._id_index == 0 and table.header_line.rstrip(
            "\n"
        ) == layout.format_header().rstrip("\r\n")

    def iter_blocks(self) -> Iterator[_Block]:
        table = self._table
        if not self._has_layout_header:
            yield from self._convert_rows(table)
            return
        # Copying the rows that need no conversion is many times faster. The other rows
        # are read a second time, line by line, because a quoted field may span lines.
        lines = _LineCursor(table.numbered_lines, table.header_line_number)
        blocks, end = read_blocks(table.path), 0
        for text, line_count, id_field in chain.from_iterable(
            map(self._matcher.split_segments, blocks)
        ):
            start, end = end, end + line_count
            if id_field and start >= lines.line_number:
                protein_id = self._parse_id(id_field)
                if protein_id not in self._new_ids:
                    yield protein_id, text, line_count
                    continue
            if end > lines.line_number:
                remainder = replace(table, numbered_lines=lines.iter_lines_after(start))
                yield from self._convert_rows(remainder, last_line_number=end)

    def _parse_id(self, id_field: str) -> str:
        if prefix := self._layout.id_prefix:
            return id_field.removeprefix(prefix).partition(" ")[0]
        return id_field

    def _convert_rows(
        self, table: Table, last_line_number: float = math.inf
    ) -> Iterator[_Block]:
        layout = self._layout
        for line_number, table_fields in table.iter_rows():
            fields = [table_fields[index] for index in self._indices]
            protein_id = self._parse_id(fields[self._id_index])
            if new_id := self._new_ids.get(protein_id):
                self._rename_protein(fields, protein_id, new_id)
            texts = [
                self._format_value(column, field, line_number)
                for column, field in zip(layout.columns, fields, strict=True)
            ]
            text = layout.delimiter.join(texts) + "\n"
            yield protein_id, text, text.count("\n")
            if line_number >= last_line_number:
                return

    def _rename_protein(self, fields: list[str], protein_id: str, new_id: str) -> None:
        prefix = self._layout.id_prefix
        description = fields[self._id_index].removeprefix(prefix + protein_id)
        fields[self._id_index] = prefix + new_id + description
        if self._accession_index:
            fields[self._accession_index] = derive_accession(new_id)

    def _format_value(self, column: Column, field: str, line_number: int) -> str:
        if column.is_nullable and (not field or field in MISSING_VALUES):
            return ""
        if column.number_format is None:
            return self._layout.format_field(field)
        if not math.isfinite(number := parse_number(field)):
            raise InputError(
                f"{self._table.path}, line {line_number}: invalid {column.name} "
                f"{field!r}; expected a number, with '.' as the decimal separator"
            )
        return format(number, column.number_format)


def _number_names(names: Sequence[str]) -> list[ColumnKey]:
    counts: Counter[str] = Counter()
    keys = []
    for name in names:
        keys.append((name, counts[name]))
        counts[name] += 1
    return keys
