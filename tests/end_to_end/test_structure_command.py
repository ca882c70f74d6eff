"""`nsp structure`: output files, options and errors."""

import json
import re
import subprocess
import sys
import threading
from string import ascii_letters

import pytest
import torch
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from nsp_runtime.task_registry import REPORT_SPECS, TASK_SPECS
from tests.support import NSP_COMMAND, TEST_DATA_DIRECTORY, read_table, write_fasta

FORMAT_SPECS = {**TASK_SPECS["structure"].formats, **REPORT_SPECS}


@pytest.fixture
def output_directory(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def build_arguments(output_directory):
    return lambda input_name, *options: (
        "structure",
        TEST_DATA_DIRECTORY / input_name,
        "-o",
        output_directory,
        "--model=tiny",
        *options,
    )


def list_visible_files(directory):
    return {path.name for path in directory.glob("[!.]*")}


def read_run_record(directory):
    return json.loads((directory / "run.json").read_bytes())


def test_default_format_is_tsv(run_cli, build_arguments, output_directory):
    run_cli(*build_arguments("clean.fasta"))
    expected = {"residues.tsv", "proteins.tsv", "notices.tsv", "run.json"}
    assert list_visible_files(output_directory) == expected


def test_protein_fractions_match_residue_rows(
    run_cli, build_arguments, output_directory
):
    run_cli(*build_arguments("clean.fasta"))
    residues = read_table(output_directory / "residues.tsv")
    proteins = read_table(output_directory / "proteins.tsv")
    assert len(proteins) == 2
    for protein in proteins:
        rows = [row for row in residues if row["id"] == protein["id"]]
        counts = {
            "helix": sum(row["q3"] == "H" for row in rows),
            "strand": sum(row["q3"] == "E" for row in rows),
            "coil": sum(row["q3"] == "C" for row in rows),
            "exposed": sum(float(row["rsa"]) >= 0.25 for row in rows),
            "disordered": sum(float(row["disorder"]) >= 0.5 for row in rows),
        }
        for name, count in counts.items():
            fraction = count / int(protein["length"])
            assert float(protein[name]) == pytest.approx(fraction, abs=1e-5)


def test_repeated_id_is_renamed_with_notice(run_cli, build_arguments, output_directory):
    run_cli(*build_arguments("duplicate-ids.fasta"))
    proteins = read_table(output_directory / "proteins.tsv")
    assert [protein["id"] for protein in proteins] == ["p", "p_2", "q"]
    (notice,) = read_table(output_directory / "notices.tsv")
    assert (notice["id"], notice["line"], notice["action"]) == ("p_2", "3", "renamed")


def test_run_record_counts_distinct_residues(
    run_cli, build_arguments, output_directory
):
    run_cli(*build_arguments("duplicate-ids.fasta"))
    counts = read_run_record(output_directory)["counts"]
    assert (counts["residues"], counts["distinct_residues"]) == (208, 132)


def test_headers_remain_text(run_cli, build_arguments, output_directory, tmp_path):
    fasta_path = tmp_path / "in.fasta"
    fasta_path.write_bytes(
        (TEST_DATA_DIRECTORY / "awkward-headers.fasta").read_bytes()
        + b'>"a" 5" end\tof it\nMEK\n>b =SUM(A1)\nMEK\n'
    )
    run_cli(*build_arguments(fasta_path, "--format", ",".join(FORMAT_SPECS)))
    assert list_visible_files(tmp_path) == {"in.fasta", "out"}
    assert list_visible_files(output_directory) == {"notices.tsv", "run.json"}.union(
        *(spec.file_names for spec in FORMAT_SPECS.values())
    )
    proteins = read_table(output_directory / "proteins.tsv")
    ids = [protein["id"] for protein in proteins]
    assert ids[1:6] == [
        "../../up",
        "_=1+1",
        "<b>x</b>",
        "β-lactamase_é",
        "_#hash;a=b%2",
    ]
    assert [(protein["id"], protein["description"]) for protein in proteins[8:]] == [
        ('"a"', '5" end of it'),
        ("b", "_=SUM(A1)"),
    ]
    residues = read_table(output_directory / "residues.tsv")
    assert list(dict.fromkeys(row["id"] for row in residues)) == ids
    json_objects = json.loads((output_directory / "structure.json").read_bytes())
    assert [content["id"] for content in json_objects] == ids


@pytest.mark.parametrize(
    ("arguments", "pattern"),
    [
        (["refuse-dna.fasta"], "nucleotides"),
        (["refuse-empty.fasta"], "no sequences"),
        (["refuse-table.fasta"], "not FASTA"),
        (["refuse-truncated.fasta.gz"], "truncated archive"),
        (["absent.fasta"], "does not exist"),
        (["empty-record.fasta", "--strict"], r"line 3 \(nothing\)"),
        (["clean.fasta", "--format", "tsv,xls"], "'xls' is not one of"),
        (["clean.fasta", "--model", "huge"], "invalid model 'huge'"),
        (["clean.fasta", "--device", "cuda"], "device 'cuda'"),
    ],
)
def test_rejected_run_writes_nothing(
    arguments,
    pattern,
    run_cli_expecting_error,
    build_arguments,
    output_directory,
    monkeypatch,
):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert re.search(pattern, run_cli_expecting_error(*build_arguments(*arguments)))
    assert not output_directory.exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["short.fasta"], "--force"), (["refuse-dna.fasta", "--force"], "nucleotides")],
)
def test_rejected_run_keeps_earlier_results(
    arguments,
    message,
    run_cli,
    run_cli_expecting_error,
    build_arguments,
    output_directory,
):
    run_cli(*build_arguments("clean.fasta"))
    expected = {path: path.read_bytes() for path in output_directory.iterdir()}
    assert message in run_cli_expecting_error(*build_arguments(*arguments))
    assert {path: path.read_bytes() for path in output_directory.iterdir()} == expected


