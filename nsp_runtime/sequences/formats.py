"""Input format detection, and the readers of formats other than FASTA."""

import re
from collections.abc import Callable, Iterable, Iterator
from io import StringIO
from itertools import chain, islice
from pathlib import Path

from nsp_runtime.errors import InputError
from nsp_runtime.io.text import read_lines
from nsp_runtime.sequences.fasta import parse_fasta
from nsp_runtime.sequences.records import Notice, RawRecord

type Entries = Iterator[RawRecord | Notice]
type Parser = Callable[[Iterable[str], Path], Entries]


def read_records(path: Path) -> Entries:
    """Parse `path`, which may be a pipe, in the format that its first lines show."""
    lines = read_lines(path)
    first_lines = list(islice(lines, 100))
    preview = "".join(first_lines).lstrip()
    parser = next((p for key, p in _FORMATS.items() if re.match(key, preview)), None)
    if isinstance(parser, str):
        raise InputError(f"{path} is not FASTA, but {parser}; provide protein FASTA")
    yield from (parser or parse_fasta)(chain(first_lines, lines), path)


def _parse_pir(lines: Iterable[str], path: Path) -> Entries:
    from Bio.SeqIO.PirIO import PirIterator

    for entry in parse_fasta(lines, path, is_verbatim=True):
        if isinstance(entry, RawRecord):
            text = re.sub(r"\n[A-Z];.*", "", entry.text)  # Annotation lines.
            try:
                pir = next(PirIterator(StringIO(f">{entry.header}\n{text}")))
                header = f"{pir.id} {pir.description}"
                entry = RawRecord(entry.line, header, str(pir.seq))
            except (ValueError, IndexError) as error:
                entry = Notice("", entry.line, "skipped", f"invalid PIR: {error}")
        yield entry


def _parse_paired_a3m(lines: Iterable[str], path: Path) -> Entries:
    """Separate the chains of ColabFold's A3M, whose first line has their lengths."""
    first_line = next(lines := iter(lines))
    lengths = re.findall(r"\d{1,6}", first_line.partition("\t")[0].partition(" ")[0])
    columns = re.compile("".join(f"((?:[A-Z-][a-z]*+){{{n}}})" for n in lengths))
    for entry in parse_fasta(chain([first_line], lines), path):
        if isinstance(entry, RawRecord):
            match = columns.search(entry.text.replace("\n", ""))
            if match and (chains := [c for c in match.groups() if c.strip("-")]):
                entry = entry._replace(text=":".join(chains))
        yield entry


def _parse_flat(lines: Iterable[str], path: Path) -> Entries:
    from nsp_runtime.sequences.flat_files import parse_flat_file

    return _require_genes(parse_flat_file(lines, path), path)


def _parse_gff3(lines: Iterable[str], path: Path) -> Entries:
    from nsp_runtime.sequences.gff3 import parse_gff3

    return _require_genes(parse_gff3(lines, path), path)


def _require_genes(entries: Entries, path: Path) -> Entries:
    if (first_entry := next(entries, None)) is None:
        raise InputError(f"{path} has no CDS features; annotate its genes first")
    return chain([first_entry], entries)


# A signature at the start of a file selects a parser, or names an unsupported format.
_FORMATS: dict[str, Parser | str] = {
    r"(?:(?!>).*\n)*+>[PF]1;[^=\n]*\n(?![A-Z*]{30})": _parse_pir,
    r"#\d+(?:,\d+)+\s": _parse_paired_a3m,
    r"\{\\rtf": "rich text (RTF)",
    r"%PDF": "a PDF",
    r"(?:(?!>).*\n)*?(?:LOCUS +\S.*\d (?:bp|aa)\b|LOCUS {3}|ID {3}\S+.*;)": _parse_flat,
    r"##gff-version|(?:#.*\n)*+(?:[^\t\n>]+\t){3}\d+\t\d+\t.+\t[-+.]\t": _parse_gff3,
    r"DEFINITION  seqnum=": "Prodigal's coordinates, without sequences",
    r"CLUSTAL ": "a Clustal alignment",
    r"@\S.*\n[ACGTN]+\n\+": "nucleotides in FASTQ",
}
