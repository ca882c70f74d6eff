"""The decision rules of the localization methods."""

import pytest

from nsp_runtime.localization.decision import (
    predict_auto,
    predict_homology,
    predict_loctree,
)
from nsp_runtime.localization.fusion import FUSION_FEATURES
from nsp_runtime.localization.labels import CLASSES
from tests.localization.support import create_hit, create_tree_prediction

FUSION_WEIGHTS = dict.fromkeys(FUSION_FEATURES, 0) | {"denovo": 1, "identity": 6}
# Cytoplasm is the most probable class, but its branch is the less probable one.
AMBIGUOUS = create_tree_prediction("archaea", archaea=0.45, not_cytoplasm=0.6)
CYTOPLASMIC = create_tree_prediction("archaea", archaea=0.95)


def test_loctree_follows_more_probable_branches():
    assert predict_loctree([], AMBIGUOUS).localization == "plasma membrane"


def test_loctree_denovo_reliability_matches_loctree2_example():
    # LocTree2's example output has these four probabilities and a reliability of 65.
    tree_prediction = create_tree_prediction(
        "bacteria",
        bacteria=0.011,
        not_cytoplasm=1 - 0.7266,
        exported=1 - 0.9982,
        beyond_the_periplasm=0.9986,
    )
    assert predict_loctree([], tree_prediction).reliability == 65


@pytest.mark.parametrize(
    ("identity", "expected_reliability"), [(100, 100), (60, 50), (20, 0), (12, 0)]
)
def test_loctree_uses_any_hit_and_scales_its_identity(identity, expected_reliability):
    hits = [create_hit("secreted", identity=identity)]
    prediction = predict_loctree(hits, CYTOPLASMIC)
    assert prediction.localization == "secreted"
    assert prediction.reliability == expected_reliability


def test_auto_without_hits_predicts_most_probable_class():
    assert predict_auto([], AMBIGUOUS, FUSION_WEIGHTS).localization == "cytoplasm"


def test_auto_overrules_low_identity_hit():
    hits = [create_hit("secreted", identity=25)]
    prediction = predict_auto(hits, CYTOPLASMIC, FUSION_WEIGHTS)
    assert (prediction.localization, prediction.source) == ("cytoplasm", "denovo")
    assert (prediction.runner_up, prediction.sources_agree) == ("secreted", False)


def test_auto_follows_high_identity_hit():
    hits = [create_hit("secreted", identity=90)]
    prediction = predict_auto(hits, CYTOPLASMIC, FUSION_WEIGHTS)
    assert (prediction.localization, prediction.source) == ("secreted", "homology")


def test_auto_follows_exact_match_against_all_other_evidence():
    exact_match = create_hit(
        "secreted", identity=100, bits=10, identical=True, evidence="experimental"
    )
    prediction = predict_auto(
        [create_hit("cytoplasm"), exact_match],
        create_tree_prediction("archaea", archaea=0.9999),
        FUSION_WEIGHTS,
    )
    assert (prediction.localization, prediction.reliability) == ("secreted", 99)
    assert prediction.exact_match


def test_homology_without_hits_returns_unknown():
    prediction = predict_homology([], CLASSES["archaea"], FUSION_WEIGHTS)
    assert (prediction.localization, prediction.reliability) == ("unknown", 0)
