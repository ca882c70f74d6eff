"""A model directory: a manifest, the heads' weights and, optionally, the encoder."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import msgspec
from msgspec.structs import replace

from nsp_runtime.encoder.checkpoint import find_weights_file, open_checkpoint
from nsp_runtime.encoder.config import EncoderEntry, get_expected_config
from nsp_runtime.encoder.config_file import HUB_CONFIG
from nsp_runtime.encoder.loading import ENCODER_SUBDIRECTORY, resolve_encoder_path
from nsp_runtime.encoder.verification import compute_encoder_crc32, verify_encoder
from nsp_runtime.errors import ModelError
from nsp_runtime.io.metadata import verify_file
from nsp_runtime.models import BUNDLED_MODELS_DIRECTORY, list_bundled_models
from nsp_runtime.models.manifest import (
    MANIFEST,
    HeadEntry,
    Manifest,
    read_manifest,
    write_manifest,
)

MODEL_FILES = (ENCODER_SUBDIRECTORY, MANIFEST)
"""The content of a model directory apart from the heads' weights."""


def get_weights_path(model_directory: Path, head_name: str) -> Path:
    path = model_directory / f"{head_name}.safetensors"
    if path.parent != model_directory:
        raise ModelError(
            f"invalid head name {head_name!r} in {model_directory / MANIFEST}; a head "
            "name must not contain a directory"
        )
    return path


@dataclass(frozen=True)
class ModelDirectory:
    path: Path
    manifest: Manifest

    @classmethod
    def from_name_or_path(cls, model: str | Path) -> Self:
        """Open a bundled model by its name, or any other model by its directory."""
        bundled_names = list_bundled_models()
        path = (
            BUNDLED_MODELS_DIRECTORY / model if model in bundled_names else Path(model)
        )
        if not (path / MANIFEST).is_file():
            raise ModelError(
                f"invalid model {str(model)!r}; expected {', '.join(bundled_names)} or "
                f"a directory that contains {MANIFEST}"
            )
        return cls(path, read_manifest(path))

    @property
    def contains_encoder(self) -> bool:
        return self.manifest.encoder.path == ENCODER_SUBDIRECTORY

    def resolve_encoder_path(self) -> Path:
        return resolve_encoder_path(self.manifest.encoder, self.path)

    def get_head_entry[Entry: HeadEntry](
        self, head_name: str, entry_type: type[Entry]
    ) -> Entry:
        """Decode the manifest entry of the head `head_name` as `entry_type`."""
        if head_name not in self.manifest.heads:
            raise ModelError(
                f"model {self.manifest.name!r} has no {head_name} head; train one with "
                f"`nsp train {head_name}`, or choose another model"
            )
        try:
            return msgspec.convert(self.manifest.heads[head_name], entry_type)
        except msgspec.ValidationError as error:
            raise ModelError(
                f"{self.path / MANIFEST} has an invalid {head_name} entry ({error}); "
                "reinstall the model, or upgrade nsp"
            ) from error

    def get_head_layers(self, head_name: str) -> tuple[int, ...]:
        """Return the encoder layers that the head reads, in its input order."""
        entry = self.get_head_entry(head_name, HeadEntry)
        return entry.layers or self.manifest.encoder.layers

    def get_head_input_size(self, head_name: str) -> int:
        """Return the width of the concatenated hidden states that the head reads."""
        config = (
            get_expected_config(self.manifest.encoder)
            or open_checkpoint(self.resolve_encoder_path()).config
        )
        return config.hidden_size * len(self.get_head_layers(head_name))

    def verify_head_weights(self, head_name: str) -> Path:
        """Return the path of the head's weights file after verifying its checksum."""
        path = get_weights_path(self.path, head_name)
        verify_file(path, self.get_head_entry(head_name, HeadEntry).sha256)
        return path

    def copy_to(self, output_directory: Path, include_encoder: bool) -> Manifest:
        """Copy the manifest and all heads, including those of unknown tasks."""
        manifest = self.manifest
        for head_name, entry in manifest.heads.items():
            path = get_weights_path(self.path, head_name)
            if isinstance(entry, dict) and "sha256" in entry:
                verify_file(path, entry["sha256"])
            if path.exists():
                shutil.copyfile(path, output_directory / path.name)
        if include_encoder:
            manifest = replace(manifest, encoder=self._copy_encoder(output_directory))
        write_manifest(output_directory, manifest)
        return manifest

    def _copy_encoder(self, output_directory: Path) -> EncoderEntry:
        """Verify and copy the encoder, and return the entry of the copy."""
        entry, encoder_path = self.manifest.encoder, self.resolve_encoder_path()
        verify_encoder(entry, encoder_path, require_sha256=True)
        crc32 = compute_encoder_crc32(encoder_path, entry.sha256)
        destination = output_directory / ENCODER_SUBDIRECTORY
        if encoder_path.is_file():
            shutil.copyfile(encoder_path, destination)
        else:
            destination.mkdir()
            for path in (encoder_path / HUB_CONFIG, find_weights_file(encoder_path)):
                shutil.copyfile(path, destination / path.name)
        return replace(entry, path=ENCODER_SUBDIRECTORY, crc32=crc32)
