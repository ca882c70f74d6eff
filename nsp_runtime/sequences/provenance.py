"""What the input states about a protein's gene, and how FASTA headers state it."""

import re
from typing import Literal, NamedTuple
from urllib.parse import parse_qsl, urlencode

type Termini = Literal["", "N", "C", "NC"]

_PRODIGAL_MARK = re.compile(r"# (-?1) # ID=[^;]*;partial=([01])([01])")
_TRANSDECODER_MARK = re.compile(r"\btype:(5prime_partial|3prime_partial|internal)\b")
_NCBI_MARK = re.compile(r"\[partial=([35',]+)\]")
_UNSPECIFIC_MARK = re.compile(r", partial(?: \([^()]*\))?(?: \[|$)|\(Fragments?\)")
_TAG = re.compile(r"(?:^| )\[nsp:(\S*)\]$")


class Segment(NamedTuple):
    """A contiguous part of a CDS. As in GFF3, it includes both 1-based bounds."""

    start: int
    end: int
    """Greater than the contig's length if the segment spans the origin."""
    is_reverse: bool
    phase: int


class CdsLocation(NamedTuple):
    segments: tuple[Segment, ...]
    """In the order of translation."""
    contig_length: int
    is_circular: bool


class Provenance(NamedTuple):
    missing_termini: Termini = ""
    """The termini that the input marks as missing."""
    contig: str = ""
    protein_id: str = ""
    """The `protein_id` of a CDS, whose own id is usually its locus tag."""
    location: CdsLocation | None = None


def join_termini(is_n_missing: bool, is_c_missing: bool) -> Termini:
    if is_n_missing:
        return "NC" if is_c_missing else "N"
    return "C" if is_c_missing else ""


def parse_missing_termini(description: str, sequence: str) -> Termini:
    """Read the marks of Prodigal, TransDecoder, NCBI and UniProt."""
    if match := _PRODIGAL_MARK.search(description):
        # The digits describe the left and the right end on the contig.
        is_missing = [match[2] == "1", match[3] == "1"]
        return join_termini(*is_missing[:: int(match[1])])
    if match := _TRANSDECODER_MARK.search(description):
        return join_termini(match[1][0] != "3", match[1][0] != "5")
    if match := _NCBI_MARK.search(description):
        return join_termini("5" in match[1], "3" in match[1])
    if _UNSPECIFIC_MARK.search(description):
        return infer_fragment_termini(sequence)
    return ""


def infer_fragment_termini(sequence: str) -> Termini:
    """Only an initial methionine shows that a fragment has one of its termini."""
    return "C" if sequence.startswith("M") else "NC"


def format_tag(provenance: Provenance, description: str, sequence: str) -> str:
    """Return a FASTA header suffix with the facts that `description` does not state."""
    values = {"contig": provenance.contig, "protein_id": provenance.protein_id}
    values = {name: value for name, value in values.items() if value}
    if provenance.missing_termini != parse_missing_termini(description, sequence):
        values["partial"] = provenance.missing_termini
    return f" [nsp:{urlencode(values)}]" if values else ""


def parse_description(description: str, sequence: str) -> tuple[str, Provenance]:
    """Return `description` without the suffix from `format_tag`, and its facts."""
    values = {}
    if match := _TAG.search(description):
        description = description[: match.start()]
        values = dict(parse_qsl(match[1], keep_blank_values=True))
    termini = values.get("partial", parse_missing_termini(description, sequence))
    return description, Provenance(
        join_termini("N" in termini, "C" in termini),
        values.get("contig", ""),
        values.get("protein_id", ""),
    )
