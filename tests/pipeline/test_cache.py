"""The result cache."""

import json
import shutil
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nsp_runtime import ModelError, Predictor, localize, predict_structure
from nsp_runtime.pipeline.cache import CACHE_FILE_NAME, CacheConfig, ResultCache
from nsp_runtime.runtime.compute_mode import ComputeMode
from tests.support import (
    CPU,
    NSP_COMMAND,
    UNPRIVILEGED_PREFIX,
    CountingSource,
    edit_json,
    generate_random_protein,
    write_fasta,
)

RECORDS = [
    (f"p{index}", generate_random_protein(40 + index, index)) for index in range(6)
]
SEQUENCES = [sequence for _, sequence in RECORDS]


def open_cache(directory, max_bytes=10**9):
    config = CacheConfig(directory, max_bytes, flush_interval_seconds=0)
    return closing(ResultCache(config))


def connect_to_cache(directory):
    return closing(sqlite3.connect(directory / CACHE_FILE_NAME, isolation_level=None))


def list_encoded_sequences(directory, method_name, records, options=None, **arguments):
    """Run one `Predictor` method, and return the sequences that were not cached."""
    source = CountingSource()
    options = {"model": "tiny", "cache": directory} | (options or {})
    with Predictor(embedding_source=source, **options) as predictor:
        list(getattr(predictor, method_name)(records, **arguments))
    return source.sequences


def test_only_uncached_sequences_are_encoded(tmp_path):
    list_encoded_sequences(tmp_path, "predict_structure", RECORDS[1::2])
    records = [*RECORDS, ("cached", SEQUENCES[1]), ("uncached", SEQUENCES[2])]
    assert (
        list_encoded_sequences(tmp_path, "predict_structure", records) == SEQUENCES[::2]
    )


def test_cached_outputs_equal_computed_outputs(run_cli, tmp_path):
    def annotate_records(records, name):
        fasta_path = write_fasta(tmp_path / "in.fasta", records)
        options = "--model", "tiny", "--organism", "archaea", "--format", "tsv,json"
        run_cli(
            "annotate",
            fasta_path,
            "-o",
            tmp_path / name,
            *options,
            "--cache",
            tmp_path / "cache",
        )
        counts = json.loads((tmp_path / name / "run.json").read_bytes())["counts"]
        return counts["cached_sequences"], counts["cached_residues"]

    records = [*RECORDS, ("cached", SEQUENCES[1]), ("uncached", SEQUENCES[2])]
    assert annotate_records(RECORDS[1::2], "cold") == (0, 0)
    assert annotate_records(records, "partial") == (3, 41 + 43 + 45)
    assert annotate_records(records, "warm") == (6, sum(map(len, SEQUENCES)))
    for file_name in ("residues.tsv", "localization.json"):
        cold, partial, warm = (
            (tmp_path / name / file_name).read_text().replace(",\n", "\n").splitlines()
            for name in ("cold", "partial", "warm")
        )
        assert warm == partial
        assert set(cold) < set(warm)


def test_fully_cached_run_reads_no_weights(installed_model, tmp_path):
    options = {"model": installed_model, "cache": tmp_path, "organism": "archaea"}
    expected = list(localize(RECORDS, **options))
    for path in installed_model.rglob("*.safetensors"):
        path.unlink()
    assert list(localize(RECORDS, **options)) == expected


@pytest.mark.parametrize(
    ("method_name", "options", "arguments", "is_reused"),
    [
        ("predict_structure", {"threads": 1}, {}, True),
        ("localize", {}, {"organism": "archaea"}, True),
        ("localize", {}, {"organism": "archaea", "method": "denovo"}, False),
        ("localize", {}, {"organism": "bacteria"}, False),
        # Without int8 support, `auto` computes in float32 too.
        (
            "predict_structure",
            {"precision": "exact"},
            {},
            ComputeMode.from_device(CPU) is ComputeMode.FLOAT32,
        ),
    ],
)
def test_result_is_reused_only_with_equal_settings(
    method_name, options, arguments, is_reused, tmp_path
):
    records, on_cpu = RECORDS[:1], {"device": "cpu"}
    list_encoded_sequences(tmp_path, "annotate", records, on_cpu, organism="archaea")
    encoded = list_encoded_sequences(
        tmp_path, method_name, records, on_cpu | options, **arguments
    )
    assert encoded == ([] if is_reused else SEQUENCES[:1])


