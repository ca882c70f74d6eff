"""Measurement of time and memory, in this process or in a child process."""

import json
import os
import shlex
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from time import perf_counter
from typing import NamedTuple

import click

from benchmarks.sampling import count_residues, write_fasta
from nsp_runtime import Protein
from nsp_runtime.cli.main import main as run_cli
from nsp_runtime.runtime.config import RuntimeConfig

NSP_COMMAND = (sys.executable, "-m", "nsp_runtime")


class ProcessUsage(NamedTuple):
    wall_seconds: float
    cpu_seconds: float
    peak_megabytes: float


def measure_process(
    *command: str | Path, working_directory: Path | None = None
) -> ProcessUsage:
    """Run `command`, and raise `ClickException` with its output if it fails."""
    with TemporaryFile("w+", errors="replace") as output:
        start = perf_counter()
        process = subprocess.Popen(
            command, cwd=working_directory, stdout=output, stderr=output
        )
        _, wait_status, usage = os.wait4(process.pid, 0)
        wall_seconds = perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(wait_status)
        if process.returncode:
            output.seek(0)
            raise click.ClickException(
                f"`{shlex.join(map(str, command))}` exited with status "
                f"{process.returncode}:\n{output.read()}"
            )
    cpu_seconds = usage.ru_utime + usage.ru_stime
    return ProcessUsage(wall_seconds, cpu_seconds, usage.ru_maxrss / 1e3)


def get_cpu_seconds() -> float:
    """Return the CPU time of this process and of its terminated children."""
    times = os.times()
    return times.user + times.system + times.children_user + times.children_system


def format_runtime_options(config: RuntimeConfig) -> list[str]:
    options = [f"--device={config.device}", f"--precision={config.precision}"]
    return [*options, f"--threads={config.threads}"] if config.threads else options


def time_prediction(
    proteins: Sequence[Protein],
    model: str | Path,
    config: RuntimeConfig,
    organism: str | None = None,
) -> float:
    """Return the seconds that `nsp structure` takes in this process, without loading.

    If `organism` is given, the command is `nsp annotate`.
    """
    command = ["annotate", f"--organism={organism}"] if organism else ["structure"]
    command += [f"--model={model}", *format_runtime_options(config)]
    with TemporaryDirectory() as directory:
        input_path = write_fasta(Path(directory, "input.fasta"), proteins)
        if status := run_cli([*command, str(input_path), "-o", directory]):
            raise click.ClickException(f"nsp {command[0]} exited with status {status}")
        seconds = json.loads(Path(directory, "run.json").read_bytes())["seconds"]
    return float(sum(seconds.values()) - seconds["loading"])


def print_throughput(label: str, proteins: Sequence[Protein], seconds: float) -> None:
    print(f"{label}: {count_residues(proteins) / seconds:,.1f} residues/s", flush=True)
