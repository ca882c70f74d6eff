"""`nsp train localization` for a single-label table: SVMs on pooled embeddings."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from nsp_runtime.localization.features import (
    SORTING_MOTIFS,
    build_feature_vector,
    match_sorting_motifs,
    pool_hidden_states,
)
from nsp_runtime.localization.labels import Domain, get_allowed_classes
from nsp_runtime.localization.reference.database import ReferenceDatabase
from nsp_runtime.localization.reference.labeled_proteins import LabeledProtein
from nsp_runtime.localization.search.homology_search import HomologySearch
from nsp_runtime.localization.spec import LOCALIZATION_SPEC
from nsp_runtime.localization.svm import HierarchicalSvm, TreePrediction, write_svms
from nsp_runtime.localization.svm_head import LocalizationEntry
from nsp_runtime.models.directory import ModelDirectory, get_weights_path
from nsp_runtime.runtime.device import ExecutionContext
from nsp_runtime.runtime.thread_pool import WorkerPool
from nsp_runtime.training.embedding_store import (
    Embeddings,
    Reduction,
    load_embeddings,
)
from nsp_runtime.training.localization.calibration import (
    CalibrationExample,
    calibrate_svm,
    fit_both_fusion_weights,
)
from nsp_runtime.training.localization.dataset import (
    Splits,
    exclude_self_hits,
    group_by_domain,
)
from nsp_runtime.training.localization.svm import fit_tree, quantize_svm
from nsp_runtime.training.model_output import (
    copy_base_model,
    open_model_output,
    write_trained_manifest,
)

POOL_WEIGHTS = {
    "mean": 1.0,
    "spread": 1.0,
    "max": 0.5,
    "first-1": 0.6,
    "first-10": 0.6,
    "first-30": 0.6,
    "last-1": 0.4,
    "last-4": 0.3,
    "last-30": 0.3,
}
"""The relative contribution of each pool to the norm of a feature vector."""
LATER_LAYER_WEIGHT = 0.5
"""Relative to the first selected layer; later layers predict localization less well."""


def train_svm_head(
    splits: Splits,
    output_directory: Path,
    *,
    base: ModelDirectory,
    reference: ReferenceDatabase,
    store_directory: Path | None,
    context: ExecutionContext,
    force: bool,
) -> None:
    """Write a copy of the model `base` with a localization head trained on `splits`."""
    calibration_by_domain = group_by_domain(splits.calibration)
    training_record = splits.create_training_record() | {
        "arithmetic": context.compute_mode,
        "pool_weights": POOL_WEIGHTS,
        "later_layer_weight": LATER_LAYER_WEIGHT,
        "reference": {
            domain: reference.get_checksum(domain) for domain in calibration_by_domain
        },
    }
    encoder = base.manifest.encoder
    with open_model_output(output_directory, force, [splits.path]) as staging_directory:
        sequences = [
            protein.entry.sequence for protein in splits.calibration + splits.train
        ]
        reduction = Reduction("pooled", pool_hidden_states)
        store = load_embeddings(
            store_directory, sequences, encoder, base.path, context, reduction
        )
        svms: dict[Domain, HierarchicalSvm] = {}
        examples: list[CalibrationExample] = []
        for domain, proteins in group_by_domain(splits.train).items():
            features = _load_features(store, proteins)
            scales = _compute_feature_scales(features, len(encoder.layers))
            svm = _fit_standardized_svm(
                domain, features, scales, proteins, splits, context.thread_count
            )
            if held_out_proteins := calibration_by_domain.get(domain):
                held_out_features = _load_features(store, held_out_proteins).numpy()
                labels = [protein.entry.localization for protein in held_out_proteins]
                log_odds = svm.compute_log_odds(held_out_features)
                svm = calibrate_svm(svm, log_odds, labels)
                examples += _iter_calibration_examples(
                    held_out_proteins,
                    svm,
                    held_out_features,
                    reference,
                    context.thread_count,
                )
            svms[domain] = svm
        auto_weights, homology_weights = fit_both_fusion_weights(examples)
        manifest = copy_base_model(base, staging_directory)
        weights_path = get_weights_path(staging_directory, LOCALIZATION_SPEC.name)
        entry = LocalizationEntry(
            sha256=write_svms(weights_path, svms),
            pools=tuple(POOL_WEIGHTS),
            signals=tuple(SORTING_MOTIFS),
            trees={domain: dict(svm.tree) for domain, svm in svms.items()},
            auto_rule=auto_weights,
            homology_rule=homology_weights,
            training=training_record,
        )
        write_trained_manifest(
            staging_directory, manifest, LOCALIZATION_SPEC.name, entry
        )


def _load_features(
    store: Embeddings, proteins: Sequence[LabeledProtein]
) -> torch.Tensor:
    vectors = []
    for protein in proteins:
        sequence = protein.entry.sequence
        motif_matches = match_sorting_motifs(sequence, protein.domain, SORTING_MOTIFS)
        vectors.append(
            build_feature_vector(store[sequence], [*POOL_WEIGHTS], motif_matches)
        )
    return torch.from_numpy(np.stack(vectors))


def _compute_feature_scales(features: torch.Tensor, layer_count: int) -> torch.Tensor:
    """Return factors that give the centered pools a norm near 1; 1 for each motif."""
    standard_deviations = features[:, : -len(SORTING_MOTIFS)].std(0).clamp(min=1e-3)
    layer_weights = torch.tensor([1.0] + [LATER_LAYER_WEIGHT] * (layer_count - 1))
    block_weights = torch.outer(torch.tensor([*POOL_WEIGHTS.values()]), layer_weights)
    block_size = len(standard_deviations) // block_weights.numel()
    weights = block_weights.repeat_interleave(block_size)
    pool_scales = weights / weights.norm() / standard_deviations
    return torch.cat([pool_scales, torch.ones(len(SORTING_MOTIFS))])


def _fit_standardized_svm(
    domain: Domain,
    features: torch.Tensor,
    feature_scales: torch.Tensor,
    proteins: Sequence[LabeledProtein],
    splits: Splits,
    thread_count: int,
) -> HierarchicalSvm:
    """Standardize `features` in place, and return an SVM for unstandardized inputs."""
    mean = features.mean(0)
    features.sub_(mean).mul_(feature_scales)
    svm = fit_tree(domain, features, proteins, splits.class_weights, thread_count)
    svm = replace(svm, weights=svm.weights * feature_scales.numpy())
    svm = quantize_svm(svm, np.float16)
    # Use the quantized weights, so that the mean does not amplify their error.
    return replace(svm, biases=svm.biases - svm.weights @ mean.numpy() * svm.scales)


def _iter_calibration_examples(
    proteins: Sequence[LabeledProtein],
    svm: HierarchicalSvm,
    features: NDArray[np.float32],
    reference: ReferenceDatabase,
    thread_count: int,
) -> Iterator[CalibrationExample]:
    search = HomologySearch(reference.read_entries(proteins[0].domain))
    with WorkerPool(thread_count) as pool:
        sequences = (protein.entry.sequence for protein in proteins)
        for protein, log_odds, hits in zip(
            proteins,
            svm.compute_log_odds(features),
            pool.map(search.search, sequences),
            strict=True,
        ):
            classes = get_allowed_classes(protein.organism)
            yield CalibrationExample(
                [protein.entry.localization],
                TreePrediction(svm.tree, log_odds.tolist(), classes).probabilities,
                [
                    hit
                    for hit in exclude_self_hits(hits, protein)
                    if hit.localization in classes
                ],
            )
