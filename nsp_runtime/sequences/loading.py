"""Loading and validation of a whole input."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from time import perf_counter

from nsp_runtime.errors import InputError
from nsp_runtime.sequences.alphabet import has_nucleotide_alphabet, is_nucleotide_like
from nsp_runtime.sequences.database import SequenceDatabase
from nsp_runtime.sequences.formats import Entries, read_records
from nsp_runtime.sequences.objects import Source as Source
from nsp_runtime.sequences.objects import is_sequence_literal, read_objects
from nsp_runtime.sequences.records import Notice, RawRecord
from nsp_runtime.sequences.validation import NUCLEOTIDE_REASON, validate_record

_ALIGNMENT_CHECK_RECORD_COUNT = 20
_NUCLEOTIDE_CHECK_RECORD_COUNT = 5000


@contextmanager
def load_sequences(source: Source, strict: bool = False) -> Iterator[SequenceDatabase]:
    """Read all of `source` into a database. With `strict`, any notice is an error."""
    if isinstance(source, str | PathLike) and not is_sequence_literal(source):
        name, entries = str(source), read_records(Path(source))
    else:
        name, entries = "the input", read_objects(source)
    with SequenceDatabase() as database:
        start = perf_counter()
        _populate_database(database, entries, name)
        database.seconds = perf_counter() - start
        first_notice = next(database.iter_notices(), None)
        if not any(database.iter_proteins()):
            skips = (n for n in database.iter_notices() if n.action == "skipped")
            notice = next((skip for skip in skips if skip.id), first_notice)
            cause = f" that can be used; {notice}" if notice else ""
            raise InputError(f"{name} has no sequences{cause}")
        if strict and first_notice:
            raise InputError(f"{name}, {first_notice}; correct it, or omit --strict")
        yield database


def _populate_database(database: SequenceDatabase, entries: Entries, name: str) -> None:
    preview = list(islice(entries, _ALIGNMENT_CHECK_RECORD_COUNT))
    widths = [len("".join(e.text.split())) for e in preview if isinstance(e, RawRecord)]
    is_aligned, number = len(widths) > len(set(widths)) == 1, 0
    for entry in chain(preview, entries):
        if isinstance(entry, Notice):
            database.add_record(entry.line, [], [entry])
            continue
        number += 1
        database.add_record(entry.line, *validate_record(entry, number, is_aligned))
        if number == _NUCLEOTIDE_CHECK_RECORD_COUNT:
            _reject_nucleotide_input(database, name)
    _reject_nucleotide_input(database, name)
    database.rename_repeated_ids()


def _reject_nucleotide_input(database: SequenceDatabase, name: str) -> None:
    """Raise if no record is certainly a protein, and some resemble genes or primers."""
    if all(has_nucleotide_alphabet(p.sequence) for p in database.iter_proteins()) and (
        any(notice.reason == NUCLEOTIDE_REASON for notice in database.iter_notices())
        or any(is_nucleotide_like(p.sequence) for p in database.iter_proteins())
    ):
        raise InputError(f"{name} holds nucleotides; translate them to protein")
