"""Run tool and workflow tests with planemo. A skipped test is a failure."""

import json
import secrets
import sys
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any
from urllib.request import Request, urlopen
from xml.etree import ElementTree

from galaxy_server import GalaxyServer, run_planemo

# galaxy.yml lists this address in admin_users, as the data managers' tests require.
_USER_EMAIL = "planemo@galaxyproject.org"


def create_test_user(server: GalaxyServer) -> str:
    """Return the API key that concurrent planemo commands share.

    Without it, each command creates a key, which revokes the previous one.
    """

    def post_json(path: str, **fields: str) -> Any:
        headers = {"x-api-key": server.admin_key, "Content-Type": "application/json"}
        request = Request(
            f"{server.url}/api/{path}", json.dumps(fields).encode(), headers
        )
        with urlopen(request) as response:
            return json.load(response)

    user = post_json(
        "users", username="planemo", email=_USER_EMAIL, password=secrets.token_hex()
    )
    return str(post_json(f"users/{user['id']}/api_key"))


def run_planemo_tests(
    work_directory: Path, server: GalaxyServer, user_key: str, paths: list[Path]
) -> None:
    """Run the tests of `paths`, which are either all tools or all workflows."""
    with NamedTemporaryFile(dir=work_directory, suffix=".json") as report_file:
        command: list[str | Path] = [
            "test",
            "--engine=external_galaxy",
            f"--galaxy_url={server.url}",
            f"--galaxy_admin_key={server.admin_key}",
            f"--galaxy_user_key={user_key}",
            f"--test_output_json={report_file.name}",
            "--no_shed_install",
            *paths,
        ]
        run_planemo(work_directory, [command], check=False)
        report = json.loads(Path(report_file.name).read_bytes())
    results = [test["data"] for test in report["tests"]]
    failures = [result for result in results if result["status"] != "success"]
    for failure in failures:
        print(json.dumps(failure, indent=2))
    # planemo silently skips a tool that Galaxy has not loaded.
    expected_count = sum(map(_count_tests, paths))
    passed_count = len(results) - len(failures)
    print(f"galaxy: {passed_count} passed, {expected_count - passed_count} failed")
    if passed_count != expected_count:
        sys.exit(f"expected {expected_count} tests to pass, but {passed_count} passed")


def _count_tests(path: Path) -> int:
    if path.suffix == ".xml":
        return len(ElementTree.parse(path).findall("tests/test"))
    return path.with_stem(f"{path.stem}-tests").read_text().count("- doc:")
