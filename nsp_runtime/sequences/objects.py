"""Conversion of in-memory sequences to raw records."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from nsp_runtime.errors import InputError
from nsp_runtime.sequences.records import Notice, Protein, RawRecord

if TYPE_CHECKING:
    from Bio.Seq import Seq
    from Bio.SeqRecord import SeqRecord

type Record = str | Seq | Protein | SeqRecord
type Source = (
    os.PathLike[str] | Record | Iterable[Record | tuple[str, str]] | Mapping[Any, Any]
)

# Too long to be a plausible file name: 10 standard residues in upper case, or 30
# letters of any case.
_SEQUENCE_LITERAL = re.compile(r"(?:[AC-IK-NP-TV-Y]{10,}|[A-Za-z*]{30,})\*?")
_FILE_NAME_OR_HEADER = re.compile(r"^\s*>|[/\\]\w*[a-z]{2}|\w\.[a-z]\w{0,5}$")
_MISSING_VALUES = {"None", "nan", "<NA>"}


def is_sequence_literal(source: object) -> bool:
    """Return whether `source` is a sequence, as opposed to a path, existing or not."""
    return (
        isinstance(source, str)
        and bool(_SEQUENCE_LITERAL.fullmatch("".join(source.split())))
        and not os.path.lexists(source)
    )


def read_objects(source: Any) -> Iterator[RawRecord | Notice]:
    """Yield the records of any `Source` other than a path, numbered from 1."""
    from Bio.Seq import Seq
    from Bio.SeqRecord import SeqRecord

    match source:
        case str() | Seq() | Protein() | SeqRecord():
            source = [source]
        case (str(), str()) if isinstance(source, tuple):
            raise InputError(
                "source is a tuple of two strings, which is ambiguous; pass "
                "[(header, sequence)] or [sequence, sequence]"
            )
        case _ if hasattr(source, "items"):  # A mapping or a pandas Series.
            source = source.items()
        case _ if not isinstance(source, Iterable):
            raise InputError(
                f"source has type {type(source).__name__}; expected a path, a "
                "sequence, a record, or a list, dict or Series of them"
            )
    for number, record in enumerate(source, 1):
        match record:
            case (key, value):
                header = str(key).removeprefix(">")
                yield _convert_record(value, number)._replace(header=header)
            case str() if _FILE_NAME_OR_HEADER.search(record):
                raise InputError(
                    f"record {number} is {record[:40]!r}, which looks like a file name "
                    "or FASTA text; pass sequences, or the path of one file"
                )
            case SeqRecord() if cds_count := _count_genes(record):
                from nsp_runtime.sequences.flat_files import convert_contig

                yield from convert_contig(record, number, [number] * cds_count)
            case _:
                yield _convert_record(record, number)


def _count_genes(record: "SeqRecord") -> int:
    """The CDS feature of a protein record describes the protein's own gene."""
    if record.annotations.get("molecule_type") == "protein":
        return 0
    return sum(feature.type == "CDS" for feature in record.features)


def _convert_record(record: object, number: int) -> RawRecord:
    """A missing value has no residues."""
    from Bio.Seq import Seq
    from Bio.SeqRecord import SeqRecord

    match record:
        case Protein():
            provenance = record.provenance if any(record.provenance) else None
            title = record.header if record.id else ""
            return RawRecord(number, title, record.sequence, provenance)
        case SeqRecord(id=id_, description=description, seq=residues):
            # Biopython's parsers repeat the id, and its defaults are placeholders.
            words = description.removeprefix("<unknown description>").split()
            name = (id_ or "").removeprefix("<unknown id>")
            header = words if words[:1] == [name] else [name, *words]
            return RawRecord(number, " ".join(header), str(residues or ""))
        case str() | Seq():
            return RawRecord(number, f"protein_{number}", str(record))
        case _ if str(record) in _MISSING_VALUES:
            return RawRecord(number, f"protein_{number}", "")
    raise InputError(
        f"record {number} has type {type(record).__name__}; expected a sequence, a "
        "(header, sequence) pair, a Protein or a SeqRecord"
    )
