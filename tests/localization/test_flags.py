"""The reliability of short and low-complexity sequences."""

import pytest

from nsp_runtime import localize
from nsp_runtime.localization.flags import MAX_FLAGGED_RELIABILITY, apply_flags
from nsp_runtime.localization.prediction import LocalizationPrediction
from tests.localization.support import create_hit
from tests.support import (
    AMINO_ACIDS,
    TEST_DATA_DIRECTORY,
    UBIQUITIN,
    generate_random_protein,
    read_table,
    requires_blast,
)

PEPTIDE = UBIQUITIN[:25]
HOMOPOLYMER = "Q" * 80
METHODS = [
    "auto",
    "denovo",
    "homology",
    pytest.param("loctree3", marks=requires_blast),
    pytest.param("loctree2", marks=requires_blast),
]


def create_prediction(reliability=95, hit=None):
    return LocalizationPrediction(
        localization="secreted", reliability=reliability, source="denovo", hit=hit
    )


def test_ordinary_protein_is_unchanged():
    assert apply_flags(UBIQUITIN, create_prediction()) == create_prediction()


def test_cap_does_not_raise_lower_reliability():
    assert apply_flags(PEPTIDE, create_prediction(reliability=5)).reliability == 5


@pytest.mark.parametrize(
    ("sequence", "hit"),
    [
        pytest.param(PEPTIDE, None, id="no hit"),
        pytest.param(PEPTIDE, create_hit("nucleus"), id="overruled hit"),
        pytest.param(PEPTIDE, create_hit("secreted", coverage=30), id="fragment"),
        pytest.param(
            HOMOPOLYMER,
            create_hit("secreted", identity=100, coverage=99),
            id="compositional hit",
        ),
    ],
)
def test_flagged_sequence_without_supporting_homolog_is_capped(sequence, hit):
    prediction = apply_flags(sequence, create_prediction(hit=hit))
    assert prediction.reliability == MAX_FLAGGED_RELIABILITY


@pytest.mark.parametrize(
    ("sequence", "hit", "expected_flag"),
    [
        (PEPTIDE, create_hit("secreted"), "short"),
        (HOMOPOLYMER, create_hit("secreted", identical=True), "low_complexity"),
    ],
)
def test_supporting_homolog_preserves_reliability(sequence, hit, expected_flag):
    prediction = apply_flags(sequence, create_prediction(hit=hit))
    assert (prediction.reliability, prediction.flags) == (95, (expected_flag,))


def test_peptides_are_flagged_and_absent_from_go_output(run_cli, tmp_path):
    fasta_path = TEST_DATA_DIRECTORY / "biology" / "peptides.fasta"
    options = "--model=tiny", "--organism=animal", "--format=tsv,go"
    run_cli("localize", fasta_path, "-o", tmp_path, *options)
    flags = {
        row["id"]: row["flags"] for row in read_table(tmp_path / "localization.tsv")
    }
    assert (flags["G"], flags["polyG"]) == ("short", "low_complexity")
    assert all(flags.values())
    assert (tmp_path / "go.tsv").read_text() == ""


@pytest.mark.parametrize("method", METHODS)
def test_artificial_sequences_are_unreliable_with_every_method(
    method, archaeal_entries
):
    long_protein = max((entry.sequence for entry in archaeal_entries), key=len)
    sequences = [
        "G",
        long_protein[100:140],
        *(generate_random_protein(length, length) for length in (12, 20, 30, 45)),
        *(residue * 70 for residue in AMINO_ACIDS[2::5]),
    ]
    records = [(str(index), sequence) for index, sequence in enumerate(sequences)]
    predictions = list(
        localize(records, organism="archaea", model="tiny", method=method)
    )
    assert len(predictions) == len(sequences)
    for prediction in predictions:
        assert prediction.flags
        assert prediction.reliability <= MAX_FLAGGED_RELIABILITY


@pytest.mark.parametrize(
    "method", ["auto", "homology", pytest.param("loctree3", marks=requires_blast)]
)
def test_small_protein_with_homolog_remains_reliable(method, archaeal_entries):
    entry = min(
        (entry for entry in archaeal_entries if len(entry.sequence) >= 45),
        key=lambda entry: len(entry.sequence),
    )
    records = [("variant", f"{entry.sequence[:-1]}W")]
    (prediction,) = localize(records, organism="archaea", model="tiny", method=method)
    assert prediction.flags == ("short",)
    assert prediction.localization == entry.localization
    assert prediction.reliability >= 80