def test_result_is_not_reused_with_another_encoder_config(installed_model, tmp_path):
    arguments = tmp_path, "predict_structure", RECORDS, {"model": installed_model}
    list_encoded_sequences(*arguments)
    manifest_path = installed_model / "manifest.json"
    encoder_entry = json.loads(manifest_path.read_bytes())["trunk"]
    encoder_entry["config"]["norm_epsilon"] = 0.1
    edit_json(manifest_path, trunk=encoder_entry)
    edit_json(installed_model / "trunk" / "config.json", layer_norm_eps=0.1)
    assert list_encoded_sequences(*arguments) == SEQUENCES


def test_edited_encoder_config_adds_nothing_to_cache(installed_model, tmp_path):
    edit_json(installed_model / "trunk" / "config.json", layer_norm_eps=0.1)
    with pytest.raises(ModelError, match=r"config\.json"):
        list(predict_structure(RECORDS, model=installed_model, cache=tmp_path))
    assert list_encoded_sequences(tmp_path, "predict_structure", RECORDS) == SEQUENCES


def test_result_is_not_reused_with_another_reference(run_cli, tmp_path):
    def predict_with_label(label):
        fasta_path = write_fasta(tmp_path / "in", [(f"P1 {label}", SEQUENCES[0])])
        reference = tmp_path / "reference"
        run_cli(
            "reference",
            "build",
            fasta_path,
            "--organism=archaea",
            "--force",
            "-o",
            reference,
        )
        options = {"reference": reference, "cache": tmp_path, "model": "tiny"}
        (result,) = localize(
            RECORDS[:1], organism="archaea", method="homology", **options
        )
        return result.localization

    assert predict_with_label("secreted") == "secreted"
    assert predict_with_label("cytoplasm") == "cytoplasm"


def test_closed_run_saves_its_results(tmp_path):
    predictions = predict_structure(RECORDS, model="tiny", cache=tmp_path)
    next(predictions), next(predictions)
    predictions.close()
    assert (
        list_encoded_sequences(tmp_path, "predict_structure", RECORDS) == SEQUENCES[2:]
    )


def test_entries_are_saved_before_cache_is_closed(tmp_path):
    with open_cache(tmp_path / "live") as cache:
        cache.put_entry(b"key", b"entry")
        shutil.copytree(tmp_path / "live", tmp_path / "killed")
    with open_cache(tmp_path / "killed") as cache:
        assert cache.get_entry(b"key") == b"entry"


def test_cache_evicts_least_recently_used_entries(tmp_path):
    with open_cache(tmp_path, max_bytes=500_000) as cache:
        for index in range(30):
            cache.put_entry(bytes([index]), bytes([index]) * 50_000)
            cache.get_entry(b"\0")
        retained = [index for index in range(30) if cache.get_entry(bytes([index]))]
    assert retained == [0, *range(31 - len(retained), 30)]
    assert 400_000 < (tmp_path / CACHE_FILE_NAME).stat().st_size <= 500_000


def test_concurrent_runs_create_one_cache(tmp_path):
    def put_entries(first_index):
        with open_cache(tmp_path) as cache:
            for index in range(first_index, first_index + 20):
                cache.put_entry(bytes([index]), bytes([index]) * 9000)
                key = bytes([index + 5])
                assert cache.get_entry(key) in (None, key * 9000)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(put_entries, range(0, 40, 10)))
    with open_cache(tmp_path) as cache:
        assert all(cache.get_entry(bytes([index])) for index in range(50))


@pytest.fixture(scope="module")
def cache_file_content(tmp_path_factory):
    directory = tmp_path_factory.mktemp("cache")
    with closing(ResultCache(CacheConfig(directory, 10**9))) as cache:
        for index in range(1, 9):
            cache.put_entry(bytes([index]), bytes([index]) * 3000)
    return (directory / CACHE_FILE_NAME).read_bytes()


