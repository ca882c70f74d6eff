"""Alignment identity and hit selection."""

from hypothesis import given
from hypothesis import strategies as st

from nsp_runtime.localization.hits import Alignment, select_highest_identity_hit
from tests.localization.support import create_hit

RANKED_HITS = [
    create_hit("a", identity=70, bits=90, accession="B"),
    create_hit("b", identity=70, bits=90, accession="C"),
    create_hit("c", identity=70, bits=80, accession="A"),
    create_hit("d", identity=69.9, bits=900, accession="A"),
]


@given(st.permutations(RANKED_HITS))
def test_selected_hit_is_independent_of_order(hits):
    assert select_highest_identity_hit(hits) == RANKED_HITS[0]


def test_identity_excludes_gap_columns():
    assert Alignment(1, 5, 1, 5, "MK-LVA", "MRAL-A").compute_identity() == 75
