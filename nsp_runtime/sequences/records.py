"""Raw input records, validated proteins, and notices about the input."""

import re
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from nsp_runtime.sequences.provenance import Provenance, format_tag

_DATABASE_ID = re.compile(
    r"(?:gi\|\d+\|)?(?:sp|tr|ref|gb|emb|dbj|tpg|tpe|tpd)\|(\w[\w.-]*)(?:\|.*)?"
    r"|UniRef\d+_(\w[\w-]*)"
    r"|lcl\|.+_prot_((?:[A-Z]{2}_)?[A-Z]*\d+\.\d+)_\d+"
    r"|gnl\|[^|]+\|(\w[\w.:-]*)"
)
_ACCESSION = re.compile(r"\w[\w.:-]*")


@dataclass(frozen=True)
class Protein:
    id: str
    description: str
    sequence: str
    provenance: Provenance = field(default=Provenance(), repr=False)

    @property
    def header(self) -> str:
        return f"{self.id} {self.description}".rstrip()

    @property
    def fasta(self) -> str:
        """A record that reads back as this protein, apart from its coordinates."""
        tag = format_tag(self.provenance, self.description, self.sequence)
        return f">{self.header}{tag}\n{self.sequence}\n"

    @property
    def accession(self) -> str:
        """A CDS's protein id or the id, without a UniProt- or NCBI-style wrapper."""
        protein_id = self.provenance.protein_id
        if _ACCESSION.fullmatch(protein_id):
            return protein_id
        match = _DATABASE_ID.fullmatch(protein_id) or _DATABASE_ID.fullmatch(self.id)
        return "".join(match.groups("")) if match else self.id


class RawRecord(NamedTuple):
    """A record before normalization and validation."""

    line: int
    """The header's line number in a file, or the record's number in an iterable."""
    header: str
    text: str
    provenance: Provenance | None = None
    """None if only the header can state it."""


Action = Literal["repaired", "renamed", "skipped"]


class Notice(NamedTuple):
    id: str
    line: int
    action: Action
    reason: str

    def __str__(self) -> str:
        return f"line {self.line}{self.id and f' ({self.id})'}: {self.reason}"
