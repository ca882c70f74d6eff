"""Combination of the structure head's outputs with each other and with topology."""

import numpy as np
from numpy.typing import NDArray

from nsp_runtime.sequences.alphabet import encode_ascii
from nsp_runtime.sequences.shifts import compute_window_maxima, view_shifts
from nsp_runtime.structure.labels import Q3, Q8, Q8_TO_Q3, VALUE_COLUMNS
from nsp_runtime.topology.labels import HELIX, SIGNAL, STRAND
from nsp_runtime.topology.prediction import TopologyPrediction

COILED_COIL_LENGTH = 28
"""Four heptads."""
MIN_REDUCED_DISORDER = 0.2
"""For coiled coils and signal peptides, which may fold only on binding."""
_MIN_SEGMENT_PROBABILITY = 0.6

type Values = NDArray[np.float32]


def reconcile_values(
    values: Values, is_conditional: bool, topology: TopologyPrediction | None
) -> Values:
    """`is_conditional` is the head's `conditional_on_order`."""
    values = values.copy()
    disorder = values[:, VALUE_COLUMNS["disorder"]]
    if is_conditional:
        p_helix = values[:, VALUE_COLUMNS["q3_prob"]][:, Q3.index("H")]
        weight = _compute_coiled_coil_probability(p_helix)
        _reduce_disorder(disorder, weight, MIN_REDUCED_DISORDER)
    weights = {}
    if topology:
        # The decoder may omit a segment or its ends despite some probability.
        is_decoded = np.isin(
            encode_ascii(topology.labels), encode_ascii(HELIX + STRAND)
        )
        disorder *= np.where(is_decoded, 1, 1 - topology.p_membrane)
        weights = _compute_segment_weights(topology)
    for label, weight in weights.items():
        lower_limit = MIN_REDUCED_DISORDER if label == SIGNAL else 0
        _reduce_disorder(disorder, weight, lower_limit)
    if is_conditional:
        _mix_in_class(values, "C", disorder)
    for label, q8_class in ((HELIX, "H"), (STRAND, "E")):
        if label in weights:
            _mix_in_class(values, q8_class, weights[label])
    return values


def _reduce_disorder(disorder: Values, weight: Values, lower_limit: float) -> None:
    disorder.clip(max=(disorder * (1 - weight)).clip(lower_limit), out=disorder)


def _compute_coiled_coil_probability(p_helix: Values) -> Values:
    """Return, per residue, the most probable unbroken long helix that contains it.

    Such helices are often missing from crystals, but they are not disordered.
    """
    if len(p_helix) < COILED_COIL_LENGTH:
        return np.zeros_like(p_helix)
    by_start = view_shifts(p_helix.copy(), COILED_COIL_LENGTH).prod(0)
    by_residue: Values = compute_window_maxima(
        by_start, COILED_COIL_LENGTH, COILED_COIL_LENGTH - 1
    ).clip(0, 1)
    return by_residue


def _compute_segment_weights(topology: TopologyPrediction) -> dict[str, Values]:
    """Inside a decoded segment the weight exceeds 0.5, so it decides the label."""
    labels = encode_ascii(topology.labels)
    return {
        label: np.where(
            labels == ord(label), probability.clip(_MIN_SEGMENT_PROBABILITY), 0
        ).astype(np.float32)
        for label, probability in (
            (SIGNAL, topology.p_signal),
            (HELIX, topology.p_membrane),
            (STRAND, topology.p_membrane),
        )
        if label in topology.labels
    }


def _mix_in_class(values: Values, q8_class: str, weight: Values) -> None:
    for name, index in (
        ("q8_prob", Q8.index(q8_class)),
        ("q3_prob", Q3.index(q8_class.translate(Q8_TO_Q3))),
    ):
        probabilities = values[:, VALUE_COLUMNS[name]]
        probabilities *= 1 - weight[:, None]
        probabilities[:, index] += weight
