"""The topology of one protein."""

import re
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from nsp_runtime.sequences.records import Protein
from nsp_runtime.tasks.layouts import FRACTION_DECIMALS
from nsp_runtime.tasks.residue_table import Floats
from nsp_runtime.topology.labels import HELIX, SIGNAL, STRAND, SignalPeptide

_SEGMENT = re.compile(r"S+|M+|B+|I+|O+")


class Segment(NamedTuple):
    """A run of one topology label. `start` and `end` are slice bounds."""

    label: str
    start: int
    end: int


def find_segments(labels: str) -> list[Segment]:
    return [Segment(match[0][0], *match.span()) for match in _SEGMENT.finditer(labels)]


@dataclass(frozen=True, eq=False)
class TopologyPrediction:
    protein: Protein
    labels: str
    """Per residue: S signal peptide, M membrane helix, B membrane strand, I inside or
    O outside."""
    p_signal: Floats
    p_membrane: Floats
    signal_peptide: SignalPeptide
    gpi_anchor: bool

    @classmethod
    def from_values(
        cls,
        protein: Protein,
        labels: str,
        p_signal: NDArray[np.float32],
        p_membrane: NDArray[np.float32],
        signal_peptide: SignalPeptide,
        gpi_anchor: bool,
    ) -> Self:
        """Round the probabilities once, so that Python and every file agree."""
        values = np.array((p_signal, p_membrane), np.float64)
        np.maximum(np.minimum(values, 1.0, out=values), 0.0, out=values)
        signal, membrane = values.round(FRACTION_DECIMALS)
        return cls(protein, labels, signal, membrane, signal_peptide, gpi_anchor)

    @property
    def cleavage_site(self) -> int | None:
        """The 1-based position of the signal peptide's last residue."""
        return self.labels.count(SIGNAL) or None

    @property
    def tm_helix_count(self) -> int:
        return self._count_segments(HELIX)

    @property
    def tm_strand_count(self) -> int:
        return self._count_segments(STRAND)

    def _count_segments(self, label: str) -> int:
        # This pattern starts with a literal, for which the search is faster.
        pattern = f"{label}{label}*"
        return len(re.findall(pattern, self.labels)) if label in self.labels else 0
