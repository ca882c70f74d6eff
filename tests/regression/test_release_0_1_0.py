"""Outputs and stored data of release 0.1.0.

The release wrote `outputs/` and `cache/` with ANNOTATE_ARGUMENTS, and `scores.json` and
`store/` with EVALUATE_ARGUMENTS. The fixtures must never be modified.
"""

import json
import shutil
import sqlite3
from contextlib import chdir, closing
from pathlib import Path

import pytest

from nsp_runtime import Predictor
from nsp_runtime.cli.main import main
from tests.regression.comparison import find_differences, read_output

FIXTURE_DIRECTORY = Path(__file__).parent / "release-0.1.0"
ANNOTATE_ARGUMENTS = (
    "annotate input.fasta --organism animal --model model --reference reference "
    "--precision exact --device cpu --cache cache "
    "--format tsv,json,netsurfp,csv2,csv3,gff3,loctree,go"
)
EVALUATE_ARGUMENTS = (
    "evaluate structure chains.jsonl --model model --precision exact --device cpu "
    "--store store"
)
RESULT_FILE_NAMES = sorted(
    {path.name for path in (FIXTURE_DIRECTORY / "outputs").iterdir()} - {"run.json"}
)


def read_cache_rows(directory):
    uri = f"{(directory / 'cache' / 'results.sqlite').as_uri()}?immutable=1"
    with closing(sqlite3.connect(uri, uri=True)) as connection:
        return dict(connection.execute("SELECT key, result FROM results"))


def compare_output(directory, file_name):
    expected = read_output(FIXTURE_DIRECTORY / "outputs" / file_name)
    differences = find_differences(read_output(directory / file_name), expected)
    # The release scored its hits with HMMER.
    return [item for item in differences if item[0][-1] not in ("evalue", "bits")]


@pytest.fixture
def fixture_copy(tmp_path, monkeypatch):
    directory = shutil.copytree(FIXTURE_DIRECTORY, tmp_path / "release")
    monkeypatch.chdir(directory)
    return directory


@pytest.fixture(scope="module")
def annotated_copy(tmp_path_factory):
    """A copy of the fixtures, with this version's results in `actual/`."""
    directory = tmp_path_factory.mktemp("regression") / "release"
    with chdir(shutil.copytree(FIXTURE_DIRECTORY, directory)):
        assert main([*ANNOTATE_ARGUMENTS.split(), "-o", "actual"]) == 0
    return directory


@pytest.mark.parametrize("file_name", RESULT_FILE_NAMES)
def test_output_matches_release(file_name, annotated_copy):
    assert compare_output(annotated_copy / "actual", file_name) == []


def test_run_record_keeps_release_keys_and_values(annotated_copy):
    actual, expected = (
        read_output(annotated_copy / name / "run.json")
        for name in ("actual", "outputs")
    )
    del expected["localization"]["pyhmmer"]  # The release's search library.
    for record in (actual, expected):
        record["threads"] = None
        for section in ("versions", "seconds"):
            record[section] = dict.fromkeys(record[section])
    assert (
        list(find_differences({key: actual[key] for key in expected}, expected)) == []
    )


def test_comparison_detects_changed_probability():
    expected = read_output(FIXTURE_DIRECTORY / "outputs" / "residues.tsv")
    actual = [dict(row) for row in expected]
    actual[7]["p_q3_H"] += 0.001
    assert [path for path, *_ in find_differences(actual, expected)] == [(7, "p_q3_H")]


def test_release_cache_keeps_its_rows(annotated_copy):
    release_rows = read_cache_rows(FIXTURE_DIRECTORY)
    assert len(release_rows) == 10
    assert release_rows.items() < read_cache_rows(annotated_copy).items()


def test_release_cache_serves_recomputed_results(annotated_copy, run_cli, tmp_path):
    with chdir(annotated_copy):
        run_cli(*ANNOTATE_ARGUMENTS.split(), "-o", tmp_path)
    assert read_output(tmp_path / "run.json")["counts"]["cached_sequences"] == 5
    assert compare_output(tmp_path, "residues.tsv") == []


def test_corrupt_release_cache_rows_are_not_served(fixture_copy, run_cli):
    with closing(sqlite3.connect("cache/results.sqlite")) as connection, connection:
        connection.execute("UPDATE results SET result = zeroblob(length(result))")
    run_cli(*ANNOTATE_ARGUMENTS.split(), "-o", "actual")
    assert compare_output(fixture_copy / "actual", "residues.tsv") == []


def test_force_replaces_release_outputs(fixture_copy, run_cli):
    run_cli(*ANNOTATE_ARGUMENTS.split(), "-o", "outputs", "--force")
    assert compare_output(fixture_copy / "outputs", "localization.tsv") == []


def test_release_store_gives_release_scores_without_encoder(fixture_copy, run_cli):
    manifest_path = fixture_copy / "model" / "manifest.json"
    manifest = json.loads(manifest_path.read_bytes())
    manifest["trunk"]["path"] = "absent"
    manifest_path.write_text(json.dumps(manifest))
    _, stdout, _ = run_cli(*EVALUATE_ARGUMENTS.split())
    expected = read_output(FIXTURE_DIRECTORY / "scores.json")
    actual = json.loads(stdout)
    for name in ("chains", "q3", "q8", "rsa_r", "asa_r", "phi_mae", "psi_mae"):
        assert actual[name] == pytest.approx(expected[name], abs=0.01)
    assert list(actual)[: len(expected)] == list(expected)


def test_installed_release_model_gives_release_results(fixture_copy, run_cli):
    run_cli("models", "install", "model", "-o", "installed")
    with Predictor("installed", precision="exact") as predictor:
        actual = [result.q3 for result in predictor.predict_structure("input.fasta")]
    expected = read_output(FIXTURE_DIRECTORY / "outputs" / "structure.json")
    assert actual == [protein["q3"] for protein in expected]
