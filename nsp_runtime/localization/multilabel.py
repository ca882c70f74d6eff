"""From the attention head's probabilities and the hits to a multi-label prediction."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache

from msgspec.structs import replace

from nsp_runtime.localization.attention_network import LocalizationScores
from nsp_runtime.localization.compartments import get_location
from nsp_runtime.localization.decision import PROBABILITY_DECIMALS, predict_auto
from nsp_runtime.localization.fusion import FusionWeights
from nsp_runtime.localization.hierarchy import TREES_WITH_CELL_WALL, get_leaves
from nsp_runtime.localization.hits import Hit
from nsp_runtime.localization.labels import (
    ORGANISM_DOMAINS,
    Domain,
    Organism,
    get_extended_classes,
)
from nsp_runtime.localization.prediction import (
    LocalizationPrediction,
    MembraneAssociation,
)
from nsp_runtime.localization.svm import TreePrediction
from nsp_runtime.sequences.flags import RANDOM_LIKE
from nsp_runtime.topology.prediction import TopologyPrediction

_MIN_PROBABILITY = 1e-9
# C-terminal prenylation (CaaX, and the Rab motifs), and N-terminal myristoylation.
_LIPIDATION_MOTIF = re.compile(
    r"C[^DEKR][LIVMFTC][ALMQSCFIVT]$|CC.{0,3}$|C.C$|^MG[^EDRKHPFYW]..[STAGCN][^P]"
)
_MIN_LIPIDATED_MEMBRANE_PROBABILITY = 0.3


def create_tree_prediction(
    scores: LocalizationScores, organism: Organism
) -> TreePrediction:
    """Derive each branch's probability from the classes below it."""
    domain = ORGANISM_DOMAINS[organism]

    def compute_log_probability(classes: list[str]) -> float:
        total = sum(map(scores.classes.__getitem__, classes))
        return math.log(total + _MIN_PROBABILITY)

    log_odds = [
        compute_log_probability(first) - compute_log_probability(second)
        for first, second in _list_branch_classes(domain)
    ]
    tree = TREES_WITH_CELL_WALL[domain]
    return TreePrediction(tree, log_odds, get_extended_classes(organism))


@cache
def _list_branch_classes(domain: Domain) -> list[tuple[list[str], list[str]]]:
    """Return the classes below the two branches of each internal node."""
    tree = TREES_WITH_CELL_WALL[domain]
    return [(get_leaves(tree, a), get_leaves(tree, b)) for a, b in tree.values()]


def predict_locations(
    scores: LocalizationScores,
    hits: Sequence[Hit],
    organism: Organism,
    fusion_weights: FusionWeights,
    thresholds: Mapping[str, float],
) -> LocalizationPrediction:
    """`locations` has the primary class's, and all that reach their `thresholds`."""
    tree_prediction = create_tree_prediction(scores, organism)
    prediction = predict_auto(hits, tree_prediction, fusion_weights)
    primary = get_location(prediction.localization)
    probabilities, locations = prediction.probabilities, {primary}
    if ORGANISM_DOMAINS[organism] == "eukaryota":
        fused = _sum_by_location(prediction.probabilities)
        denovo = _sum_by_location(tree_prediction.probabilities)
        # A hit is no evidence against a second location that the head predicts beside
        # the hit's. It is against one that the head predicts instead of it.
        exclusivity = 1 - scores.compartments[primary]
        probabilities = {
            name: max(
                scores.compartments[name]
                - exclusivity * max(denovo[name] - fused[name], 0),
                0,
            )
            for name in fused
        }
        if prediction.source == "homology":
            probabilities[primary] = max(probabilities[primary], fused[primary])
        locations |= {name for name in fused if probabilities[name] >= thresholds[name]}
    return replace(
        prediction,
        locations=tuple(
            sorted(locations, key=lambda name: (-probabilities[name], name))
        ),
        location_probabilities={
            name: round(value, PROBABILITY_DECIMALS)
            for name, value in probabilities.items()
        },
        flags=(RANDOM_LIKE,) if scores.random > 0.5 and not hits else (),
    )


def _sum_by_location(class_probabilities: Mapping[str, float]) -> Mapping[str, float]:
    totals: dict[str, float] = defaultdict(float)
    for class_name, probability in class_probabilities.items():
        totals[get_location(class_name)] += probability
    return totals


def predict_membrane_association(
    sequence: str,
    prediction: LocalizationPrediction,
    p_membrane_bound: float,
    organism: Organism,
    topology: TopologyPrediction | None,
) -> MembraneAssociation | None:
    """Return None without `topology`, which alone shows a membrane segment."""
    if topology is None:
        return None
    if topology.tm_helix_count or topology.tm_strand_count:
        return "transmembrane"
    if prediction.localization.endswith("membrane"):
        p_membrane_bound = 1
    if ORGANISM_DOMAINS[organism] != "eukaryota":
        is_lipidated = topology.signal_peptide == "lipoprotein"
    elif topology.cleavage_site:
        is_lipidated = topology.gpi_anchor
    else:
        is_lipidated = p_membrane_bound >= _MIN_LIPIDATED_MEMBRANE_PROBABILITY and bool(
            _LIPIDATION_MOTIF.search(sequence)
        )
    if is_lipidated:
        return "lipid anchor"
    return "peripheral" if p_membrane_bound >= 0.5 else "soluble"
