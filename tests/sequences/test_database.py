"""The temporary database of proteins."""

import sqlite3

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nsp_runtime import NspError
from nsp_runtime.sequences.loading import load_sequences
from tests.sequences.support import load_source
from tests.support import GB1

SEQUENCE_LISTS = st.lists(st.sampled_from(["ME", "MEK", "LE", "QQ"]), min_size=1)


@given(SEQUENCE_LISTS)
def test_unique_sequences_are_in_input_order(sequences):
    with load_sequences(sequences) as database:
        assert list(database.iter_unique_sequences()) == list(dict.fromkeys(sequences))


@given(SEQUENCE_LISTS)
def test_first_and_last_occurrences_are_marked(sequences):
    with load_sequences(sequences) as database:
        actual = [(p.sequence, *marks) for p, _, *marks in database.iter_occurrences()]
    assert actual == [
        (sequence, sequence not in sequences[:i], sequence not in sequences[i + 1 :])
        for i, sequence in enumerate(sequences)
    ]


def test_generated_suffix_does_not_collide_with_another_id():
    ids = "p", "p", "p_2", "p", "=q", "=q"
    proteins, notices = load_source([(id_, GB1) for id_ in ids])
    assert [p.id for p in proteins] == ["p", "p_3", "p_2", "p_4", "_=q", "_=q_2"]
    assert [n.id for n in notices] == ["p_3", "p_4", "_=q", "_=q_2", "_=q_2"]


def test_full_storage_error_names_tmpdir(monkeypatch):
    connection = sqlite3.connect("")
    connection.execute("PRAGMA max_page_count = 20")
    monkeypatch.setattr(sqlite3, "connect", lambda *_, **__: connection)
    with pytest.raises(NspError, match=r"full.*TMPDIR"):
        load_source([GB1 * 100] * 100)
