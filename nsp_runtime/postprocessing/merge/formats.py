"""Identifies result files by the signatures in the registry, and merges by layout."""

import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TextIO

from nsp_runtime.errors import InputError
from nsp_runtime.io.tables import read_table
from nsp_runtime.io.text import read_lines, require_file
from nsp_runtime.postprocessing.merge.json_arrays import (
    iter_json_objects,
    merge_json_arrays,
)
from nsp_runtime.postprocessing.merge.parts import PartFile
from nsp_runtime.postprocessing.merge.tables import merge_tables
from nsp_runtime.postprocessing.merge.text import merge_gff3_files, merge_preamble_files
from nsp_runtime.postprocessing.merge.tmhmm import merge_tmhmm_files
from nsp_runtime.sequences.notices import NOTICES_FILE
from nsp_runtime.sequences.records import Notice
from nsp_runtime.task_registry import JOIN_SPECS, TASK_SPECS
from nsp_runtime.tasks.layouts import (
    Column,
    Gff3Layout,
    JsonArrayLayout,
    Layout,
    PreambleLayout,
    TableLayout,
    TmhmmLayout,
)

_SIGNATURE_LINE_COUNT = 30


class ResultFile(NamedTuple):
    name: str
    layout: Layout
    tasks: tuple[str, ...] = ()


_FORMATS_WITH_TASKS = [
    (output_format, (task.name,))
    for task in TASK_SPECS.values()
    for output_format in task.formats.values()
] + [(join.output_format, join.task_names) for join in JOIN_SPECS.values()]
TASK_FILES = [
    ResultFile(name, layout, tasks)
    for output_format, tasks in _FORMATS_WITH_TASKS
    for name, layout in zip(
        output_format.file_names, output_format.layouts, strict=False
    )
]
NOTICES_RESULT = ResultFile(
    NOTICES_FILE,
    TableLayout(
        "notice",
        signature=Notice._fields,
        columns=tuple(
            Column(name, ".0f" if name == "line" else None) for name in Notice._fields
        ),
    ),
)
_DERIVED_TABLE = ResultFile("table", TableLayout("region", ("id",), columns=()))
"""A table from which another program removed columns of the signature."""


def identify_file(path: Path) -> ResultFile:
    require_file(path)
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        is_json = file.read(100).lstrip().startswith("[")
    candidates = [*TASK_FILES, NOTICES_RESULT, _DERIVED_TABLE]
    candidates.sort(key=lambda result: _get_specificity(result.layout), reverse=True)
    for result in candidates:
        if isinstance(result.layout, JsonArrayLayout) == is_json and _has_signature(
            path, result.layout
        ):
            return result
    raise InputError(
        f"{path} is not a text result of nsp; reports, archives, genome.gff3 and "
        "run records cannot be merged as files"
    )


def merge_files(layout: Layout, files: Sequence[PartFile], output: TextIO) -> None:
    match layout:
        case TableLayout():
            merge_tables(layout, files, output)
        case JsonArrayLayout():
            merge_json_arrays(layout, files, output)
        case PreambleLayout():
            merge_preamble_files(layout, files, output)
        case Gff3Layout():
            merge_gff3_files(files, output)
        case TmhmmLayout():
            merge_tmhmm_files(files, output)


def _get_specificity(layout: Layout) -> int:
    """The number of conditions that a table must meet, beyond having an id column."""
    if isinstance(layout, TableLayout):
        return len(layout.signature) - 1 + bool(layout.id_prefix)
    return 1


def _has_signature(path: Path, layout: Layout) -> bool:
    match layout:
        case TableLayout():
            table = read_table(path, [layout.id_column])
            if not set(layout.signature) <= set(table.columns):
                return False
            id_index = table.columns.index(layout.id_column)
            return all(
                fields[id_index].startswith(layout.id_prefix)
                for _, fields in islice(table.iter_rows(), 1)
            )
        case JsonArrayLayout():
            return layout.signature in next(iter_json_objects(path), {})
        case PreambleLayout() | Gff3Layout() | TmhmmLayout():
            text = "".join(islice(read_lines(path), _SIGNATURE_LINE_COUNT))
            return re.match(layout.signature, text) is not None
