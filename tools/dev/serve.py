"""Serve a Galaxy with the nsp tools and one model on loopback, until Ctrl-C."""

import os
import signal

import click
from galaxy_server import ROOT, install_galaxy, run_galaxy
from staging import install_model, stage_suite

from nsp_runtime.models import list_bundled_models

_WORK_DIRECTORY = ROOT / ".galaxy"


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("--model", type=click.Choice(list_bundled_models()), default="fast")
@click.option("--port", default=8080)
def main(model: str, port: int) -> None:
    install_galaxy()
    stage_suite(_WORK_DIRECTORY)
    install_model(_WORK_DIRECTORY, model)
    # The forms must not offer the test fixtures.
    for table_path in _WORK_DIRECTORY.glob("tools/nsp/test-data/*.loc"):
        table_path.write_text("")
    # Otherwise any local user could register the tests' administrator account.
    os.environ["GALAXY_CONFIG_OVERRIDE_ADMIN_USERS"] = ""
    os.environ["GALAXY_SLOTS"] = str(os.cpu_count())
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with run_galaxy(_WORK_DIRECTORY, port) as server:
        click.echo(f"Galaxy is at {server.url}. Its data is in {_WORK_DIRECTORY}.")
        signal.pause()


if __name__ == "__main__":
    main()
