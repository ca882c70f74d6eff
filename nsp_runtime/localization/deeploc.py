"""`localization.deeploc.csv`, with the columns of DeepLoc 2.0."""

from collections.abc import Iterator

from nsp_runtime.errors import InputError
from nsp_runtime.localization.compartments import COMPARTMENTS, get_location
from nsp_runtime.localization.labels import ORGANISM_DOMAINS, UNKNOWN
from nsp_runtime.localization.prediction import LocalizationPrediction
from nsp_runtime.localization.spec import (
    DEEPLOC_DECIMALS,
    DEEPLOC_TABLE,
    LOCALIZATION_SPEC,
)
from nsp_runtime.tasks.base import Results
from nsp_runtime.tasks.writer import Writer
from nsp_runtime.topology.prediction import TopologyPrediction
from nsp_runtime.topology.spec import TOPOLOGY_SPEC

_THRESHOLDS = {
    "cytoplasm": 0.4695,
    "nucleus": 0.5275,
    "secreted": 0.6464,
    "plasma membrane": 0.5237,
    "mitochondrion": 0.6373,
    "plastid": 0.6586,
    "endoplasmic reticulum": 0.6278,
    "lysosome/vacuole": 0.5648,
    "golgi apparatus": 0.6678,
    "peroxisome": 0.7168,
}
"""IsoformSwitchAnalyzeR derives the locations from the probabilities with these."""
# No value equals its threshold, so a reader's rounding cannot change the comparison.
_MARGIN = 10**-DEEPLOC_DECIMALS
_EUKARYOTES = [
    organism for organism, domain in ORGANISM_DOMAINS.items() if domain == "eukaryota"
]


class DeeplocWriter(Writer[Results]):
    def start(self) -> None:
        if (organism := self._metadata.organism) not in _EUKARYOTES:
            raise _create_prokaryote_error(f"--organism is {organism!r}")
        self._files[0].write(DEEPLOC_TABLE.format_header())

    def write(self, results: Results, /) -> None:
        prediction = results[LOCALIZATION_SPEC.name]
        locations = _get_locations(prediction)
        probabilities = _get_probabilities(prediction)
        if unknown_names := sorted({*locations, *probabilities} - COMPARTMENTS.keys()):
            raise _create_prokaryote_error(
                f"the organism of {prediction.protein.id} has {unknown_names[0]!r}"
            )
        fields = [
            DEEPLOC_TABLE.format_field(prediction.protein.id),
            "|".join(COMPARTMENTS[name].deeploc_name for name in locations),
            "|".join(_iter_signals(results.get(TOPOLOGY_SPEC.name))),
        ]
        for name in COMPARTMENTS:
            probability = probabilities.get(name, 0)
            if name in locations:
                probability = max(probability, _THRESHOLDS[name] + _MARGIN)
            else:
                probability = min(probability, _THRESHOLDS[name] - _MARGIN)
            fields.append(f"{probability:.{DEEPLOC_DECIMALS}f}")
        self._files[0].write(DEEPLOC_TABLE.delimiter.join(fields) + "\n")


def _get_locations(prediction: LocalizationPrediction) -> tuple[str, ...]:
    if prediction.localization == UNKNOWN:
        return ()
    return prediction.locations or (get_location(prediction.localization),)


def _get_probabilities(prediction: LocalizationPrediction) -> dict[str, float]:
    """A single-label method gives each compartment the sum over its classes."""
    if prediction.location_probabilities:
        return prediction.location_probabilities
    class_probabilities = prediction.probabilities
    if not class_probabilities and prediction.localization != UNKNOWN:
        class_probabilities = {prediction.localization: prediction.reliability / 100}
    totals: dict[str, float] = {}
    for class_name, probability in class_probabilities.items():
        location = get_location(class_name)
        totals[location] = min(totals.get(location, 0) + probability, 1)
    return totals


def _iter_signals(topology: TopologyPrediction | None) -> Iterator[str]:
    """Those of DeepLoc's sorting signals that the topology head predicts."""
    if topology is None:
        return
    if topology.cleavage_site:
        yield "Signal peptide"
    if topology.tm_helix_count or topology.tm_strand_count:
        yield "Transmembrane domain"
    if topology.gpi_anchor:
        yield "GPI-anchor"


def _create_prokaryote_error(cause: str) -> InputError:
    return InputError(
        f"--format deeploc has only eukaryotic compartments, but {cause}; use "
        "--format tsv for prokaryotes"
    )
