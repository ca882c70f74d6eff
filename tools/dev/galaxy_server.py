"""Install Galaxy from PyPI, and run it on the loopback interface."""

import os
import secrets
import shlex
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

DEV_DIRECTORY = Path(__file__).resolve().parent
ROOT = DEV_DIRECTORY.parent.parent
# Galaxy pins hundreds of packages, so it has its own virtual environment.
GALAXY_VENV = Path(os.environ.get("NSP_GALAXY_VENV", ROOT / ".venv-galaxy")).absolute()

_LOOPBACK = "127.0.0.1"
_START_TIMEOUT_SECONDS = 1800
_STOP_TIMEOUT_SECONDS = 30
_CELERY_COMMAND = (
    "celery --app galaxy.celery worker --loglevel INFO --pool threads --concurrency 2 "
    "--queues celery,galaxy.internal,galaxy.external"
)


class GalaxyServer(NamedTuple):
    url: str
    admin_key: str


def install_galaxy() -> None:
    uv = [sys.executable, "-m", "uv", "--quiet"]
    if not (GALAXY_VENV / "pyvenv.cfg").exists():
        subprocess.run(
            [*uv, "venv", "--seed", "-p", sys.executable, GALAXY_VENV], check=True
        )
    requirements = DEV_DIRECTORY / "requirements.txt"
    subprocess.run(
        [*uv, "pip", "install", "-p", GALAXY_VENV, "-r", requirements], check=True
    )


def _get_galaxy_environment() -> dict[str, str]:
    """Return the environment variables for a program in `GALAXY_VENV`."""
    # uv installs no bytecode, so each process would otherwise compile all of Galaxy.
    return os.environ | {"PYTHONDONTWRITEBYTECODE": ""}


def run_concurrently(*functions: Callable[[], object]) -> None:
    """Wait for all functions, and then raise the first one's exception, if any."""
    with ThreadPoolExecutor(len(functions)) as executor:
        for future in list(map(executor.submit, functions)):
            future.result()


def run_program(
    command: Sequence[str | Path], directory: Path, variables: dict[str, str]
) -> int:
    """Run a program of `GALAXY_VENV`, and return its exit status.

    The output is printed at the end, so that concurrent programs do not interleave.
    """
    process = subprocess.run(
        [GALAXY_VENV / "bin" / command[0], *command[1:]],
        cwd=directory,
        env=_get_galaxy_environment() | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    )
    print(process.stdout, flush=True)
    return process.returncode


def run_planemo(
    work_directory: Path, commands: Sequence[Sequence[str | Path]], check: bool = True
) -> None:
    """Run `commands`, which are planemo's argument lists, until one fails."""
    command_lines = [shlex.join(map(str, command)) for command in commands]
    variables = {
        "PLANEMO_GLOBAL_WORKSPACE": str(work_directory / "planemo"),
        # planemo does not remove its temporary directories.
        "TMPDIR": str(work_directory),
    }
    status = run_program(
        ["python", DEV_DIRECTORY / "planemo_batch.py", *command_lines],
        work_directory,
        variables,
    )
    if status and check:
        sys.exit(f"planemo exited with status {status}")


@contextmanager
def run_galaxy(work_directory: Path, port: int = 0) -> Iterator[GalaxyServer]:
    """Run the web server and a Celery worker. Port 0 selects a free port."""
    port = port or find_free_port()
    if _is_listening(port):
        sys.exit(f"port {port} is in use; choose another --port")
    # The secret persists, so that a browser session stays valid after a restart.
    secret_path = work_directory / "id_secret"
    if not secret_path.exists():
        secret_path.touch(0o600)
        secret_path.write_text(secrets.token_hex(16))
    server = GalaxyServer(f"http://{_LOOPBACK}:{port}", secrets.token_hex())
    config_path = work_directory / "galaxy.yml"
    environment = _get_galaxy_environment() | {
        "PATH": f"{work_directory / 'bin'}:{GALAXY_VENV / 'bin'}:{os.environ['PATH']}",
        "VIRTUAL_ENV": str(GALAXY_VENV),
        "GALAXY_CONFIG_FILE": str(config_path),
        "GALAXY_CONFIG_BOOTSTRAP_ADMIN_API_KEY": server.admin_key,
        "GALAXY_CONFIG_ID_SECRET": secret_path.read_text(),
    }
    with ExitStack() as stack:

        def start_process(
            command: Sequence[str], is_ready: Callable[[str], bool]
        ) -> None:
            log_path = work_directory / f"{command[0]}.log"
            with log_path.open("w") as log:
                process = subprocess.Popen(
                    command, cwd=work_directory, env=environment, stdout=log, stderr=log
                )
            stack.callback(stop_process, process)
            deadline = time.monotonic() + _START_TIMEOUT_SECONDS
            while not is_ready(log_text := log_path.read_text(errors="replace")):
                if process.poll() is not None or time.monotonic() > deadline:
                    sys.exit(f"{log_text[-5000:]}\n{command[0]} did not start")
                time.sleep(1)

        start_process(
            ["galaxy-web", "-c", str(config_path), "-b", f"{_LOOPBACK}:{port}"],
            lambda _: _is_listening(port),
        )
        start_process(_CELERY_COMMAND.split(), lambda log_text: "ready." in log_text)
        yield server


def find_free_port() -> int:
    with socket.create_server((_LOOPBACK, 0)) as probe:
        return int(probe.getsockname()[1])


def _is_listening(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex((_LOOPBACK, port)) == 0


def stop_process(process: subprocess.Popen[bytes]) -> None:
    process.terminate()
    try:
        process.wait(_STOP_TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
