"""`nsp reference`."""

from pathlib import Path

import click

from nsp_runtime.cli.options import (
    EXISTING_FILE,
    organism_of_data_option,
    output_options,
)
from nsp_runtime.localization.labels import Organism


@click.group()
def reference() -> None:
    """Manage reference databases for homology search."""


@reference.command("build")
@click.argument("source", type=EXISTING_FILE)
@output_options
@organism_of_data_option
@click.option(
    "--extend",
    metavar="embedded|DIRECTORY",
    help="Include this reference's entries. SOURCE overrides identical sequences.",
)
@click.option(
    "--experimental",
    is_flag=True,
    help="Treat the labels in SOURCE as experimental where no evidence column applies.",
)
def run_reference_build(
    source: Path,
    output: Path,
    force: bool,
    organism: Organism | None,
    extend: str | None,
    experimental: bool,
) -> None:
    """Build a reference database from SOURCE, plain or compressed.

    SOURCE is a Swiss-Prot flat file, a UniProt TSV download, a labeled table, or FASTA
    with headers such as '>P1 secreted'. A UniProt entry is kept if it has a single
    localization with experimental evidence.
    """
    from nsp_runtime.localization.reference.build import build_reference
    from nsp_runtime.localization.reference.database import ReferenceDatabase
    from nsp_runtime.sequences.notices import NOTICES_FILE

    base_reference = None
    if extend:
        directory = None if extend == "embedded" else extend
        base_reference = ReferenceDatabase.from_directory(directory, "--extend")
    entry_counts, notice_count = build_reference(
        source,
        output,
        organism=organism,
        experimental=experimental,
        extend=base_reference,
        force=force,
    )
    parts = [f"{domain.title()}: {count:,}." for domain, count in entry_counts.items()]
    if notice_count:
        parts.append(f"Notices: {notice_count:,}, in {NOTICES_FILE}.")
    click.echo(" ".join(parts), err=True)
