"""The manifest of a model directory.

Every top-level key other than `format_version`, `name` and `trunk` is a head entry.
Entries stay undecoded here: each task decodes its own, and an entry that this version
does not know is written back unchanged.
"""

from pathlib import Path
from typing import Any, Self

import msgspec
from msgspec import Struct, field
from msgspec.structs import fields, replace

from nsp_runtime.encoder.config import EncoderEntry
from nsp_runtime.io.metadata import read_metadata

FORMAT_VERSION = 1
MANIFEST = "manifest.json"


class HeadEntry(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The keys that all head entries have. Each task subclasses it."""

    sha256: str
    """Checksum of the head's weights file, `<head name>.safetensors`."""
    layers: tuple[int, ...] | None = None
    """Encoder layers that the head reads, in order. None means `trunk.layers`."""


class Manifest(Struct, frozen=True, kw_only=True):
    name: str
    encoder: EncoderEntry
    heads: dict[str, Any] = {}
    """Undecoded JSON values, keyed by task name."""

    def replace_head(self, head_name: str, entry: HeadEntry) -> Self:
        """Return a copy in which `entry` is the head named `head_name`."""
        return replace(self, heads=self.heads | {head_name: msgspec.to_builtins(entry)})


class _Header(Struct):
    format_version: int
    name: str
    encoder: EncoderEntry = field(name="trunk")


def read_manifest(model_directory: Path) -> Manifest:
    path = model_directory / MANIFEST
    header = read_metadata(path, _Header, FORMAT_VERSION)
    header_keys = {header_field.encode_name for header_field in fields(_Header)}
    heads = {
        key: value
        for key, value in msgspec.json.decode(path.read_bytes()).items()
        if key not in header_keys and value is not None
    }
    return Manifest(name=header.name, encoder=header.encoder, heads=heads)


def write_manifest(model_directory: Path, manifest: Manifest) -> None:
    header = _Header(FORMAT_VERSION, manifest.name, manifest.encoder)
    content = msgspec.json.encode(msgspec.to_builtins(header) | manifest.heads)
    (model_directory / MANIFEST).write_bytes(msgspec.json.format(content) + b"\n")
