"""Smoke tests of the benchmarks. No timing is asserted."""

import pkgutil
import re
import sys
from importlib import import_module

import click
import pytest
from click.testing import CliRunner

import benchmarks
from benchmarks import gpu_check
from benchmarks.sampling import sample_proteins
from benchmarks.speed import compare_checkouts, predictor_reuse
from benchmarks.timing import measure_process, time_prediction
from nsp_runtime.runtime.config import RuntimeConfig
from tests.support import GB1, TEST_DATA_DIRECTORY, UBIQUITIN, write_fasta

PROTEOME = TEST_DATA_DIRECTORY / "clean.fasta"


def test_every_benchmark_command_prints_help():
    module_infos = pkgutil.walk_packages(benchmarks.__path__, "benchmarks.")
    modules = [import_module(module_info.name) for module_info in module_infos]
    commands = [module.main for module in modules if hasattr(module, "main")]
    results = [CliRunner().invoke(command, ["--help"]) for command in commands]
    assert {result.exit_code for result in results} == {0}


def test_sample_has_distinct_sequences(tmp_path):
    records = [("a", GB1), ("b", GB1), ("c", UBIQUITIN)]
    proteins = sample_proteins(write_fasta(tmp_path / "in.fasta", records), 10, seed=0)
    assert sorted(protein.sequence for protein in proteins) == [UBIQUITIN, GB1]


def test_failed_process_is_reported_with_its_output():
    with pytest.raises(click.ClickException, match="status 1:\nfailure"):
        measure_process(sys.executable, "-c", "raise SystemExit('failure')")


def test_predictor_reuse_reports_both_calls():
    result = CliRunner().invoke(predictor_reuse.main, ["--model", "tiny"])
    assert re.match(r"first call: .*\nsecond call: .*\nratio: ", result.stdout)


def test_checkouts_run_their_own_code_in_alternating_order(tmp_path):
    log_path = tmp_path / "order.txt"
    checkouts = {name: tmp_path / name for name in "ab"}
    for name, checkout in checkouts.items():
        package = checkout / "nsp_runtime"
        package.mkdir(parents=True)
        (package / "__init__.py").touch()
        script = f"with open({str(log_path)!r}, 'a') as file: file.write({name!r})"
        (package / "__main__.py").write_text(script)
    compare_checkouts.measure_alternately(checkouts, [], PROTEOME, round_count=3)
    assert log_path.read_text() == "abbaab"


def test_gpu_check_models_predict_on_cpu(tmp_path):
    prepared, random = tmp_path / "prepared", tmp_path / "random"
    CliRunner().invoke(gpu_check.main, ["prepare", str(prepared)])
    random.mkdir()
    gpu_check.write_random_model(random, "tiny", device="cpu")
    proteins = sample_proteins(PROTEOME, 1, seed=0)
    for model in (prepared, random):
        assert time_prediction(proteins, model, RuntimeConfig("cpu")) > 0
