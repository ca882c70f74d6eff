"""The rounding and encoding of per-residue values."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from nsp_runtime.report.planes import PLANES, compute_plane_values
from nsp_runtime.report.tracks import select_readout_rows, select_tracks
from tests.report.support import create_results


@given(st.integers(1, 300))
def test_rounded_probabilities_sum_to_100_and_stay_within_1(length):
    structure = create_results("query", length).structure
    values = compute_plane_values(structure)
    percents = np.column_stack([values[f"p_q8_{label}"] for label in "GHIBESTC"])
    assert (percents.sum(axis=1) == 100).all()
    assert np.abs(percents - 100 * structure.q8_prob).max() <= 1


def test_absent_plane_omits_its_track_and_readout_row():
    plane_names = PLANES.keys() - {"rsa"}
    track_titles = {track.title for track in select_tracks(plane_names)}
    assert track_titles & {"RSA", "disorder"} == {"disorder"}
    assert dict(select_readout_rows(plane_names)).keys() & {"RSA", "ASA"} == {"ASA"}
