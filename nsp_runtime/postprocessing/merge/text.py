"""Merges the tab-separated formats that have comments instead of a header."""

import re
from collections.abc import Iterator, Sequence
from io import StringIO
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple, TextIO
from urllib.parse import unquote

from nsp_runtime.errors import InputError
from nsp_runtime.io.tables import GFF3_HEADER, escape_gff3_id, format_field, split_line
from nsp_runtime.io.text import read_blocks, read_lines
from nsp_runtime.postprocessing.merge.parts import PartFile
from nsp_runtime.tasks.layouts import PreambleLayout

_GFF3_FIELD_COUNT = 9
_SEQUENCE_REGION = "##sequence-region "
_ORDINARY_BYTES = bytes(set(range(256)) - set(b'\t\n"#'))


class _Preambles(NamedTuple):
    lines: list[list[str]]
    """The comment lines above each section."""
    last_line_numbers: list[int]


def merge_preamble_files(
    layout: PreambleLayout, files: Sequence[PartFile], output: TextIO
) -> None:
    preambles = [_read_preambles(layout, file.path) for file in files]
    for file, preamble in zip(files, preambles, strict=True):
        _check_equal_preambles(file.path, preamble, files[0].path, preambles[0])
    for section_index, lines in enumerate(preambles[0].lines):
        output.writelines(lines)
        for file, preamble in zip(files, preambles, strict=True):
            bounds = preamble.last_line_numbers[section_index : section_index + 2]
            _copy_proteins(file, _iter_section_rows(layout, file, *bounds), output)


def merge_gff3_files(files: Sequence[PartFile], output: TextIO) -> None:
    output.write(GFF3_HEADER)
    for file in files:
        _copy_proteins(file, _iter_gff3_rows(file), output)


def _copy_proteins(
    file: PartFile, rows: Iterator[tuple[str, str]], output: TextIO
) -> None:
    for protein_id, group in groupby(rows, itemgetter(0)):
        text = "".join(map(itemgetter(1), group))
        file.add_protein(protein_id, text, text.count("\n"))
        output.write(text)


def _read_preambles(layout: PreambleLayout, path: Path) -> _Preambles:
    preambles = _Preambles([], [])
    lines: list[str] = []
    for line_number, line in enumerate(read_lines(path), 1):
        if line.startswith("#") or (line_number == 1 and line.isspace()):
            lines.append(line.rstrip() + "\n")
            if layout.section_marker and line.startswith(layout.section_marker):
                preambles.lines.append(lines)
                preambles.last_line_numbers.append(line_number)
                lines = []
        elif not layout.section_marker:
            break
    return preambles if layout.section_marker else _Preambles([lines], [0])


def _check_equal_preambles(
    path: Path, preambles: _Preambles, first_path: Path, first_preambles: _Preambles
) -> None:
    lines, first_lines = (
        [line.strip() for section in sections for line in section if line.strip()]
        for sections in (preambles.lines, first_preambles.lines)
    )
    for line, first_line in zip([*lines, ""], [*first_lines, ""], strict=False):
        if line != first_line:
            raise InputError(
                f"{path} begins differently from {first_path}: {line!r} instead of "
                f"{first_line!r}; run all parts with the same settings"
            )


def _iter_section_rows(
    layout: PreambleLayout, file: PartFile, start: int, end: int | None = None
) -> Iterator[tuple[str, str]]:
    """Yield the id and text of the rows after line `start` and before line `end`."""
    line_number = 0
    for block in read_blocks(file.path):
        if line_number >= start and (proteins := _split_proteins(layout, file, block)):
            yield from proteins
            line_number += block.count("\n")
            continue
        for line in StringIO(block):
            if (line_number := line_number + 1) == end:
                return
            if line_number > start and line[0] != "#" and not line.isspace():
                yield _convert_row(layout, file, line_number, line)


def _split_proteins(
    layout: PreambleLayout, file: PartFile, block: str
) -> list[tuple[str, str]]:
    """Return the ids and rows in `block`; empty unless all rows can be copied."""
    separators = block.encode().translate(None, _ORDINARY_BYTES)
    if separators.replace(b"\t" * (layout.field_count - 1) + b"\n", b""):
        return []
    leading = r"[^\t]*+\t" * layout.id_index
    pattern = rf"(?m)^({leading}(\S[^\t]*+)\t.*+\n(?:{leading}\2\t.*+\n)*+)"
    proteins = [(protein_id, text) for text, protein_id in re.findall(pattern, block)]
    is_complete = sum(len(text) for _, text in proteins) == len(block)
    is_renamed = any(protein_id in file.part.new_ids for protein_id, _ in proteins)
    return proteins if is_complete and not is_renamed else []


def _convert_row(
    layout: PreambleLayout, file: PartFile, line_number: int, line: str
) -> tuple[str, str]:
    fields = split_row(file.path, line_number, line, layout.field_count)
    protein_id = fields[layout.id_index]
    if '"' in line or protein_id in file.part.new_ids:
        fields[layout.id_index] = file.part.new_ids.get(protein_id, protein_id)
        fields = list(map(format_field, fields))
    return protein_id, "\t".join(fields) + "\n"


def _iter_gff3_rows(file: PartFile) -> Iterator[tuple[str, str]]:
    id_field, protein_id, output_id = None, "", ""
    for line_number, line in enumerate(read_lines(file.path), 1):
        if line.startswith(_SEQUENCE_REGION):
            prefix, delimiter = _SEQUENCE_REGION, " "
            fields = line.removeprefix(prefix).split() or [""]
        elif line[0] == "#" or line.isspace():
            continue
        else:
            prefix, delimiter = "", "\t"
            fields = split_row(file.path, line_number, line, _GFF3_FIELD_COUNT)
        if fields[0] != id_field:
            id_field, protein_id = fields[0], unquote(fields[0])
            output_id = escape_gff3_id(file.part.new_ids.get(protein_id, protein_id))
        fields[0] = output_id
        yield protein_id, prefix + delimiter.join(fields) + "\n"


def split_row(path: Path, line_number: int, line: str, field_count: int) -> list[str]:
    fields = split_line(path, line_number, line, "\t")
    if len(fields) != field_count:
        raise InputError(
            f"{path}, line {line_number}: {len(fields)} fields, expected "
            f"{field_count}; the row is truncated or misaligned"
        )
    if not line.endswith("\n"):
        raise InputError(
            f"{path}, line {line_number}: the file ends without a line terminator, so "
            "it may be truncated; if it is complete, add a newline"
        )
    return fields
