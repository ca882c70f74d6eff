"""Temperatures, thresholds and fusion weights, fitted on out-of-fold predictions."""

import random
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import torch
from msgspec.structs import replace
from torch import Tensor

from nsp_runtime.localization.attention_network import (
    AttentionNetwork,
    LocalizationLogits,
    compute_mean_scores,
)
from nsp_runtime.localization.flags import apply_flags
from nsp_runtime.localization.labels import ORGANISM_DOMAINS, get_extended_classes
from nsp_runtime.localization.multilabel import predict_locations
from nsp_runtime.localization.reference.database import ReferenceDatabase
from nsp_runtime.localization.search.homology_search import HomologySearch
from nsp_runtime.localization.termini import TerminusCheck, check_termini
from nsp_runtime.runtime.thread_pool import WorkerPool
from nsp_runtime.sequences.flags import TERMINUS_MISSING
from nsp_runtime.training.localization.attention_loss import (
    LocalizationTargets,
    compute_binary_loss,
)
from nsp_runtime.training.localization.augmentation import SYNTHETIC_SOURCES
from nsp_runtime.training.localization.calibration import (
    CalibrationExample,
    fit_both_fusion_weights,
)
from nsp_runtime.training.localization.cross_validation import (
    fit_thresholds,
    score_by_source,
)
from nsp_runtime.training.localization.fold_table import FoldExample
from nsp_runtime.training.loss import compute_calibration_loss, fit_temperature

SEARCH_SAMPLE_SIZE = 8000
"""Ample for eight fusion weights; the search costs more than the training."""


class Calibration(NamedTuple):
    temperatures: dict[str, float]
    thresholds: dict[str, float]
    auto_weights: dict[str, float]
    homology_weights: dict[str, float]
    scores: dict[str, Any]


def search_homologs(
    examples: Sequence[FoldExample], reference: ReferenceDatabase, thread_count: int
) -> dict[FoldExample, TerminusCheck]:
    """Search a sample of `examples`, excluding each protein's hits to itself."""
    sample = random.Random(0).sample(examples, min(len(examples), SEARCH_SAMPLE_SIZE))
    results = {}
    for domain in reference.checksums:
        members = [e for e in sample if ORGANISM_DOMAINS[e.organism] == domain]
        if not members:
            continue
        search = HomologySearch(reference.read_entries(domain))
        with WorkerPool(thread_count) as pool:
            hit_lists = pool.map(search.search, (e.sequence for e in members))
            for example, hits in zip(members, hit_lists, strict=True):
                other_hits = [
                    hit
                    for hit in hits
                    if not hit.identical
                    and hit.accession != example.id
                    and hit.localization in get_extended_classes(example.organism)
                ]
                results[example] = check_termini(
                    example.sequence, other_hits, search.get_hit_sequence
                )
    return results


def calibrate_networks(
    networks: Sequence[AttentionNetwork],
    examples: Sequence[FoldExample],
    logits: LocalizationLogits,
    homologs: Mapping[FoldExample, TerminusCheck],
) -> Calibration:
    """Fold the temperatures into `networks`. `logits` has one row per example."""
    targets = LocalizationTargets.from_examples(examples)
    is_fitted = torch.tensor(
        [e.is_trainable and e.source not in SYNTHETIC_SOURCES for e in examples]
    )
    temperatures = {
        name: fit_temperature(
            compute_loss,
            getattr(logits, name)[is_fitted],
            getattr(targets, name)[is_fitted],
        )
        for name, compute_loss in (
            ("classes", compute_calibration_loss),
            ("compartments", _sum_binary_loss),
            ("is_membrane_bound", _sum_binary_loss),
        )
    }
    divisors = [temperatures.get(name, 1.0) for name in logits._fields]
    for network in networks:
        network.apply_temperatures(divisors)
    logits = LocalizationLogits(*map(torch.div, logits, divisors))
    thresholds = fit_thresholds(
        logits.compartments[is_fitted].sigmoid().numpy(),
        targets.compartments[is_fitted].numpy(),
    )
    scores = dict(zip(examples, compute_mean_scores([logits]), strict=True))
    auto_weights, homology_weights = fit_both_fusion_weights(
        [
            CalibrationExample(
                example.classes,
                {
                    n: scores[example].classes[n]
                    for n in get_extended_classes(example.organism)
                },
                check.hits,
            )
            for example, check in homologs.items()
        ]
    )

    def score_method(checks: Mapping[FoldExample, TerminusCheck]) -> dict[str, Any]:
        pairs = []
        for example, (hits, is_terminus_missing) in checks.items():
            prediction = predict_locations(
                scores[example], hits, example.organism, auto_weights, thresholds
            )
            flags = prediction.flags + (TERMINUS_MISSING,) * is_terminus_missing
            prediction = apply_flags(example.sequence, replace(prediction, flags=flags))
            pairs.append((example, prediction))
        return score_by_source(pairs)

    method_scores = {
        "denovo": score_method(dict.fromkeys(examples, TerminusCheck([], False))),
        "auto": score_method(homologs),
    }
    return Calibration(
        temperatures, thresholds, auto_weights, homology_weights, method_scores
    )


def _sum_binary_loss(logits: Tensor, targets: Tensor) -> Tensor:
    return compute_binary_loss(logits, targets).sum()
