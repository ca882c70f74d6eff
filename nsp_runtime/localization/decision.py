"""Each method's rule for combining hits and tree probabilities into a prediction."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from nsp_runtime.localization.fusion import (
    FusionWeights,
    fuse_probabilities,
    select_best_hit_per_class,
)
from nsp_runtime.localization.hits import Hit, select_highest_identity_hit
from nsp_runtime.localization.labels import UNKNOWN
from nsp_runtime.localization.prediction import LocalizationPrediction
from nsp_runtime.localization.svm import TreePrediction

PROBABILITY_DECIMALS = 4
# Curated data sets disagree on fewer than 1% of the sequences that they have in common.
_EXACT_MATCH_PROBABILITY = 0.99


def predict_auto(
    hits: Sequence[Hit], tree_prediction: TreePrediction, fusion_weights: FusionWeights
) -> LocalizationPrediction:
    """Fuse `hits`, if there are any, with the de novo class probabilities."""
    prior = tree_prediction.probabilities
    class_name = tree_prediction.get_argmax_class()
    prediction = _create_denovo_prediction(
        tree_prediction, class_name, round(100 * prior[class_name])
    )
    if not hits:
        return prediction
    return _apply_homology_evidence(prediction, prior, hits, fusion_weights)


def predict_homology(
    hits: Sequence[Hit], classes: Sequence[str], fusion_weights: FusionWeights
) -> LocalizationPrediction:
    """Predict the best supported class among `hits`, or `UNKNOWN` without hits."""
    prediction = LocalizationPrediction(
        localization=UNKNOWN, reliability=0, source="homology"
    )
    if not hits:
        return prediction
    uniform_prior = dict.fromkeys(classes, 1 / len(classes))
    return _apply_homology_evidence(prediction, uniform_prior, hits, fusion_weights)


def predict_loctree(
    hits: Sequence[Hit], tree_prediction: TreePrediction | None
) -> LocalizationPrediction:
    """Apply LocTree3's rule: any hit takes precedence over the SVMs.

    `tree_prediction` is None for a sequence without profile kernel features.
    """
    prediction = LocalizationPrediction(
        localization=UNKNOWN, reliability=0, source="denovo"
    )
    if tree_prediction:
        class_name = tree_prediction.get_greedy_class()
        percent = 100 * tree_prediction.probabilities[class_name]
        prediction = _create_denovo_prediction(
            tree_prediction, class_name, _compute_reliability_index(percent)
        )
    if hit := select_highest_identity_hit(hits):
        return replace(
            prediction,
            localization=hit.localization,
            reliability=_compute_reliability_index(hit.identity),
            source="homology",
            hit=hit,
        )
    return prediction


def _compute_reliability_index(percent: float) -> int:
    """Map `percent` from 20-100 to LocTree3's reliability index of 0-100."""
    return max(int((percent - 20) * 10 / 8 + 0.5), 0)


def _create_denovo_prediction(
    tree_prediction: TreePrediction, class_name: str, reliability: int
) -> LocalizationPrediction:
    return LocalizationPrediction(
        localization=class_name,
        reliability=reliability,
        source="denovo",
        probabilities=_round_probabilities(tree_prediction.probabilities),
        denovo_localization=class_name,
        path=[
            replace(step, probability=round(step.probability, PROBABILITY_DECIMALS))
            for step in tree_prediction.paths[class_name]
        ],
    )


def _apply_homology_evidence(
    prediction: LocalizationPrediction,
    prior: Mapping[str, float],
    hits: Sequence[Hit],
    fusion_weights: FusionWeights,
) -> LocalizationPrediction:
    """Update `prediction`, whose class probabilities are `prior`, with `hits`."""
    best_hits = select_best_hit_per_class(hits)
    top_hit = next(iter(best_hits.values()))
    probabilities = fuse_probabilities(fusion_weights, prior, hits)
    if top_hit.is_exact_match:  # The fusion weights are fitted without exact matches.
        probabilities = {
            name: (1 - _EXACT_MATCH_PROBABILITY) * probability
            + _EXACT_MATCH_PROBABILITY * (name == top_hit.localization)
            for name, probability in probabilities.items()
        }
    candidate_classes = probabilities if prediction.denovo_localization else best_hits
    class_name = max(candidate_classes, key=probabilities.__getitem__)
    return replace(
        prediction,
        localization=class_name,
        reliability=round(100 * probabilities[class_name]),
        source="homology" if class_name in best_hits else "denovo",
        probabilities=_round_probabilities(probabilities),
        hit=best_hits.get(class_name, top_hit),
    )


def _round_probabilities(probabilities: Mapping[str, float]) -> dict[str, float]:
    return {
        name: round(probability, PROBABILITY_DECIMALS)
        for name, probability in probabilities.items()
    }
