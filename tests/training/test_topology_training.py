"""`nsp train topology` and `nsp evaluate topology`."""

import json
import random

import pytest

from nsp_runtime import Protein
from nsp_runtime.topology.prediction import TopologyPrediction
from nsp_runtime.training.topology.dataset import TopologyExample
from nsp_runtime.training.topology.metrics import compute_topology_metrics

HEADER = "sequence\ttopology\tsignal_peptide\tgpi_anchor\n"


def write_table(path, seeds):
    """Helices are hydrophobic, the inside is basic and the outside acidic."""
    rows = []
    for seed in seeds:
        rng = random.Random(seed)
        inside, outside = "I" * rng.randint(8, 20), "O" * rng.randint(8, 20)
        labels = rng.choice(
            [inside + "M" * 18 + outside, outside + "M" * 18 + inside, inside]
        )
        residues = {"I": "KR", "O": "DE", "M": "LIV"}
        sequence = "".join(rng.choice(residues[label]) for label in labels)
        rows.append(f"{sequence}\t{labels}\tnone\tno\n")
    path.write_text(HEADER + "".join(rows))
    return path


def test_trained_head_finds_helices_and_sides(run_cli, tmp_path):
    table, model = write_table(tmp_path / "train.tsv", range(60)), tmp_path / "model"
    options = "--epochs", 5, "--batch-size", 8, "--averaged-epochs", 0, "--layer", 1
    run_cli("train", "topology", table, "--model", "tiny", "-o", model, *options)
    test_table = write_table(tmp_path / "test.tsv", range(100, 120))
    for arguments in ([test_table], [table, "--out-of-fold"]):
        _, output, _ = run_cli("evaluate", "topology", *arguments, "--model", model)
        scores = json.loads(output)
        assert min(scores["segment_recall"], scores["side_accuracy"]) > 0.9
        assert scores["membrane_false_positive_rate"] == 0


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("MKV\tII\tnone\tno", "topology has 2 labels"),
        ("MKV\tISI\tsec\tno", "invalid topology 'ISI'"),
        ("MKV\tIII\tsec\tno", "contradicts signal_peptide 'sec'"),
        ("MKV\tIII\tnone\tmaybe", "invalid gpi_anchor 'maybe'"),
    ],
)
def test_invalid_row_is_reported(row, cause, run_cli_expecting_error, tmp_path):
    path = tmp_path / "table.tsv"
    path.write_text(f"{HEADER}{row}\n")
    message = run_cli_expecting_error("evaluate", "topology", path, "--model", "tiny")
    assert "line 2" in message
    assert cause in message


def test_unknown_residues_allow_every_class_that_the_row_does_not_exclude():
    allowed = TopologyExample("MKVA", "SS-O", "tat", "no", 0).get_allowed_outputs()
    classes = [
        [n for n, a in zip("SMBIOCGslt", row, strict=True) if a] for row in allowed
    ]
    assert ["".join(row) for row in classes] == ["St", "Ct", "MBIOslt", "Oslt"]


def test_metrics_match_manual_calculation():
    cases = [
        # The first helix is shifted by five residues, and the second by six.
        ("I" * 9 + "M" * 20 + "O" * 9 + "M" * 20 + "I" * 9, "none"),
        ("I" * 4 + "M" * 20 + "O" * 20 + "M" * 20 + "I" * 3, "none"),
        ("S" * 20 + "O" * 20, "sec"),
        ("S" * 20 + "O" * 20, "sec"),
        ("S" * 20 + "O" * 20, "sec"),
        ("S" * 21 + "O" * 19, "sec"),
        ("I" * 40, "none"),
        ("S" * 20 + "O" * 5 + "M" * 12 + "I" * 3, "sec"),
    ]
    pairs = [
        (
            TopologyExample("", true, true_type, "no", 0),
            TopologyPrediction(
                Protein("", "", ""), actual, None, None, actual_type, False
            ),
        )
        for (true, true_type), (actual, actual_type) in zip(
            cases[::2], cases[1::2], strict=True
        )
    ]
    expected = {
        "helical_recall": 1,
        "barrel_recall": None,
        "membrane_false_positive_rate": pytest.approx(1 / 3, abs=1e-4),
        "segment_recall": 0.5,
        "segment_precision": 0.5,
        "signal_mcc": pytest.approx(2 / 12**0.5, abs=1e-4),
        "cleavage_recall": 0.5,
        "cleavage_precision": pytest.approx(1 / 3, abs=1e-4),
    }
    actual = compute_topology_metrics(pairs)
    assert {name: actual[name] for name in expected} == expected
