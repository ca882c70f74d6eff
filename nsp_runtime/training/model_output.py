"""The model directory that a training command writes."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path

from msgspec.structs import replace

from nsp_runtime.io.atomic import open_atomic_directory
from nsp_runtime.io.metadata import compute_sha256
from nsp_runtime.models.directory import MODEL_FILES, ModelDirectory
from nsp_runtime.models.manifest import HeadEntry, Manifest, write_manifest


def open_model_output(
    output_directory: Path, force: bool, inputs: Iterable[Path | None]
) -> AbstractContextManager[Path]:
    """Yield the staging directory of a model."""
    return open_atomic_directory(
        output_directory, MODEL_FILES, force, owner="model", inputs=inputs, repair=True
    )


def copy_base_model(base: ModelDirectory, staging_directory: Path) -> Manifest:
    return base.copy_to(staging_directory, include_encoder=base.contains_encoder)


def write_trained_manifest(
    staging_directory: Path, manifest: Manifest, head_name: str, entry: HeadEntry
) -> None:
    """The model is named after the directory that contains `staging_directory`."""
    manifest = replace(manifest, name=staging_directory.resolve().parent.name)
    write_manifest(staging_directory, manifest.replace_head(head_name, entry))


def describe_file(path: Path) -> dict[str, str]:
    return {"name": path.name, "sha256": compute_sha256(path)}
