"""`regions.gff3`: structure and topology features, in protein coordinates."""

from collections.abc import Iterator
from operator import itemgetter

from nsp_runtime.io.tables import GFF3_HEADER, escape_gff3_id, write_rows
from nsp_runtime.structure.labels import Q3
from nsp_runtime.structure.prediction import StructurePrediction
from nsp_runtime.structure.states import Q3_STATE_LABELS
from nsp_runtime.tasks.layouts import FRACTION_DECIMALS
from nsp_runtime.tasks.regions import find_intervals
from nsp_runtime.tasks.residue_table import Floats
from nsp_runtime.tasks.writer import Writer
from nsp_runtime.topology.labels import HELIX, SIGNAL, STRAND
from nsp_runtime.topology.prediction import TopologyPrediction, find_segments

_STATE_TERMS = {
    "disordered": "intrinsically_unstructured_polypeptide_region",
    "helix": "peptide_helix",
    "strand": "beta_strand",
}
_MEMBRANE_TERMS_AND_NAMES = {
    HELIX: ("transmembrane_helix", "tm_helix"),
    # The Sequence Ontology has no term for a transmembrane strand.
    STRAND: ("transmembrane_polypeptide_region", "tm_strand"),
}

type _Feature = tuple[int, int, str, Floats, str]
"""Slice bounds, Sequence Ontology term, the protein's probabilities, and attributes."""


class Gff3Writer(Writer[StructurePrediction]):
    def start(self) -> None:
        self._files[0].write(GFF3_HEADER)

    def write(self, prediction: StructurePrediction) -> None:
        protein = prediction.protein
        sequence_id = escape_gff3_id(protein.id)
        features = list(_iter_state_features(prediction))
        if prediction.topology_prediction:
            features += _iter_topology_features(prediction.topology_prediction)
        features.sort(key=itemgetter(0, 1))
        rows = [[f"##sequence-region {sequence_id} 1 {len(protein.sequence)}"]]
        for start, end, term, probabilities, attributes in features:
            score = probabilities[start:end].sum() / (end - start)
            rows.append(
                [
                    sequence_id,
                    "nsp",
                    term,
                    str(start + 1),
                    str(end),
                    f"{score:.{FRACTION_DECIMALS}f}",
                    ".",
                    ".",
                    attributes,
                ]
            )
        write_rows(self._files[0], rows)


def _iter_state_features(prediction: StructurePrediction) -> Iterator[_Feature]:
    """A signal peptide is cleaved off, so it is in none of these features."""
    masks = prediction.get_masks()
    for state, term in _STATE_TERMS.items():
        masks[state][: prediction.cleavage_site or 0] = False
        probabilities = _get_probabilities(prediction, state)
        for start, end in find_intervals(masks[state]):
            yield start, end, term, probabilities, f"Name={state}"


def _iter_topology_features(topology: TopologyPrediction) -> Iterator[_Feature]:
    for label, start, end in find_segments(topology.labels):
        if label == SIGNAL:
            attributes = f"Name=signal_peptide;signal_type={topology.signal_peptide}"
            yield start, end, "signal_peptide", topology.p_signal, attributes
        elif label in _MEMBRANE_TERMS_AND_NAMES:
            term, name = _MEMBRANE_TERMS_AND_NAMES[label]
            yield start, end, term, topology.p_membrane, f"Name={name}"


def _get_probabilities(prediction: StructurePrediction, state: str) -> Floats:
    if state == "disordered":
        return prediction.disorder
    return prediction.q3_prob[:, Q3.index(Q3_STATE_LABELS[state])]
