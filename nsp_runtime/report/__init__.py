"""The graphical reports: `report.html` and `report.pdf`."""

from typing import TYPE_CHECKING, NamedTuple

from nsp_runtime.sequences.records import Protein
from nsp_runtime.structure.prediction import StructurePrediction

if TYPE_CHECKING:
    from nsp_runtime.localization.prediction import LocalizationPrediction


class ProteinResults(NamedTuple):
    """One protein's prediction from each task; None for a task that did not run."""

    structure: StructurePrediction | None = None
    localization: "LocalizationPrediction | None" = None

    @property
    def protein(self) -> Protein:
        return next(result.protein for result in self if result is not None)
