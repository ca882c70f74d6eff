"""The `nsp` command group."""

import click

from nsp_runtime import __version__
from nsp_runtime.cli.dataset import dataset
from nsp_runtime.cli.evaluate import evaluate
from nsp_runtime.cli.models import models
from nsp_runtime.cli.postprocess import compare, extract, merge, split
from nsp_runtime.cli.predict import annotate, localize, structure
from nsp_runtime.cli.reference import reference
from nsp_runtime.cli.train import train


@click.group(
    commands=[
        structure,
        localize,
        annotate,
        split,
        merge,
        extract,
        compare,
        models,
        reference,
        dataset,
        train,
        evaluate,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(__version__, message="%(version)s")
def nsp() -> None:
    """Annotate proteins from sequence alone.

    An independent implementation of NetSurfP-3.0 and LocTree3, with open weights.
    """
