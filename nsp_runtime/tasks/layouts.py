"""The layout of a text result file: its signature, and by its type how it is merged.

Signatures identify a file by its content, because Galaxy datasets have no file name.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from nsp_runtime.io.tables import format_field, format_value, quote_field

FRACTION_DECIMALS = 5
MEASUREMENT_DECIMALS = 2

RowUnit = Literal["protein", "residue", "region", "term", "notice"]
"""What one row describes. Only "term" and "notice" files may omit proteins."""


class Column(NamedTuple):
    name: str
    number_format: str | None = None
    """A format specification such as ".5f", "" for `str(float)`, or None for text."""
    is_nullable: bool = False


@dataclass(frozen=True)
class TableLayout:
    """A header line and rows."""

    row_unit: RowUnit
    signature: tuple[str, ...]
    """Lower-case column names. Of several matching signatures, the longest applies."""
    columns: tuple[Column, ...]
    optional_column_count: int = 0
    """The number of trailing columns that tables of earlier releases lack."""
    id_column: str = "id"
    """In lower case."""
    delimiter: str = "\t"
    header_padding: str = ""
    """Follows each delimiter in the header."""
    line_terminator: str = "\n"
    id_prefix: str = ""
    """If set, the id field is a FASTA header that starts with this prefix."""
    quotes_all_quotes: bool = False
    """Quote each field that contains a quote, as RFC 4180 does."""

    @property
    def column_names(self) -> list[str]:
        return [column.name for column in self.columns]

    def format_header(self) -> str:
        separator = self.delimiter + self.header_padding
        return separator.join(self.column_names) + self.line_terminator

    def format_row(self, values: Mapping[str, object]) -> str:
        """For tab-separated layouts. A column that `values` lacks is empty."""
        fields = [format_value(values.get(column.name)) for column in self.columns]
        return self.delimiter.join(fields) + self.line_terminator

    def format_field(self, text: str) -> str:
        needs_quotes = (
            self.delimiter in text
            or "\n" in text
            or (self.quotes_all_quotes and '"' in text)
        )
        return quote_field(text) if needs_quotes else format_field(text)


@dataclass(frozen=True)
class JsonArrayLayout:
    """An array of objects that have an `id` key."""

    signature: str
    """A key that the objects of no other format have."""
    provenance_key: str | None = None
    """A key whose value must be equal in all objects."""
    row_unit: RowUnit = "protein"


@dataclass(frozen=True)
class PreambleLayout:
    """Comment lines, which must be equal in all parts, and tab-separated rows."""

    row_unit: RowUnit
    signature: str
    """A regular expression that matches the start of the file."""
    field_count: int
    id_index: int
    section_marker: str | None = None
    """The start of the last comment line before each section, if there are sections."""


@dataclass(frozen=True)
class Gff3Layout:
    """GFF3 whose sequence ids are protein ids."""

    signature: str
    """A regular expression that matches the start of the file."""
    row_unit: RowUnit = "region"


@dataclass(frozen=True)
class TmhmmLayout:
    """DeepTMHMM's dialect of GFF3: comments and regions per protein, between `//`."""

    signature: str
    """A regular expression that matches the start of the file."""
    row_unit: RowUnit = "region"


Layout = TableLayout | JsonArrayLayout | PreambleLayout | Gff3Layout | TmhmmLayout
