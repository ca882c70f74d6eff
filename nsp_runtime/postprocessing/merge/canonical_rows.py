"""Recognizes the table rows that conversion would leave unchanged."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import filterfalse
from string import ascii_uppercase, digits
from typing import NamedTuple

from nsp_runtime.io.tables import MISSING_VALUES
from nsp_runtime.tasks.layouts import Column, TableLayout

_INTERCHANGEABLE_LETTERS = set(ascii_uppercase).difference(*MISSING_VALUES)
_SHAPE_TABLE = bytes.maketrans(
    (digits + "".join(_INTERCHANGEABLE_LETTERS)).encode(),
    b"1" * len(digits) + b"X" * len(_INTERCHANGEABLE_LETTERS),
)
"""Unifies the characters that the row pattern does not distinguish."""
_MAX_SHAPE_COUNT = 50_000


class Segment(NamedTuple):
    """Consecutive lines of a table."""

    text: str
    line_count: int
    id_field: str | None
    """The first field of all lines, or None if a line needs conversion."""


class CanonicalRowMatcher:
    """For a layout whose first column is the id."""

    def __init__(self, layout: TableLayout) -> None:
        self._delimiter = delimiter = layout.delimiter
        self._has_one_row_per_id = layout.row_unit == "protein"
        self._id_pattern = re.compile(rf'[^\s#"{delimiter}][^\n"{delimiter}]*+')
        values_pattern = "".join(
            delimiter + _create_field_pattern(column, delimiter)
            for column in layout.columns[1:]
        )
        self._values_pattern = re.compile(f"{values_pattern}\n")
        # Most residue rows have the shape of an earlier row, and are not matched again.
        self._valid_shapes: set[bytes] = set()

    def split_segments(self, block: str) -> Iterator[Segment]:
        """`block` has whole lines, of which only a file's last lacks a terminator."""
        if not block.endswith("\n"):  # That line is checked against the preceding one.
            yield Segment(block, block.count("\n") + 1, None)
            return
        start = 0
        while start < len(block):
            segment = self._match_segment(block, start)
            start += len(segment.text)
            yield segment

    def _match_segment(self, block: str, start: int) -> Segment:
        line = block[start : block.index("\n", start) + 1]
        if not (match := self._id_pattern.match(line)) or not (
            self._values_pattern.match(line, match.end())
        ):
            return Segment(line, 1, None)
        id_field = match[0]
        if self._has_one_row_per_id:
            return Segment(line, 1, id_field)
        end = _find_rows_end(block, start + len(line), id_field + self._delimiter)
        text = block[start:end]
        if row_count := self._count_canonical_rows(text, id_field):
            return Segment(text, row_count, id_field)
        return Segment(text, text.count("\n"), None)

    def _count_canonical_rows(self, text: str, id_field: str) -> int:
        """Return 0 unless all rows are canonical and start with `id_field`."""
        content, prefix = text.encode(), id_field.encode()
        values = content[len(prefix) : -1].replace(b"\n" + prefix, b"\n")
        shapes = values.translate(_SHAPE_TABLE).split(b"\n")
        if len(content) - len(values) - 1 != len(shapes) * len(prefix):
            return 0
        if len(self._valid_shapes) > _MAX_SHAPE_COUNT:
            self._valid_shapes.clear()
        for shape in filterfalse(self._valid_shapes.__contains__, shapes):
            if not self._values_pattern.match(f"{shape.decode()}\n"):
                return 0
            self._valid_shapes.add(shape)
        return len(shapes)


def _find_rows_end(block: str, start: int, prefix: str) -> int:
    """Bisect for the first line from `start` on that does not start with `prefix`."""

    def lacks_prefix(offset: int) -> bool:
        return not block.startswith(prefix, block.rfind("\n", 0, offset) + 1)

    return bisect_left(range(len(block)), True, start, key=lacks_prefix)


def _create_field_pattern(column: Column, delimiter: str) -> str:
    if column.number_format is None:
        text = rf'[^\n"{delimiter}]*+'
        missing_values = "|".join(map(re.escape, sorted(MISSING_VALUES)))
        if column.is_nullable:
            return rf"(?!(?:{missing_values})[\n{delimiter}]){text}"
        return text
    if column.number_format:
        decimals = len(format(0, column.number_format).partition(".")[2])
        number = "-?+[0-9]++" + (rf"\.[0-9]{{{decimals}}}" if decimals else "")
    else:
        number = r"(?:[0-9]++\.[0-9]++|[1-9](?:\.[0-9]++)?e-[0-9]{2,3})"
    return f"(?:{number}|)" if column.is_nullable else number
