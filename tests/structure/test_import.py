"""`nsp models import`, on a small checkpoint with the layout of NetSurfP-3.0's."""

import os

import numpy as np
import pytest
import torch

from nsp_runtime import Predictor
from tests.oracles import fair_esm
from tests.oracles.small_netsurfp import NetsurfpOracle, save_checkpoint
from tests.support import GB1, UBIQUITIN


@pytest.fixture
def imported_model(run_cli, tmp_path):
    """The oracle network, and a moved model directory whose checkpoint is deleted."""
    oracle = NetsurfpOracle()
    checkpoint_path = save_checkpoint(oracle.state_dict(), tmp_path / "nsp3.pth")
    run_cli("models", "import", checkpoint_path, "-o", tmp_path / "model")
    checkpoint_path.unlink()
    return oracle, (tmp_path / "model").rename(tmp_path / "moved")


@pytest.fixture
def get_import_error(run_cli_expecting_error, tmp_path):
    def import_checkpoint(path):
        line = run_cli_expecting_error(
            "models", "import", path, "-o", tmp_path / "model"
        )
        assert not (tmp_path / "model").exists()
        return line

    return import_checkpoint


def test_predictions_match_original_forward_pass(imported_model):
    oracle, model_directory = imported_model
    with Predictor(model_directory, precision="exact") as predictor:
        for result in predictor.predict_structure([UBIQUITIN, GB1]):
            for name, expected in oracle(result.protein.sequence).items():
                tolerance = 0.05 if name in ("phi", "psi") else 2e-5
                np.testing.assert_allclose(
                    getattr(result, name), expected, atol=tolerance
                )


def test_embeddings_match_fair_esm(imported_model):
    oracle, model_directory = imported_model
    with Predictor(model_directory, precision="exact") as predictor:
        embeddings = list(predictor.compute_embeddings([UBIQUITIN, GB1]))
    assert [protein.sequence for protein, _ in embeddings] == [UBIQUITIN, GB1]
    for protein, values in embeddings:
        expected = fair_esm.compute_embedding(
            oracle.embedding["model"], protein.sequence, [3]
        )
        np.testing.assert_allclose(values, expected, atol=1e-4)


def test_imported_files_have_equal_permissions(imported_model):
    _, model_directory = imported_model
    assert len({path.stat().st_mode for path in model_directory.rglob("*.*")}) == 1


@pytest.mark.parametrize(
    ("tensor_name", "reported_name"),
    [
        (
            "embedding.model.emb_layer_norm_before.weight",
            "emb_layer_norm_before.weight",
        ),
        ("embedding.model.layers.1.fc2.bias", "layers.1.fc2.bias"),
        ("lstm.weight_hh_l1_reverse", "backwards.1.weight_hh"),
        ("psi.0.bias", "psi.0.bias"),
    ],
)
def test_missing_tensor_is_named(
    tensor_name, reported_name, get_import_error, tmp_path
):
    state = NetsurfpOracle().state_dict()
    del state[tensor_name]
    line = get_import_error(save_checkpoint(state, tmp_path / "nsp3.pth"))
    assert "not a NetSurfP-3.0 checkpoint" in line
    assert reported_name in line


@pytest.mark.parametrize(
    "content",
    [
        None,
        [1, 2],
        torch.zeros(3),
        {"weight": torch.zeros(3)},
        {"state_dict": None},
        {"state_dict": ["weight"]},
        {"state_dict": {1: torch.zeros(3), "name": "text"}},
    ],
)
def test_other_checkpoint_structure_is_rejected(content, get_import_error, tmp_path):
    torch.save(content, tmp_path / "other.pth")
    assert "not a NetSurfP-3.0 checkpoint" in get_import_error(tmp_path / "other.pth")


@pytest.mark.parametrize(
    "tensor_name",
    [
        "embedding.model.embed_positions.weight",
        "embedding.model.layers.1.fc1.weight",
        "embedding.model.layers.2.final_layer_norm.bias",
        "conv.1.1.weight",
        "ss8.0.weight",
    ],
)
def test_tensor_of_wrong_shape_is_rejected(tensor_name, get_import_error, tmp_path):
    state = NetsurfpOracle().state_dict()
    state[tensor_name] = state[tensor_name][:2]
    line = get_import_error(save_checkpoint(state, tmp_path / "nsp3.pth"))
    assert "not a NetSurfP-3.0 checkpoint" in line


def test_truncated_checkpoint_is_rejected(get_import_error, tmp_path):
    checkpoint_path = save_checkpoint(
        NetsurfpOracle().state_dict(), tmp_path / "nsp3.pth"
    )
    os.truncate(checkpoint_path, 100_000)
    assert "corrupt" in get_import_error(checkpoint_path)


def test_checkpoint_cannot_run_code(get_import_error, tmp_path):
    class DirectoryCreator:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "created"),)

    checkpoint_path = save_checkpoint(
        {}, tmp_path / "nsp3.pth", config=DirectoryCreator()
    )
    assert "run code" in get_import_error(checkpoint_path)
    assert not (tmp_path / "created").exists()
