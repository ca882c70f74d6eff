"""Class probabilities along the SVM trees."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nsp_runtime.localization.hierarchy import TREES
from nsp_runtime.localization.labels import (
    ORGANISM_DOMAINS,
    ORGANISMS,
    get_allowed_classes,
)
from nsp_runtime.localization.svm import TreePrediction
from tests.localization.support import create_tree_prediction


@given(st.sampled_from(ORGANISMS), st.lists(st.floats(-900, 900), min_size=17))
def test_probabilities_are_distribution_over_allowed_classes(organism, log_odds):
    tree, classes = TREES[ORGANISM_DOMAINS[organism]], get_allowed_classes(organism)
    prediction = TreePrediction(tree, log_odds[: len(tree)], classes)
    assert tuple(prediction.probabilities) == classes
    assert sum(prediction.probabilities.values()) == pytest.approx(1)
    assert prediction.get_greedy_class() in classes


def test_pruned_class_probability_goes_to_sibling():
    plant = create_tree_prediction("plant", endosymbiont=0.1).probabilities
    animal = create_tree_prediction("animal").probabilities
    expected = plant["mitochondrion"] + plant["chloroplast"] + plant["plastid"]
    assert animal["mitochondrion"] == pytest.approx(expected)
    assert animal["nucleus"] == plant["nucleus"]
