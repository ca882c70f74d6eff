"""`nsp train localization` for a multi-label table: the attention head."""

import json
import logging
from collections.abc import Mapping, Sequence
from itertools import batched
from pathlib import Path
from typing import Any

import msgspec
import torch
from msgspec.structs import replace
from torch import Tensor, nn

from nsp_runtime.localization.attention_head import AttentionEntry
from nsp_runtime.localization.attention_network import (
    AttentionConfig,
    AttentionNetwork,
    LocalizationLogits,
    encode_context,
    summarize_hidden_states,
)
from nsp_runtime.localization.head import LocalizationHeadEntry
from nsp_runtime.localization.labels import ORGANISM_DOMAINS
from nsp_runtime.localization.reference.database import ReferenceDatabase
from nsp_runtime.localization.spec import LOCALIZATION_SPEC
from nsp_runtime.models.directory import ModelDirectory
from nsp_runtime.models.weights import write_head_weights
from nsp_runtime.runtime.device import ExecutionContext
from nsp_runtime.training.config import TrainingConfig, override_config
from nsp_runtime.training.embedding_store import Embeddings, Reduction, load_embeddings
from nsp_runtime.training.folds import FOLD_COUNT, train_fold_networks
from nsp_runtime.training.localization.attention_calibration import (
    calibrate_networks,
    search_homologs,
)
from nsp_runtime.training.localization.attention_loss import (
    LocalizationTargets,
    compute_localization_loss,
)
from nsp_runtime.training.localization.augmentation import create_synthetic_examples
from nsp_runtime.training.localization.fold_table import FoldExample
from nsp_runtime.training.model_output import (
    copy_base_model,
    describe_file,
    open_model_output,
    write_trained_manifest,
)
from nsp_runtime.training.trainer import Trainer

_logger = logging.getLogger(__name__)

DEFAULT_TRAINING = TrainingConfig(
    epochs=8, learning_rate=2e-3, weight_decay=0.1, batch_size=128, averaged_epochs=2
)
SUMMARY_REDUCTION = Reduction("summary", summarize_hidden_states)
# Users may name only the domain, so the network also learns without the organism.
_DOMAIN_ONLY_PROBABILITY = 0.3
_PREDICTION_BATCH_SIZE = 128


def train_attention_head(
    table_path: Path,
    output_directory: Path,
    *,
    examples: Sequence[FoldExample],
    base: ModelDirectory,
    layers: Sequence[int],
    overrides: Mapping[str, Any],
    reference: ReferenceDatabase,
    store_directory: Path | None,
    context: ExecutionContext,
    force: bool,
) -> None:
    """The settings default to those of the attention head of `base`, if it has one."""
    head_config, config, encoder = (
        AttentionConfig(),
        DEFAULT_TRAINING,
        base.manifest.encoder,
    )
    name = LOCALIZATION_SPEC.name
    if name in base.manifest.heads and (
        base.get_head_entry(name, LocalizationHeadEntry).kind == "attention"
    ):
        entry = base.get_head_entry(name, AttentionEntry)
        head_config, layers = entry.head, layers or entry.layers or ()
        config = msgspec.convert(entry.training["recipe"], TrainingConfig)
    overrides = dict(overrides)
    head_overrides = {
        key: overrides.pop(key, None) for key in ("hidden_size", "dropout")
    }
    head_config = override_config(head_config, head_overrides)
    config = override_config(config, overrides)
    encoder = replace(encoder, layers=tuple(layers) or encoder.layers)

    examples = [example for example in examples if example.fold < FOLD_COUNT]
    real_examples = [example for example in examples if example.is_trainable]
    synthetic_examples = create_synthetic_examples(real_examples, config.seed)
    examples += synthetic_examples
    record = {
        "recipe": config,
        "arithmetic": context.compute_mode,
        "data": describe_file(table_path),
        "train": len(real_examples),
        "synthetic": len(synthetic_examples),
        "reference": dict(reference.checksums),
    }
    with open_model_output(output_directory, force, [table_path]) as staging_directory:
        embeddings = load_embeddings(
            store_directory,
            [example.sequence for example in examples],
            encoder,
            base.path,
            context,
            SUMMARY_REDUCTION,
        )
        torch.set_num_threads(context.thread_count)
        train = real_examples + synthetic_examples
        trainer = create_trainer(train, embeddings, head_config, config, context.device)
        results = train_fold_networks(
            trainer, train, store_directory, [encoder, head_config, record]
        )
        networks = [result.network for result in results]
        examples.sort(key=lambda example: example.fold)
        calibration = calibrate_networks(
            networks,
            examples,
            predict_out_of_fold(networks, examples, embeddings, context.device),
            search_homologs(real_examples, reference, context.thread_count),
        )
        _logger.info("out of fold: %s", json.dumps(calibration.scores))
        manifest = copy_base_model(base, staging_directory)
        entry = AttentionEntry(
            sha256=write_head_weights(staging_directory, name, nn.ModuleList(networks)),
            layers=encoder.layers,
            kind="attention",
            head=head_config,
            member_count=len(networks),
            thresholds=calibration.thresholds,
            auto_rule=calibration.auto_weights,
            homology_rule=calibration.homology_weights,
            training=record
            | {
                "temperatures": calibration.temperatures,
                "out_of_fold": calibration.scores,
            },
        )
        write_trained_manifest(staging_directory, manifest, name, entry)


