"""`nsp train topology`: copy a model and add a topology head to it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import torch
from msgspec.structs import replace
from torch import Tensor

from nsp_runtime.models.directory import ModelDirectory
from nsp_runtime.models.weights import write_head_weights
from nsp_runtime.runtime.device import ExecutionContext
from nsp_runtime.tasks.residue_head.config import HeadConfig
from nsp_runtime.topology.head import TopologyEntry, TopologyHead, TopologyNetwork
from nsp_runtime.topology.spec import TOPOLOGY_SPEC
from nsp_runtime.training.config import TrainingConfig, override_config
from nsp_runtime.training.embedding_store import Embeddings, load_embeddings
from nsp_runtime.training.folds import train_fold_networks
from nsp_runtime.training.loss import compute_partial_label_loss
from nsp_runtime.training.model_output import (
    copy_base_model,
    describe_file,
    open_model_output,
    write_trained_manifest,
)
from nsp_runtime.training.topology.dataset import (
    TopologyExample,
    read_topology_examples,
)
from nsp_runtime.training.trainer import Trainer

DEFAULT_HEAD = HeadConfig(56, (7, 21), 32, hidden_size=0, layer_count=0, dropout=0.2)
DEFAULT_TRAINING = TrainingConfig(
    epochs=12, learning_rate=3e-3, weight_decay=0.1, batch_size=32, averaged_epochs=3
)
# A constant divisor gives each residue the same weight in every batch.
_TYPICAL_PROTEIN_LENGTH = 300


def train_topology(
    table_path: Path,
    output_directory: Path,
    *,
    base: ModelDirectory,
    layers: Sequence[int],
    overrides: Mapping[str, Any],
    store_directory: Path | None,
    context: ExecutionContext,
    force: bool,
) -> None:
    """The settings default to those of the topology head of `base`, if it has one."""
    examples = read_topology_examples(table_path)
    head_config, config, encoder = DEFAULT_HEAD, DEFAULT_TRAINING, base.manifest.encoder
    if TOPOLOGY_SPEC.name in base.manifest.heads:
        entry = base.get_head_entry(TOPOLOGY_SPEC.name, TopologyEntry)
        head_config, layers = entry.head, layers or entry.layers or ()
        config = msgspec.convert(entry.training["recipe"], TrainingConfig)
    config = override_config(config, overrides)
    encoder = replace(encoder, layers=tuple(layers) or encoder.layers)
    record = {
        "recipe": config,
        "arithmetic": context.compute_mode,
        "data": describe_file(table_path) | {"proteins": len(examples)},
    }
    with open_model_output(output_directory, force, [table_path]) as staging_directory:
        sequences = [example.sequence for example in examples]
        embeddings = load_embeddings(
            store_directory, sequences, encoder, base.path, context
        )
        torch.set_num_threads(context.thread_count)
        results = train_fold_networks(
            create_trainer(examples, embeddings, head_config, config, context.device),
            examples,
            store_directory,
            [encoder, head_config, record],
        )
        head = TopologyHead([result.network for result in results])
        manifest = copy_base_model(base, staging_directory)
        entry = TopologyEntry(
            sha256=write_head_weights(staging_directory, TOPOLOGY_SPEC.name, head),
            layers=encoder.layers,
            head=head_config,
            member_count=len(results),
            training=record | {"final_losses": [r.losses[-1] for r in results]},
        )
        write_trained_manifest(staging_directory, manifest, TOPOLOGY_SPEC.name, entry)


def create_trainer(
    examples: Sequence[TopologyExample],
    embeddings: Embeddings,
    head_config: HeadConfig,
    config: TrainingConfig,
    device: torch.device,
) -> Trainer[TopologyNetwork, TopologyExample]:
    allowed_outputs = {example: example.get_allowed_outputs() for example in examples}
    input_size = embeddings[examples[0].sequence].shape[1]

    def compute_loss(
        network: TopologyNetwork, batch: Sequence[TopologyExample]
    ) -> Tensor:
        rows = [embeddings[example.sequence] for example in batch]
        outputs = network(network.pack_embeddings(rows))
        is_allowed = np.vstack([allowed_outputs[example] for example in batch])
        masks = torch.from_numpy(is_allowed).to(device, non_blocking=True)
        class_loss, type_loss = map(
            compute_partial_label_loss,
            outputs,
            masks.split([output.shape[1] for output in outputs], 1),
        )
        return (class_loss + type_loss).sum() / (_TYPICAL_PROTEIN_LENGTH * len(batch))

    return Trainer(
        config,
        lambda: TopologyNetwork(head_config, input_size).to(device),
        compute_loss,
    )
