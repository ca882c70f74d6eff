"""`nsp train`."""

from pathlib import Path
from typing import Any

import click

from nsp_runtime.cli.options import (
    DIRECTORY_PATH,
    EXISTING_FILE,
    POSITIVE,
    combine_options,
    database_option,
    model_option,
    organism_of_data_option,
    output_options,
    reference_option,
    runtime_options,
    threads_option,
)
from nsp_runtime.localization.labels import Organism
from nsp_runtime.runtime.config import RuntimeConfig
from nsp_runtime.tasks.residue_head.config import HEAD_PRESETS
from nsp_runtime.training.config import TRAINING_PRESETS, LossWeights

_LOSS_NAMES = LossWeights.__struct_fields__

_store_option = click.option(
    "--store",
    "store_directory",
    type=DIRECTORY_PATH,
    show_default="the device's memory",
    help="Directory for embeddings and checkpoints, from which an interrupted run "
    "resumes.",
)
_layer_option = click.option(
    "--layer",
    "layers",
    type=POSITIVE,
    multiple=True,
    help="Encoder layer that the head reads. Repeat it for several layers.",
)
_dropout_option = click.option(
    "--dropout", type=click.FloatRange(0, 1, max_open=True), help="Dropout probability."
)
_optimizer_options = combine_options(
    click.option("--epochs", type=POSITIVE, help="Number of passes over the data."),
    click.option(
        "--averaged-epochs",
        type=click.IntRange(min=0),
        help="Number of final epochs over which the weights are averaged.",
    ),
    click.option(
        "--learning-rate",
        type=click.FloatRange(0, min_open=True),
        help="Peak learning rate of AdamW.",
    ),
    click.option(
        "--weight-decay", type=click.FloatRange(0), help="AdamW weight decay."
    ),
    click.option("--seed", type=int, help="Seed of initialization and shuffling."),
)
_batch_size_option = click.option(
    "--batch-size", type=POSITIVE, help="Number of proteins per batch."
)
_svm_data_options = combine_options(
    click.option(
        "--sample",
        type=POSITIVE,
        show_default="all",
        help="Number of proteins to train SVMs on, with the class frequencies of the "
        "calibration split.",
    ),
    organism_of_data_option,
    reference_option,
)


@click.group()
def train() -> None:
    """Train a head on labeled proteins."""


@train.command("structure")
@click.argument("data", nargs=-1, required=True, type=EXISTING_FILE)
@click.option(
    "--valid",
    "valid_path",
    type=EXISTING_FILE,
    show_default="a random 5% of DATA",
    help="Chains for early stopping and calibration.",
)
@click.option(
    "--like",
    "base_model",
    metavar="MODEL",
    help="Use the encoder, layers, head and training configuration of this model.",
)
@click.option(
    "--trunk",
    "encoder_source",
    help="The encoder, ESM-2 or ESM-1b: a Hugging Face name or directory, or a "
    "fair-esm checkpoint. one-hot is the baseline without a language model.",
)
@_layer_option
@_store_option
@output_options
@click.option(
    "--head",
    "head_preset",
    type=click.Choice(list(HEAD_PRESETS)),
    show_default="narrow",
    help="Head architecture.",
)
@_dropout_option
@click.option(
    "--recipe",
    "training_preset",
    type=click.Choice(list(TRAINING_PRESETS)),
    help="Training configuration. Each of the next eight options overrides one value.",
)
@_optimizer_options
@click.option(
    "--patience",
    type=POSITIVE,
    help="Stop after this many epochs without a lower validation loss.",
)
@click.option("--batch-residues", type=POSITIVE, help="Padded residues per batch.")
@click.option(
    "--loss-weight",
    "loss_weights",
    type=(click.Choice(_LOSS_NAMES), click.FloatRange(0)),
    metavar="OUTPUT WEIGHT",
    multiple=True,
    help=f"OUTPUT is one of: {', '.join(_LOSS_NAMES)}. Repeat it for several outputs.",
)
@runtime_options
def train_structure(
    data: tuple[Path, ...],
    valid_path: Path | None,
    base_model: str | None,
    encoder_source: str | None,
    layers: tuple[int, ...],
    store_directory: Path | None,
    output: Path,
    force: bool,
    head_preset: str | None,
    dropout: float | None,
    training_preset: str | None,
    loss_weights: tuple[tuple[str, float], ...],
    settings: RuntimeConfig,
    **overrides: Any,
) -> None:
    """Train a structure head on DATA: labeled chains, as JSON Lines or .npz."""
    from nsp_runtime.runtime.device import ExecutionContext
    from nsp_runtime.training.structure.spec import TrainingSpec
    from nsp_runtime.training.structure.train import train_structure

    spec = TrainingSpec.from_options(
        base_model,
        encoder_source,
        layers,
        head_preset,
        dropout,
        training_preset,
        loss_weights,
        overrides,
    )
    train_structure(
        data,
        valid_path,
        output,
        spec=spec,
        store_directory=store_directory,
        context=ExecutionContext.from_config(settings),
        force=force,
    )


