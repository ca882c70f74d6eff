"""Model directories: installation, verification and offline use."""

import hashlib
import json
import os
import shutil
import subprocess
import zlib

import pytest

from nsp_runtime.models import BUNDLED_MODELS_DIRECTORY, list_bundled_models
from nsp_runtime.models.manifest import read_manifest
from tests.support import NSP_COMMAND, TEST_DATA_DIRECTORY, edit_json

INPUT_PATH = TEST_DATA_DIRECTORY / "clean.fasta"


def run_offline(model, directory):
    return subprocess.run(
        [
            *NSP_COMMAND,
            "structure",
            INPUT_PATH,
            "-o",
            directory / "offline",
            "--model",
            model,
        ],
        env=os.environ
        | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(directory / "empty")},
        capture_output=True,
        text=True,
    )


@pytest.fixture
def get_prediction_error(run_cli_expecting_error, installed_model, tmp_path):
    def predict_with_installed_model():
        options = (
            "--model",
            installed_model,
            "--organism=archaea",
            "-o",
            tmp_path / "out",
        )
        line = run_cli_expecting_error("annotate", INPUT_PATH, *options)
        assert not (tmp_path / "out").exists()
        return line

    return predict_with_installed_model


def test_moved_model_works_offline(run_cli, installed_model, tmp_path):
    process = run_offline(installed_model.rename(tmp_path / "moved"), tmp_path)
    assert process.returncode == 0, process.stderr
    run_cli("structure", INPUT_PATH, "-o", tmp_path / "bundled", "--model", "tiny")
    actual, expected = (
        tmp_path / name / "residues.tsv" for name in ("offline", "bundled")
    )
    assert actual.read_text() == expected.read_text()


def test_missing_encoder_offline_suggests_installation(tmp_path):
    process = run_offline("tiny", tmp_path)
    (line,) = process.stderr.splitlines()
    assert process.returncode == 1
    assert "nsp models install" in line


@pytest.mark.parametrize(
    "file_name",
    [
        "manifest.json",
        "structure.safetensors",
        "localization.safetensors",
        "trunk/model.safetensors",
        "trunk/config.json",
    ],
)
def test_truncated_file_is_rejected(file_name, installed_model, get_prediction_error):
    path = installed_model / file_name
    os.truncate(path, path.stat().st_size // 2)
    assert f"{path.name} is corrupt" in get_prediction_error()


def test_modified_encoder_weights_are_rejected(installed_model, get_prediction_error):
    path = installed_model / "trunk" / "model.safetensors"
    path.write_bytes(path.read_bytes()[:-4] + b"1234")
    assert "checksum" in get_prediction_error()


@pytest.mark.parametrize(
    ("key", "value"),
    [("num_hidden_layers", 30), ("hidden_size", 640), ("layer_norm_eps", 0.1)],
)
def test_modified_encoder_config_is_rejected(
    key, value, installed_model, get_prediction_error
):
    edit_json(installed_model / "trunk" / "config.json", **{key: value})
    assert f"{key}={value}" in get_prediction_error()


def test_head_of_another_model_is_rejected(installed_model, get_prediction_error):
    shutil.copy(
        BUNDLED_MODELS_DIRECTORY / "fast" / "structure.safetensors", installed_model
    )
    assert "checksum" in get_prediction_error()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format_version": 99}, "upgrade nsp"),
        ({"structure": None}, "nsp train structure"),
        ({"structure": {"sha256": "0"}}, "invalid structure entry"),
        ({"localization": "text"}, "invalid localization entry"),
    ],
)
def test_unusable_manifest_is_rejected(
    changes, message, installed_model, get_prediction_error
):
    edit_json(installed_model / "manifest.json", **changes)
    assert message in get_prediction_error()


def test_unknown_localization_head_kind_is_rejected(
    installed_model, get_prediction_error
):
    entry = read_manifest(installed_model).heads["localization"]
    edit_json(installed_model / "manifest.json", localization=entry | {"kind": "other"})
    assert "unknown kind 'other'" in get_prediction_error()


def test_install_records_encoder_crc32(installed_model):
    entry = read_manifest(installed_model).encoder
    content = (installed_model / "trunk" / "model.safetensors").read_bytes()
    assert entry.crc32 == zlib.crc32(content + entry.sha256.encode())


def test_install_verifies_sha256_despite_matching_crc32(
    run_cli_expecting_error, installed_model, tmp_path
):
    content = (installed_model / "trunk" / "model.safetensors").read_bytes()
    manifest_path, sha256 = installed_model / "manifest.json", "0" * 64
    checksums = {"sha256": sha256, "crc32": zlib.crc32(content + sha256.encode())}
    entry = json.loads(manifest_path.read_text())["trunk"]
    edit_json(manifest_path, trunk=entry | checksums)
    arguments = "models", "install", installed_model, "-o", tmp_path / "copy"
    assert "expected 000000000000" in run_cli_expecting_error(*arguments)


def test_install_copies_unknown_head(run_cli, installed_model, tmp_path):
    (installed_model / "binding.safetensors").write_bytes(b"weights")
    entry = {"sha256": hashlib.sha256(b"weights").hexdigest(), "ligands": ["ATP", 1.5]}
    edit_json(installed_model / "manifest.json", binding=entry, comment="text")
    run_cli("models", "install", installed_model, "-o", tmp_path / "copy")
    actual, expected = (
        json.loads((directory / "manifest.json").read_bytes())
        for directory in (tmp_path / "copy", installed_model)
    )
    assert actual == expected
    assert (tmp_path / "copy" / "binding.safetensors").read_bytes() == b"weights"


def test_install_rejects_head_name_with_directory(
    run_cli_expecting_error, installed_model, tmp_path
):
    edit_json(installed_model / "manifest.json", **{"../binding": {}})
    line = run_cli_expecting_error(
        "models", "install", installed_model, "-o", tmp_path / "copy"
    )
    assert "invalid head name '../binding'" in line


def test_install_does_not_replace_its_source(run_cli_expecting_error, installed_model):
    arguments = installed_model, "-o", installed_model, "--force"
    assert "the input" in run_cli_expecting_error("models", "install", *arguments)


def test_install_does_not_replace_user_directory(run_cli_expecting_error, tmp_path):
    (tmp_path / "trunk").mkdir()
    (tmp_path / "trunk" / "notes.txt").write_text("notes")
    run_cli_expecting_error("models", "install", "tiny", "-o", tmp_path, "--force")
    assert (tmp_path / "trunk" / "notes.txt").read_text() == "notes"


def test_forced_install_repairs_corrupt_model(run_cli, installed_model):
    path = installed_model / "structure.safetensors"
    path.write_bytes(b"corrupt")
    run_cli("models", "install", "tiny", "-o", installed_model, "--force")
    assert (
        path.read_bytes()
        == (BUNDLED_MODELS_DIRECTORY / "tiny" / path.name).read_bytes()
    )


@pytest.mark.parametrize("name", list_bundled_models())
def test_bundled_manifest_records_encoder_config(name):
    encoder = read_manifest(BUNDLED_MODELS_DIRECTORY / name).encoder
    assert f"_t{encoder.config.layer_count}_" in encoder.name


def test_list_prints_names_and_encoders(run_cli):
    _, stdout, _ = run_cli("models", "list")
    assert "fast\tfacebook/esm2_t30_150M_UR50D" in stdout.splitlines()
