"""Finds, compares and combines the run records of the parts of a merge."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from nsp_runtime.errors import InputError
from nsp_runtime.task_registry import RUN_RECORD, TASK_SPECS

_IGNORED_KEYS = frozenset(
    {
        "model.layers",  # The union over the run's tasks; a head's checksum covers it.
        "localization.reference",  # A directory name; reference_sha256 is compared.
        "localization.blast",
    }
)


class RunRecord(NamedTuple):
    path: Path
    content: dict[str, Any]

    @property
    def tasks(self) -> list[str]:
        return [task for task in TASK_SPECS if self.content.get(task)]


class _RequiredKeys(msgspec.Struct):
    versions: dict[str, str]
    model: dict[str, Any] | None
    device: str
    precision: str
    compute_mode: str = msgspec.field(name="arithmetic")
    threads: int
    counts: dict[str, int]
    seconds: dict[str, float]


def read_run_record(path: Path) -> RunRecord:
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    try:
        msgspec.json.decode(text, type=_RequiredKeys)
    except msgspec.DecodeError as error:
        raise InputError(f"{path} is not a valid run record ({error})") from error
    return RunRecord(path, msgspec.json.decode(text))


def find_run_records(directory: Path) -> dict[str, RunRecord]:
    """The latest record of each task, including those that `--force` renamed."""
    latest_path = directory / RUN_RECORD
    if not latest_path.is_file():
        return {}
    renamed_records = [
        read_run_record(path)
        for path in directory.glob(f"{latest_path.stem}.*{latest_path.suffix}")
        if set(path.suffixes[0][1:].split("-")) <= {*TASK_SPECS, "merge"}
    ]
    # A run replaces the records of subsets of its tasks, so fewer tasks means newer.
    renamed_records.sort(key=lambda record: len(record.tasks), reverse=True)
    records = [*renamed_records, read_run_record(latest_path)]
    return {task: record for record in records for task in record.tasks}


def check_compatible_runs(records: Sequence[RunRecord], tasks: Collection[str]) -> None:
    """Require one version, model and configuration of `tasks` in all `records`."""
    settings = [dict(_iter_settings(record, tasks)) for record in records]
    for record, values in zip(records, settings, strict=True):
        for key in settings[0] | values:
            if values.get(key) != settings[0].get(key):
                raise InputError(
                    f"{record.path} has {key}={values.get(key)!r}, but "
                    f"{records[0].path} has {settings[0].get(key)!r}; run all parts "
                    "with the same organism, method, model and reference"
                )


def combine_run_records(
    records: Sequence[RunRecord], tasks: Collection[str], added_notice_count: int
) -> dict[str, Any]:
    """A record with the keys of a single run's, in which counts and times are sums."""
    contents = [record.content for record in records]
    combined = {
        key: value
        for key, value in contents[0].items()
        if key in tasks or key not in TASK_SPECS
    }
    combined["versions"] = {
        name: _join_distinct([content["versions"].get(name) for content in contents])
        for name in combined["versions"]
    }
    combined["arithmetic"] = _join_distinct([item["arithmetic"] for item in contents])
    # Parts may run on different hardware: one inexact part makes the whole inexact.
    for key, dominant_value in (("device", "cuda"), ("precision", "auto")):
        if any(content[key] == dominant_value for content in contents):
            combined[key] = dominant_value
    combined["threads"] = max(content["threads"] for content in contents)
    for section in ("counts", "seconds"):
        combined[section] = {
            name: round(sum(content[section].get(name, 0) for content in contents), 3)
            for name in combined[section]
        }
    combined["counts"]["notices"] += added_notice_count
    return combined


def _iter_settings(
    record: RunRecord, tasks: Collection[str]
) -> Iterator[tuple[str, object]]:
    """Options precede checksums, so that an error names the option that differs."""
    sections = {name: record.content.get(name) or {} for name in (*tasks, "model")}
    settings = {
        f"{section}.{key}": value
        for section, values in sections.items()
        for key, value in values.items()
    }
    for key in sorted(settings, key=lambda key: key.endswith(("sha256", "rule"))):
        if key not in _IGNORED_KEYS:
            yield key, settings[key]
    yield "versions.nsp", record.content["versions"].get("nsp")


def _join_distinct(values: Sequence[str | None]) -> str:
    items = (item for value in filter(None, values) for item in value.split(", "))
    return ", ".join(dict.fromkeys(items))
