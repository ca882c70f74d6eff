"""Locations, membrane association and terminus checks, on constructed evidence."""

import math

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from nsp_runtime.localization.attention_network import (
    OUTPUT_CLASSES,
    LocalizationScores,
    summarize_hidden_states,
)
from nsp_runtime.localization.compartments import COMPARTMENTS, get_location
from nsp_runtime.localization.flags import apply_flags
from nsp_runtime.localization.fusion import FUSION_FEATURES
from nsp_runtime.localization.hits import Alignment
from nsp_runtime.localization.labels import ORGANISMS, get_extended_classes
from nsp_runtime.localization.multilabel import (
    predict_locations,
    predict_membrane_association,
)
from nsp_runtime.localization.termini import check_termini
from nsp_runtime.topology.prediction import TopologyPrediction
from tests.localization.support import create_hit
from tests.support import UBIQUITIN

WEIGHTS = dict.fromkeys(FUSION_FEATURES, 0.0) | {"denovo": 1.0, "hit": 9.0}
THRESHOLDS = dict.fromkeys(COMPARTMENTS, 0.4)


def predict_from_scores(
    classes, compartments=(), hits=(), organism="animal", random=0.0
):
    scores = LocalizationScores(
        dict.fromkeys(OUTPUT_CLASSES, 0.0) | classes,
        dict.fromkeys(COMPARTMENTS, 0.01) | dict(compartments),
        0.0,
        random,
    )
    return predict_locations(scores, hits, organism, WEIGHTS, THRESHOLDS)


@given(st.integers(0, 10**6), st.sampled_from(ORGANISMS))
def test_path_and_locations_agree_with_class_probabilities(seed, organism):
    generator, names = (
        torch.Generator().manual_seed(seed),
        get_extended_classes(organism),
    )
    values = torch.randn(len(names), generator=generator).softmax(0).tolist()
    expected = dict(zip(names, values, strict=True))
    prediction = predict_from_scores(
        expected, dict.fromkeys(COMPARTMENTS, 0.9), organism=organism
    )
    assert prediction.probabilities == pytest.approx(expected, abs=1e-4)
    path_probability = math.prod(step.probability for step in prediction.path)
    assert path_probability == pytest.approx(max(values), abs=1e-3)
    assert get_location(prediction.localization) in prediction.locations
    assert set(prediction.locations) <= set(map(get_location, names))


def test_locations_are_sorted_by_probability_and_reach_the_go_terms():
    prediction = predict_from_scores(
        {"nucleus membrane": 1.0}, {"nucleus": 0.6, "cytoplasm": 0.7, "secreted": 0.39}
    )
    assert prediction.locations == ("cytoplasm", "nucleus")
    assert [term.id for term in prediction.go_terms] == ["GO:0031965", "GO:0005737"]


@pytest.mark.parametrize(
    ("p_nucleus", "expected"), [(0.85, ("nucleus", "cytoplasm")), (0.05, ("nucleus",))]
)
def test_hit_removes_only_a_location_that_was_predicted_instead(p_nucleus, expected):
    prediction = predict_from_scores(
        {"cytoplasm": 0.9, "nucleus": 0.1},
        {"cytoplasm": 0.9, "nucleus": p_nucleus},
        [create_hit("nucleus")],
    )
    assert prediction.locations == expected


def test_prokaryote_can_be_in_the_cell_wall():
    prediction = predict_from_scores(
        {"cell wall": 0.9, "secreted": 0.1}, organism="gram-positive"
    )
    assert prediction.locations == ("cell wall",)
    assert [term.id for term in prediction.go_terms] == ["GO:0005618"]


def test_random_like_sequence_is_flagged_and_unreliable():
    prediction = apply_flags(
        UBIQUITIN, predict_from_scores({"secreted": 1.0}, random=0.9)
    )
    assert prediction.flags == ("random_like",)
    assert prediction.reliability < 50


@pytest.mark.parametrize(
    ("organism", "ending", "labels", "signal", "has_gpi", "p_bound", "expected"),
    [
        ("animal", "CVIM", "IMO", "none", False, 0.0, "transmembrane"),
        ("fungus", "CIIS", "I", "none", False, 0.6, "lipid anchor"),
        ("fungus", "SNCC", "I", "none", False, 0.6, "lipid anchor"),
        ("fungus", "CIIS", "I", "none", False, 0.1, "soluble"),
        ("fungus", "SNCC", "SO", "sec", False, 0.4, "soluble"),
        ("fungus", "AAAA", "SO", "sec", True, 0.1, "lipid anchor"),
        ("animal", "AAAA", "I", "none", False, 0.6, "peripheral"),
        ("animal", "AAAA", "SO", "lipoprotein", False, 0.1, "soluble"),
        ("bacteria", "AAAA", "SO", "lipoprotein", False, 0.1, "lipid anchor"),
        ("bacteria", "CIIS", "I", "none", False, 0.4, "soluble"),
    ],
)
def test_membrane_association(
    organism, ending, labels, signal, has_gpi, p_bound, expected
):
    topology = TopologyPrediction(None, labels, None, None, signal, has_gpi)
    prediction = predict_from_scores({"cytoplasm": 1.0}, organism=organism)
    actual = predict_membrane_association(
        UBIQUITIN + ending, prediction, p_bound, organism, topology
    )
    assert actual == expected


@pytest.mark.parametrize(
    ("localization", "query_start", "hit_start", "is_missing"),
    [
        ("periplasm", 2, 27, True),
        ("mitochondrion", 1, 21, True),
        ("periplasm", 1, 1, False),
        ("periplasm", 24, 60, False),
        ("cytoplasm", 2, 27, False),
    ],
)
def test_hit_needs_the_targeting_n_terminus(
    localization, query_start, hit_start, is_missing
):
    hit = create_hit(
        localization, alignment=Alignment(query_start, 76, hit_start, 99, "", "")
    )
    actual = check_termini(UBIQUITIN, [hit], lambda _: "")
    assert actual == ([] if is_missing else [hit], is_missing)


@pytest.mark.parametrize(("ending", "is_missing"), [("", True), ("AHL", False)])
def test_hit_needs_the_targeting_c_terminus(ending, is_missing):
    hit = create_hit("peroxisome", alignment=Alignment(1, 76, 1, 76, "", ""))
    actual = check_termini(UBIQUITIN + ending, [hit], lambda _: UBIQUITIN + "SKL")
    assert actual.is_terminus_missing == is_missing


@given(st.integers(1, 600))
def test_summary_keeps_termini_and_covers_every_residue(length):
    positions = torch.arange(length, dtype=torch.float64)[:, None]
    first, segments, last = summarize_hidden_states(positions)[:, 0].split([80, 56, 24])
    assert first[:length].tolist() == positions[:80, 0].tolist()
    assert last[-length:].tolist() == positions[-24:, 0].tolist()
    assert segments.mean() == pytest.approx(positions.mean(), abs=0.5)
