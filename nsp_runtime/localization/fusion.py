"""Fusion of hits with de novo probabilities: a softmax over per-class features."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from nsp_runtime.localization.hits import Hit
from nsp_runtime.localization.labels import EXPERIMENTAL

_PROBABILITY_OFFSET = 1e-4

# The names are keys in model manifests.
FUSION_FEATURES = (
    "denovo",  # Logarithm of the prior probability.
    "hit",  # 1 if the class has a hit. The next four describe its best hit.
    "identity",
    "coverage",
    "bits",  # Logarithm of the bit score.
    "lead",  # Bit score relative to the highest of all classes.
    "votes",  # The class's fraction of the summed bit scores.
    "unknown",  # 1 if the best hit lacks experimental evidence.
)
FusionWeights = Mapping[str, float]
"""One weight per entry of `FUSION_FEATURES`."""


def select_best_hit_per_class(hits: Sequence[Hit]) -> dict[str, Hit]:
    """Order the result by descending bit score, with an identical sequence first."""
    best_hits: dict[str, Hit] = {}
    for hit in sorted(
        hits, key=lambda hit: (not hit.identical, -hit.bits, hit.accession)
    ):
        best_hits.setdefault(hit.localization, hit)
    return best_hits


def compute_fusion_features(
    prior: Mapping[str, float], hits: Sequence[Hit]
) -> NDArray[np.float64]:
    """Return one row of `FUSION_FEATURES` per class of `prior`.

    For a class without a hit, all features but `denovo` are 0.
    """
    features = np.zeros((len(prior), len(FUSION_FEATURES)))
    features[:, 0] = np.log(np.add([*prior.values()], _PROBABILITY_OFFSET))
    for class_name, best_hit in select_best_hit_per_class(hits).items():
        class_bits = sum(hit.bits for hit in hits if hit.localization == class_name)
        features[[*prior].index(class_name), 1:] = (
            1,
            best_hit.identity / 100,
            best_hit.coverage / 100,
            math.log10(best_hit.bits / 100),
            best_hit.bits / max(hit.bits for hit in hits),
            class_bits / sum(hit.bits for hit in hits),
            best_hit.evidence != EXPERIMENTAL,
        )
    return features


def fuse_probabilities(
    weights: FusionWeights, prior: Mapping[str, float], hits: Sequence[Hit]
) -> dict[str, float]:
    """Return the probability of each class of `prior`, given `hits`."""
    weight_vector = [weights[name] for name in FUSION_FEATURES]
    logits = compute_fusion_features(prior, hits) @ weight_vector
    odds = np.exp(logits - logits.max())
    return dict(zip(prior, (odds / odds.sum()).tolist(), strict=True))
