"""Which existing files a command may replace, and the errors for those it may not."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from nsp_runtime.errors import InputError
from nsp_runtime.io.ownership import OwnedFile, read_owned_files
from nsp_runtime.io.unrecorded_outputs import infer_owned_files

DIRECTORY_RECORD_NAME = ".nsp-outputs.json"


@dataclass(frozen=True)
class ReplacementPlan:
    removed_files: list[OwnedFile] = field(default_factory=list)
    renamed_files: dict[str, OwnedFile] = field(default_factory=dict)
    """Keyed by the name before the rename."""
    retained_files: list[OwnedFile] = field(default_factory=list)


@dataclass(frozen=True)
class OutputTarget:
    """The fields are the parameters of `open_atomic_directory`."""

    directory: Path
    owners: tuple[str, ...]
    force: bool
    inputs: Sequence[Path]
    shared_names: Collection[str] = ()
    record_name: str = DIRECTORY_RECORD_NAME

    def plan_replacement(
        self, names: Sequence[str], *, may_be_directories: bool = False
    ) -> ReplacementPlan:
        """Raise `InputError` unless `names` can be written without loss.

        With `may_be_directories`, a name is also available if it is a subdirectory of
        an earlier run to which the user has added files.
        """
        self._check_inputs_unaffected(names)
        plan = ReplacementPlan()
        for file in self._find_owned_files().values():
            if set(file.owners) <= set(self.owners):
                plan.removed_files.append(file)
            elif file.name in names and file.name in self.shared_names:
                new_name = qualify_name(file.name, file.owners)
                plan.renamed_files[file.name] = replace(file, name=new_name)
            else:
                plan.retained_files.append(file)

        removed_names = {file.name for file in plan.removed_files}
        vacated_names = removed_names | plan.renamed_files.keys()
        self._check_inputs_unaffected(vacated_names)
        for name in (*names, *(file.name for file in plan.renamed_files.values())):
            if name not in vacated_names and not self._is_own_directory(
                name, removed_names, may_be_directories
            ):
                self._check_name_available(name, plan.retained_files)
        existing_names = [
            name
            for name in (*names, *sorted(vacated_names))
            if (self.directory / name).is_file()
        ]
        if existing_names and not self.force:
            raise InputError(
                f"{self.directory / existing_names[0]} already exists; choose another "
                "--output, or pass --force"
            )
        return plan

    def _find_owned_files(self) -> dict[str, OwnedFile]:
        record_path = self.directory / self.record_name
        if record_path.exists():
            files = read_owned_files(record_path)
        elif self.record_name == DIRECTORY_RECORD_NAME:
            files = infer_owned_files(self.directory)
        else:
            files = []
        return {file.name: file for file in files if file.is_present(self.directory)}

    def _is_own_directory(
        self, name: str, removed_names: set[str], allow_other_files: bool
    ) -> bool:
        is_removed = [
            f"{name}/{path.name}" in removed_names
            for path in (self.directory / name).glob("*")
        ]
        return any(is_removed) and (allow_other_files or all(is_removed))

    def _check_name_available(self, name: str, retained_files: list[OwnedFile]) -> None:
        path = self.directory / name
        is_empty_file = path.is_file() and path.stat().st_size == 0
        if not path.is_symlink() and (is_empty_file or not path.exists()):
            return
        cause = "is not recorded as an unmodified output of this command"
        for file in retained_files:
            if file.name == name:
                cause = f"is an output of another command ({', '.join(file.owners)})"
        raise InputError(
            f"{path} already exists and {cause}, so --force does not replace it; "
            "move or delete it, or choose another --output"
        )

    def _check_inputs_unaffected(self, names: Collection[str]) -> None:
        paths = (self.directory / name for name in names)
        affected_paths = {_get_file_id(path): path for path in paths if path.exists()}
        if not affected_paths:
            return
        for input_path in self._iter_input_paths():
            if path := affected_paths.get(_get_file_id(input_path)):
                raise InputError(
                    f"writing to {path} would replace the input {input_path}; choose "
                    "another --output"
                )

    def _iter_input_paths(self) -> Iterator[Path]:
        for path in self.inputs:
            children = path.iterdir() if path.is_dir() else ()
            yield from filter(Path.exists, (path, *children))


def qualify_name(name: str, owners: Sequence[str]) -> str:
    """`run.json` of the owner `structure` becomes `run.structure.json`."""
    path = Path(name)
    return f"{path.stem}.{'-'.join(owners)}{path.suffix}"


def _get_file_id(path: Path) -> tuple[int, int]:
    """Equal for all symlinks and hard links to one file."""
    status = path.stat()
    return status.st_dev, status.st_ino
