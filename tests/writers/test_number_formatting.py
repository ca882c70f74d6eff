"""The vectorized formatters, with Python's and msgspec's formatting as oracles."""

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nsp_runtime.structure.writers.json_numbers import (
    encode_fractions,
    encode_measurements,
)
from nsp_runtime.tasks.residue_table import ResidueRows

ALL_FRACTIONS = np.arange(100_001) / 100_000
ALL_MEASUREMENTS = np.arange(-18_000, 30_001) / 100
RESIDUES = st.tuples(
    st.integers(-18_000, 30_000).map(lambda step: step / 100),
    st.integers(0, 100_000).map(lambda step: step / 100_000),
)
PROTEINS = st.tuples(
    st.text(st.characters(codec="utf-8"), min_size=1),
    st.lists(RESIDUES, min_size=1, max_size=12),
)


def format_rows(proteins, delimiter="\t", terminator="\n"):
    arrays = [np.array(residues) for _, residues in proteins]
    rows = ResidueRows([len(array) for array in arrays], delimiter)
    rows.add_positions()
    rows.add_ids(protein_id for protein_id, _ in proteins)
    rows.add_measurements([array[:, 0] for array in arrays])
    rows.add_characters("A" * len(array) for array in arrays)
    rows.add_fractions([array[:, [1, 1]] for array in arrays])
    rows.add_constant("")
    return [str(text, "utf-8") for text in rows.join_columns(terminator)]


def format_expected_rows(proteins, delimiter="\t", terminator="\n"):
    template = delimiter.join(["{}", "{}", "{:.2f}", "A", "{:.5f}", "{:.5f}", ""])
    return [
        "".join(
            template.format(position, protein_id, angle, share, share) + terminator
            for position, (angle, share) in enumerate(residues, 1)
        )
        for protein_id, residues in proteins
    ]


@given(
    st.lists(PROTEINS, min_size=1, max_size=4),
    st.sampled_from("\t,"),
    st.sampled_from(["\n", "\r\n"]),
)
def test_rows_equal_python_formatting(proteins, delimiter, terminator):
    expected = format_expected_rows(proteins, delimiter, terminator)
    assert format_rows(proteins, delimiter, terminator) == expected


def test_every_table_value_equals_python_formatting():
    measurements = np.resize(ALL_MEASUREMENTS, len(ALL_FRACTIONS))
    proteins = [("p", np.column_stack([measurements, ALL_FRACTIONS]).tolist())]
    assert format_rows(proteins) == format_expected_rows(proteins)


@pytest.mark.parametrize(
    ("encode_values", "values"),
    [
        (encode_fractions, ALL_FRACTIONS),
        (encode_fractions, ALL_FRACTIONS[1:].reshape(-1, 8)),
        (encode_fractions, ALL_FRACTIONS[-9:].reshape(3, 3).T),
        (encode_fractions, np.array([[0.0, 1.0, 0.5]])),
        (encode_measurements, ALL_MEASUREMENTS),
        (encode_measurements, np.array([-0.0])),
    ],
)
def test_json_array_equals_encoded_list(encode_values, values):
    expected = msgspec.json.encode(values.tolist())
    assert msgspec.json.encode(encode_values(values)) == expected
