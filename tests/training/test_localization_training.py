"""End-to-end training and evaluation on synthetic proteins with obvious signals."""

import json

import pytest

from nsp_runtime import localize
from nsp_runtime.cli.main import main
from nsp_runtime.errors import InputError, ModelError
from nsp_runtime.models import BUNDLED_MODELS_DIRECTORY
from nsp_runtime.training.localization.dataset import Splits
from tests.support import (
    generate_random_protein,
    mutate_sequence,
    requires_blast,
    write_fasta,
)

SIGNALS = {
    "cytoplasm": "MSEEKKDEEKKEDEKEEDKK",
    "plasma membrane": "MLLVIVFLIVLLIFVVLLIF",
    "secreted": "MTSNTSQTNSSTGNQTSNGT",
}
HOMOLOG = generate_random_protein(200, 7)


def generate_protein_with_signal(label, seed):
    signal = mutate_sequence(SIGNALS[label], 0.1, seed)
    return signal + generate_random_protein(25, f"{label}{seed}")


ROWS = [
    (f"{label[0]}{seed}", label, split, generate_protein_with_signal(label, seed))
    for seed, split in enumerate(["train"] * 12 + ["calibration"] * 3 + ["test"] * 4)
    for label in SIGNALS
]


def write_table(path, rows):
    lines = ["domain\taccession\tlabel\tsplit\tsequence"]
    lines += ["\t".join(["archaea", *row]) for row in rows]
    path.write_text("\n".join(lines) + "\n")
    return path


def run_command(command, *arguments):
    assert main([*command.split(), *map(str, arguments)]) == 0


def build_reference(directory, records):
    fasta_path = write_fasta(directory / "reference.fasta", records)
    reference_path = directory / "reference"
    run_command("reference build --organism archaea", fasta_path, "-o", reference_path)
    return reference_path


def read_manifest_json(model_directory):
    return json.loads((model_directory / "manifest.json").read_text())


@pytest.fixture(scope="module")
def table_path(tmp_path_factory):
    return write_table(tmp_path_factory.mktemp("table") / "table.tsv", ROWS)


@pytest.fixture(scope="module")
def trained_model(table_path, tmp_path_factory):
    """An installed `tiny` model whose localization head is retrained in place."""
    directory = tmp_path_factory.mktemp("head")
    model, store = directory / "model", directory / "store"
    run_command("models install tiny -o", model)
    options = "--store", store, "--model", model, "-o", model, "--force"
    run_command("train localization", table_path, *options)
    return model


@pytest.fixture(scope="module")
def profile_options(table_path, tmp_path_factory):
    """Keyword arguments for trained profile SVMs and a reference of `HOMOLOG` only."""
    directory = tmp_path_factory.mktemp("profiles")
    reference = build_reference(directory, [("K1 secreted", HOMOLOG)])
    svms = directory / "svms"
    options = "--store", directory / "store", "--reference", reference, "-o", svms
    run_command("train profile-svms", table_path, *options)
    return {"reference": reference, "profile_svms": svms}


def test_training_preserves_structure_head(trained_model):
    expected = read_manifest_json(BUNDLED_MODELS_DIRECTORY / "tiny")["structure"]
    assert read_manifest_json(trained_model)["structure"] == expected


def test_manifest_records_split_sizes(trained_model):
    record = read_manifest_json(trained_model)["localization"]["training"]
    assert (record["train"], record["calibration"]) == (36, 9)


def test_trained_head_classifies_test_split(run_cli, table_path, trained_model):
    _, stdout, _ = run_cli(
        "evaluate", "localization", table_path, "--model", trained_model
    )
    report = json.loads(stdout)
    assert (report["proteins"], report["q"]) == (12, 100)


def test_trained_head_predicts_unseen_proteins(trained_model):
    records = [(label, generate_protein_with_signal(label, 99)) for label in SIGNALS]
    predictions = localize(records, organism="archaea", model=trained_model)
    assert [prediction.localization for prediction in predictions] == [*SIGNALS]


def test_trained_head_rejects_organism_of_untrained_domain(trained_model):
    with pytest.raises(ModelError, match=r"organism.*plant"):
        list(localize([("a", HOMOLOG)], organism="plant", model=trained_model))


@requires_blast
def test_trained_profile_svms_classify_test_split(run_cli, table_path, profile_options):
    _, stdout, _ = run_cli(
        "evaluate",
        "localization",
        table_path,
        "--method=loctree2",
        f"--reference={profile_options['reference']}",
        f"--profile-svms={profile_options['profile_svms']}",
    )
    assert json.loads(stdout)["q"] == 100


@requires_blast
@pytest.mark.parametrize(
    ("method", "expected"), [("loctree2", "cytoplasm"), ("loctree3", "secreted")]
)
def test_hit_overrides_profile_svms_only_in_loctree3(profile_options, method, expected):
    records = [("a", SIGNALS["cytoplasm"] * 3 + mutate_sequence(HOMOLOG, 0.3))]
    (prediction,) = localize(
        records, organism="archaea", method=method, **profile_options
    )
    assert prediction.localization == expected


@requires_blast
def test_sequence_shorter_than_kmer_is_unknown(profile_options):
    (prediction,) = localize(
        [("a", "MK")], organism="archaea", method="loctree2", **profile_options
    )
    assert prediction.localization == "unknown"


def test_evaluation_excludes_self_hits_but_not_homologs(run_cli, tmp_path):
    sequences = {name: generate_random_protein(120, name) for name in "ABC"}
    records = [
        ("same-sequence secreted", sequences["A"]),
        ("B secreted", mutate_sequence(sequences["B"], 0.02)),
        ("homolog secreted", mutate_sequence(sequences["C"], 0.2)),
    ]
    rows = [(name, "secreted", "", sequence) for name, sequence in sequences.items()]
    _, stdout, _ = run_cli(
        "evaluate",
        "localization",
        write_table(tmp_path / "test.tsv", rows),
        f"--reference={build_reference(tmp_path, records)}",
        "--method=homology",
        "--model=tiny",
    )
    assert json.loads(stdout)["q"] == 33.33


def test_larger_sample_contains_smaller_sample(table_path):
    small, large, full = (
        Splits.from_table(table_path, None, size) for size in (9, 18, None)
    )
    assert len(small.train) == 9
    assert set(small.train) < set(large.train) < set(full.train)


def test_sample_weights_sum_to_training_split_size(table_path):
    splits = Splits.from_table(table_path, None, 18)
    weights = [
        splits.class_weights[protein.domain, protein.entry.localization]
        for protein in splits.train
    ]
    assert sum(weights) == pytest.approx(36)


def test_sample_follows_calibration_class_frequencies(tmp_path):
    counts = {
        ("train", "cytoplasm"): 400,
        ("train", "secreted"): 1600,
        ("calibration", "cytoplasm"): 280,
        ("calibration", "secreted"): 80,
    }
    rows = []
    for (split, label), count in counts.items():
        for index in range(count):
            name = f"{split}{label}{index}"
            rows.append((name, label, split, generate_random_protein(30, name)))
    sample = Splits.from_table(
        write_table(tmp_path / "table.tsv", rows), None, 400
    ).train
    labels = [protein.entry.localization for protein in sample]
    assert labels.count("cytoplasm") == pytest.approx(300, abs=25)


def test_sequence_in_training_and_test_splits_is_rejected(tmp_path):
    accession, label, _, sequence = ROWS[0]
    rows = [*ROWS, (accession, label, "test", sequence)]
    with pytest.raises(InputError, match="both split 'train' and another split"):
        Splits.from_table(write_table(tmp_path / "table.tsv", rows), None, None)
