"""Verification of an encoder's files against its entry in a manifest.

The SHA-256 identifies the weights, and is verified when they are downloaded or
installed. A run verifies every byte against a CRC-32, which is up to 25 times as fast
and detects corruption and replacement, but not a deliberately constructed collision.
"""

import zlib
from pathlib import Path

from nsp_runtime.encoder.checkpoint import find_weights_file
from nsp_runtime.encoder.config import (
    PUBLISHED_CRC32S,
    EncoderEntry,
    get_expected_config,
)
from nsp_runtime.encoder.config_file import HUB_CONFIG, check_config_file
from nsp_runtime.io.metadata import verify_file
from nsp_runtime.io.ownership import compute_crc32


def compute_encoder_crc32(encoder_path: Path, sha256: str) -> int:
    """Return `EncoderEntry.crc32` for weights whose SHA-256 is `sha256`.

    The suffix invalidates the value in an entry whose `sha256` is edited.
    """
    return zlib.crc32(sha256.encode(), compute_crc32(find_weights_file(encoder_path)))


def verify_encoder(
    entry: EncoderEntry, encoder_path: Path, *, require_sha256: bool = False
) -> None:
    """Raise `ModelError` unless the weights and the configuration match `entry`."""
    if require_sha256 or not _has_expected_crc32(entry, encoder_path):
        verify_file(find_weights_file(encoder_path), entry.sha256)
    expected_config = get_expected_config(entry)
    # A fair-esm checkpoint file contains its configuration, so the checksum covers it.
    if expected_config and encoder_path.is_dir():
        check_config_file(
            encoder_path / HUB_CONFIG, expected_config, "the model was trained with"
        )


def _has_expected_crc32(entry: EncoderEntry, encoder_path: Path) -> bool:
    expected_crc32 = PUBLISHED_CRC32S.get(entry.sha256, entry.crc32)
    return expected_crc32 is not None and expected_crc32 == compute_encoder_crc32(
        encoder_path, entry.sha256
    )
