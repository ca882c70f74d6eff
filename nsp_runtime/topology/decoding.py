"""From the head's per-residue probabilities to topology predictions."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from nsp_runtime.sequences.alphabet import encode_ascii
from nsp_runtime.sequences.records import Protein
from nsp_runtime.sequences.shifts import compute_window_maxima
from nsp_runtime.topology.grammar import decode_classes
from nsp_runtime.topology.labels import (
    CLASS_TO_LABEL,
    CLEAVAGE,
    GPI_SIGNAL,
    INSIDE,
    RESIDUE_CLASSES,
    SIGNAL_TYPES,
    SignalPeptide,
)
from nsp_runtime.topology.prediction import TopologyPrediction

MAX_SIGNAL_LENGTH = 70
_MIN_PROBABILITY = 1e-6
_SIDE_WEIGHT, _SIDE_RADIUS = 0.2, 15
_SIGNAL, _MEMBRANE, _SIDES, (_CLEAVAGE,) = (
    [RESIDUE_CLASSES.index(name) for name in names] for names in ("SC", "MB", "IO", "C")
)

Probabilities = NDArray[np.float32]
"""One row per residue: `RESIDUE_CLASSES`, then `SIGNAL_TYPES`."""


def decode_topologies(
    proteins: Sequence[Protein], probabilities: Sequence[Probabilities]
) -> list[TopologyPrediction]:
    if not proteins:
        return []
    ends = np.cumsum([len(rows) for rows in probabilities]).tolist()
    starts = [0, *ends[:-1]]
    columns = np.concatenate(probabilities).T
    p_signal, p_membrane = (columns[a] + columns[b] for a, b in (_SIGNAL, _MEMBRANE))
    p_either = p_signal + columns[_MEMBRANE[0]] + columns[_MEMBRANE[1]]
    # Most proteins have no candidate residue, and skip the Viterbi algorithm.
    has_candidate = np.maximum.reduceat(p_either, starts) >= 0.5
    types, scores = {}, {}
    for index in np.flatnonzero(has_candidate).tolist():
        sequence, rows = proteins[index].sequence, probabilities[index]
        types[index] = _select_signal_type(sequence, rows)
        scores[index] = _compute_scores(sequence, rows, types[index])
    paths = dict(zip(scores, decode_classes(list(scores.values())), strict=True))
    predictions = []
    for index, (protein, start, end) in enumerate(
        zip(proteins, starts, ends, strict=True)
    ):
        path = paths.get(index, INSIDE * (end - start))
        predictions.append(
            TopologyPrediction.from_values(
                protein,
                labels=path.translate(CLASS_TO_LABEL),
                p_signal=p_signal[start:end],
                p_membrane=p_membrane[start:end],
                signal_peptide=types[index] if CLEAVAGE in path else "none",
                gpi_anchor=path.endswith(GPI_SIGNAL),
            )
        )
    return predictions


def _select_signal_type(sequence: str, rows: Probabilities) -> SignalPeptide:
    """Return the most probable type whose motif is present, given that there is one."""
    n_terminus, rows = sequence[:MAX_SIGNAL_LENGTH], rows[:MAX_SIGNAL_LENGTH]
    votes = rows[:, _SIGNAL].sum(1) @ rows[:, len(RESIDUE_CLASSES) :]
    has_motif = {
        "sec": True,
        "lipoprotein": "C" in n_terminus,
        "tat": "RR" in n_terminus,
    }
    candidates = [name for name in SIGNAL_TYPES if has_motif[name]]
    return max(candidates, key=lambda name: votes[SIGNAL_TYPES.index(name)])


def _compute_scores(
    sequence: str, rows: Probabilities, signal_type: SignalPeptide
) -> NDArray[np.float32]:
    """Return the Viterbi score of each residue and class."""
    probabilities = rows[:, : len(RESIDUE_CLASSES)] + np.float32(_MIN_PROBABILITY)
    scores = np.log(probabilities)
    # The side counts only near a membrane segment. Summed over a whole domain, it would
    # outweigh the evidence against a segment or a signal peptide that is not there.
    p_membrane = rows[:, _MEMBRANE[0]] + rows[:, _MEMBRANE[1]]
    proximity = compute_window_maxima(p_membrane, 2 * _SIDE_RADIUS + 1, _SIDE_RADIUS)
    weights = _SIDE_WEIGHT * proximity
    either_side = np.log(probabilities[:, _SIDES[0]] + probabilities[:, _SIDES[1]])
    for side in _SIDES:
        scores[:, side] = either_side + weights * (scores[:, side] - either_side)
    scores[MAX_SIGNAL_LENGTH:, _SIGNAL] = -np.inf
    if signal_type == "lipoprotein":
        precedes_cysteine = encode_ascii(sequence[1:] + "X") == ord("C")
        scores[~precedes_cysteine, _CLEAVAGE] = -np.inf
    return scores