def test_force_replaces_only_earlier_results(
    run_cli, build_arguments, output_directory
):
    run_cli(*build_arguments("clean.fasta"))
    (output_directory / "notes.txt").write_text("notes")
    run_cli(*build_arguments("short.fasta", "--force", "--format", "json"))
    expected = {"notes.txt", "structure.json", "notices.tsv", "run.json"}
    assert list_visible_files(output_directory) == expected


def test_force_does_not_replace_input(
    run_cli_expecting_error, build_arguments, output_directory
):
    output_directory.mkdir()
    input_path = write_fasta(output_directory / "proteins.tsv", [("p", "MEK")])
    assert "the input" in run_cli_expecting_error(
        *build_arguments(input_path, "--force")
    )
    assert input_path.read_text() == ">p\nMEK\n"


def test_input_option_replaces_argument(run_cli, build_arguments, output_directory):
    command, input_path, *options = build_arguments("clean.fasta")
    run_cli(command, "-i", input_path, *options)
    assert len(read_table(output_directory / "proteins.tsv")) == 2


def test_exactly_one_input_is_required(run_cli_expecting_error, build_arguments):
    command, input_path, *options = build_arguments("clean.fasta")
    for inputs in ([], [input_path, "-i", input_path]):
        assert "one input file" in run_cli_expecting_error(command, *inputs, *options)


def test_input_is_read_from_pipe(build_arguments, output_directory):
    content = (TEST_DATA_DIRECTORY / "clean.fasta.gz").read_bytes()
    subprocess.run(
        [*NSP_COMMAND, *build_arguments("/dev/stdin")], input=content, check=True
    )
    proteins = read_table(output_directory / "proteins.tsv")
    assert [protein["length"] for protein in proteins] == ["76", "56"]


def test_help_needs_no_torch_numpy_or_posix_signals():
    script = """if True:
        import signal, sys
        del signal.SIGKILL  # As on Windows.
        # Importing either raises ImportError.
        sys.modules["torch"] = sys.modules["numpy"] = None
        from nsp_runtime.cli.main import run
        run()
    """
    command = [sys.executable, "-c", script, "structure", "--help"]
    assert "--precision" in subprocess.check_output(command, text=True)


