"""Declarations of tasks and output formats, which import neither torch nor writers."""

from collections.abc import Mapping
from dataclasses import dataclass

from nsp_runtime.tasks.layouts import Layout


@dataclass(frozen=True)
class FormatSpec:
    file_names: tuple[str, ...]
    writer_path: str
    """The `Writer` class as `module:name`, for `pkgutil.resolve_name`."""
    layouts: tuple[Layout, ...] = ()
    """One per file name; none if `nsp merge` cannot merge the format."""
    takes_all_results: bool = False
    """Whether the writer receives a protein's `Results`, keyed by task name."""


@dataclass(frozen=True)
class JoinSpec:
    """A format that joins tasks, and that is written only if all of them run."""

    task_names: tuple[str, ...]
    output_format: FormatSpec


@dataclass(frozen=True)
class TaskSpec:
    name: str
    """The key of the task's head in a manifest and of its section in `run.json`."""
    factory_path: str
    """The callable that creates the `Task`, as `module:name`."""
    formats: Mapping[str, FormatSpec]
    """Keyed by the value of `--format`."""
