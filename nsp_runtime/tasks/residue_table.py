"""Vectorized formatting of per-residue tables.

NumPy releases the GIL for most of this work, and its overhead per call is shared by
all proteins of a batch.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nsp_runtime.tasks.layouts import FRACTION_DECIMALS, MEASUREMENT_DECIMALS
from nsp_runtime.tasks.number_tables import DecimalRange, Texts, format_range

Floats = NDArray[np.float64]

FRACTIONS = DecimalRange(0, 1, FRACTION_DECIMALS)
MEASUREMENTS = DecimalRange(-180, 300, MEASUREMENT_DECIMALS)
"""Angles in degrees, and residue areas in square angstroms."""
_FIELD_SIZE = 8
"""The bytes of a number and its padding. A fraction has one byte of padding."""


class _NumberTable(NamedTuple):
    fields: Texts
    """Padded to `_FIELD_SIZE` with the delimiter."""
    widths: NDArray[np.intp]
    """Without the padding."""


class _Column(NamedTuple):
    parts: list[tuple[slice, NDArray[Any]]]
    """Ranges of rows, each with one field per row or one field for all its rows."""
    widths: NDArray[np.intp] | None
    """None if the fields of all rows have one width."""
    start: int
    """The offset in a row, without the `widths` of the preceding columns."""


class ResidueRows:
    """Collects the columns of several proteins from left to right, and joins them.

    Each column is copied to its offsets in a buffer of delimiters, where it overwrites
    the padding of the previous one. So that no padding reaches the following row,
    fractions must come after the last column of positions or measurements.
    """

    def __init__(self, lengths: Sequence[int], delimiter: str = "\t") -> None:
        self._lengths, self._delimiter = lengths, delimiter
        self._bounds = [0, *accumulate(lengths)]
        self._columns: list[_Column] = []
        self._constant_width = 0

    def add_constant(self, text: str) -> None:
        if text:
            self._add_column(_view_as_field(text.encode()))
        self._constant_width += len(text.encode()) + 1

    def add_ids(self, id_fields: Iterable[str]) -> None:
        """Add a column that has one non-empty text per protein."""
        fields = [_view_as_field(text.encode()) for text in id_fields]
        ranges = [slice(*bounds) for bounds in pairwise(self._bounds)]
        widths = np.repeat([field.itemsize for field in fields], self._lengths)
        parts = list(zip(ranges, fields, strict=True))
        self._columns.append(_Column(parts, widths, self._constant_width))
        self._constant_width += 1

    def add_characters(self, texts: Iterable[str]) -> None:
        self._add_column(np.frombuffer("".join(texts).encode("ascii"), np.uint8))
        self._constant_width += 2

    def add_positions(self) -> None:
        count = 2 ** max(self._lengths).bit_length()
        indices = np.arange(self._bounds[-1])
        indices -= np.repeat(self._bounds[:-1], self._lengths)
        self._add_numbers(_build_position_table(count, self._delimiter), indices)

    def add_fractions(self, arrays: Sequence[Floats]) -> None:
        """Each protein's array is one column, or a matrix with one row per residue."""
        table = _build_decimal_table(FRACTIONS, self._delimiter)
        fields = table.fields.take(FRACTIONS.compute_indices(np.concatenate(arrays)))
        width = fields.nbytes // len(fields)
        self._add_column(fields.reshape(-1).view(f"V{width}"))
        self._constant_width += width

    def add_measurements(self, arrays: Sequence[Floats]) -> None:
        table = _build_decimal_table(MEASUREMENTS, self._delimiter)
        self._add_numbers(table, MEASUREMENTS.compute_indices(np.concatenate(arrays)))

    def join_columns(self, line_terminator: str = "\n") -> list[memoryview]:
        """Return the UTF-8 lines of each protein. Call it once."""
        self._constant_width -= 1  # The terminator replaces the last delimiter.
        self.add_constant(line_terminator)
        row_widths = np.full(self._bounds[-1], self._constant_width - 1)
        for column in self._columns:
            if column.widths is not None:
                row_widths += column.widths
        offsets = np.concatenate([[0], row_widths.cumsum()])
        bounds = offsets[self._bounds].tolist()
        buffer = np.full(bounds[-1], ord(self._delimiter), np.uint8)
        offsets = offsets[:-1]
        for parts, widths, start in self._columns:
            for rows, fields in parts:
                # Item i of this view begins at byte `start + i`, so its items overlap.
                item_count = len(buffer) - start - fields.itemsize + 1
                items = np.ndarray(item_count, fields.dtype, buffer, start, (1,))
                items[offsets[rows]] = fields
            if widths is not None:
                offsets += widths
        return [buffer.data[start:end] for start, end in pairwise(bounds)]

    def _add_numbers(self, table: _NumberTable, indices: NDArray[np.intp]) -> None:
        self._add_column(table.fields.take(indices), table.widths.take(indices))
        self._constant_width += 1

    def _add_column(
        self, fields: NDArray[Any], widths: NDArray[np.intp] | None = None
    ) -> None:
        parts = [(slice(None), fields)]
        self._columns.append(_Column(parts, widths, self._constant_width))


def format_fraction(value: float) -> str:
    """Round as `numpy.round` does, which differs from `format` near a tie."""
    scale = 10**FRACTION_DECIMALS
    return f"{round(value * scale) / scale:.{FRACTION_DECIMALS}f}"


def _view_as_field(content: bytes) -> NDArray[np.void]:
    return np.frombuffer(content, f"V{len(content)}")


@cache
def _build_position_table(count: int, delimiter: str) -> _NumberTable:
    return _pad_numbers(np.arange(1, count + 1).astype(np.bytes_), delimiter)


@cache
def _build_decimal_table(numbers: DecimalRange, delimiter: str) -> _NumberTable:
    return _pad_numbers(format_range(numbers), delimiter)


def _pad_numbers(texts: Texts, delimiter: str) -> _NumberTable:
    fields = texts.astype(f"S{_FIELD_SIZE}")
    codes = fields.view(np.uint8)
    codes[codes == 0] = ord(delimiter)
    return _NumberTable(fields, np.strings.str_len(texts).astype(np.intp))
