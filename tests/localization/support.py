"""Factories and assertions for the localization tests."""

import numpy as np

from nsp_runtime.localization.hierarchy import TREES
from nsp_runtime.localization.hits import Alignment, Hit
from nsp_runtime.localization.labels import ORGANISM_DOMAINS, get_allowed_classes
from nsp_runtime.localization.svm import TreePrediction


def create_tree_prediction(organism, **first_branch_probabilities):
    """Keywords are node names with `_` for spaces; other nodes have probability 0.5."""
    tree = TREES[ORGANISM_DOMAINS[organism]]
    probabilities = np.array(
        [first_branch_probabilities.get(node.replace(" ", "_"), 0.5) for node in tree]
    )
    log_odds = np.log(probabilities / (1 - probabilities))
    return TreePrediction(tree, log_odds.tolist(), get_allowed_classes(organism))


def create_hit(localization, **fields):
    defaults = {
        "accession": "A",
        "evidence": "unknown",
        "identity": 50.0,
        "coverage": 90.0,
        "evalue": 0.0,
        "bits": 100.0,
        "identical": False,
        "alignment": Alignment(1, 1, 1, 1, "A", "A"),
    }
    return Hit(localization=localization, **defaults | fields)


def assert_alignment_matches_sequences(hit, query, entries):
    (target,) = (
        entry.sequence for entry in entries if entry.accession == hit.accession
    )
    alignment = hit.alignment
    query_segment = query[alignment.query_start - 1 : alignment.query_end]
    target_segment = target[alignment.hit_start - 1 : alignment.hit_end]
    assert alignment.query.replace("-", "") == query_segment
    assert alignment.hit.replace("-", "") == target_segment
