"""`nsp evaluate localization`: LocTree's metrics on labeled proteins."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from nsp_runtime.errors import InputError
from nsp_runtime.localization.config import LocalizationConfig
from nsp_runtime.localization.hits import Hit
from nsp_runtime.localization.labels import CLASSES, Organism
from nsp_runtime.localization.prediction import LocalizationPrediction
from nsp_runtime.localization.reference.labeled_proteins import LabeledProtein
from nsp_runtime.localization.spec import LOCALIZATION_SPEC
from nsp_runtime.runtime.config import RuntimeConfig
from nsp_runtime.sequences.records import Protein
from nsp_runtime.training.evaluation import (
    create_predictor,
    predict_sequences,
)
from nsp_runtime.training.localization.dataset import (
    exclude_self_hits,
    group_by_domain,
    read_labeled_proteins,
)
from nsp_runtime.training.localization.metrics import compute_metrics


def read_split(
    path: Path, split: str, organism: Organism | None
) -> list[LabeledProtein]:
    """Return the proteins of `split`, or all proteins if the table has no splits."""
    proteins = read_labeled_proteins(path, organism)
    if any(protein.split for protein in proteins):
        proteins = [protein for protein in proteins if protein.split == split]
    if not proteins:
        raise InputError(f"{path} has no split {split!r}; choose another --split")
    return proteins


def evaluate_proteins(
    proteins: Sequence[LabeledProtein],
    config: LocalizationConfig,
    model: str | Path,
    runtime_config: RuntimeConfig,
    store_directory: Path | None,
) -> Iterator[dict[str, Any]]:
    """Yield the metrics of each domain."""
    for domain, domain_proteins in group_by_domain(proteins).items():
        predictions = predict_labeled_proteins(
            domain_proteins, config, model, runtime_config, store_directory
        )
        labels = [protein.entry.localization for protein in domain_proteins]
        metrics = compute_metrics(predictions, labels, CLASSES[domain])
        yield {"domain": domain, "method": config.method} | metrics


def predict_labeled_proteins(
    proteins: Sequence[LabeledProtein],
    config: LocalizationConfig,
    model: str | Path,
    runtime_config: RuntimeConfig,
    store_directory: Path | None,
) -> list[LocalizationPrediction]:
    """Predict each protein for its own organism, excluding hits to itself."""
    by_organism, by_sequence = defaultdict(list), defaultdict(list)
    for protein in proteins:
        by_organism[protein.organism].append(protein)
        by_sequence[protein.entry.sequence].append(protein)
    options = asdict(config) | {"hit_filter": partial(_filter_hits, by_sequence)}
    predictions: dict[LabeledProtein, LocalizationPrediction] = {}
    with create_predictor(model, runtime_config, store_directory) as predictor:
        for organism, members in by_organism.items():
            results = predict_sequences(
                predictor,
                [protein.entry.sequence for protein in members],
                LOCALIZATION_SPEC.name,
                options | {"organism": organism},
            )
            predictions.update(zip(members, results, strict=True))
    return [predictions[protein] for protein in proteins]


def _filter_hits(
    proteins_by_sequence: Mapping[str, Sequence[LabeledProtein]],
    query: Protein,
    hits: Sequence[Hit],
) -> Sequence[Hit]:
    for protein in proteins_by_sequence[query.sequence]:
        hits = exclude_self_hits(hits, protein)
    return hits
