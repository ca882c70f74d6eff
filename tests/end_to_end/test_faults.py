"""Signals, resource limits and restricted file systems, applied to real processes."""

import gzip
import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.support import (
    ALL_FORMATS,
    GB1,
    NSP_COMMAND,
    TEST_DATA_DIRECTORY,
    UNPRIVILEGED_PREFIX,
    generate_random_protein,
    requires_blast,
    write_fasta,
)

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="requires Linux")

INPUT_PATH = TEST_DATA_DIRECTORY / "clean.fasta"


def build_structure_command(input_path, output_directory, *options):
    arguments = input_path, "-o", output_directory, "--model=tiny"
    return [*NSP_COMMAND, "structure", *arguments, *options]


def build_annotate_arguments(output_directory, *options):
    arguments = INPUT_PATH, "-o", output_directory, "--model=tiny", "--organism=archaea"
    formats = ALL_FORMATS.replace(",deeploc", "")  # It is for eukaryotes only.
    return ["annotate", *arguments, "--format", formats, *options]


def start_process(command, stdin=None, **variables):
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    return subprocess.Popen(
        command, stdin=stdin, stderr=subprocess.PIPE, text=True, env=environment
    )


def assert_success(process):
    _, stderr = process.communicate()
    assert process.returncode == 0, stderr


def read_error_line(process):
    """Return the only line that a failed process prints, apart from its progress."""
    lines = process.communicate()[1].splitlines()
    assert process.returncode > 0
    (line,) = [line for line in lines if line and "residues/s" not in line]
    return line


