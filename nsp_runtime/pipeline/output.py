"""Writing a run's results to an output directory."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple

from nsp_runtime import __version__
from nsp_runtime.errors import InputError
from nsp_runtime.io.atomic import open_atomic_directory
from nsp_runtime.io.text import open_text_output
from nsp_runtime.pipeline.genome_writer import check_coordinates
from nsp_runtime.pipeline.run import Run
from nsp_runtime.pipeline.run_record import RunRecord
from nsp_runtime.report import ProteinResults
from nsp_runtime.sequences.notices import NOTICES_FILE, write_notices
from nsp_runtime.task_registry import (
    GENOME_FORMAT,
    JOIN_SPECS,
    REPORT_SPECS,
    RUN_RECORD,
    TASK_SPECS,
)
from nsp_runtime.tasks.base import Results
from nsp_runtime.tasks.spec import FormatSpec
from nsp_runtime.tasks.writer import MIN_RELIABILITY, RunMetadata, open_writer

DEFAULT_FORMAT = "tsv"


class SelectedFormat(NamedTuple):
    task_name: str | None
    """None for a report or a join, which show the results of several tasks."""
    spec: FormatSpec


def write_results(
    run: Run,
    output_directory: Path,
    format_names: Collection[str] = (DEFAULT_FORMAT,),
    *,
    input_path: Path | None = None,
    min_reliability: int = MIN_RELIABILITY,
    force: bool = False,
) -> RunRecord:
    """Execute `run` and write its files atomically, with `run.json` last.

    `force` replaces the earlier files of this run's tasks. The run record, notices
    and reports of another task are kept under names such as `run.structure.json`.
    """
    formats = select_formats(run, format_names)
    if GENOME_FORMAT in format_names:
        check_coordinates(run.database.iter_proteins())
    names_by_task = {
        task.name: _list_file_names(formats, [task.name])
        for task in run.tasks
        if not run.is_upstream(task)
    }
    # Like reports, the files of an upstream task belong to all requested tasks.
    upstream_names = [task.name for task in run.tasks if run.is_upstream(task)]
    shared_names = _list_file_names(formats, [*upstream_names, None])
    shared_names += [NOTICES_FILE, RUN_RECORD]
    with open_atomic_directory(
        output_directory,
        shared_names,
        force,
        owner=names_by_task,
        inputs=[input_path, *(path for task in run.tasks for path in task.input_paths)],
        shared_names=shared_names,
    ) as staging_directory:
        with open_text_output(staging_directory / NOTICES_FILE) as file:
            write_notices(file, run.database.iter_notices())
        with closing(run.iter_results(progress=True)) as results:
            timed_results = run.timer.time_iteration(results, "predicting", "writing")
            write_formats(
                run, timed_results, formats, staging_directory, min_reliability
            )
        run.timer.record_stage("writing")
        record = RunRecord.from_run(run)
        (staging_directory / RUN_RECORD).write_bytes(record.to_json())
    return record


def select_formats(run: Run, format_names: Collection[str]) -> list[SelectedFormat]:
    """Return the requested formats of the run's tasks, their joins, and reports.

    A requested task whose results would appear in no file gets `DEFAULT_FORMAT`, unless
    a report, `GENOME_FORMAT` or a format of an upstream task is requested.
    """
    reports = [
        SelectedFormat(None, spec)
        for name, spec in REPORT_SPECS.items()
        if name in format_names
    ]
    specs_by_task = {task.name: TASK_SPECS[task.name].formats for task in run.tasks}
    available_names = {*REPORT_SPECS, GENOME_FORMAT}.union(*specs_by_task.values())
    if missing_names := sorted(set(format_names) - available_names):
        raise InputError(
            f"format {missing_names[0]!r} requires a head that this model lacks, or "
            "that does not run with this method; choose another --format, --model or "
            "--method"
        )
    has_shared_output = bool(reports) or GENOME_FORMAT in format_names
    has_shared_output |= any(
        run.is_upstream(task) and name in specs_by_task[task.name]
        for task in run.tasks
        for name in format_names
    )
    formats = []
    for task in run.tasks:
        specs = specs_by_task[task.name]
        names = [name for name in specs if name in format_names]
        if not (names or has_shared_output or run.is_upstream(task)):
            names = [DEFAULT_FORMAT]
        formats += [SelectedFormat(task.name, specs[name]) for name in names]
    joins = [
        SelectedFormat(None, join.output_format)
        for name, join in JOIN_SPECS.items()
        if name in format_names and set(join.task_names) <= specs_by_task.keys()
    ]
    return formats + joins + reports


def write_formats(
    run: Run,
    results: Iterable[Results],
    formats: Sequence[SelectedFormat],
    directory: Path,
    min_reliability: int = MIN_RELIABILITY,
) -> None:
    metadata = _create_metadata(run, min_reliability)
    with ExitStack() as stack:
        writers = []
        for task_name, spec in formats:
            paths = [directory / file_name for file_name in spec.file_names]
            writer = open_writer(resolve_name(spec.writer_path), paths, metadata)
            writers.append((task_name, spec, stack.enter_context(writer)))
        for protein_results in results:
            combined = ProteinResults(*map(protein_results.get, ProteinResults._fields))
            for task_name, spec, task_writer in writers:
                if spec.takes_all_results:
                    task_writer.write(protein_results)
                elif task_name:
                    task_writer.write(protein_results[task_name])
                else:
                    task_writer.write(combined)


def _create_metadata(run: Run, min_reliability: int) -> RunMetadata:
    model_suffix = f" ({run.model.manifest.name})" if run.model else ""
    metadata = RunMetadata(
        f"nsp {__version__}{model_suffix}",
        min_reliability=min_reliability,
        notices=run.database.get_counts()["notices"],
    )
    for task in run.tasks:
        metadata = task.extend_metadata(metadata)
    return metadata


def _list_file_names(
    formats: Sequence[SelectedFormat], task_names: Collection[str | None]
) -> list[str]:
    return [
        file_name
        for selected_format in formats
        if selected_format.task_name in task_names
        for file_name in selected_format.spec.file_names
    ]
