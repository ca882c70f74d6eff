"""`nsp train localization` on a multi-label table."""

import json
import random

import numpy as np
import pytest

from nsp_runtime import LocalizationPrediction, localize
from nsp_runtime.localization.compartments import COMPARTMENTS
from nsp_runtime.training.localization.augmentation import create_synthetic_examples
from nsp_runtime.training.localization.cross_validation import (
    fit_thresholds,
    score_by_source,
)
from nsp_runtime.training.localization.fold_table import FoldExample, read_fold_examples
from tests.support import GB1, UBIQUITIN

HEADER = "sequence\torganism\tclasses\tcompartments\ttrain\n"
RESIDUES_BY_CLASSES = {
    "secreted": "CWYNGT",
    "nucleus": "KRPSAH",
    "cytoplasm;nucleus": "DEQMFV",
}
MALE_SIGNAL = "MKIKTGARILALSALTTMMFSASALA"


def generate_protein(classes, seed):
    return "".join(random.Random(seed).choices(RESIDUES_BY_CLASSES[classes], k=20))


def write_table(path, rows):
    path.write_text(HEADER + "".join("\t".join(row) + "\n" for row in rows))
    return path


def test_trained_head_predicts_several_locations(run_cli, tmp_path):
    rows = [
        (generate_protein(classes, seed), "animal", classes, "", "1")
        for classes in RESIDUES_BY_CLASSES
        for seed in range(20)
    ]
    excluded = generate_protein("nucleus", 99), "animal", "secreted", "", "0"
    table, model = (
        write_table(tmp_path / "table.tsv", [*rows, excluded]),
        tmp_path / "m",
    )
    reference = tmp_path / "reference"
    (tmp_path / "reference.fasta").write_text(f">P1 cytoplasm\n{UBIQUITIN}\n")
    run_cli(
        "reference", "build", f"{reference}.fasta", "-o", reference, "--organism=animal"
    )
    options = "--epochs=6", "--batch-size=8", "--hidden-size=16", "--learning-rate=0.01"
    arguments = table, "--model", "tiny", "--reference", reference, "-o", model
    run_cli("train", "localization", *arguments, *options, "--dropout=0")

    record = json.loads((model / "manifest.json").read_text())["localization"][
        "training"
    ]
    assert (record["train"], record["out_of_fold"]["denovo"][""]["proteins"]) == (
        60,
        61,
    )
    queries = [generate_protein(classes, 100) for classes in RESIDUES_BY_CLASSES]
    results = localize(queries, model=model, organism="animal", method="denovo")
    actual = [";".join(sorted(result.locations)) for result in results]
    assert actual == list(RESIDUES_BY_CLASSES)


def test_table_accepts_deeploc_names_and_archaeal_inner_membrane(tmp_path):
    rows = [
        ("MK", "fungus", "secreted;vacuole", "Extracellular;Lysosome/Vacuole", "1"),
        ("MR", "Archaea", "inner membrane", "", "0.0"),
    ]
    first, second = read_fold_examples(write_table(tmp_path / "table.tsv", rows), None)
    assert first.compartments == ("secreted", "lysosome/vacuole")
    assert (second.classes, second.is_membrane_bound) == (("plasma membrane",), True)
    assert not second.is_trainable


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (("MK", "yeast", "nucleus", "", "1"), "invalid organism 'yeast'"),
        (("MK", "bacteria", "nucleus", "", "1"), "no class of bacteria"),
        (("MK", "animal", "nucleus", "Nucleolus", "1"), "invalid compartment"),
        (("MK", "animal", "nucleus", "", "2"), "invalid train '2'"),
    ],
)
def test_invalid_row_is_reported(row, cause, run_cli_expecting_error, tmp_path):
    table = write_table(tmp_path / "table.tsv", [row])
    arguments = table, "--model", "tiny", "-o", tmp_path / "model"
    message = run_cli_expecting_error("train", "localization", *arguments)
    assert "line 2" in message
    assert cause in message


def test_truncated_copies_lack_the_h_region_and_keep_the_fold():
    example = FoldExample(
        "", MALE_SIGNAL + UBIQUITIN * 2, "bacteria", ("periplasm",), (), False, 3
    )
    synthetic = create_synthetic_examples([example] * 100, seed=0)
    truncated = [copy for copy in synthetic if copy.classes]
    assert {copy.classes for copy in truncated} == {("cytoplasm",)}
    assert all(example.sequence.endswith(copy.sequence[1:]) for copy in truncated)
    assert all(abs(len(copy.sequence) - 2 * len(UBIQUITIN)) < 10 for copy in truncated)
    assert {copy.fold for copy in synthetic} == {3}
    assert len(synthetic) > len(truncated)


def test_peroxisomal_signal_is_removed_and_added():
    def create_example(sequence, name):
        return FoldExample("", sequence, "animal", (name,), (name,), False, 0)

    examples = [
        create_example(UBIQUITIN, "cytoplasm"),
        create_example(GB1 + "ARL", "peroxisome"),
        create_example(GB1, "peroxisome"),
    ]
    actual = {
        (copy.sequence, copy.classes, copy.compartments)
        for copy in create_synthetic_examples(examples * 200, seed=0)
        if copy.classes
    }
    assert actual == {
        (UBIQUITIN + "SKL", ("peroxisome",), ("peroxisome",)),
        (GB1, ("cytoplasm",), ("cytoplasm",)),
    }


def test_threshold_separates_separable_scores():
    scores = np.tile([[0.1], [0.55], [0.65], [0.9]], len(COMPARTMENTS))
    targets = np.tile([[0], [0], [1], [np.nan]], len(COMPARTMENTS))
    assert set(fit_thresholds(scores, targets).values()) == {0.65}


def test_f1_scores_match_manual_calculation():
    def create_pair(true, predicted):
        prediction = LocalizationPrediction(
            localization=predicted[0],
            reliability=90,
            source="denovo",
            locations=predicted,
        )
        return FoldExample("", "", "animal", true, true, None, 0), prediction

    pairs = [
        create_pair(("cytoplasm", "nucleus"), ("nucleus",)),
        create_pair(("nucleus",), ("nucleus",)),
        create_pair(("secreted",), ("cytoplasm", "secreted")),
    ]
    expected = {
        "proteins": 3,
        "accuracy": 2 / 3,
        "reliable_fraction": 1,
        "reliable_precision": 2 / 3,
        "flagged_fraction": 0,
        "micro_f1": 6 / 8,
        "macro_f1": 2 / 3,
        "exact_match": 1 / 3,
        "jaccard": 2 / 3,
    }
    assert score_by_source(pairs)[""] == pytest.approx(expected, abs=1e-4)