@given(
    position=st.floats(0, 1),
    noise=st.sampled_from([bytes(512), b"\xff" * 512]) | st.binary(min_size=1),
)
def test_overwritten_bytes_never_give_wrong_entry(cache_file_content, position, noise):
    content = bytearray(cache_file_content)
    offset = int(position * len(content))
    content[offset : offset + len(noise)] = noise
    with TemporaryDirectory() as directory:
        Path(directory, CACHE_FILE_NAME).write_bytes(content)
        with closing(ResultCache(CacheConfig(Path(directory), 20_000))) as cache:
            for key in (bytes([index]) for index in range(1, 9)):
                assert cache.get_entry(key) in (None, key * 3000)


def test_entry_stored_under_another_key_is_rejected(tmp_path):
    with open_cache(tmp_path) as cache, connect_to_cache(tmp_path) as connection:
        cache.put_entry(b"a", b"entry")
        connection.execute("UPDATE results SET key = ?", (b"b",))
        assert cache.get_entry(b"b") is None


def test_corrupt_entry_is_recomputed_and_replaced(tmp_path, caplog):
    arguments = tmp_path, "predict_structure", RECORDS
    list_encoded_sequences(*arguments)
    with connect_to_cache(tmp_path) as connection:
        connection.execute(
            "UPDATE results SET result = zeroblob(length(result)) WHERE rowid = 2"
        )
    assert len(list_encoded_sequences(*arguments)) == 1
    assert "has corrupt entries" in caplog.text
    assert list_encoded_sequences(*arguments) == []


def write_newer_cache(directory):
    with connect_to_cache(directory) as connection:
        connection.execute("PRAGMA user_version = 2")


def write_text_file(directory):
    (directory / CACHE_FILE_NAME).write_text("not a database" * 99)


def replace_directory_with_file(directory):
    directory.rmdir()
    directory.touch()


@pytest.mark.parametrize(
    ("prepare_cache", "cause"),
    [
        (write_newer_cache, "format version is 2"),
        (write_text_file, "not a database"),
        (replace_directory_with_file, "exists"),
    ],
)
def test_unusable_cache_is_a_warning(prepare_cache, cause, run_cli, tmp_path, caplog):
    (directory := tmp_path / "cache").mkdir()
    prepare_cache(directory)
    fasta_path = write_fasta(tmp_path / "in.fasta", RECORDS)
    run_cli(
        "structure", fasta_path, "-o", tmp_path, "--model=tiny", "--cache", directory
    )
    (warning,) = caplog.messages
    assert cause in warning
    assert (tmp_path / "proteins.tsv").read_text().count("\n") == 1 + len(RECORDS)


@pytest.mark.parametrize(
    ("lock", "expected"), [("IMMEDIATE", b"entry"), ("EXCLUSIVE", None)]
)
def test_locked_cache_is_a_warning(lock, expected, tmp_path, caplog):
    with open_cache(tmp_path) as cache:
        cache.put_entry(b"key", b"entry")
    with connect_to_cache(tmp_path) as connection:
        connection.execute(f"BEGIN {lock}")
        config = CacheConfig(tmp_path, 10**9, busy_timeout_seconds=0)
        with closing(ResultCache(config)) as cache:
            assert cache.get_entry(b"key") == expected
            cache.put_entry(b"other", b"entry")
    (warning,) = caplog.messages
    assert "locked" in warning


def test_read_only_cache_serves_its_entries(tmp_path):
    directory = tmp_path / "cache"
    list_encoded_sequences(directory, "predict_structure", RECORDS[:2])
    (directory / CACHE_FILE_NAME).chmod(0o444)
    directory.chmod(0o555)
    fasta_path = write_fasta(tmp_path / "in.fasta", RECORDS)
    arguments = (
        "structure",
        fasta_path,
        "-o",
        tmp_path,
        "--model=tiny",
        "--cache",
        directory,
    )
    stderr = subprocess.check_output(
        [*UNPRIVILEGED_PREFIX, *NSP_COMMAND, *arguments],
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert "cannot be written" in stderr
    assert (
        json.loads((tmp_path / "run.json").read_bytes())["counts"]["cached_sequences"]
        == 2
    )
