"""`nsp train structure` and `nsp evaluate structure`."""

import json

import msgspec
import numpy as np
import pytest

from nsp_runtime import Predictor
from nsp_runtime.models import list_bundled_models
from nsp_runtime.models.directory import ModelDirectory
from nsp_runtime.training.structure.dataset import read_examples
from nsp_runtime.training.structure.spec import TrainingSpec
from tests.oracles import fair_esm
from tests.support import AMINO_ACIDS, generate_random_protein


def write_npz(path, chains):
    """NetSurfP's layout, with noise in the unused columns."""
    data = np.zeros((len(chains), 50, 68))
    for rows, chain in zip(data, chains, strict=True):
        for index, residue in enumerate(chain["sequence"]):
            row = rows[index]
            row[20:50] = row[54:57] = row[67] = 0.77
            row[:20] = [residue == name for name in AMINO_ACIDS]
            row[50:53] = 1, chain["disorder"][index] == "0", chain["mask"][index] == "1"
            row[53] = chain["asa"][index]
            row[57:65] = [chain["q8"][index] == name for name in "GHIBESTC"]
            for column, angle in ((65, chain["phi"][index]), (66, chain["psi"][index])):
                row[column] = 360 if angle is None else angle
    ids = np.array([chain["id"] for chain in chains], object)
    np.savez_compressed(path, pdbids=ids, data=data)
    return path


def generate_chain(seed):
    """The labels are a function of the residue, so that training converges quickly."""
    sequence = generate_random_protein(30 + seed % 9, seed)
    is_helix = np.array([residue in "AEKLMQR" for residue in sequence])
    return {
        "id": str(seed),
        "sequence": sequence,
        "q8": "".join(np.where(is_helix, "H", "E")),
        "disorder": "0" * len(sequence),
        "phi": np.where(is_helix, -60, 170).tolist(),
        "psi": np.where(is_helix, -45, 135).tolist(),
    }


def write_chains(path, seeds):
    path.write_text("".join(json.dumps(generate_chain(seed)) + "\n" for seed in seeds))
    return path


def read_weights(model_directory):
    return (model_directory / "structure.safetensors").read_bytes()


def read_structure_entry(model):
    return ModelDirectory.from_name_or_path(model).manifest.heads["structure"]


@pytest.fixture
def train_command(tmp_path):
    encoder = fair_esm.create_random_esm1b()
    options = {
        "--valid": write_chains(tmp_path / "valid.jsonl", range(100, 110)),
        "--trunk": fair_esm.save_checkpoint(encoder, tmp_path / "esm1b.pt"),
        "--store": tmp_path / "store",
        "--output": tmp_path / "model",
        "--head": "small",
        "--batch-residues": 200,
        "--threads": 1,
    }
    data = write_chains(tmp_path / "train.jsonl", range(80))
    return "train", "structure", data, *(f"{k}={v}" for k, v in options.items())


@pytest.fixture
def evaluate_model(run_cli, tmp_path):
    def compute_scores(model, *options):
        path = write_chains(tmp_path / "test.jsonl", range(200, 210))
        _, output, _ = run_cli(
            "evaluate", "structure", path, "--model", model, *options
        )
        return json.loads(output)

    return compute_scores


def test_npz_and_json_lines_give_equal_labels(tmp_path):
    chain = {
        "id": "a",
        "sequence": "MAYGXAWCD",
        "q8": "CGHIBESTC",
        "disorder": "100000000",
        "mask": "111111101",
        "asa": [0, 12.5, 52, 208, 30, 40, 1, 2, 3],
        "phi": [None, None, -170, 90, 0, 0, 1, 2, 3],
        "psi": [None, 0, -40, 135, 7, 8, 9, 10, None],
        "geometry": {"asa_context": "isolated"},
    }
    (tmp_path / "a.jsonl").write_text(json.dumps(chain))
    np.testing.assert_equal(
        read_examples(write_npz(tmp_path / "a.npz", [chain])),
        read_examples(tmp_path / "a.jsonl"),
    )


@pytest.mark.parametrize("arrays", [{"data": np.zeros((2, 5, 57))}, {"x": np.zeros(3)}])
def test_other_npz_layout_is_rejected(arrays, run_cli_expecting_error, tmp_path):
    np.savez(tmp_path / "other.npz", **arrays)
    message = run_cli_expecting_error("evaluate", "structure", tmp_path / "other.npz")
    assert "NetSurfP's layout" in message


def test_conflicting_disorder_sources_both_have_influence(
    run_cli, train_command, tmp_path
):
    """Crystals lack W and P. The curated labels, a fifth of all, have G and P."""

    def label_chain(seed, is_curated):
        chain = generate_chain(seed)
        residues = "GP" if is_curated else "WP"
        disorder = "".join("01"[letter in residues] for letter in chain["sequence"])
        keys = ("id", "sequence") if is_curated else chain
        return {key: chain[key] for key in keys} | {"disorder": disorder}

    lines = (json.dumps(label_chain(seed, seed % 5 == 0)) for seed in range(200, 400))
    (tmp_path / "train.jsonl").write_text("\n".join(lines))
    arguments = [value for value in train_command if "--valid" not in str(value)]
    run_cli(*arguments, "--trunk=one-hot", "--learning-rate=0.01", "--epochs=6")
    with Predictor(tmp_path / "model") as predictor:
        (result,) = predictor.predict_structure([generate_random_protein(400, seed=1)])
    residues = np.array(list(result.protein.sequence))
    neither, crystal, curated, both = (
        result.disorder[residues == letter].mean() for letter in "AWGP"
    )
    assert neither < 0.05
    assert both > 0.9
    # CURATED_WEIGHT is below 0.5, so a conflict is decided by the crystals.
    assert max(10 * neither, 0.01) < curated < 0.5
    assert max(10 * (1 - both), 0.01) < 1 - crystal < 0.5