def test_missing_extra_is_named(tmp_path):
    script = """if True:
        import sys
        sys.modules["gemmi"] = None
        from nsp_runtime.cli.main import run
        run()
    """
    arguments = "dataset", TEST_DATA_DIRECTORY / "clean.fasta", "-o", tmp_path
    process = subprocess.run(
        [sys.executable, "-c", script, *arguments], capture_output=True, text=True
    )
    (line,) = process.stderr.splitlines()
    assert "pip install 'nsp-runtime[dataset]'" in line


def raise_gpu_memory_error():
    raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB")


@pytest.mark.parametrize(
    ("allocate", "expected_status", "message"),
    [
        (lambda: torch.empty(2**60, dtype=torch.uint8), 137, "error: out of memory"),
        (lambda: bytes(2**60), 137, "error: out of memory"),
        (raise_gpu_memory_error, 1, "GPU"),
    ],
)
@pytest.mark.parametrize("function_name", ["linear", "conv1d"])
def test_only_host_memory_failure_has_status_137(
    function_name,
    allocate,
    expected_status,
    message,
    invoke_cli,
    build_arguments,
    output_directory,
    monkeypatch,
):
    monkeypatch.setattr(torch.nn.functional, function_name, lambda *_, **__: allocate())
    status, _, stderr = invoke_cli(*build_arguments("clean.fasta", "--precision=exact"))
    assert status == expected_status
    assert message in stderr.splitlines()[-1]
    assert not output_directory.exists()


def test_thread_limit_is_not_reported_as_memory_failure(
    invoke_cli, build_arguments, monkeypatch
):
    def reject_thread(_):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(threading.Thread, "start", reject_thread)
    status, _, stderr = invoke_cli(*build_arguments("clean.fasta"))
    assert status == 1
    assert "fewer --threads" in stderr


@pytest.mark.parametrize(
    ("megabytes", "thread_count"), [(1000, 1), (2300, 3), (64_000, 5)]
)
def test_default_thread_count_fits_allocation(
    megabytes, thread_count, run_cli, build_arguments, output_directory, monkeypatch
):
    monkeypatch.setenv("GALAXY_SLOTS", "5")
    monkeypatch.setenv("GALAXY_MEMORY_MB", str(megabytes))
    run_cli(*build_arguments("clean.fasta"))
    assert read_run_record(output_directory)["threads"] == thread_count


def test_environment_sets_cache(run_cli, build_arguments, tmp_path, monkeypatch):
    monkeypatch.setenv("NSP_CACHE", str(tmp_path / "cache"))
    run_cli(*build_arguments("clean.fasta"))
    assert (tmp_path / "cache" / "results.sqlite").exists()


def test_environment_sets_device(run_cli_expecting_error, build_arguments, monkeypatch):
    monkeypatch.setenv("NSP_DEVICE", "cuda")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert "device 'cuda'" in run_cli_expecting_error(*build_arguments("clean.fasta"))


@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["p", "q len:9 (+),score=3.4", "sp|Q1|A Cbp/p300"]),
            st.text(ascii_letters, max_size=30).map("MEK{}".format),
        ),
        min_size=1,
    )
)
def test_output_has_one_row_per_residue_in_input_order(
    run_cli, build_arguments, output_directory, tmp_path, records
):
    run_cli(*build_arguments(write_fasta(tmp_path / "in", records), "--force"))
    rows = read_table(output_directory / "residues.tsv")
    ids = [protein["id"] for protein in read_table(output_directory / "proteins.tsv")]
    assert len(set(ids)) == len(records)
    assert [(row["id"], int(row["n"]), row["aa"]) for row in rows] == [
        (protein_id, position, residue)
        for protein_id, (_, sequence) in zip(ids, records, strict=True)
        for position, residue in enumerate(sequence.upper(), 1)
    ]
