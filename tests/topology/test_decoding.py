"""The decoder against a regular expression and an exhaustive search."""

import re
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nsp_runtime import Protein
from nsp_runtime.topology.decoding import decode_topologies
from nsp_runtime.topology.grammar import decode_classes
from nsp_runtime.topology.labels import RESIDUE_CLASSES, SIGNAL_TYPES


def build_alternation(segment):
    """Return the patterns of chains that start inside and outside."""
    inside = f"I+({segment}O+{segment}I+)*({segment}O+)?"
    return inside, f"O+{segment}{inside}"


HELICAL_INSIDE, HELICAL_OUTSIDE = build_alternation("M{10,}")
BARREL = "(?=.*B[IO]+B)(" + "|".join(build_alternation("B{7,}")) + ")"
POSSIBLE_PROTEIN = re.compile(
    f"{HELICAL_INSIDE}|(S{{9,}}C)?({HELICAL_OUTSIDE}|{BARREL})|S{{9,}}CO+(G{{10,}})?"
)
RUNS = st.lists(
    st.tuples(st.sampled_from(RESIDUE_CLASSES), st.integers(1, 25)),
    min_size=1,
    max_size=8,
)


def encode_classes(path, confidence=0.94):
    is_class = np.array([[label == name for name in RESIDUE_CLASSES] for label in path])
    return np.where(is_class, confidence, (1 - confidence) / 6).astype(np.float32)


def decode_path(path, sequence=None, signal_type="sec"):
    types = [0.9 if name == signal_type else 0.05 for name in SIGNAL_TYPES]
    rows = np.hstack([encode_classes(path), np.tile(types, (len(path), 1))])
    protein = Protein("", "", sequence or "A" * len(path))
    (prediction,) = decode_topologies([protein], [rows.astype(np.float32)])
    return prediction


def compute_path_score(path, scores):
    return sum(scores[i, RESIDUE_CLASSES.index(name)] for i, name in enumerate(path))


@cache
def list_possible_proteins(length):
    """Enumerate all strings of runs that `POSSIBLE_PROTEIN` matches."""
    min_lengths = {"S": 9, "C": 1, "M": 10, "B": 7, "G": 10, "I": 1, "O": 1}
    successors = {"": "SIO", "S": "C", "C": "IO", "I": "MB", "O": "MBG", "G": ""}

    def extend_path(path):
        if len(path) == length:
            yield path
        for name in successors.get(path[-1:], "IO"):
            for count in range(min_lengths[name], length - len(path) + 1):
                yield from extend_path(path + name * count)

    return [path for path in extend_path("") if POSSIBLE_PROTEIN.fullmatch(path)]


@given(st.lists(RUNS, min_size=1, max_size=4))
def test_every_result_is_a_possible_protein_in_any_batch(proteins):
    paths = ["".join(name * count for name, count in runs) for runs in proteins]
    scores = [np.log(encode_classes(path)) for path in paths]
    actual = decode_classes(scores)
    assert all(POSSIBLE_PROTEIN.fullmatch(path) for path in actual)
    assert actual == [decode_classes([rows])[0] for rows in scores]


@pytest.mark.parametrize("seed", range(12))
def test_result_has_the_highest_score_of_all_possible_proteins(seed):
    rng, candidates = np.random.default_rng(seed), list_possible_proteins(22)
    noise = rng.normal(0, 3, (22, len(RESIDUE_CLASSES))).astype(np.float32)
    scores = np.log(encode_classes(rng.choice(candidates), 0.6)) + noise
    (actual,) = decode_classes([scores])
    expected = max(compute_path_score(path, scores) for path in candidates)
    assert compute_path_score(actual, scores) == pytest.approx(expected, abs=1e-3)


def test_type_i_membrane_protein():
    prediction = decode_path("S" * 19 + "C" + "O" * 50 + "M" * 21 + "I" * 9)
    assert prediction.labels == "S" * 20 + "O" * 50 + "M" * 21 + "I" * 9
    assert (prediction.signal_peptide, prediction.cleavage_site) == ("sec", 20)
    assert (prediction.tm_helix_count, prediction.tm_strand_count) == (1, 0)


def test_gpi_signal_is_outside_and_no_helix():
    prediction = decode_path("S" * 19 + "C" + "O" * 50 + "G" * 25)
    assert prediction.gpi_anchor
    assert prediction.labels == "S" * 20 + "O" * 75


def test_exported_domain_does_not_imply_a_signal_peptide():
    prediction = decode_path("S" + "O" * 900)
    assert prediction.labels == "I" * 901
    assert (prediction.signal_peptide, prediction.cleavage_site) == ("none", None)


def test_lipoprotein_is_cleaved_before_a_cysteine():
    sequence = "A" * 21 + "C" + "A" * 48
    prediction = decode_path("S" * 19 + "C" + "O" * 50, sequence, "lipoprotein")
    assert (prediction.signal_peptide, prediction.cleavage_site) == ("lipoprotein", 21)


@pytest.mark.parametrize("signal_type", ["lipoprotein", "tat"])
def test_signal_type_needs_its_motif(signal_type):
    prediction = decode_path("S" * 19 + "C" + "O" * 50, signal_type=signal_type)
    assert prediction.signal_peptide == "sec"
