"""Predictions for genes that are marked as partial."""

import pytest

from nsp_runtime import annotate, localize, predict_structure
from nsp_runtime.localization.flags import apply_flags
from nsp_runtime.localization.prediction import LocalizationPrediction
from nsp_runtime.tasks.writer import MIN_RELIABILITY
from tests.localization.support import create_hit
from tests.sequences.support import GENOME_DIRECTORY, load_source
from tests.support import GB1, UBIQUITIN


@pytest.mark.parametrize(
    ("missing_termini", "hit", "is_confident"),
    [
        ("N", None, False),
        ("NC", create_hit("nucleus"), False),
        ("N", create_hit("secreted", coverage=30), True),
        ("C", None, True),
    ],
)
def test_missing_n_terminus_requires_a_hit(missing_termini, hit, is_confident):
    prediction = LocalizationPrediction(
        localization="secreted", reliability=95, source="denovo", hit=hit
    )
    reliability = apply_flags(UBIQUITIN, prediction, missing_termini).reliability
    assert (reliability >= MIN_RELIABILITY) == is_confident


def test_flags_are_ordered():
    prediction = LocalizationPrediction(
        localization="secreted",
        reliability=95,
        source="denovo",
        flags=("random_like", "terminus_missing"),
    )
    flags = apply_flags("Q" * 20, prediction, "C").flags
    assert (
        ";".join(flags) == "partial;short;low_complexity;terminus_missing;random_like"
    )


def test_both_tasks_have_the_flag():
    (result,) = annotate([("p type:internal", GB1)], model="tiny", organism="animal")
    assert result.structure.flags[0] == result.localization.flags[0] == "partial"


def test_marks_do_not_misalign_repeated_sequences():
    records = [("a", GB1), ("b type:internal", GB1), ("a2", GB1), ("c", UBIQUITIN)]
    results = predict_structure(records, model="tiny")
    assert [len(result.q3) for result in results] == [56, 56, 56, 76]


def test_hit_counts_only_if_the_missing_terminus_is_marked(tmp_path):
    protease = load_source(GENOME_DIRECTORY / "NC_005816.gb")[0][7]
    fragment = protease.sequence[40:]
    options = {"model": "tiny", "organism": "gram-negative", "method": "homology"}
    headers = "complete", "n type:5prime_partial", "c type:3prime_partial"
    records = [(header, fragment) for header in headers]
    for _ in ("computed", "cached"):
        results = localize(records, cache=tmp_path, **options)
        assert [(result.localization, result.flags) for result in results] == [
            ("unknown", ("terminus_missing",)),
            ("outer membrane", ("partial",)),
            ("unknown", ("partial", "terminus_missing")),
        ]
