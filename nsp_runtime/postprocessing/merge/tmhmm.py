"""Merges files in DeepTMHMM's dialect of GFF3."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TextIO

from nsp_runtime.errors import InputError
from nsp_runtime.io.tables import GFF3_HEADER, format_field
from nsp_runtime.io.text import read_lines
from nsp_runtime.postprocessing.merge.parts import PartFile
from nsp_runtime.postprocessing.merge.text import split_row

_FIELD_COUNT, _END_INDEX = 8, 3
_SEPARATOR = "//"


def merge_tmhmm_files(files: Sequence[PartFile], output: TextIO) -> None:
    output.write(GFF3_HEADER)
    separator = ""
    for file in files:
        for numbered_lines in _iter_protein_blocks(file):
            output.write(separator + _convert_block(file, numbered_lines))
            separator = f"{_SEPARATOR}\n"


def _iter_protein_blocks(file: PartFile) -> Iterator[list[tuple[int, str]]]:
    numbered_lines = (
        (line_number, line)
        for line_number, line in enumerate(read_lines(file.path), 1)
        if not line.startswith("##") and not line.isspace()
    )
    groups = groupby(numbered_lines, lambda item: item[1].strip() == _SEPARATOR)
    return (list(group) for is_separator, group in groups if not is_separator)


def _convert_block(file: PartFile, numbered_lines: Sequence[tuple[int, str]]) -> str:
    first_line_number, first_line = numbered_lines[0]
    match first_line.split():
        case ["#", protein_id, "Length:", length]:
            new_id = file.part.new_ids.get(protein_id, protein_id)
        case _:
            raise InputError(
                f"{file.path}, line {first_line_number}: expected '# ID Length: N'; "
                "the file is truncated or modified"
            )
    lines, end = [], "0"
    for line_number, line in numbered_lines:
        if line.startswith("#"):
            lines.append(line.replace(f" {protein_id} ", f" {new_id} ", 1))
        else:
            fields = split_row(file.path, line_number, line, _FIELD_COUNT)
            lines.append("\t".join([format_field(new_id), *fields[1:]]) + "\n")
            end = fields[_END_INDEX]
    if end != length:
        raise InputError(
            f"{file.path}, line {first_line_number}: {protein_id} has length {length}, "
            f"but its regions end at {end}; the file is truncated or filtered"
        )
    text = "".join(lines)
    file.add_protein(protein_id, text)
    return text
