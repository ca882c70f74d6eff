"""The flags for short and low-complexity sequences."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nsp_runtime.localization.reference.database import ReferenceDatabase
from nsp_runtime.sequences.flags import (
    MIN_UNFLAGGED_LENGTH,
    compute_sequence_flags,
    has_low_complexity,
)
from tests.support import (
    AMINO_ACIDS,
    UBIQUITIN,
    generate_random_protein,
    mutate_sequence,
)


@pytest.mark.parametrize(
    ("sequence", "expected"),
    [
        ("G", ("short",)),
        ("X", ("short", "low_complexity")),
        ("KKKKKKKR", ("short", "low_complexity")),
        ("GENADSQIKL", ("short",)),
        ("G" * 100, ("low_complexity",)),
        (UBIQUITIN[: MIN_UNFLAGGED_LENGTH - 1], ("short",)),
        (UBIQUITIN[:MIN_UNFLAGGED_LENGTH], ()),
        (UBIQUITIN * 9, ()),
        (UBIQUITIN + "Q" * 40 + generate_random_protein(50), ()),
    ],
    ids=lambda value: f"{value[:10]}-{len(value)}",
)
def test_flags_of_known_sequences(sequence, expected):
    assert compute_sequence_flags(sequence) == expected


@given(st.text(AMINO_ACIDS, min_size=1, max_size=30), st.integers(2, 300))
def test_tandem_repeat_has_low_complexity(unit, copy_count):
    assert has_low_complexity(unit * copy_count)


@given(st.integers(1, 30), st.integers(0, 999))
def test_imperfect_tandem_repeat_has_low_complexity(period, seed):
    repeat = generate_random_protein(period, seed) * (600 // period)
    assert has_low_complexity("M" + mutate_sequence(repeat, 0.1, seed))


@given(st.integers(60, 2000), st.integers(0, 999))
def test_aperiodic_sequence_of_five_residue_types_has_low_complexity(length, seed):
    assert has_low_complexity("".join(random.Random(seed).choices("EGKPS", k=length)))


@given(st.integers(1, 500), st.text("BJOUXZ", min_size=1, max_size=1))
def test_mostly_nonstandard_sequence_has_low_complexity(length, residue):
    assert has_low_complexity(generate_random_protein(length) + residue * length)


@given(st.integers(MIN_UNFLAGGED_LENGTH, 2000), st.integers(0, 999))
def test_diverse_sequence_has_no_flags(length, seed):
    assert compute_sequence_flags(generate_random_protein(length, seed)) == ()


def test_natural_proteins_rarely_have_low_complexity():
    entries = ReferenceDatabase.from_directory().read_entries("bacteria")
    flagged_count = sum(has_low_complexity(entry.sequence) for entry in entries)
    assert flagged_count < 0.005 * len(entries)
