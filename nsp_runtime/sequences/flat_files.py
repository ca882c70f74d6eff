"""GenBank, GenPept, EMBL and UniProt flat files, parsed one record at a time."""

import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from io import StringIO
from pathlib import Path
from typing import Any

from Bio import BiopythonWarning, SeqIO
from Bio.SeqFeature import AfterPosition, BeforePosition

from nsp_runtime.errors import InputError
from nsp_runtime.sequences.genes import (
    Cds,
    Contig,
    assign_phases,
    convert_genes,
    join_across_origin,
)
from nsp_runtime.sequences.provenance import (
    Provenance,
    Segment,
    Termini,
    infer_fragment_termini,
    join_termini,
    parse_missing_termini,
)
from nsp_runtime.sequences.records import Notice, RawRecord

_RECORD_STARTS = ("LOCUS ", "ID   ")
_PROTEIN_LENGTH = re.compile(r"\d (?:aa|AA)\b")
_UNIPROT_NAME = re.compile(r"Full=(.*?)(?: ?\{|;|$)")
_CDS_LINE = re.compile(r"(?:FT|  ) {1,6}CDS\s")
# Prokka writes no space between a long name and the length.
_LOCUS_WITHOUT_SPACE = re.compile(r"LOCUS +(\S+) bp ")
_PLACEHOLDER_IDS = ("", ".", "unknown", "<unknown id>", "XXX")


def parse_flat_file(lines: Iterable[str], path: Path) -> Iterator[RawRecord | Notice]:
    for start, record_lines in _split_records(lines, path):
        yield from _parse_record(start, record_lines)


def _split_records(lines: Iterable[str], path: Path) -> Iterator[tuple[int, list[str]]]:
    """Yield each record, and any text between records, after its line number."""
    start, has_record = 0, False
    record_lines: list[str] = []
    for number, line in enumerate(lines, 1):
        if (line := line.lstrip("\ufeff")).startswith(_RECORD_STARTS):
            if record_lines and has_record:
                yield start, record_lines
            record_lines, has_record = [], True
        if record_lines or line.strip():
            start = start if record_lines else number
            record_lines.append(line)
        if line.startswith("//"):
            yield start, record_lines
            record_lines = []
    if record_lines and record_lines[0].startswith(_RECORD_STARTS):
        raise InputError(
            f"{path} is truncated: the record at line {start} does not end with '//'; "
            "download it again"
        )
    if record_lines:
        yield start, record_lines


def _parse_record(start: int, lines: list[str]) -> Iterator[RawRecord | Notice]:
    try:
        record = _read_record(lines)
    except MemoryError:
        raise
    except Exception as error:  # Biopython's parsers raise many exception types.
        cause = " ".join(str(error).split())[:100] or type(error).__name__
        yield Notice("", start, "skipped", f"invalid record: {cause}")
        return
    if _detect_format(lines) == "swiss":
        is_reviewed = re.search(r"\s(?:Reviewed|STANDARD);", lines[0])
        yield _convert_uniprot_entry(record, start, "sp" if is_reviewed else "tr")
    elif _PROTEIN_LENGTH.search(lines[0]):
        yield _convert_protein_record(record, start)
    else:
        cds_lines = [n for n, line in enumerate(lines, start) if _CDS_LINE.match(line)]
        yield from convert_contig(record, start, cds_lines)


def _detect_format(lines: list[str]) -> str:
    """Unlike UniProt, EMBL's protein records have XX lines."""
    if lines[0].startswith("LOCUS"):
        return "genbank"
    is_protein = _PROTEIN_LENGTH.search(lines[0])
    return "swiss" if is_protein and "XX\n" not in lines else "embl"


def _read_record(lines: list[str]) -> Any:
    """Return a `SeqRecord`, whose sequence is undefined or of the declared length."""
    if not lines[0].startswith(_RECORD_STARTS):
        raise ValueError(f"{lines[0].strip()[:40]!r} is not a LOCUS or ID line")
    if not lines[-1].startswith("//"):
        raise ValueError("it is truncated before '//'")
    text = "".join(lines)
    if match := _LOCUS_WITHOUT_SPACE.match(text):
        length = str(len(re.sub("[^A-Za-z]", "", text.partition("\nORIGIN")[2])))
        name = match[1].removesuffix(length)
        topology = "circular" if "circular" in lines[0] else "linear"
        locus = f"LOCUS       {name} {length} bp DNA {topology} UNK 01-JAN-1980\n"
        text = locus + text[len(lines[0]) :]
    format_name = _detect_format(lines)
    with warnings.catch_warnings(action="ignore", category=BiopythonWarning):
        record = SeqIO.read(StringIO(text), format_name)
    match = re.search(r"\s(\d+) (?i:bp|aa)\b", text[: text.index("\n")])
    if match and int(match[1]) != len(record):
        raise ValueError(f"{record.name} has length {len(record)}, not {match[1]}")
    return record


