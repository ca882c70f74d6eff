"""`nsp evaluate`."""

import json
from pathlib import Path
from typing import Any

import click

from nsp_runtime.cli.options import (
    EXISTING_FILE,
    method_options,
    model_option,
    organism_of_data_option,
    runtime_options,
    store_option,
)
from nsp_runtime.localization.config import LocalizationConfig
from nsp_runtime.localization.labels import Organism
from nsp_runtime.runtime.config import RuntimeConfig


@click.group()
def evaluate() -> None:
    """Score a model on labeled proteins."""


@evaluate.command("structure")
@click.argument("data", nargs=-1, required=True, type=EXISTING_FILE)
@model_option
@store_option
@runtime_options
def evaluate_structure(
    data: tuple[Path, ...], model: str, store: Path | None, settings: RuntimeConfig
) -> None:
    """Print NetSurfP's metrics for each file of DATA, as a line of JSON."""
    from nsp_runtime.training.structure.evaluate import evaluate_files

    for scores in evaluate_files(data, model, settings, store):
        click.echo(json.dumps(scores))


@evaluate.command("topology")
@click.argument("tables", nargs=-1, required=True, type=EXISTING_FILE)
@click.option(
    "--out-of-fold",
    is_flag=True,
    help="Predict each row with only the network that was trained without its fold.",
)
@model_option
@store_option
@runtime_options
def evaluate_topology(
    tables: tuple[Path, ...],
    out_of_fold: bool,
    model: str,
    store: Path | None,
    settings: RuntimeConfig,
) -> None:
    """Print TMbed's and SignalP's metrics for each of TABLES, as a line of JSON."""
    from nsp_runtime.training.topology.evaluate import evaluate_tables

    for scores in evaluate_tables(tables, model, settings, store, out_of_fold):
        click.echo(json.dumps(scores))


@evaluate.command("localization")
@click.argument("table", type=EXISTING_FILE)
@click.option("--split", default="test", help="The rows to score, if TABLE has splits.")
@organism_of_data_option
@method_options
@model_option
@store_option
@runtime_options
def evaluate_localization(
    table: Path,
    split: str,
    organism: Organism | None,
    model: str,
    store: Path | None,
    settings: RuntimeConfig,
    **options: Any,
) -> None:
    """Print LocTree's metrics for each domain in TABLE, as a line of JSON.

    Hits with a protein's own accession or sequence are excluded.
    """
    from nsp_runtime.training.localization.evaluate import evaluate_proteins, read_split

    proteins = read_split(table, split.lower(), organism)
    for scores in evaluate_proteins(
        proteins,
        LocalizationConfig(proteins[0].organism, **options),
        model,
        settings,
        store,
    ):
        click.echo(json.dumps(scores))
