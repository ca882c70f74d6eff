"""`nsp models`."""

from pathlib import Path

import click

from nsp_runtime.cli.options import EXISTING_FILE, output_options
from nsp_runtime.models import BUNDLED_MODELS_DIRECTORY, list_bundled_models


@click.group()
def models() -> None:
    """List, install and import models."""


@models.command("list")
def list_models() -> None:
    """Print the bundled models and their encoders."""
    from nsp_runtime.models.manifest import read_manifest

    for name in list_bundled_models():
        manifest = read_manifest(BUNDLED_MODELS_DIRECTORY / name)
        click.echo(f"{name}\t{manifest.encoder.name}")


@models.command("install")
@click.argument("model")
@output_options
def install_model(model: str, output: Path, force: bool) -> None:
    """Copy MODEL and its encoder to a directory that works offline."""
    from nsp_runtime.io.atomic import open_atomic_directory
    from nsp_runtime.models.directory import MODEL_FILES, ModelDirectory

    source = ModelDirectory.from_name_or_path(model)
    encoder_path = source.manifest.encoder.path
    inputs = [source.path, source.path / encoder_path if encoder_path else None]
    with open_atomic_directory(
        output, MODEL_FILES, force, owner="model", inputs=inputs, repair=True
    ) as staging_directory:
        source.copy_to(staging_directory, include_encoder=True)


@models.command("import")
@click.argument("checkpoint", type=EXISTING_FILE)
@output_options
def import_model(checkpoint: Path, output: Path, force: bool) -> None:
    """Convert CHECKPOINT, NetSurfP-3.0's nsp3.pth, to a model directory."""
    from nsp_runtime.io.atomic import open_atomic_directory
    from nsp_runtime.models.directory import MODEL_FILES
    from nsp_runtime.structure.netsurfp_import import import_netsurfp

    with open_atomic_directory(
        output, MODEL_FILES, force, owner="model", inputs=[checkpoint], repair=True
    ) as staging_directory:
        import_netsurfp(checkpoint, staging_directory, output.resolve().name)
