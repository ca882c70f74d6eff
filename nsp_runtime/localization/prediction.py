"""The predicted localization of one protein, with its evidence."""

from typing import Literal

from msgspec import Struct

from nsp_runtime.localization.compartments import get_location, get_location_go_terms
from nsp_runtime.localization.hits import Hit
from nsp_runtime.localization.labels import GO_TERMS, GoTerm, Organism
from nsp_runtime.sequences.records import Protein

MembraneAssociation = Literal["transmembrane", "lipid anchor", "peripheral", "soluble"]


class PathStep(Struct, frozen=True):
    """One binary decision on a path through the class tree."""

    branch: str
    rejected: str
    probability: float
    """The probability of `branch`, conditional on the preceding steps."""


# omit_defaults keeps the placeholder `protein` out of cached results.
class LocalizationPrediction(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The primary class of one protein, with its reliability and evidence."""

    protein: Protein = Protein("", "", "")
    """Attached after decoding, because equal sequences have one cached result."""
    localization: str
    reliability: int
    """From 0 to 100."""
    source: Literal["homology", "denovo"]
    probabilities: dict[str, float] = {}
    """The probability of each class that is allowed for the organism."""
    hit: Hit | None = None
    """The supporting hit or, if `source` is `denovo`, the best overruled hit."""
    denovo_localization: str | None = None
    path: list[PathStep] = []
    """The path from the root of the class tree to `denovo_localization`."""
    locations: tuple[str, ...] = ()
    """All predicted compartments, most probable first; empty for single-label heads."""
    location_probabilities: dict[str, float] = {}
    """The probability of each possible value of `locations`."""
    membrane_association: MembraneAssociation | None = None
    flags: tuple[str, ...] = ()
    """The reasons why the sequence is outside the calibrated range."""
    organism: Organism | None = None
    """From the organism table; None if the run's `organism` applies."""

    @property
    def go_terms(self) -> tuple[GoTerm, ...]:
        """The GO terms of `localization`, followed by those of other `locations`."""
        terms = GO_TERMS.get(self.localization, ())
        for location in self.locations:
            if location != get_location(self.localization):
                terms += get_location_go_terms(location)
        return terms

    @property
    def runner_up(self) -> str | None:
        """The most probable class other than `localization`."""
        other_classes = [
            name for name in self.probabilities if name != self.localization
        ]
        return max(other_classes, key=self.probabilities.__getitem__, default=None)

    @property
    def sources_agree(self) -> bool | None:
        """Whether `hit` has the de novo class; None if either is absent."""
        if self.hit is None or self.denovo_localization is None:
            return None
        return self.hit.localization == self.denovo_localization

    @property
    def exact_match(self) -> bool:
        """Whether the reference has this sequence with experimental evidence."""
        return self.hit is not None and self.hit.is_exact_match