def _convert_uniprot_entry(record: Any, line: int, database: str) -> RawRecord:
    """The id is that of UniProt's FASTA files."""
    sequence = str(record.seq)
    ends = [f.location for f in record.features if f.type == "NON_TER"]
    termini = join_termini(
        any(end.start == 0 for end in ends),
        any(end.end == len(sequence) for end in ends),
    )
    if not termini and re.search(
        r"(?i)Flags:.*Fragment|\(Fragment", record.description
    ):
        termini = infer_fragment_termini(sequence)
    match = _UNIPROT_NAME.search(record.description)
    name = match[1] if match else record.description
    header = f"{database}|{record.id}|{record.name} {name}"
    return RawRecord(line, header, sequence, Provenance(termini))


def _convert_protein_record(record: Any, line: int) -> RawRecord:
    sequence = str(record.seq) if record.seq.defined else ""
    locations = (f.location for f in record.features if f.type == "Protein")
    termini = "".join(_find_missing_termini(x.parts) for x in locations if x)
    termini = termini or parse_missing_termini(record.description, sequence)
    provenance = Provenance(join_termini("N" in termini, "C" in termini))
    return RawRecord(line, f"{record.id} {record.description}", sequence, provenance)


def convert_contig(
    record: Any, start: int, cds_lines: list[int]
) -> Iterator[RawRecord | Notice]:
    """Convert the CDS features of a `SeqRecord`, which are on `cds_lines`."""
    contig = Contig(
        record.name if record.id in _PLACEHOLDER_IDS else record.id,
        len(record),
        record.annotations.get("topology") == "circular",
        str(record.seq) if record.seq.defined else "",
    )
    features = [feature for feature in record.features if feature.type == "CDS"]
    if len(features) != len(cds_lines):
        reason = f"read {len(features)} of the record's {len(cds_lines)} CDS features"
        yield Notice("", start, "repaired", reason)
        cds_lines = [start] * len(features)
    genes = [
        _convert_feature(feature, line, contig)
        for feature, line in zip(features, cds_lines, strict=True)
    ]
    yield from convert_genes(contig, genes)


def _convert_feature(feature: Any, line: int, contig: Contig) -> Cds:
    qualifiers = {
        name: str(value[0] if isinstance(value, list) and value else value)
        for name, value in feature.qualifiers.items()
    }
    codon_start = qualifiers.get("codon_start", "1")
    parts = feature.location.parts if feature.location is not None else []
    try:
        phase = ("1", "2", "3").index(codon_start)
        segments = [
            Segment(int(part.start) + 1, int(part.end), part.strand == -1, 0)
            for part in parts
        ]
    except (ValueError, TypeError):  # TypeError for an unknown position.
        segments = []
    if not segments:
        return Cds(
            line, qualifiers, skip_reason="its location or codon_start is invalid"
        )
    local_segments = tuple(
        segment
        for segment, part in zip(assign_phases(segments, phase), parts, strict=True)
        if part.ref in (None, contig.name)
    )
    if len(local_segments) < len(parts) and not qualifiers.get("translation"):
        reason = "it has no translation, and a part of it is in another record"
        return Cds(line, qualifiers, skip_reason=reason)
    if contig.is_circular and local_segments and "trans_splicing" not in qualifiers:
        local_segments = join_across_origin(local_segments, contig.length)
    termini = _find_missing_termini(parts)
    termini = join_termini("N" in termini or phase > 0, "C" in termini)
    return Cds(line, qualifiers, local_segments, termini)


def _find_missing_termini(parts: Sequence[Any]) -> Termini:
    """`parts` are in the order of translation."""
    first, last = parts[0], parts[-1]
    n_terminus = first.end if first.strand == -1 else first.start
    c_terminus = last.start if last.strand == -1 else last.end
    return join_termini(
        isinstance(n_terminus, BeforePosition | AfterPosition),
        isinstance(c_terminus, BeforePosition | AfterPosition),
    )
