"""`nsp structure`, `nsp localize` and `nsp annotate`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import click

from nsp_runtime.cli.options import (
    EXISTING_FILE,
    Command,
    combine_options,
    method_options,
    model_option,
    output_options,
    runtime_options,
    strict_option,
)
from nsp_runtime.localization.config import LocalizationConfig
from nsp_runtime.localization.labels import ORGANISMS
from nsp_runtime.runtime.config import DEFAULT_CACHE_GIGABYTES, RuntimeConfig
from nsp_runtime.sequences.notices import NOTICES_FILE
from nsp_runtime.task_registry import JOIN_SPECS, REPORT_SPECS, TASK_SPECS
from nsp_runtime.tasks.writer import MIN_RELIABILITY
from nsp_runtime.topology.spec import TOPOLOGY_SPEC

_INPUT_HELP = """INPUT is protein FASTA, a UniProt or GenPept flat file, or an annotated
genome: GenBank, EMBL, or GFF3 with its sequence. It may be compressed. For a genome,
--format genome writes each CDS with its predictions, for a genome browser."""
_LOCALIZATION_HELP = f"""{_INPUT_HELP}

The column `localization` has the primary class. A model with a multi-label head, such
as fast, also fills `locations` and `membrane_association`, and has the prokaryotic
class `cell wall`. `flags` marks sequences that are partial or unlike the training
proteins."""

_localization_options = combine_options(
    click.option(
        "--organism",
        type=click.Choice(ORGANISMS, case_sensitive=False),
        required=True,
        help="Excludes the compartments that the organism lacks. Mycobacteria have an "
        "outer membrane: use bacteria, not gram-positive.",
    ),
    click.option(
        "--organism-table",
        type=EXISTING_FILE,
        help="Two columns: a protein id or a contig, and its organism. Other proteins "
        "take --organism.",
    ),
    method_options,
    click.option(
        "--min-reliability",
        type=click.IntRange(0, 100),
        default=MIN_RELIABILITY,
        help="The threshold for go.tsv. Other files contain every prediction.",
    ),
)


def _create_prediction_options(
    task_names: Sequence[str], *task_options: Callable[[Command], Command]
) -> Callable[[Command], Command]:
    """Return the options of a command that offers the formats of `task_names`."""
    specs = [*(TASK_SPECS[name] for name in task_names), TOPOLOGY_SPEC]
    task_formats = (name for spec in specs for name in spec.formats)
    format_names = [*dict.fromkeys([*task_formats, *JOIN_SPECS]), *REPORT_SPECS]
    format_choice = click.Choice(format_names, case_sensitive=False)

    def parse_formats(
        context: click.Context, option: click.Parameter, values: tuple[str, ...]
    ) -> list[str]:
        names = ",".join(values).split(",")
        return [format_choice.convert(name.strip(), option, context) for name in names]

    return combine_options(
        click.argument(
            "input_argument", metavar="INPUT", type=EXISTING_FILE, required=False
        ),
        click.option(
            "-i",
            "--input",
            "input_option",
            type=EXISTING_FILE,
            help="An alternative to INPUT.",
        ),
        output_options,
        *task_options,
        click.option(
            "--format",
            "format_names",
            multiple=True,
            default=["tsv"],
            callback=parse_formats,
            metavar=",".join(format_names),
            help="One or more output formats, separated by commas.",
        ),
        model_option,
        runtime_options,
        click.option(
            "--cache",
            # Not validated here: an unusable cache must not fail the run.
            type=click.Path(readable=False, path_type=Path),
            metavar="DIRECTORY",
            envvar="NSP_CACHE",
            show_envvar=True,
            help="Store and reuse results. An interrupted run resumes from the cache.",
        ),
        click.option(
            "--cache-size",
            type=click.FloatRange(0, 1e6, min_open=True),
            default=DEFAULT_CACHE_GIGABYTES,
            metavar="GB",
            envvar="NSP_CACHE_SIZE",
            show_envvar=True,
            help="Above this size, the least recently used results are evicted.",
        ),
        strict_option,
    )


@click.command(
    short_help="Predict structure features for every residue.", epilog=_INPUT_HELP
)
@_create_prediction_options(["structure"])
def structure(**options: Any) -> None:
    """Predict secondary structure, accessibility, disorder and backbone angles.

    The bundled models also predict signal peptides and membrane topology.
    """
    _run_prediction({"structure": {}}, **options)


@click.command(
    short_help="Predict subcellular localization.", epilog=_LOCALIZATION_HELP
)
@_create_prediction_options(["localization"], _localization_options)
def localize(**options: Any) -> None:
    """Predict each protein's subcellular locations, with GO terms and evidence."""
    task_options = {"localization": _pop_localization_options(options)}
    _run_prediction(task_options, **options)


@click.command(
    short_help="Predict structure and localization.", epilog=_LOCALIZATION_HELP
)
@_create_prediction_options(["structure", "localization"], _localization_options)
def annotate(**options: Any) -> None:
    """Run `structure` and `localize` with one pass of the encoder.

    summary.tsv joins each protein's structure, signal peptide, membrane topology and
    locations in one row.
    """
    task_options = {"structure": {}, "localization": _pop_localization_options(options)}
    _run_prediction(task_options, **options)


def _pop_localization_options(options: dict[str, Any]) -> dict[str, Any]:
    return {field.name: options.pop(field.name) for field in fields(LocalizationConfig)}


def _run_prediction(
    task_options: Mapping[str, Mapping[str, Any]],
    *,
    input_argument: Path | None,
    input_option: Path | None,
    output: Path,
    force: bool,
    format_names: list[str],
    model: str,
    settings: RuntimeConfig,
    cache: Path | None,
    cache_size: float,
    strict: bool,
    min_reliability: int = MIN_RELIABILITY,
) -> None:
    input_path = input_argument or input_option
    if input_path is None or (input_argument and input_option):
        raise click.UsageError("expected one input file, as either INPUT or --input")

    from nsp_runtime.sequences.loading import load_sequences

    with load_sequences(input_path, strict) as database:
        # Imported after validation, so that invalid input is rejected without torch.
        from nsp_runtime.pipeline.output import write_results
        from nsp_runtime.pipeline.predictor import Predictor

        with Predictor(
            model, cache=cache, cache_size=cache_size, **asdict(settings)
        ) as predictor:
            record = write_results(
                predictor.create_run(predictor.create_tasks(task_options), database),
                output,
                format_names,
                input_path=input_path,
                min_reliability=min_reliability,
                force=force,
            )
    counts = record.counts
    summary = f"Proteins: {counts.proteins:,}. Residues: {counts.residues:,}."
    if counts.notices:
        summary += f" Notices: {counts.notices:,}, in {NOTICES_FILE}."
    click.echo(summary, err=True)
