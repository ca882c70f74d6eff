"""`nsp dataset`."""

from pathlib import Path

import click

from nsp_runtime.cli.options import EXISTING_FILE, output_options, threads_option
from nsp_runtime.errors import NspError


@click.command("dataset", short_help="Label structures for training or evaluation.")
@click.argument("structures", nargs=-1, required=True, type=EXISTING_FILE)
@output_options
@threads_option
def dataset(
    structures: tuple[Path, ...], output: Path, force: bool, threads: int | None
) -> None:
    """Label each protein chain of STRUCTURES with DSSP, and write chains.jsonl.

    STRUCTURES are mmCIF or PDB files, plain or compressed. Requires DSSP 4 and the
    extra `dataset`.
    """
    try:
        from nsp_runtime.training.structure.labeling import write_dataset
    except ModuleNotFoundError as error:
        raise NspError(
            f"nsp dataset requires the package {error.name}; install it with "
            "`pip install 'nsp-runtime[dataset]'`"
        ) from error

    chain_count = write_dataset(structures, output, threads, force)
    click.echo(f"Chains: {chain_count:,}.", err=True)
