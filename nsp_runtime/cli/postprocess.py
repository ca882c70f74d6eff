"""`nsp split`, `nsp merge`, `nsp extract` and `nsp compare`."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import get_args

import click

from nsp_runtime.cli.options import (
    EXISTING_FILE,
    POSITIVE,
    Command,
    combine_options,
    force_option,
    output_options,
    strict_option,
)
from nsp_runtime.postprocessing import LOCATION_NAMES, Region

_output_file_options = combine_options(
    click.option(
        "-o",
        "--output",
        type=click.Path(dir_okay=False, path_type=Path),
        required=True,
        help="The file to write.",
    ),
    force_option,
)


def _create_list_option(
    flag: str, name: str, choices: Sequence[str], help_text: str
) -> Callable[[Command], Command]:
    """An option that can be repeated, and whose values can be separated by commas."""
    choice = click.Choice(choices, case_sensitive=False)

    def parse_values(
        context: click.Context, option: click.Parameter, values: tuple[str, ...]
    ) -> tuple[str, ...]:
        items = (item.strip() for value in values for item in value.split(","))
        return tuple(
            dict.fromkeys(choice.convert(item, option, context) for item in items)
        )

    return click.option(
        flag,
        name,
        multiple=True,
        callback=parse_values,
        metavar="NAMES",
        help=f"{help_text} Separated by commas, from: {', '.join(choices)}.",
    )


@click.command(short_help="Split a FASTA file into chunks for a cluster.")
@click.argument("fasta", metavar="INPUT", type=EXISTING_FILE)
@output_options
@click.option(
    "--residues",
    type=POSITIVE,
    default=1_000_000,
    help="Approximate maximum number of residues per chunk.",
)
@click.option("--chunks", type=POSITIVE, help="Number of chunks; overrides --residues.")
@strict_option
def split(
    fasta: Path,
    output: Path,
    force: bool,
    residues: int,
    chunks: int | None,
    strict: bool,
) -> None:
    """Split INPUT into chunks of equal residue count, preserving the order.

    Records are repaired and renamed as in a run, so ids are unique across the chunks.
    """
    from nsp_runtime.postprocessing.split import split_fasta

    count = split_fasta(
        fasta,
        output,
        chunk_count=chunks,
        residues_per_chunk=residues,
        strict=strict,
        force=force,
    )
    click.echo(f"Chunks: {count:,}.", err=True)


@click.command(short_help="Merge the results of chunks.")
@click.argument(
    "parts", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path)
)
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    required=True,
    help="A directory if PARTS are directories, otherwise a file.",
)
@click.option(
    "--run-record",
    "record_paths",
    type=EXISTING_FILE,
    multiple=True,
    help="The run.json of a part, for files that were moved out of their run's "
    "directory. Repeat it for each part.",
)
@force_option
def merge(
    parts: tuple[Path, ...], output: Path, record_paths: tuple[Path, ...], force: bool
) -> None:
    """Merge PARTS in order: directories of runs, or result files of one format.

    The parts must have the same organism, method, model and reference. A repeated id
    gets a suffix, as in a single run. Reports and archives are not merged.
    """
    from nsp_runtime.postprocessing.merge.command import merge_results

    for notice in merge_results(parts, output, record_paths=record_paths, force=force):
        click.echo(f"nsp: renamed to {notice.id}: {notice.reason}", err=True)


@click.command(short_help="Write selected proteins or regions as FASTA.")
@click.argument("source", type=EXISTING_FILE)
@_output_file_options
@click.option(
    "--only",
    type=EXISTING_FILE,
    metavar="TABLE",
    help="Select the proteins in the id or accession column of TABLE or, without a "
    "header, in its first column.",
)
@_create_list_option(
    "--location",
    "locations",
    LOCATION_NAMES,
    "Select the rows of TABLE, a localization.tsv or summary.tsv, that have any of "
    "these as their class or among their locations.",
)
@click.option(
    "--min-reliability",
    type=click.IntRange(0, 100),
    default=0,
    help="Select the rows of TABLE that have at least this reliability.",
)
@_create_list_option(
    "--region",
    "regions",
    get_args(Region),
    "Instead of whole proteins, write the regions that are of all these types. No "
    "region includes a signal peptide.",
)
@click.option(
    "--cutoff",
    type=click.FloatRange(0, 1),
    show_default="0.5 for disorder, 0.25 for RSA",
    help="Minimum disorder probability of a disordered residue, or minimum RSA of an "
    "exposed one.",
)
@click.option(
    "--min-length",
    type=POSITIVE,
    show_default="10; 1 for mature and transmembrane",
    help="Minimum region length in residues, after joining.",
)
@click.option(
    "--max-gap",
    type=click.IntRange(min=0),
    default=0,
    help="Join regions that are at most this many residues apart.",
)
@click.option(
    "--whole",
    is_flag=True,
    help="Write each protein that has such a region, instead of the region.",
)
def extract(
    source: Path,
    output: Path,
    force: bool,
    only: Path | None,
    locations: tuple[str, ...],
    min_reliability: int,
    regions: tuple[Region, ...],
    cutoff: float | None,
    min_length: int | None,
    max_gap: int,
    whole: bool,
) -> None:
    """Write proteins or regions of SOURCE, a run's residues.tsv, as FASTA.

    Without --region, SOURCE may also be the FASTA input of the run. Every record
    that is skipped, repaired or renamed is reported on standard error.
    """
    from nsp_runtime.postprocessing.extract import ProteinFilter, extract_sequences
    from nsp_runtime.postprocessing.region_filter import RegionFilter

    if only is None and (locations or min_reliability):
        raise click.UsageError(
            "--location and --min-reliability require --only with a localization.tsv "
            "or summary.tsv"
        )
    region_filter = RegionFilter(regions, cutoff, min_length, max_gap, whole)
    count, notices = extract_sequences(
        source,
        output,
        protein_filter=ProteinFilter(only, locations, min_reliability)
        if only
        else None,
        region_filter=region_filter if regions else None,
        force=force,
    )
    for notice in notices:
        click.echo(f"nsp: {notice.action} {notice}", err=True)
    click.echo(f"Sequences: {count:,}.", err=True)


@click.command(short_help="Count the proteins per class in several proteomes.")
@click.argument("tables", nargs=-1, required=True, type=EXISTING_FILE)
@_output_file_options
@click.option(
    "--names",
    type=EXISTING_FILE,
    show_default="the tables' paths",
    help="A file with one column name per line.",
)
@click.option(
    "--min-reliability",
    type=click.IntRange(0, 100),
    default=0,
    help="Predictions below it are counted in the row 'less reliable'.",
)
@click.option(
    "--percent",
    is_flag=True,
    help="Write percentages of each proteome instead of counts.",
)
def compare(
    tables: tuple[Path, ...],
    output: Path,
    force: bool,
    names: Path | None,
    min_reliability: int,
    percent: bool,
) -> None:
    """Write a table with one row per class and one column per localization.tsv.

    Each protein is counted once under its class. Its further locations are counted in
    additional rows, such as 'also nucleus'.
    """
    from nsp_runtime.postprocessing.compare import compare_tables

    compare_tables(
        tables,
        output,
        names_path=names,
        min_reliability=min_reliability,
        percent=percent,
        force=force,
    )
