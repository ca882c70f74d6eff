"""Merges result files into a file, or run directories into a directory."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, TextIO

from nsp_runtime.errors import InputError
from nsp_runtime.io.atomic import open_atomic_directory, open_atomic_file
from nsp_runtime.io.replacement import qualify_name
from nsp_runtime.io.tables import format_field, write_rows
from nsp_runtime.io.text import open_text_output
from nsp_runtime.postprocessing.merge.formats import (
    NOTICES_RESULT,
    TASK_FILES,
    ResultFile,
    identify_file,
    merge_files,
)
from nsp_runtime.postprocessing.merge.parts import (
    Part,
    PartFile,
    open_parts,
    rename_repeated_ids,
)
from nsp_runtime.postprocessing.merge.run_records import (
    RunRecord,
    check_compatible_runs,
    combine_run_records,
    find_run_records,
    read_run_record,
)
from nsp_runtime.sequences.notices import NOTICES_FILE
from nsp_runtime.sequences.records import Notice
from nsp_runtime.task_registry import RUN_RECORD, TASK_SPECS

_COUNT_KEYS = {"protein": "proteins", "residue": "residues"}


class _RunGroup(NamedTuple):
    """Tasks that one run per part computed."""

    tasks: list[str]
    records: list[RunRecord]

    def get_output_name(self, name: str) -> str:
        is_latest = self.records[0].path.name == RUN_RECORD
        return name if is_latest else qualify_name(name, sorted(self.tasks))


def merge_results(
    paths: Sequence[Path], output: Path, *, record_paths: Sequence[Path], force: bool
) -> list[Notice]:
    """Return a notice for each protein that was renamed because its id is repeated."""
    first_paths: dict[Path, int] = {}
    for index, path in enumerate(paths):
        if first_paths.setdefault(path.resolve(), index) != index:
            raise InputError(f"{path} is named twice in PARTS; name each part once")
    if records := [read_run_record(path) for path in record_paths]:
        check_compatible_runs(records, TASK_SPECS)
    inputs = [*paths, *record_paths]
    with open_parts(paths) as parts:
        if any(path.is_dir() for path in paths):
            return _merge_directories(parts, output, inputs, force)
        with open_atomic_file(output, force, owner="merge", inputs=inputs) as file:
            return _merge_single_files(parts, file)


def _merge_single_files(parts: Sequence[Part], output: TextIO) -> list[Notice]:
    result = identify_file(parts[0].path)
    for part in parts[1:]:
        if (other := identify_file(part.path)) != result:
            raise InputError(
                f"{part.path} begins differently from {parts[0].path}: their formats "
                f"are {other.name} and {result.name}; merge files of one format"
            )
    records = [_find_adjacent_record(part.path, result) for part in parts]
    check_compatible_runs(list(filter(None, records)), result.tasks)
    files = [PartFile(part.path, part) for part in parts]
    merge_files(result.layout, files, output)
    for file, record in zip(files, records, strict=True):
        _check_row_count(file, result, record)
    if notices := rename_repeated_ids(parts):
        _check_renaming_is_unambiguous([result], notices[0])
        output.seek(0)
        output.truncate()
        merge_files(
            result.layout, [PartFile(part.path, part) for part in parts], output
        )
    return notices


def _find_adjacent_record(path: Path, result: ResultFile) -> RunRecord | None:
    """A file that has its original name is described by the record beside it."""
    path = path.resolve()
    if result.tasks and path.name == result.name:
        return _select_record(find_run_records(path.parent), result)
    return None


def _select_record(
    records: Mapping[str, RunRecord], result: ResultFile
) -> RunRecord | None:
    """The record of the run that computed all tasks of `result`."""
    for task in result.tasks:
        if task in records and set(result.tasks) <= set(records[task].tasks):
            return records[task]
    return None


def _merge_directories(
    parts: Sequence[Part], output: Path, inputs: Sequence[Path], force: bool
) -> list[Notice]:
    records = [find_run_records(part.path) for part in parts]
    for part, part_records in zip(parts, records, strict=True):
        if not part_records:
            raise InputError(
                f"{part.path} has no {RUN_RECORD}; expected only directories of "
                "finished runs, or only result files"
            )
    groups = _group_runs(parts, records)
    results = _select_result_files(parts)
    names = [result.name for result in results]
    names += [group.get_output_name(NOTICES_FILE) for group in groups]
    names += [group.get_output_name(RUN_RECORD) for group in groups]
    with open_atomic_directory(
        output, names, force, owner="merge", inputs=inputs
    ) as staging_directory:
        # Repeated ids are rare, so a second pass is cheaper than a scan in advance.
        _merge_task_files(parts, records, results, staging_directory)
        if notices := rename_repeated_ids(parts):
            _check_renaming_is_unambiguous(results, notices[0])
            _merge_task_files(parts, records, results, staging_directory)
        for group in groups:
            _write_run_files(parts, group, notices, staging_directory)
    return notices


def _group_runs(
    parts: Sequence[Part], records: Sequence[Mapping[str, RunRecord]]
) -> list[_RunGroup]:
    """There are several if `structure` and `localize` wrote to the same directories."""
    groups: dict[Path, _RunGroup] = {}
    for task in TASK_SPECS:
        task_records = [
            part_records[task] for part_records in records if task in part_records
        ]
        if not task_records:
            continue
        for part, part_records in zip(parts, records, strict=True):
            if task not in part_records:
                raise InputError(
                    f"{part.path} has no record of a {task} run, unlike "
                    f"{task_records[0].path.parent}; use one command for all parts"
                )
        check_compatible_runs(task_records, [task])
        group = groups.setdefault(task_records[0].path, _RunGroup([], task_records))
        group.tasks.append(task)
    # The latest run's record is written last, where it marks a complete directory.
    return sorted(
        groups.values(), key=lambda group: group.records[0].path.name == RUN_RECORD
    )


def _select_result_files(parts: Sequence[Part]) -> list[ResultFile]:
    results = []
    for result in TASK_FILES:
        incomplete_parts = [
            part for part in parts if not (part.path / result.name).exists()
        ]
        if not incomplete_parts:
            results.append(result)
        elif len(incomplete_parts) < len(parts):
            raise InputError(
                f"{incomplete_parts[0].path} has no {result.name}; run all parts with "
                "the same --format"
            )
    return results


def _merge_task_files(
    parts: Sequence[Part],
    records: Sequence[Mapping[str, RunRecord]],
    results: Sequence[ResultFile],
    directory: Path,
) -> None:
    for result in results:
        files = [PartFile(part.path / result.name, part) for part in parts]
        for file in files:
            if identify_file(file.path) != result:
                raise InputError(f"{file.path} does not have the format of its name")
        with open_text_output(directory / result.name) as output:
            merge_files(result.layout, files, output)
        for file, part_records in zip(files, records, strict=True):
            _check_row_count(file, result, _select_record(part_records, result))


def _check_row_count(
    file: PartFile, result: ResultFile, record: RunRecord | None
) -> None:
    count_key = _COUNT_KEYS.get(result.layout.row_unit)
    if record is None or count_key is None:
        return
    expected_count = record.content["counts"].get(count_key)
    if file.row_count != expected_count:
        raise InputError(
            f"{file.path} has {file.row_count} {count_key}, but {record.path} counts "
            f"{expected_count}; the file is truncated or filtered, so rerun the part"
        )


def _check_renaming_is_unambiguous(
    results: Sequence[ResultFile], notice: Notice
) -> None:
    """A file that omits proteins cannot determine the suffix of a repeated id."""
    if all(result.layout.row_unit == "term" for result in results):
        raise InputError(
            f"repeated id: {notice.reason}; merge directories that also contain the "
            "tsv format, or create the parts with `nsp split`"
        )


def _write_run_files(
    parts: Sequence[Part], group: _RunGroup, notices: Sequence[Notice], directory: Path
) -> None:
    files = []
    for part, record in zip(parts, group.records, strict=True):
        qualifiers = [suffix[1:] for suffix in record.path.suffixes[:-1]]
        name = qualify_name(NOTICES_FILE, qualifiers) if qualifiers else NOTICES_FILE
        files.append(PartFile(part.path / name, part))
    with open_text_output(directory / group.get_output_name(NOTICES_FILE)) as output:
        merge_files(NOTICES_RESULT.layout, files, output)
        write_rows(
            output,
            ([format_field(str(value)) for value in notice] for notice in notices),
        )
    record_content = combine_run_records(group.records, group.tasks, len(notices))
    with open_text_output(directory / group.get_output_name(RUN_RECORD)) as output:
        output.write(json.dumps(record_content, indent=2) + "\n")
