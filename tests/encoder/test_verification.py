"""Verification of an encoder's weights by CRC-32 and by SHA-256."""

import os
import zlib

import pytest
from msgspec.structs import replace

from nsp_runtime import ModelError
from nsp_runtime.encoder import verification
from nsp_runtime.encoder.config import PUBLISHED_CRC32S
from nsp_runtime.encoder.loading import create_encoder_entry
from nsp_runtime.encoder.verification import compute_encoder_crc32, verify_encoder
from nsp_runtime.models.directory import ModelDirectory


@pytest.fixture
def entry(esm1b_directory):
    return create_encoder_entry(str(esm1b_directory), [])


@pytest.fixture
def hashed_paths(monkeypatch):
    """The files whose SHA-256 was verified."""
    paths, verify_file = [], verification.verify_file

    def record_and_verify(path, sha256):
        paths.append(path)
        verify_file(path, sha256)

    monkeypatch.setattr(verification, "verify_file", record_and_verify)
    return paths


def flip_bit(path, fraction):
    """Flip one bit at `fraction` of the file, and keep its size and its mtime."""
    status, content = path.stat(), bytearray(path.read_bytes())
    content[round(fraction * (len(content) - 1))] ^= 1
    path.write_bytes(content)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def test_entry_records_crc32_of_weights_and_sha256(entry, esm1b_directory):
    content = (esm1b_directory / "model.safetensors").read_bytes()
    assert entry.crc32 == zlib.crc32(content + entry.sha256.encode())


def test_matching_crc32_skips_sha256(entry, esm1b_directory, hashed_paths):
    verify_encoder(entry, esm1b_directory)
    assert hashed_paths == []


@pytest.mark.parametrize("crc32", [None, 0])
def test_missing_or_stale_crc32_falls_back_to_sha256(
    crc32, entry, esm1b_directory, hashed_paths
):
    verify_encoder(replace(entry, crc32=crc32), esm1b_directory)
    assert hashed_paths == [esm1b_directory / "model.safetensors"]


@pytest.mark.parametrize("has_crc32", [True, False])
@pytest.mark.parametrize("fraction", [0, 0.5, 1])
def test_flipped_bit_is_detected(fraction, has_crc32, entry, esm1b_directory):
    flip_bit(esm1b_directory / "model.safetensors", fraction)
    entry = entry if has_crc32 else replace(entry, crc32=None)
    with pytest.raises(ModelError, match="is corrupt or was replaced"):
        verify_encoder(entry, esm1b_directory)


def test_edited_sha256_is_detected(entry, esm1b_directory):
    with pytest.raises(ModelError, match="expected 000000000000"):
        verify_encoder(replace(entry, sha256="0" * 64), esm1b_directory)


def test_required_sha256_detects_crc32_collision(entry, esm1b_directory):
    flip_bit(esm1b_directory / "model.safetensors", 1)
    entry = replace(entry, crc32=compute_encoder_crc32(esm1b_directory, entry.sha256))
    with pytest.raises(ModelError, match="is corrupt or was replaced"):
        verify_encoder(entry, esm1b_directory, require_sha256=True)


@pytest.mark.parametrize(
    "name",
    [
        "tiny",
        pytest.param("fast", marks=pytest.mark.large_model),
        pytest.param("accurate", marks=pytest.mark.large_model),
    ],
)
def test_bundled_encoder_matches_published_crc32(name, hashed_paths):
    model = ModelDirectory.from_name_or_path(name)
    entry = replace(model.manifest.encoder, crc32=None)
    verify_encoder(entry, model.resolve_encoder_path())
    assert hashed_paths == []


@pytest.mark.parametrize("name", ["tiny", "fast", "accurate"])
def test_bundled_encoder_has_published_crc32(name):
    entry = ModelDirectory.from_name_or_path(name).manifest.encoder
    assert entry.sha256 in PUBLISHED_CRC32S
