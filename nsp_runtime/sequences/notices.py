"""`notices.tsv`: every record that was repaired, renamed or skipped."""

from collections.abc import Iterable
from typing import TextIO

from nsp_runtime.io.tables import format_field, write_rows
from nsp_runtime.sequences.records import Notice

NOTICES_FILE = "notices.tsv"


def write_notices(file: TextIO, notices: Iterable[Notice]) -> None:
    write_rows(file, [Notice._fields])
    for notice in notices:
        write_rows(file, [[format_field(str(value)) for value in notice]])