def create_trainer(
    examples: Sequence[FoldExample],
    embeddings: Embeddings,
    head_config: AttentionConfig,
    config: TrainingConfig,
    device: torch.device,
) -> Trainer[AttentionNetwork, FoldExample]:
    indices = {example: index for index, example in enumerate(examples)}
    targets = [rows.to(device) for rows in LocalizationTargets.from_examples(examples)]
    contexts, domain_contexts = torch.tensor(
        [
            [encode_context(e.sequence, e.organism) for e in examples],
            [
                encode_context(e.sequence, ORGANISM_DOMAINS[e.organism])
                for e in examples
            ],
        ],
        device=device,
    )
    input_size = embeddings[examples[0].sequence].shape[1]

    def compute_loss(network: AttentionNetwork, batch: Sequence[FoldExample]) -> Tensor:
        if len(batch) == 1:  # Batch normalization needs two rows.
            batch = [*batch, *batch]
        rows = torch.tensor([indices[e] for e in batch]).to(device, non_blocking=True)
        is_generic = torch.rand(len(batch), 1, device=device) < _DOMAIN_ONLY_PROBABILITY
        logits = network(
            _stack_summaries(batch, embeddings, device),
            torch.where(is_generic, domain_contexts[rows], contexts[rows]),
        )
        return compute_localization_loss(
            logits, LocalizationTargets(*(column[rows] for column in targets))
        )

    return Trainer(
        config,
        lambda: AttentionNetwork(head_config, input_size).to(device),
        compute_loss,
    )


@torch.no_grad()
def predict_out_of_fold(
    networks: Sequence[AttentionNetwork],
    examples: Sequence[FoldExample],
    embeddings: Embeddings,
    device: torch.device,
) -> LocalizationLogits:
    """`examples` must be sorted by fold."""
    parts = []
    for fold, network in enumerate(networks):
        held_out = [example for example in examples if example.fold == fold]
        for batch in batched(held_out, _PREDICTION_BATCH_SIZE):
            contexts = [encode_context(e.sequence, e.organism) for e in batch]
            summaries = _stack_summaries(batch, embeddings, device)
            parts.append(network(summaries, torch.tensor(contexts, device=device)))
    return LocalizationLogits(*(torch.cat(p).cpu() for p in zip(*parts, strict=True)))


def _stack_summaries(
    batch: Sequence[FoldExample], embeddings: Embeddings, device: torch.device
) -> Tensor:
    return torch.stack([embeddings[example.sequence] for example in batch]).to(device)