@pytest.fixture
def output_directory(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def running_process(output_directory, tmp_path):
    """A process that has started to write results."""
    records = [(f"p{seed}", generate_random_protein(90, seed)) for seed in range(5000)]
    input_path = write_fasta(tmp_path / "in.fasta", records)
    with start_process(
        build_structure_command(input_path, output_directory)
    ) as process:
        while not any(
            path.stat().st_size for path in output_directory.glob(".*/residues.tsv")
        ):
            assert process.poll() is None
            time.sleep(0.05)
        yield process
        process.kill()


def test_terminated_run_leaves_no_files(running_process, output_directory):
    running_process.terminate()
    assert read_error_line(running_process) == "nsp: error: interrupted"
    assert not output_directory.exists()


def test_killed_run_does_not_block_next_run(running_process, output_directory):
    running_process.kill()
    assert running_process.wait() == -signal.SIGKILL
    assert [path.name[:12] for path in output_directory.iterdir()] == [".unfinished-"]
    assert_success(start_process(build_structure_command(INPUT_PATH, output_directory)))
    assert (output_directory / "proteins.tsv").read_text().count("\n") == 3


def test_full_disk_leaves_no_files(output_directory, tiny_encoder_path):
    command = [*NSP_COMMAND, *build_annotate_arguments(output_directory)]
    process = start_process(["prlimit", "--fsize=9000", *command])
    assert "free disk space" in read_error_line(process)
    assert not output_directory.exists()


def test_unwritable_output_directory_is_reported(output_directory):
    output_directory.mkdir(0o555)
    command = build_structure_command(INPUT_PATH, output_directory)
    assert "permissions" in read_error_line(
        start_process([*UNPRIVILEGED_PREFIX, *command])
    )
    assert not list(output_directory.iterdir())


def test_read_only_home_requires_installed_model(
    installed_model, output_directory, tmp_path
):
    (home := tmp_path / "home").mkdir(0o555)
    variables = dict.fromkeys(
        ("HOME", "XDG_CACHE_HOME", "HF_HOME", "HF_HUB_CACHE"), home
    )
    command = [
        *UNPRIVILEGED_PREFIX,
        *NSP_COMMAND,
        *build_annotate_arguments(output_directory),
    ]
    assert "HF_HOME" in read_error_line(start_process(command, **variables))
    assert_success(start_process([*command, "--model", installed_model], **variables))


def test_concurrent_first_runs_download_one_encoder(tmp_path):
    processes = [
        start_process(
            build_structure_command(INPUT_PATH, tmp_path / name, "--cache", tmp_path),
            HF_HUB_CACHE=tmp_path / "hub",
        )
        for name in "ab"
    ]
    for process in processes:
        assert_success(process)
    assert len(list(tmp_path.glob("hub/*/snapshots/*/model.safetensors"))) == 1
    assert len({(tmp_path / name / "residues.tsv").read_text() for name in "ab"}) == 1


def test_deleting_reported_corrupt_download_repairs_it(tmp_path):
    def start_run(name):
        command = build_structure_command(INPUT_PATH, tmp_path / name)
        return start_process(command, HF_HUB_CACHE=tmp_path / "hub")

    assert_success(start_run("a"))
    (weights_path,) = tmp_path.glob("hub/*/snapshots/*/model.safetensors")
    weights_path.chmod(0o644)
    os.truncate(weights_path, 1000)
    line = read_error_line(start_run("b"))
    Path(re.search("error: (.*) is corrupt", line)[1]).unlink()
    assert_success(start_run("b"))


def test_download_works_with_very_large_timeouts(output_directory, tmp_path):
    timeouts = dict.fromkeys(
        ("HF_HUB_ETAG_TIMEOUT", "HF_HUB_DOWNLOAD_TIMEOUT"), 1_500_000_000
    )
    command = build_structure_command(INPUT_PATH, output_directory)
    assert_success(start_process(command, HF_HUB_CACHE=tmp_path / "hub", **timeouts))


def read_error_with_memory_limit(input_path, output_directory, stdin=None):
    command = build_structure_command(input_path, output_directory)
    return read_error_line(
        start_process(["prlimit", "--as=400000000", *command], stdin)
    )


def test_decompression_bomb_is_rejected_in_bounded_memory(output_directory, tmp_path):
    input_path = tmp_path / "in.fasta.gz"
    input_path.write_bytes(gzip.compress(f">p\n{GB1}\n".encode() * 100_000) * 1000)
    assert "decompresses to over" in read_error_with_memory_limit(
        input_path, output_directory
    )


@pytest.mark.parametrize(
    ("producer", "message"),
    [("yes ME | tr -d '\\n'", "a line of"), ("yes ME", "no '>'")],
)
def test_endless_input_is_rejected_in_bounded_memory(
    producer, message, output_directory
):
    with subprocess.Popen(producer, shell=True, stdout=subprocess.PIPE) as process:
        line = read_error_with_memory_limit(
            "/dev/stdin", output_directory, process.stdout
        )
    assert message in line


@pytest.mark.parametrize("command", [("reference", "build"), ("extract",), ("merge",)])
def test_multi_pass_command_rejects_pipe(
    command, run_cli_expecting_error, output_directory, tmp_path
):
    os.mkfifo(pipe := tmp_path / "pipe")
    assert "only once" in run_cli_expecting_error(
        *command, pipe, "-o", output_directory
    )


@requires_blast
def test_blast_failure_is_reported(
    run_cli_expecting_error, output_directory, tmp_path, monkeypatch
):
    script = '#!/bin/sh\n[ $1 = -version ] && echo "psiblast: 2" || exit 3\n'
    (tmp_path / "psiblast").write_text(script)
    (tmp_path / "psiblast").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    arguments = build_annotate_arguments(output_directory, "--method=loctree3")
    assert re.search("psiblast .* status 3", run_cli_expecting_error(*arguments))
    assert not output_directory.exists()


def test_python_api_starts_no_intraop_threads(tiny_encoder_path):
    script = """if True:
        import os, sys, torch
        import scipy.linalg  # Numba imports it, and its OpenBLAS starts idle threads.
        from nsp_runtime import annotate

        def count_threads():
            return len(os.listdir("/proc/self/task"))

        torch.set_num_threads(16)
        initial_count = count_threads()
        for _ in annotate(sys.argv[1], organism="archaea", model="tiny", threads=1):
            print(count_threads() - initial_count, torch.get_num_threads())
    """
    output = subprocess.check_output(
        [sys.executable, "-c", script, INPUT_PATH], text=True
    )
    added_counts, torch_counts = zip(*map(str.split, output.splitlines()), strict=True)
    assert max(map(int, added_counts)) <= 2
    assert set(torch_counts) == {"16"}


def test_single_core_run_uses_one_worker_and_no_network(
    output_directory, tiny_encoder_path
):
    script = """if True:
        import atexit, os, sys
        from nsp_runtime.cli.main import run

        counts = []

        def record_event(event, arguments):
            if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto"):
                os._exit(9)
            if event == "open":
                counts.append(len(os.listdir("/proc/self/task")))

        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        sys.addaudithook(record_event)
        atexit.register(lambda: print(max(counts)))
        run()
    """
    arguments = build_annotate_arguments(output_directory)
    cleared_variables = dict.fromkeys(("GALAXY_SLOTS", "SLURM_CPUS_PER_TASK"), "")
    thread_count = subprocess.check_output(
        [sys.executable, "-c", script, *arguments], env=os.environ | cleared_variables
    )
    # The main thread, the worker, and the idle monitor of the progress bar.
    assert int(thread_count) <= 3
    assert json.loads((output_directory / "run.json").read_text())["threads"] == 1
