"""Versioned metadata and checksums."""

import hashlib

import msgspec
import pytest

from nsp_runtime.errors import ModelError
from nsp_runtime.io.metadata import read_directory_metadata, verify_file, write_metadata


class Metadata(msgspec.Struct):
    format_version: int
    name: str


def read_example(directory):
    return read_directory_metadata(
        directory, "index.json", Metadata, 1, option="--data", expected="a directory"
    )


def test_metadata_round_trips(tmp_path):
    write_metadata(tmp_path / "index.json", Metadata(1, "example"))
    assert read_example(tmp_path) == Metadata(1, "example")


def test_missing_metadata_error_names_option(tmp_path):
    with pytest.raises(ModelError, match=r"--data .* has no index\.json"):
        read_example(tmp_path)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{"format_version": 2}', "newer format version 2"),
        (b'{"format_version": 1}', "corrupt .*name"),
        (b'{"format_version": 1, "name": "\xff"}', "corrupt"),
    ],
)
def test_invalid_metadata_is_rejected(content, message, tmp_path):
    (tmp_path / "index.json").write_bytes(content)
    with pytest.raises(ModelError, match=message):
        read_example(tmp_path)


def test_changed_file_fails_verification(tmp_path):
    path, sha256 = tmp_path / "weights", hashlib.sha256(b"a").hexdigest()
    path.write_bytes(b"a")
    verify_file(path, sha256)
    path.write_bytes(b"b")
    with pytest.raises(ModelError, match="checksum"):
        verify_file(path, sha256)