@train.command("topology")
@click.argument("table", type=EXISTING_FILE)
@output_options
@model_option
@_layer_option
@_store_option
@_optimizer_options
@_batch_size_option
@runtime_options
def train_topology(
    table: Path,
    output: Path,
    force: bool,
    model: str,
    layers: tuple[int, ...],
    store_directory: Path | None,
    settings: RuntimeConfig,
    **overrides: Any,
) -> None:
    """Copy a model, with a topology head that is trained on TABLE.

    The defaults are the settings of the model's own topology head.
    """
    from nsp_runtime.models.directory import ModelDirectory
    from nsp_runtime.runtime.device import ExecutionContext
    from nsp_runtime.training.topology.train import train_topology

    train_topology(
        table,
        output,
        base=ModelDirectory.from_name_or_path(model),
        layers=layers,
        overrides=overrides,
        store_directory=store_directory,
        context=ExecutionContext.from_config(settings),
        force=force,
    )


@train.command("localization")
@click.argument("table", type=EXISTING_FILE)
@output_options
@model_option
@_store_option
@_svm_data_options
@_layer_option
@click.option("--hidden-size", type=POSITIVE, help="Channels of the attention head.")
@_dropout_option
@_optimizer_options
@_batch_size_option
@runtime_options
def train_localization(
    table: Path,
    output: Path,
    force: bool,
    model: str,
    store_directory: Path | None,
    sample: int | None,
    organism: Organism | None,
    reference: Path | None,
    layers: tuple[int, ...],
    settings: RuntimeConfig,
    **overrides: Any,
) -> None:
    """Copy a model, with a localization head that is trained on TABLE.

    A table with the column `classes` trains the multi-label attention head, which needs
    thousands of proteins. A table with the column `label` trains single-label SVMs.
    The options from --layer to --batch-size apply to the attention head.
    """
    from nsp_runtime.localization.reference.database import ReferenceDatabase
    from nsp_runtime.models.directory import ModelDirectory
    from nsp_runtime.runtime.device import ExecutionContext
    from nsp_runtime.training.localization import fold_table
    from nsp_runtime.training.localization.dataset import Splits
    from nsp_runtime.training.localization.train_attention import train_attention_head
    from nsp_runtime.training.localization.train_svms import train_svm_head

    arguments: dict[str, Any] = {
        "base": ModelDirectory.from_name_or_path(model),
        "reference": ReferenceDatabase.from_directory(reference),
        "store_directory": store_directory,
        "context": ExecutionContext.from_config(settings),
        "force": force,
    }
    if fold_table.is_fold_table(table):
        if sample:
            raise click.UsageError(f"--sample needs the column `label` in {table}")
        examples = fold_table.read_fold_examples(table, organism)
        train_attention_head(
            table,
            output,
            examples=examples,
            layers=layers,
            overrides=overrides,
            **arguments,
        )
    elif layers or any(value is not None for value in overrides.values()):
        raise click.UsageError(
            f"the attention head's options need the column `classes` in {table}"
        )
    else:
        train_svm_head(Splits.from_table(table, organism, sample), output, **arguments)


@train.command("profile-svms")
@click.argument("table", type=EXISTING_FILE)
@output_options
@click.option(
    "--store",
    "store_directory",
    type=DIRECTORY_PATH,
    required=True,
    help="Directory for PSI-BLAST profiles, from which an interrupted run resumes.",
)
@_svm_data_options
@database_option
@threads_option
def train_profile_svms(
    table: Path,
    output: Path,
    force: bool,
    store_directory: Path,
    sample: int | None,
    organism: Organism | None,
    reference: Path | None,
    profile_database: Path | None,
    threads: int | None,
) -> None:
    """Train the SVMs of the methods loctree3 and loctree2 on TABLE."""
    from nsp_runtime.localization.reference.database import ReferenceDatabase
    from nsp_runtime.runtime.resources import get_allocated_cpu_count
    from nsp_runtime.training.localization.dataset import Splits
    from nsp_runtime.training.localization.train_profile_svms import train_profile_svms

    train_profile_svms(
        Splits.from_table(table, organism, sample),
        output,
        reference=ReferenceDatabase.from_directory(reference),
        profile_database=profile_database,
        store_directory=store_directory,
        thread_count=threads or get_allocated_cpu_count(),
        force=force,
    )
