"""Options that several commands have in common."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any, get_args

import click

from nsp_runtime.localization.labels import METHODS, ORGANISMS
from nsp_runtime.models import DEFAULT_MODEL, list_bundled_models
from nsp_runtime.runtime.config import Device, Precision, RuntimeConfig

EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
DIRECTORY_PATH = click.Path(file_okay=False, path_type=Path)
POSITIVE = click.IntRange(min=1)

Command = Callable[..., None]


def combine_options(
    *options: Callable[[Command], Command],
) -> Callable[[Command], Command]:
    """Return one decorator that adds `options`, in the given order."""

    def add_options(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return add_options


model_option = click.option(
    "--model",
    default=DEFAULT_MODEL,
    metavar="|".join([*list_bundled_models(), "DIRECTORY"]),
    help="A bundled model, or a model directory.",
)
store_option = click.option(
    "--store", type=DIRECTORY_PATH, help="An embedding store to read and extend."
)
threads_option = click.option(
    "--threads",
    type=POSITIVE,
    show_default="the allocated CPU cores",
    help="The number of worker threads.",
)
force_option = click.option(
    "--force", is_flag=True, help="Replace this command's earlier outputs."
)
strict_option = click.option(
    "--strict",
    is_flag=True,
    help="Fail if any record would be repaired, renamed or skipped.",
)
output_options = combine_options(
    click.option(
        "-o",
        "--output",
        type=DIRECTORY_PATH,
        required=True,
        help="The output directory.",
    ),
    force_option,
)
organism_of_data_option = click.option(
    "--organism",
    type=click.Choice(ORGANISMS, case_sensitive=False),
    help="The organism of proteins for which the file specifies none.",
)
reference_option = click.option(
    "--reference",
    type=DIRECTORY_PATH,
    show_default="the bundled reference",
    help="Proteins of known localization, from `nsp reference build`.",
)
database_option = click.option(
    "--profile-database",
    type=click.Path(path_type=Path),
    metavar="NAME",
    show_default="the reference",
    help="A BLAST+ protein database from which to compute PSI-BLAST profiles.",
)
method_options = combine_options(
    click.option(
        "--method",
        type=click.Choice(METHODS, case_sensitive=False),
        default="auto",
        help="auto combines homology and denovo. loctree3 and loctree2 are the "
        "published methods, and require NCBI BLAST+.",
    ),
    reference_option,
    database_option,
    click.option(
        "--profile-svms",
        type=DIRECTORY_PATH,
        show_default="the bundled SVMs",
        help="The SVMs for loctree3 and loctree2, from `nsp train profile-svms`.",
    ),
)


def runtime_options(command: Command) -> Command:
    """Add --device, --precision and --threads, passed as the argument `settings`."""

    @click.option(
        "--device",
        type=click.Choice(get_args(Device)),
        default="auto",
        envvar="NSP_DEVICE",
        show_envvar=True,
        help="auto selects a GPU if a usable one is present.",
    )
    @click.option(
        "--precision",
        type=click.Choice(get_args(Precision)),
        default="auto",
        help="auto is int8 on x86 CPUs and float16 on GPUs; exact is float32.",
    )
    @threads_option
    @wraps(command)
    def invoke_with_config(
        device: Device, precision: Precision, threads: int | None, **arguments: Any
    ) -> None:
        command(settings=RuntimeConfig(device, precision, threads), **arguments)

    return invoke_with_config