def test_head_on_esm1b_converges_and_installs(
    run_cli, train_command, evaluate_model, tmp_path
):
    run_cli(*train_command, "--layer", 1, "--layer", 3, "--learning-rate", 0.01)
    run_cli("models", "install", tmp_path / "model", "-o", tmp_path / "copy")
    (tmp_path / "esm1b.pt").unlink()
    scores = evaluate_model(tmp_path / "copy")
    assert min(scores["q3"], scores["q8"]) > 90
    assert max(scores["phi_mae"], scores["psi_mae"]) < 20
    assert scores["rsa_r"] is None


@pytest.mark.parametrize("head", ["small", "transformer", "cnn-transformer"])
def test_comparison_heads_converge(
    head, run_cli, train_command, evaluate_model, tmp_path
):
    run_cli(*train_command, "--trunk", "one-hot", "--head", head, "--epochs", 3)
    assert evaluate_model((tmp_path / "model").rename(tmp_path / "moved"))["q3"] > 95


def test_one_hot_encoder_returns_unit_vectors(run_cli, train_command, tmp_path):
    run_cli(*train_command, "--trunk", "one-hot", "--epochs", 1)
    with Predictor(tmp_path / "model") as predictor:
        ((_, embedding),) = predictor.compute_embeddings((AMINO_ACIDS + "X") * 60)
    np.testing.assert_array_equal(embedding, np.tile(np.eye(21, 20), (60, 1)))


def test_validation_split_is_drawn_without_store(run_cli, tmp_path):
    data = write_chains(tmp_path / "train.jsonl", range(40))
    options = (
        "--trunk",
        "one-hot",
        "--head",
        "small",
        "--recipe",
        "paper",
        "--epochs",
        1,
    )
    run_cli("train", "structure", data, *options, "-o", tmp_path / "model")
    record = read_structure_entry(tmp_path / "model")["training"]
    assert (record["train"]["chains"], record["valid"]["chains"]) == (38, 2)


def test_scores_are_independent_of_store(evaluate_model, tmp_path):
    expected = evaluate_model("tiny")
    actual = evaluate_model("tiny", "--store", tmp_path / "store")
    for name in ("q3", "q8", "phi_mae"):
        assert actual[name] == pytest.approx(expected[name], abs=0.6)


@pytest.mark.parametrize("options", [("--layer", 2), ("--trunk", "one-hot")])
def test_manifest_reproduces_weights(options, run_cli, train_command, tmp_path):
    overrides = "--seed", 5, "--dropout", 0.4, "--loss-weight", "disorder", 9
    run_cli(*train_command, *options, "--epochs", 2, *overrides)
    entry = read_structure_entry(tmp_path / "model")
    assert entry["head"]["dropout"] == 0.4
    assert [*entry["training"]["recipe"]["loss_weights"].values()][1:4] == [5, 9, 100]
    output_options = "--store", tmp_path / "store-2", "-o", tmp_path / "copy"
    run_cli(
        *train_command[:4], "--like", tmp_path / "model", *output_options, "--threads=1"
    )
    assert read_weights(tmp_path / "copy") == read_weights(tmp_path / "model")
    assert not list(tmp_path.glob("store*/*.state"))


@pytest.mark.parametrize("name", list_bundled_models())
def test_bundled_manifest_records_complete_training_config(name):
    actual = msgspec.to_builtins(TrainingSpec.from_model(name).training)
    assert actual == read_structure_entry(name)["training"]["recipe"]


def test_force_does_not_replace_input_encoder(
    run_cli, run_cli_expecting_error, train_command, tmp_path
):
    run_cli("models", "install", "tiny", "-o", tmp_path / "model")
    encoder_path = tmp_path / "model" / "trunk"
    message = run_cli_expecting_error(
        *train_command, "--trunk", encoder_path, "--force"
    )
    assert "input" in message
    assert (encoder_path / "model.safetensors").exists()


def test_overlap_of_training_and_validation_is_rejected(
    run_cli_expecting_error, train_command, tmp_path
):
    message = run_cli_expecting_error(*train_command, tmp_path / "valid.jsonl")
    assert "also in the training data" in message


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"id": "a", "sequence": "MK", "q8": "C"}', "`q8` has length 1"),
        ('{"id": "a", "sequence": "MK", "q8": "CL"}', "$.q8"),
        ('{"id": "a", "sequence": "MK"}', "`q8` and `disorder` are missing"),
        (">fasta", "malformed"),
    ],
)
def test_invalid_chain_is_reported_with_line_number(
    line, cause, run_cli_expecting_error, tmp_path
):
    path = tmp_path / "invalid.jsonl"
    path.write_text(f"\n{line}\n")
    message = run_cli_expecting_error("evaluate", "structure", path, "--model", "tiny")
    assert "line 2" in message
    assert cause in message
