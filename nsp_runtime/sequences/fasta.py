"""Lenient FASTA parser that reports line numbers."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from nsp_runtime.errors import InputError
from nsp_runtime.io.text import MAX_LINE
from nsp_runtime.sequences.alphabet import is_nucleotide_like
from nsp_runtime.sequences.layout import (
    ends_sequence,
    ends_with_header,
    is_prose,
    is_wrapped_sequence,
)
from nsp_runtime.sequences.records import Notice, RawRecord

# Comments, and the markup around a sequence that was copied from a web page.
_COMMENT = re.compile(r"[;#]|//|```|(?:<[/!]?\w[^<>]*>\s*)++$")


def parse_fasta(
    file: Iterable[str], path: Path, is_verbatim: bool = False
) -> Iterator[RawRecord | Notice]:
    """With `is_verbatim`, records keep their blank, comment and prose lines."""
    header, start, separator = None, 0, None
    lines: list[str] = []
    for number, line in _split_lines(file, path):
        if line.startswith(">"):
            if header is not None:
                yield RawRecord(start, header, "\n".join(lines))
            elif lines:
                yield Notice("", start, "skipped", "text before the first '>' header")
            header, start, lines, separator = line[1:], number, [], None
        elif is_verbatim and header is not None:
            lines.append(line)
        elif not line or _COMMENT.match(line):
            separator = (
                separator if separator and (">" in separator or not line) else line
            )
        elif header is not None and is_prose(line, lines[-1] if lines else ""):
            yield Notice("", number, "skipped", f"not a sequence: {line[:100]!r}")
            separator = line
        else:
            if (
                separator is not None
                and lines
                and _may_be_header(separator, lines, line)
            ):
                lines.append(separator)
            if header and lines and ends_with_header(lines, line):
                name = lines.pop().lstrip("#;/> \t")
                yield RawRecord(start, header, "\n".join(lines))
                yield Notice("", number, "repaired", f"read {name[:40]!r} as a header")
                header, start, lines = name, number, []
            lines.append(line)
            start, separator = start or number, None
    if header is not None or is_wrapped_sequence(lines):
        yield RawRecord(start, header or "", "\n".join(lines))
    elif lines:
        raise InputError(f"{path} is not FASTA; add a '>name' line above each sequence")


def _may_be_header(separator: str, lines: list[str], following: str) -> bool:
    """Accept prose, a comment that has a '>', and any line before a new N-terminus."""
    is_n_terminus = following[0] == "M" and ends_sequence(lines)
    return is_n_terminus or bool(re.match(r"\w|[;#/\s]+>", separator))


def _split_lines(file: Iterable[str], path: Path) -> Iterator[tuple[int, str]]:
    """Yield numbered lines, without the artifacts of spreadsheets and concatenation."""
    has_header, record_size, text = False, 0, ""
    for number, raw_line in enumerate(file, 1):
        # Count at least 10 characters per line, to limit the line count too.
        if (record_size := record_size + max(len(raw_line), 10)) > MAX_LINE:
            raise InputError(
                f"{path} holds nucleotides; translate them to protein"
                if is_nucleotide_like(text.upper())
                else f"{path} has no '>' header in the megabytes above line {number}; "
                "expected protein FASTA"
            )
        line = raw_line.replace("\ufeff", "").strip()
        if len(line) > 1 and line[0] == line[-1] == '"':
            line = line[1:-1].replace('""', '"').strip()
        # After a missing final newline, the next file's header follows the residues.
        text, marker, header = line.partition(">")
        is_header = bool(marker) and text in ("", '"')
        has_header = has_header or is_header
        if not has_header or _COMMENT.match(line):
            yield number, line
            continue
        if not is_header:
            yield number, text.rstrip('",;\t')
        if marker:
            record_size = 0
            yield number, marker + header
