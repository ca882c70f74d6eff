"""Lint the suite, and run its tests in a real Galaxy.

With the path of an Apptainer image as the argument, run the tool tests in that image.
"""

import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from galaxy_server import (
    ROOT,
    GalaxyServer,
    install_galaxy,
    run_concurrently,
    run_galaxy,
    run_planemo,
    run_program,
)
from planemo_tests import create_test_user, run_planemo_tests
from staging import REPOSITORY_PATHS, install_model, stage_suite

_CHECKS_DIRECTORY = ROOT / "tests" / "packaging" / "galaxy_checks"
# These linters query bio.tools and the public Tool Shed.
_SKIP_OPTION = "--skip=BioToolsValid,version_bumped"
# This one compares the URL of the repository with its temporary path.
_SHED_SKIP_OPTION = f"{_SKIP_OPTION},shed_remote_repository_url"


def check_suite(work_directory: Path) -> None:
    stage_suite(work_directory)
    tools = sorted(work_directory.glob("tools/**/nsp_*.xml"))
    workflows = sorted(work_directory.glob("source/tools/workflows/*.gxwf.yml"))
    release_workflow = _CHECKS_DIRECTORY / "release-0.1.0.gxwf.yml"
    lint_commands: list[list[str | Path]] = [
        ["lint", "--fail_level=warn", _SKIP_OPTION, *tools],
        [
            "shed_lint",
            "--fail_level=warn",
            _SHED_SKIP_OPTION,
            *REPOSITORY_PATHS.values(),
        ],
        ["workflow_lint", "--fail_level=warn", *workflows],
    ]

    def run_server_tests() -> None:
        # For the workflow and browser tests. The tool tests use the tarball's model.
        install_model(work_directory, "tiny")
        with run_galaxy(work_directory) as server:
            user_key = create_test_user(server)
            run_tests = partial(run_planemo_tests, work_directory, server, user_key)
            run_concurrently(
                partial(run_tests, tools),
                partial(run_tests, [*workflows, release_workflow]),
                partial(run_pytest_checks, server),
            )

    run_concurrently(
        partial(run_planemo, work_directory, lint_commands), run_server_tests
    )


def check_image(work_directory: Path, image_path: Path) -> None:
    stage_suite(work_directory, "apptainer", image_path.resolve(strict=True))
    install_model(work_directory, "tiny")
    (work_directory / "bin" / "nsp").unlink()
    (work_directory / "home").mkdir(mode=0o555)
    tools = sorted(work_directory.glob("tools/nsp/nsp_*.xml"))
    # The tool tests' model has no transformer layers, but this workflow's model has.
    workflow = work_directory / "source/tools/workflows/annotate-proteome.gxwf.yml"
    with run_galaxy(work_directory) as server:
        user_key = create_test_user(server)
        run_tests = partial(run_planemo_tests, work_directory, server, user_key)
        run_concurrently(partial(run_tests, tools), partial(run_tests, [workflow]))


def run_pytest_checks(server: GalaxyServer) -> None:
    """Run the tests that import TPV or BioBlend, in Galaxy's environment."""
    variables = {"GALAXY_URL": server.url, "GALAXY_ADMIN_KEY": server.admin_key}
    if run_program(["pytest"], _CHECKS_DIRECTORY, variables):
        sys.exit(f"a test in {_CHECKS_DIRECTORY} failed")


if __name__ == "__main__":
    install_galaxy()
    with TemporaryDirectory(prefix="nsp-galaxy-") as directory:
        if sys.argv[1:]:
            check_image(Path(directory), Path(sys.argv[1]))
        else:
            check_suite(Path(directory))
