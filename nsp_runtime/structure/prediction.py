"""The predicted structure features of one protein."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from nsp_runtime.sequences.alphabet import encode_ascii
from nsp_runtime.sequences.flags import compute_sequence_flags
from nsp_runtime.sequences.records import Protein
from nsp_runtime.structure.labels import Q3, Q8, Q8_GROUP_SIZES, STATES, VALUE_COLUMNS
from nsp_runtime.structure.max_asa import get_max_asa
from nsp_runtime.structure.states import STATE_COLUMNS, compute_state_mask, count_state
from nsp_runtime.tasks.layouts import FRACTION_DECIMALS, MEASUREMENT_DECIMALS
from nsp_runtime.tasks.regions import Mask
from nsp_runtime.tasks.residue_table import Floats
from nsp_runtime.topology.labels import SignalPeptide
from nsp_runtime.topology.prediction import TopologyPrediction

# Row i is zero for the Q8 classes of Q3 class i, and outweighs any other probability.
_Q8_PENALTIES = 2 * (1 - np.eye(len(Q3)).repeat(Q8_GROUP_SIZES, axis=1))
_Q3_CODES, _Q8_CODES = encode_ascii(Q3), encode_ascii(Q8)
_ROUNDING_SCALES = np.concatenate(
    [
        np.full(
            (columns.stop - columns.start if isinstance(columns, slice) else 1, 1),
            10.0**MEASUREMENT_DECIMALS
            if name in ("phi", "psi")
            else 10.0**FRACTION_DECIMALS,
        )
        for name, columns in VALUE_COLUMNS.items()
    ]
)


@dataclass(frozen=True, eq=False)
class StructurePrediction:
    """Every string and array has one entry per residue.

    The topology attributes are None if the model has no topology head.
    """

    protein: Protein
    q8: str
    """The most probable of the classes that agree with `q3`."""
    q8_prob: Floats
    """Columns in the order GHIBESTC."""
    q3: str
    q3_prob: Floats
    """Columns in the order HEC."""
    disorder: Floats
    """The probability of disorder, as the head's training labels define it."""
    rsa: Floats
    asa: Floats
    """In square angstroms."""
    phi: Floats
    """In degrees, from -180 to 180."""
    psi: Floats
    topology_prediction: TopologyPrediction | None = None

    @classmethod
    def from_values(
        cls,
        protein: Protein,
        values: NDArray[np.float32],
        topology: TopologyPrediction | None = None,
    ) -> Self:
        """Round `VALUE_COLUMNS` once, so that Python and every file agree."""
        # These are the steps of `numpy.round`, with a scale for each column.
        rounded = values.T.astype(np.float64, "C")
        rounded *= _ROUNDING_SCALES
        np.rint(rounded, out=rounded)
        rounded /= _ROUNDING_SCALES
        arrays = {name: rounded[columns].T for name, columns in VALUE_COLUMNS.items()}
        q3_indices = arrays["q3_prob"].argmax(1)
        q8_scores = _Q8_PENALTIES.take(q3_indices, axis=0)
        q8_indices = np.subtract(arrays["q8_prob"], q8_scores, out=q8_scores).argmax(1)
        asa = arrays["rsa"] * get_max_asa(protein.sequence)
        return cls(
            protein=protein,
            q8=_Q8_CODES.take(q8_indices).tobytes().decode(),
            q3=_Q3_CODES.take(q3_indices).tobytes().decode(),
            asa=asa.round(MEASUREMENT_DECIMALS),
            topology_prediction=topology,
            **arrays,
        )

    @property
    def topology(self) -> str | None:
        """One of `TOPOLOGY_LABELS` per residue."""
        return result.labels if (result := self.topology_prediction) else None

    @property
    def p_signal(self) -> Floats | None:
        return result.p_signal if (result := self.topology_prediction) else None

    @property
    def p_membrane(self) -> Floats | None:
        return result.p_membrane if (result := self.topology_prediction) else None

    @property
    def signal_peptide(self) -> SignalPeptide | None:
        return result.signal_peptide if (result := self.topology_prediction) else None

    @property
    def cleavage_site(self) -> int | None:
        """The 1-based position of the signal peptide's last residue, if any."""
        return result.cleavage_site if (result := self.topology_prediction) else None

    @property
    def tm_helix_count(self) -> int | None:
        return result.tm_helix_count if (result := self.topology_prediction) else None

    @property
    def tm_strand_count(self) -> int | None:
        return result.tm_strand_count if (result := self.topology_prediction) else None

    @property
    def gpi_anchor(self) -> bool | None:
        return result.gpi_anchor if (result := self.topology_prediction) else None

    @property
    def flags(self) -> tuple[str, ...]:
        """The reasons why the sequence is outside the calibrated range."""
        missing_termini = self.protein.provenance.missing_termini
        return compute_sequence_flags(self.protein.sequence, missing_termini)

    def get_masks(self) -> dict[str, Mask]:
        """Return which residues are in each of `STATES`."""
        return {
            state: compute_state_mask(state, getattr(self, STATE_COLUMNS[state]))
            for state in STATES
        }

    def count_states(self) -> dict[str, int]:
        return {
            state: count_state(state, getattr(self, STATE_COLUMNS[state]))
            for state in STATES
        }
