"""Atomic outputs that replace only what the same command wrote, and never an input.

Every command writes through one of the two functions below. Enter the context before
the computation starts: conflicts are reported on entry, and checked again on exit.

    # A model, a reference or profile SVMs. The last name marks a complete directory.
    open_atomic_directory(
        output, [weights_name, "trunk", "manifest.json"], force,
        owner="model", inputs=[source_model.path, encoder_path], repair=True,
    )
    # A prediction run: the files of the selected formats, by task.
    open_atomic_directory(
        output, ["report.html", "notices.tsv", "run.json"], force,
        owner={"structure": ["residues.tsv"], "localization": ["go.tsv"]},
        shared_names=["report.html", "notices.tsv", "run.json"],
        inputs=[input_path, model.path],
    )
    open_atomic_file(output, force, owner="compare", inputs=[*tables, names_path])

The owners in use are the task names, "model", "reference", "profile-svms", "dataset",
"split", "merge", "extract" and "compare". They are stored in a hidden record next to
the outputs, with relative paths, so a directory can be moved or copied.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TextIO

from nsp_runtime.errors import InputError
from nsp_runtime.io.ownership import OwnedFile, compute_crc32, write_owned_files
from nsp_runtime.io.replacement import OutputTarget
from nsp_runtime.io.text import open_text_output


@contextmanager
def open_atomic_directory(
    directory: Path,
    names: Sequence[str],
    force: bool,
    *,
    owner: str | Mapping[str, Sequence[str]],
    inputs: Iterable[Path | None],
    shared_names: Collection[str] = (),
    repair: bool = False,
) -> Iterator[Path]:
    """Yield a staging directory, whose content moves to `directory` on success.

    Args:
        names: The files and subdirectories that this run will write, in the order in
            which they are to appear. Staged files that are not listed appear first.
        force: Remove all files of earlier runs by `owner`, whatever their names.
        owner: The kind of output. For several tasks, maps each task to the files that
            it alone owns; the files in `names` then belong to the tasks together.
        inputs: The files and directories that the command reads. None is ignored.
        shared_names: Those of `names` that other owners write too. With `force`, such
            a file of another owner is renamed (`run.structure.json`), not rejected.
        repair: With `force`, also replace recorded files whose content has changed.
            For data that users do not edit and reinstall when it is corrupt.
    """
    names_by_owner = {owner: ()} if isinstance(owner, str) else owner
    sole_owners = {name: task for task, own in names_by_owner.items() for name in own}
    target = OutputTarget(
        directory,
        tuple(sorted(names_by_owner)),
        force,
        list(filter(None, inputs)),
        shared_names,
    )
    all_names = [*sole_owners, *names]
    with _open_staging_directory(target, all_names) as staging_directory:
        yield staging_directory
        files = []
        for name in _list_staged_files(staging_directory, all_names):
            owners = (sole_owners[name],) if name in sole_owners else target.owners
            crc32 = None if repair else compute_crc32(staging_directory / name)
            files.append(OwnedFile(name, owners, crc32))
        _publish_files(target, staging_directory, files)


@contextmanager
def open_atomic_file(
    path: Path, force: bool, *, owner: str, inputs: Iterable[Path | None]
) -> Iterator[TextIO]:
    """Yield a text file that becomes `path` on success; see `open_atomic_directory`."""
    if path.exists() and not path.is_file():
        raise InputError(f"--output {path} is a directory or a device; expected a file")
    # One record per file, because concurrent commands and users share directories.
    target = OutputTarget(
        path.parent,
        (owner,),
        force,
        list(filter(None, inputs)),
        record_name=f".{path.name}.nsp",
    )
    with _open_staging_directory(target, [path.name]) as staging_directory:
        with open_text_output(staging_directory / path.name) as file:
            yield file
        crc32 = compute_crc32(staging_directory / path.name)
        _publish_files(
            target, staging_directory, [OwnedFile(path.name, (owner,), crc32)]
        )


@contextmanager
def _open_staging_directory(
    target: OutputTarget, names: Sequence[str]
) -> Iterator[Path]:
    directory = target.directory
    if directory.exists() and not directory.is_dir():
        raise InputError(f"{directory} is not a directory; choose another --output")
    target.plan_replacement(names, may_be_directories=True)
    is_new = not directory.exists()
    directory.mkdir(parents=True, exist_ok=True)
    try:
        with TemporaryDirectory(prefix=".unfinished-", dir=directory) as staging_name:
            yield Path(staging_name)
    except BaseException:
        if is_new:
            with suppress(OSError):
                directory.rmdir()
        raise


def _list_staged_files(staging_directory: Path, names: Sequence[str]) -> list[str]:
    """Relative paths, in the order of `names`."""
    ranks = {name: rank for rank, name in enumerate(names)}
    paths = [
        path.relative_to(staging_directory)
        for path in sorted(staging_directory.rglob("*"))
        if path.is_file()
    ]
    paths.sort(key=lambda path: ranks.get(path.parts[0], -1))
    return [path.as_posix() for path in paths]


def _publish_files(
    target: OutputTarget, staging_directory: Path, files: Sequence[OwnedFile]
) -> None:
    directory, record_path = target.directory, target.directory / target.record_name
    plan = target.plan_replacement([file.name for file in files])
    final_files = [*plan.retained_files, *plan.renamed_files.values(), *files]
    # While files move, the record lists both runs, so an interruption orphans none.
    previous_files = [
        OwnedFile(name, file.owners, file.crc32)
        for name, file in plan.renamed_files.items()
    ]
    write_owned_files(
        record_path,
        [*plan.removed_files, *previous_files, *final_files],
        staging_directory,
    )
    for file in reversed(plan.removed_files):
        path = directory / file.name
        path.unlink()
        if path.parent != directory and not any(path.parent.iterdir()):
            path.parent.rmdir()
    for name, file in plan.renamed_files.items():
        (directory / name).replace(directory / file.name)
    for file in files:
        (directory / file.name).parent.mkdir(parents=True, exist_ok=True)
        (staging_directory / file.name).replace(directory / file.name)
    write_owned_files(record_path, final_files, staging_directory)
