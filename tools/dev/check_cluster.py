"""Run two workflows through TPV and Slurm, and one tool through Pulsar.

With the path of an Apptainer image as the argument, the jobs run that image's `nsp`.
"""

import gzip
import json
import re
import shlex
import subprocess
import sys
from collections import Counter
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from galaxy_server import install_galaxy, run_concurrently, run_galaxy
from planemo_tests import create_test_user, run_planemo_tests
from slurm import run_slurm
from staging import NSP, install_model, stage_suite

from nsp_runtime.cli.main import OUT_OF_MEMORY_STATUS
from nsp_runtime.localization.reference.database import ReferenceDatabase

_PROTEIN_COUNT = 30
_CHUNK_COUNT = 3
_TOLERANCE = 0.02
_TABLE_NAMES = ("residues", "proteins", "localization")
_EXPECTED_JOB_COUNTS = {
    # One job per chunk, and one for the whole proteome.
    "gpu": _CHUNK_COUNT + 1,
    # nsp split and its resubmission, one merge per table, and nsp compare.
    "cpu": 2 + len(_TABLE_NAMES) + 1,
}


def check_cluster(work_directory: Path, nsp_command: list[str]) -> None:
    stage_suite(work_directory, "cluster")
    install_model(work_directory, "tiny")
    _write_launcher(work_directory / "bin" / "nsp", nsp_command)
    fasta_path = work_directory / "proteome.fasta.gz"
    residue_count = _write_proteome(fasta_path)
    expected_directory = work_directory / "expected"
    options = ["--model=tiny", "--organism=animal"]
    subprocess.run(
        [NSP, "annotate", fasta_path, "-o", expected_directory, *options], check=True
    )
    expected_paths = {name: expected_directory / f"{name}.tsv" for name in _TABLE_NAMES}

    workflow_directory = work_directory / "source" / "tools" / "workflows"
    proteome = {"class": "File", "path": str(fasta_path), "filetype": "fasta.gz"}
    job = {"proteome": proteome, "model": "tiny", "organism": "animal"}
    chunk_size = residue_count // _CHUNK_COUNT + 1
    outputs = {
        name: {"asserts": [{"that": "has_n_lines", "n": path.read_text().count("\n")}]}
        for name, path in expected_paths.items()
    }
    jobs = {
        "annotate-in-chunks": job | {"residues_in_a_chunk": chunk_size},
        "annotate-proteome": job,
    }
    for name, inputs in jobs.items():
        (workflow_directory / f"{name}.gxwf-tests.yml").write_text(
            f"- doc: Compared with one run in a shell\n  job: {json.dumps(inputs)}\n"
            f"  outputs: {json.dumps(outputs)}\n"
        )

    with (
        run_slurm(work_directory / "slurm") as completion_log,
        run_galaxy(work_directory) as server,
    ):
        user_key = create_test_user(server)
        run_tests = partial(run_planemo_tests, work_directory, server, user_key)
        run_concurrently(
            partial(
                run_tests, [workflow_directory / f"{name}.gxwf.yml" for name in jobs]
            ),
            partial(run_tests, [work_directory / "tools/nsp/nsp_structure.xml"]),
        )
    for name, expected_path in expected_paths.items():
        # planemo downloads each workflow's outputs to a temporary directory.
        actual_paths = list(work_directory.glob(f"*/*{name}__*.tabular"))
        match_count = sum(_is_close(path, expected_path) for path in actual_paths)
        if match_count != len(jobs):
            sys.exit(f"{match_count} of {actual_paths} match {expected_path}")
    job_counts = Counter(re.findall(r"Partition=(\w+)", completion_log.read_text()))
    print(f"Slurm jobs by partition: {dict(job_counts)}")
    if job_counts != _EXPECTED_JOB_COUNTS:
        sys.exit(f"expected the job counts {_EXPECTED_JOB_COUNTS}")


def _write_proteome(path: Path) -> int:
    """Return the residue count. All ids are equal, so each chunk needs renaming."""
    entries = ReferenceDatabase.from_directory().read_entries("animal")
    sequences = [entry.sequence for entry in entries[::400][:_PROTEIN_COUNT]]
    text = "".join(f">p\n{sequence}\n" for sequence in sequences)
    path.write_bytes(gzip.compress(text.encode()))
    return sum(map(len, sequences))


def _is_close(actual_path: Path, expected_path: Path) -> bool:
    fields = (path.read_text().split() for path in (actual_path, expected_path))
    return all(
        actual == expected or abs(float(actual) - float(expected)) <= _TOLERANCE
        for actual, expected in zip(*fields, strict=True)
    )


def _write_launcher(path: Path, nsp_command: list[str]) -> None:
    """The first `nsp split` exits with the out-of-memory status."""
    path.unlink()
    path.write_text(
        "#!/bin/sh\n"
        f'[ "$1" = split ] && mkdir "$0.failed" 2>&- && exit {OUT_OF_MEMORY_STATUS}\n'
        f'exec {shlex.join(nsp_command)} "$@"\n'
    )
    path.chmod(0o755)


if __name__ == "__main__":
    install_galaxy()
    with TemporaryDirectory(prefix="nsp-cluster-") as directory:
        command = [str(NSP)]
        if sys.argv[1:]:
            image = str(Path(sys.argv[1]).resolve(strict=True))
            command = ["apptainer", "exec", "--no-privs", "-B", directory, image, "nsp"]
        check_cluster(Path(directory), command)
