"""Verification and fingerprinting of an encoder's configuration."""

import json
import shutil
from dataclasses import replace as replace_fields

import msgspec
import pytest
import torch
from msgspec.structs import replace

from nsp_runtime import ModelError
from nsp_runtime.encoder.config import EncoderConfig, EncoderEntry
from nsp_runtime.encoder.loading import (
    create_encoder_entry,
    get_encoder_fingerprint,
    load_encoder,
    write_one_hot_encoder,
)
from nsp_runtime.runtime.compute_mode import ComputeMode
from nsp_runtime.runtime.config import RuntimeConfig
from nsp_runtime.runtime.device import ExecutionContext
from tests.encoder.support import compute_embeddings
from tests.support import GB1


def edit_config(directory, **changes):
    path = directory / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def load_on_cpu(entry, model_directory):
    context = ExecutionContext.from_config(RuntimeConfig("cpu", "exact", threads=1))
    with context.create_worker_pool() as workers:
        return load_encoder(entry, model_directory, context, workers)


def create_entry_without_config(path):
    return replace(create_encoder_entry(str(path), []), config=None)


@pytest.fixture
def esm2_directory(tiny_encoder_path, tmp_path):
    return shutil.copytree(tiny_encoder_path, tmp_path / "esm2")


@pytest.mark.parametrize("precision", ["auto", "exact"])
def test_parallel_and_serial_loading_are_equal(precision, tiny_encoder_path, tmp_path):
    entry = create_encoder_entry(str(tiny_encoder_path), [3, 6])
    context = ExecutionContext.from_config(RuntimeConfig("cpu", precision, threads=4))
    with context.create_worker_pool() as workers:
        encoder = load_encoder(entry, tmp_path, context, workers)
        actual = workers.submit(lambda: encoder.encode_batch([GB1])).result()
    expected = compute_embeddings(
        tiny_encoder_path, [GB1], [3, 6], context.compute_mode, worker_count=1
    )
    torch.testing.assert_close(actual, expected, rtol=0, atol=0)


def test_encoder_loads_onto_device_with_one_worker(esm1b_directory, tmp_path):
    entry = create_encoder_entry(str(esm1b_directory), [])
    context = ExecutionContext(torch.device("meta"), "auto", ComputeMode.FLOAT16, 4)
    with context.create_worker_pool() as workers:
        assert load_encoder(entry, tmp_path, context, workers).device.type == "meta"


def test_entry_records_config(esm1b_directory):
    entry = create_encoder_entry(str(esm1b_directory), [])
    decoded = msgspec.json.decode(msgspec.json.encode(entry), type=EncoderEntry)
    assert decoded.config == EncoderConfig(3, 64, 4, rotary=False, token_dropout=True)


def test_written_encoder_is_verified_against_its_entry(tmp_path):
    entry = write_one_hot_encoder(tmp_path)
    edit_config(tmp_path / entry.path, token_dropout=True)
    with pytest.raises(ModelError, match=r"token_dropout=True.*token_dropout=False"):
        load_on_cpu(entry, tmp_path)


@pytest.mark.parametrize(
    ("key", "actual", "expected"),
    [
        ("layer_norm_eps", 0.1, 1e-05),
        ("token_dropout", False, True),
        ("num_attention_heads", 2, 4),
        ("num_attention_heads", 7, 4),
        ("num_hidden_layers", 2, 3),
        ("hidden_size", 128, 64),
        ("position_embedding_type", "rotary", "absolute"),
    ],
)
def test_edited_config_is_rejected(key, actual, expected, esm1b_directory, tmp_path):
    entry = create_encoder_entry(str(esm1b_directory), [])
    edit_config(esm1b_directory, **{key: actual})
    with pytest.raises(ModelError, match=f"{key}={actual}, but .* {key}={expected};"):
        load_on_cpu(entry, tmp_path)


def test_irrelevant_config_keys_are_ignored(esm1b_directory, tmp_path):
    entry = create_encoder_entry(str(esm1b_directory), [])
    edit_config(esm1b_directory, hidden_dropout_prob=0.5)
    assert load_on_cpu(entry, tmp_path).config == entry.config


def test_published_encoder_is_verified_without_entry_config(esm2_directory, tmp_path):
    entry = create_entry_without_config(esm2_directory)
    edit_config(esm2_directory, layer_norm_eps=0.1)
    with pytest.raises(ModelError, match=r"layer_norm_eps=0\.1.*layer_norm_eps=1e-05"):
        load_on_cpu(entry, tmp_path)


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("num_attention_heads", 7, "num_attention_heads=7 does not divide"),
        ("num_attention_heads", 10, "num_attention_heads=10.*num_attention_heads=20"),
        ("num_attention_heads", 0, "num_attention_heads"),
        ("num_hidden_layers", 30, "num_hidden_layers=30.*num_hidden_layers=6"),
        ("hidden_size", 640, "hidden_size=640.*hidden_size=320"),
        ("position_embedding_type", "absolute", "=absolute.*=rotary"),
        ("token_dropout", "false", "token_dropout"),
    ],
)
def test_config_that_contradicts_weights_is_rejected(
    key, value, message, esm2_directory
):
    edit_config(esm2_directory, **{key: value})
    with pytest.raises(ModelError, match=message):
        create_encoder_entry(str(esm2_directory), [6])


def test_fingerprint_depends_on_entry_config(esm1b_directory, tmp_path):
    entry = create_encoder_entry(str(esm1b_directory), [])
    edited = replace(entry, config=replace_fields(entry.config, norm_epsilon=0.1))
    shutil.rmtree(esm1b_directory)
    expected = get_encoder_fingerprint(entry, tmp_path)
    assert get_encoder_fingerprint(edited, tmp_path) != expected


def test_fingerprint_reads_config_file_without_entry_config(esm1b_directory, tmp_path):
    entry = create_entry_without_config(esm1b_directory)
    original = get_encoder_fingerprint(entry, tmp_path)
    edit_config(esm1b_directory, layer_norm_eps=0.1)
    assert get_encoder_fingerprint(entry, tmp_path) != original


def test_fingerprint_of_checkpoint_file_does_not_read_it(esm1b_file, tmp_path):
    entry = create_entry_without_config(esm1b_file)
    esm1b_file.write_bytes(b"")
    assert get_encoder_fingerprint(entry, tmp_path)["trunk_sha256"] == entry.sha256


def test_fingerprint_of_published_encoder_is_stable(esm2_directory, tmp_path):
    entry = create_encoder_entry(str(esm2_directory), [])
    assert get_encoder_fingerprint(entry, tmp_path) == {
        "trunk": "esm2",
        "trunk_sha256": entry.sha256,
        "layers": (6,),
    }
