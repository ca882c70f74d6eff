"""Versioned JSON metadata and SHA-256 verification for stored directories."""

import hashlib
from pathlib import Path

import msgspec

from nsp_runtime.errors import ModelError


class _VersionedMetadata(msgspec.Struct):
    format_version: int


def read_directory_metadata[Metadata](
    directory: Path,
    file_name: str,
    metadata_type: type[Metadata],
    max_version: int,
    *,
    option: str,
    expected: str,
) -> Metadata:
    """Read the file `file_name` of a `directory` that the user gave as `option`.

    `expected` completes the error for a missing file, for example "a directory from
    `nsp reference build`" with the `option` "--reference".
    """
    if not (directory / file_name).is_file():
        cause = f"has no {file_name}" if directory.exists() else "does not exist"
        raise ModelError(f"{option} {directory} {cause}; expected {expected}")
    return read_metadata(directory / file_name, metadata_type, max_version)


def read_metadata[Metadata](
    path: Path, metadata_type: type[Metadata], max_version: int
) -> Metadata:
    content = path.read_bytes()
    try:
        version = msgspec.json.decode(content, type=_VersionedMetadata).format_version
        check_format_version(path, version, max_version)
        return msgspec.json.decode(content, type=metadata_type)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise ModelError(f"{path} is corrupt ({error}); reinstall it") from error


def check_format_version(path: Path, version: int, max_version: int) -> None:
    if version > max_version:
        raise ModelError(
            f"{path} has the newer format version {version}, and this version of nsp "
            f"reads up to {max_version}; upgrade nsp"
        )


def write_metadata(path: Path, metadata: msgspec.Struct) -> None:
    path.write_bytes(msgspec.json.format(msgspec.json.encode(metadata)) + b"\n")


def compute_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def verify_file(path: Path, sha256: str) -> None:
    if (actual_sha256 := compute_sha256(path)) != sha256:
        # The resolved path, because Hugging Face's cache would restore a deleted
        # symlink to the same corrupt file.
        raise ModelError(
            f"{path.resolve()} is corrupt or was replaced (checksum "
            f"{actual_sha256[:12]}, expected {sha256[:12]}); delete and reinstall it"
        )
