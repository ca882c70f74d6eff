"""Per-residue values as named integer arrays, called planes.

Tracks, the residue readout and the page's residue export all refer to planes by name.
A plane that is named after a column of `residues.tsv` is exported as that column.
"""

from string import ascii_uppercase

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from nsp_runtime.sequences.alphabet import encode_labels
from nsp_runtime.structure.labels import DISORDER_CUTOFF, EXPOSED_RSA, Q3, Q8
from nsp_runtime.structure.max_asa import get_max_asa
from nsp_runtime.structure.prediction import StructurePrediction
from nsp_runtime.tasks.residue_table import Floats
from nsp_runtime.topology.labels import SIGNAL, TOPOLOGY_LABELS

PlaneValues = dict[str, NDArray[np.int16]]


class Estimate(Struct, frozen=True, rename="camel"):
    """An approximation of a plane from the planes before it in `PLANES`.

    It equals `floor((offset + weighted sum) * amino acid factor / divisor)`. The page
    stores the residual, so an estimate affects only the file size, never a value.
    """

    weights: dict[str, int]
    offset: int = 0
    divisor: int = 1
    amino_acid_factors: dict[str, float] = {}


class Plane(Struct, frozen=True, rename="camel"):
    divisor: int = 1
    """Converts a value to the unit of `residues.tsv`: 100 for a percentage."""
    labels: list[str] = []
    """The values of a categorical plane are indices into this list."""
    label_names: list[str] = []
    is_delta_encoded: bool = False
    """Store the difference from the previous residue; for smooth signals."""
    estimate: Estimate | None = None


def _define_threshold_plane(source: str, threshold: float, names: list[str]) -> Plane:
    estimate = Estimate({source: 1}, offset=round(100 * (1 - threshold)), divisor=100)
    return Plane(labels=names, estimate=estimate)


def _define_remainder_plane(weights: dict[str, int], offset: int = 0) -> Plane:
    return Plane(divisor=100, estimate=Estimate(weights, offset))


_SMOOTH_PERCENTAGE = Plane(divisor=100, is_delta_encoded=True)
_MAX_ASA = dict(
    zip(ascii_uppercase, get_max_asa(ascii_uppercase).tolist(), strict=True)
)
_Q8_NAMES = {
    "G": "3₁₀ helix",
    "H": "\N{GREEK SMALL LETTER ALPHA} helix",
    "I": "π helix",
    "B": "bridge",
    "E": "strand",
    "S": "bend",
    "T": "turn",
    "C": "coil",
}
_TOPOLOGY_NAMES = {
    "S": "signal peptide",
    "M": "membrane helix",
    "B": "membrane strand",
    "I": "inside",
    "O": "outside",
}

PLANES = {
    "q8": Plane(labels=[*Q8], label_names=[_Q8_NAMES[label] for label in Q8]),
    "q3": Plane(
        labels=[*Q3],
        label_names=["helix", "strand", "coil"],
        # Maps the Q8 indices 0-2, 3-4 and 5-7 to the Q3 indices 0, 1 and 2.
        estimate=Estimate({"q8": 3}, offset=1, divisor=8),
    ),
    "rsa": Plane(divisor=100),
    "asa": Plane(
        estimate=Estimate({"rsa": 1}, divisor=100, amino_acid_factors=_MAX_ASA)
    ),
    "exposed": _define_threshold_plane("rsa", EXPOSED_RSA, ["buried", "exposed"]),
    "disorder": _SMOOTH_PERCENTAGE,
    "disordered": _define_threshold_plane(
        "disorder", DISORDER_CUTOFF, ["ordered", "disordered"]
    ),
    # Zero in a signal peptide, which is no part of the mature protein.
    "mature_disorder": _define_remainder_plane({"disorder": 1}),
    "p_q3_H": _SMOOTH_PERCENTAGE,
    "p_q3_E": _SMOOTH_PERCENTAGE,
    "p_q3_C": _define_remainder_plane({"p_q3_H": -1, "p_q3_E": -1}, 100),
    **{f"p_q8_{label}": _SMOOTH_PERCENTAGE for label in "GIBST"},
    "p_q8_H": _define_remainder_plane({"p_q3_H": 1, "p_q8_G": -1, "p_q8_I": -1}),
    "p_q8_E": _define_remainder_plane({"p_q3_E": 1, "p_q8_B": -1}),
    "p_q8_C": _define_remainder_plane({f"p_q8_{x}": -1 for x in "GHIBEST"}, 100),
    "phi": Plane(is_delta_encoded=True),
    "psi": Plane(is_delta_encoded=True),
    "topology": Plane(
        labels=[*TOPOLOGY_LABELS],
        label_names=[_TOPOLOGY_NAMES[label] for label in TOPOLOGY_LABELS],
        is_delta_encoded=True,
    ),
    "p_signal": _SMOOTH_PERCENTAGE,
    "p_membrane": _SMOOTH_PERCENTAGE,
}


def compute_plane_values(prediction: StructurePrediction) -> PlaneValues:
    """Round `prediction` to whole percents, degrees and square angstroms.

    A plane that the result omits is left out of the reports, together with its track,
    readout rows and export column.
    """
    masks = prediction.get_masks()
    values = {
        "q8": encode_labels(prediction.q8, Q8),
        "q3": encode_labels(prediction.q3, Q3),
        "rsa": np.rint(100 * prediction.rsa),
        "asa": np.rint(prediction.asa),
        "exposed": masks["exposed"],
        "disorder": np.rint(100 * prediction.disorder),
        "disordered": masks["disordered"],
        "mature_disorder": np.rint(100 * prediction.disorder),
        **_round_distributions("p_q3", Q3, prediction.q3_prob),
        **_round_distributions("p_q8", Q8, prediction.q8_prob),
        "phi": np.rint(prediction.phi),
        "psi": np.rint(prediction.psi),
    }
    if topology := prediction.topology_prediction:
        values["mature_disorder"][: topology.labels.count(SIGNAL)] = 0
        values |= {
            "topology": encode_labels(topology.labels, TOPOLOGY_LABELS),
            "p_signal": np.rint(100 * topology.p_signal),
            "p_membrane": np.rint(100 * topology.p_membrane),
        }
    return {name: np.asarray(array, np.int16) for name, array in values.items()}


def _round_distributions(
    prefix: str, labels: str, probabilities: Floats
) -> dict[str, Floats]:
    """Round each row to percentages that sum to 100, by largest remainder."""
    percentages = 100 * probabilities
    floors = np.floor(percentages)
    order = np.argsort(floors - percentages, axis=1)
    is_rounded_up = np.arange(len(labels)) < 100 - floors.sum(1, keepdims=True)
    increments = np.empty(order.shape, np.bool)
    increments[np.arange(len(order))[:, None], order] = is_rounded_up
    rounded = floors + increments
    return {f"{prefix}_{label}": rounded[:, i] for i, label in enumerate(labels)}
