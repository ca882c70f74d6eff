"""Delimited text: a reader for tables as other programs re-save them, and quoting.

The reader accepts compression, a byte-order mark, any line terminator, tabs, commas or
semicolons, a title above the header, column names in any case and order, quoted
fields, and R's row names. Every error names the path and the line number.
"""

import csv
import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path
from typing import TextIO
from urllib.parse import quote

from nsp_runtime.errors import InputError
from nsp_runtime.io.text import read_lines

MISSING_VALUES = frozenset({"NA", "N/A", "#N/A", "NaN", "nan", "None", "NULL"})
"""How R, pandas and spreadsheets write an empty field."""

GFF3_HEADER = "##gff-version 3\n"

_DELIMITERS = "\t,;"
_MAX_HEADER_LINE_NUMBER = 20
_FORMULA_OR_COMMENT_PREFIXES = ("=", "+", "-", "@", "#")

NumberedFields = tuple[int, list[str]]


@dataclass(frozen=True)
class Table:
    path: Path
    header_line: str
    header_line_number: int
    columns: list[str]
    """In lower case, without surrounding spaces and a leading `#`."""
    delimiter: str
    numbered_lines: Iterator[tuple[int, str]]
    """The unparsed lines below the header."""
    allow_short_rows: bool

    def get_index(self, column: str) -> int:
        if (match_count := self.columns.count(column.lower())) != 1:
            raise InputError(
                f"{self.path} has {match_count or 'no'} columns named {column!r} in "
                "its header; expected one"
            )
        return self.columns.index(column.lower())

    def iter_rows(self) -> Iterator[NumberedFields]:
        """Yield the line number and one field per column, except for comments."""
        return _parse_rows(self)


def read_table(
    path: Path, key_columns: Collection[str], *, allow_short_rows: bool = False
) -> Table:
    """The header is the first line that names one of `key_columns`, else line 1.

    With `allow_short_rows`, for tables that are typed by hand, missing trailing fields
    are empty. Otherwise they are an error, because they indicate truncation.
    """
    lines = read_lines(path)
    first_lines = list(islice(lines, _MAX_HEADER_LINE_NUMBER)) or [""]
    is_header = [
        any(name in key_columns for name in parse_header(line)) for line in first_lines
    ]
    header_index = is_header.index(True) if any(is_header) else 0
    header_line = first_lines[header_index]
    return Table(
        path,
        header_line,
        header_index + 1,
        parse_header(header_line),
        _detect_delimiter(header_line),
        enumerate(chain(first_lines[header_index + 1 :], lines), header_index + 2),
        allow_short_rows,
    )


