"""The hidden record of which files in a directory were written by which command."""

from collections.abc import Iterable
from pathlib import Path

import msgspec
from isal import isal_zlib

from nsp_runtime.errors import InputError

_BLOCK_SIZE = 2**20


class OwnedFile(msgspec.Struct, frozen=True):
    name: str
    """The POSIX path, relative to the directory of the record."""
    owners: tuple[str, ...]
    """Sorted. A file that covers several tasks, such as a report, has several."""
    crc32: int | None = None
    """None if the file is identified by its name alone."""

    def is_present(self, directory: Path) -> bool:
        """Whether `directory` contains this file, unmodified and not via a symlink."""
        path = directory / self.name
        return (
            path.is_file()
            and not Path(self.name).is_absolute()
            and path.resolve() == directory.resolve() / self.name
            and (self.crc32 is None or self.crc32 == compute_crc32(path))
        )


class _Record(msgspec.Struct, frozen=True):
    files: list[OwnedFile]


def read_owned_files(record_path: Path) -> list[OwnedFile]:
    try:
        return msgspec.json.decode(record_path.read_bytes(), type=_Record).files
    except msgspec.DecodeError as error:
        raise InputError(f"{record_path} is corrupt ({error}); delete it") from error


def write_owned_files(
    record_path: Path, files: Iterable[OwnedFile], staging_directory: Path
) -> None:
    staged_path = staging_directory / record_path.name
    staged_path.write_bytes(msgspec.json.encode(_Record(list(files))) + b"\n")
    staged_path.replace(record_path)


def compute_crc32(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(_BLOCK_SIZE):
            checksum = isal_zlib.crc32(block, checksum)
    return checksum