def read_rows(
    path: Path, unique_columns: Collection[str] = ("sequence",)
) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield the line number and the stripped fields by column, of a user's own table.

    One of `unique_columns` identifies the header, and none of them may be repeated.
    `MISSING_VALUES` become empty fields.
    """
    table = read_table(path, unique_columns, allow_short_rows=True)
    for column in set(unique_columns) & set(table.columns):
        table.get_index(column)
    for line_number, fields in table.iter_rows():
        values = (
            "" if text in MISSING_VALUES else text for text in map(str.strip, fields)
        )
        yield line_number, dict(zip(table.columns, values, strict=True))


def read_columns(
    path: Path,
    columns: Sequence[str],
    result_name: str,
    optional_columns: Sequence[str] = (),
) -> Iterator[tuple[int, tuple[str, ...]]]:
    """Yield the line number and two or more `columns` of the result `result_name`.

    The fields of `optional_columns` follow, and are empty if the table lacks them.
    """
    table = read_table(path, columns)
    if missing_columns := [name for name in columns if name not in table.columns]:
        raise InputError(
            f"{path} has no column {missing_columns[0]!r}; expected the {result_name} "
            "of a run, with its header"
        )
    indices = [
        table.get_index(name) if name in table.columns else -1
        for name in (*columns, *optional_columns)
    ]
    select_fields = itemgetter(*indices)
    for line_number, fields in table.iter_rows():
        yield line_number, select_fields([*fields, ""])


def parse_header(line: str) -> list[str]:
    """The names as in `Table.columns`."""
    return [name.lower() for name in split_header(line)]


def split_header(line: str) -> list[str]:
    """The column names in their original case."""
    delimiter = _detect_delimiter(line)
    names = line.split(delimiter)
    if '"' in line and len(line) < csv.field_size_limit():
        names = next(csv.reader([line], delimiter=delimiter))
    return [name.strip().lstrip("# ").strip('"') for name in names]


def _detect_delimiter(header_line: str) -> str:
    return max(_DELIMITERS, key=header_line.count)


def split_line(
    path: Path,
    line_number: int,
    line: str,
    delimiter: str,
    following_lines: Iterable[tuple[int, str]] = (),
) -> list[str]:
    """A quoted field with line breaks continues on `following_lines`."""
    text = line.removesuffix("\n")
    if '"' not in text:
        return text.split(delimiter)
    lines = _iter_quoted_lines(path, line_number, text, following_lines)
    try:
        return next(csv.reader(lines, delimiter=delimiter))
    except csv.Error as error:  # The field exceeds the csv module's size limit.
        raise _create_open_quote_error(path, line_number) from error


def _iter_quoted_lines(
    path: Path, line_number: int, text: str, following_lines: Iterable[tuple[int, str]]
) -> Iterator[str]:
    """`csv.reader` requests a further line only while a quote is open."""
    yield f"{text}\n"
    for _, line in following_lines:
        yield line
    raise _create_open_quote_error(path, line_number)


def _parse_rows(table: Table) -> Iterator[NumberedFields]:
    path, delimiter, numbered_lines = table.path, table.delimiter, table.numbered_lines
    column_count, allow_short_rows = len(table.columns), table.allow_short_rows
    previous_fields = [""]
    # R's write.table quotes the header, and has no name for its column of row names.
    may_have_row_names = table.header_line.startswith('"')
    for line_number, line in numbered_lines:
        if line[0] == "#" and (
            not allow_short_rows or delimiter not in line.rstrip(f"{delimiter}\n")
        ):  # An id in a user's table may start with "#"; an id in a result cannot.
            continue
        if '"' in line:
            fields = split_line(path, line_number, line, delimiter, numbered_lines)
            _check_multiline_fields(path, line_number, fields, delimiter, column_count)
        else:
            fields = line.removesuffix("\n").split(delimiter)
        if not fields[0].strip() and not "".join(fields).strip():
            continue
        if len(fields) != column_count:
            extra_count = len(fields) - column_count
            if may_have_row_names and extra_count == 1 and fields[0].isdecimal():
                del fields[0]
            elif "".join(fields[column_count:]).strip() or (
                extra_count < 0 and not allow_short_rows
            ):
                raise InputError(
                    f"{path}, line {line_number}: {len(fields)} fields, but the header "
                    f"has {column_count}; the row is truncated or misaligned"
                )
            fields = (fields + [""] * column_count)[:column_count]
        if line[-1] != "\n" and not allow_short_rows:
            _check_last_field(path, line_number, fields[-1], previous_fields[-1])
        yield line_number, fields
        previous_fields = fields


def _check_multiline_fields(
    path: Path, line_number: int, fields: list[str], delimiter: str, column_count: int
) -> None:
    """Reject a field that contains a row: a stray quote on a later line closed it."""
    for field in fields:
        if "\n" in field and field.count(delimiter) >= column_count - 1:
            raise _create_open_quote_error(path, line_number)


def _check_last_field(
    path: Path, line_number: int, field: str, previous_field: str
) -> None:
    """Some editors omit the last line terminator, and so does truncation."""
    if len(field) < len(previous_field) and math.isfinite(parse_number(previous_field)):
        raise InputError(
            f"{path}, line {line_number}: the file ends with {field!r} and no line "
            "terminator, so it may be truncated; if it is complete, add a newline"
        )


def _create_open_quote_error(path: Path, line_number: int) -> InputError:
    return InputError(
        f'{path}, line {line_number}: a field starts with a quote (") that is not '
        "closed; remove or close the quote"
    )


def parse_number(field: str) -> float:
    """NaN, which fails every range check, if `field` is not a number."""
    try:
        return float(field)
    except ValueError:
        return math.nan


def create_range_error(
    path: Path, line_number: int, column: str, field: str, maximum: int
) -> InputError:
    return InputError(
        f"{path}, line {line_number}: invalid {column} {field!r}; expected a number "
        f"from 0 to {maximum}, with '.' as the decimal separator"
    )


def quote_field(text: str) -> str:
    return '"{}"'.format(text.replace('"', '""'))


def format_field(text: str) -> str:
    """Quote `text` only if a reader would otherwise see an unclosed quote."""
    return quote_field(text) if text.startswith('"') or text.count('"') % 2 else text


def format_value(value: object) -> str:
    """The field for None, a boolean, a sequence of names, a number or text."""
    if isinstance(value, str):
        return format_field(value) if '"' in value else value
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return ";".join(value) if isinstance(value, (list, tuple)) else str(value)


def write_rows(file: TextIO, rows: Iterable[Iterable[str]]) -> None:
    file.write("\n".join([*map("\t".join, rows), ""]))


def escape_formula_prefix(field: str) -> str:
    """Prefix what a spreadsheet would read as a formula, or Galaxy as a comment."""
    return f"_{field}" if field.startswith(_FORMULA_OR_COMMENT_PREFIXES) else field


def escape_gff3_id(text: str) -> str:
    """Percent-encode the characters that GFF3 does not allow in a sequence id."""
    return quote(text, safe=".:^*$@!+_?-|").replace("~", "%7E")
