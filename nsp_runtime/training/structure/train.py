"""`nsp train structure`: embed the chains, train a head and write a model."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from nsp_runtime.encoder.loading import (
    ONE_HOT,
    create_encoder_entry,
    write_one_hot_encoder,
)
from nsp_runtime.errors import InputError
from nsp_runtime.models.manifest import Manifest
from nsp_runtime.runtime.device import ExecutionContext
from nsp_runtime.structure.head import StructureHead, StructureOutputs
from nsp_runtime.structure.spec import STRUCTURE_SPEC
from nsp_runtime.structure.weights import write_structure_head
from nsp_runtime.training.embedding_store import Embeddings, load_embeddings
from nsp_runtime.training.model_output import (
    describe_file,
    open_model_output,
    write_trained_manifest,
)
from nsp_runtime.training.structure.dataset import read_examples
from nsp_runtime.training.structure.disorder_sources import (
    get_curated_mask,
    merge_disorder_sources,
    select_disorder_source,
)
from nsp_runtime.training.structure.labels import Example, Labels
from nsp_runtime.training.structure.loss import calibrate_head, compute_multitask_loss
from nsp_runtime.training.structure.spec import TrainingSpec
from nsp_runtime.training.trainer import Trainer, create_batches, get_checkpoint_path

_VALIDATION_FRACTION = 0.05


def train_structure(
    train_paths: Sequence[Path],
    valid_path: Path | None,
    output_directory: Path,
    *,
    spec: TrainingSpec,
    store_directory: Path | None,
    context: ExecutionContext,
    force: bool,
) -> None:
    train, valid = _read_splits(train_paths, valid_path, spec.training.seed)
    record = {
        "recipe": spec.training,
        "arithmetic": context.compute_mode,
        "train": _describe_split(train_paths, train),
        "valid": _describe_split([valid_path] if valid_path else [], valid),
    }
    inputs = [*train_paths, valid_path, Path(spec.encoder_source)]
    with open_model_output(output_directory, force, inputs) as staging_directory:
        if spec.encoder_source == ONE_HOT:
            encoder = write_one_hot_encoder(staging_directory)
        else:
            encoder = create_encoder_entry(
                spec.encoder_source, spec.layers, spec.revision
            )
        sequences = [example.sequence for example in (*valid, *train)]
        embeddings = load_embeddings(
            store_directory, sequences, encoder, staging_directory, context
        )
        path = get_checkpoint_path(store_directory, encoder, spec.head, record)
        torch.set_num_threads(context.thread_count)
        head, results = _train_head(
            spec, train, valid, embeddings, context.device, path
        )
        entry = write_structure_head(
            staging_directory, head, spec.head, record | results
        )
        manifest = Manifest(name="", encoder=encoder)
        write_trained_manifest(staging_directory, manifest, STRUCTURE_SPEC.name, entry)
    if path:
        path.unlink()


def _train_head(
    spec: TrainingSpec,
    train: Sequence[Example],
    valid: Sequence[Example],
    embeddings: Embeddings,
    device: torch.device,
    checkpoint_path: Path | None,
) -> tuple[StructureHead, dict[str, Any]]:
    """Return the calibrated head, and its losses and temperatures for the manifest."""
    has_separate_sources = len({get_curated_mask(e.labels).any() for e in train}) > 1

    def predict_batch(
        head: StructureHead, batch: Sequence[Example]
    ) -> tuple[StructureOutputs, Labels]:
        labels = Labels.from_parts([example.labels for example in batch])
        outputs = head([embeddings[example.sequence] for example in batch])
        if has_separate_sources:
            outputs = select_disorder_source(outputs, labels)
        if spec.head.conditional_on_order:
            labels = labels.mask_disordered_classes()
        return outputs, labels

    def compute_loss(head: StructureHead, batch: Sequence[Example]) -> Tensor:
        return compute_multitask_loss(*predict_batch(head, batch), spec.training)

    @torch.no_grad()
    def predict_validation(head: StructureHead) -> tuple[StructureOutputs, Labels]:
        batches = create_batches(valid, spec.training)
        outputs, labels = zip(*(predict_batch(head, b) for b in batches), strict=True)
        columns = map(torch.cat, zip(*outputs, strict=True))
        return StructureOutputs(*columns), Labels.from_parts(labels)

    def compute_validation_loss(head: StructureHead) -> float:
        return compute_multitask_loss(*predict_validation(head), spec.training).item()

    input_size = embeddings[train[0].sequence].shape[1]
    trainer = Trainer(
        spec.training,
        lambda: StructureHead(spec.head, input_size).to(device),
        compute_loss,
    )
    head, losses = trainer.train_network(
        train, checkpoint_path, compute_validation_loss
    )
    if has_separate_sources:
        merge_disorder_sources(head)
        has_separate_sources = False
    temperatures = {}
    if spec.training.calibrate:
        temperatures = calibrate_head(head, *predict_validation(head))
    return head, {"validation_losses": losses, "temperatures": temperatures}


def _read_splits(
    train_paths: Sequence[Path], valid_path: Path | None, seed: int
) -> tuple[list[Example], list[Example]]:
    train = [example for path in train_paths for example in read_examples(path)]
    train_sequences = {example.sequence for example in train}
    if valid_path is None:
        if len(train_sequences) < 2:
            raise InputError("DATA has one distinct sequence; expected at least two")
        count = max(round(len(train_sequences) * _VALIDATION_FRACTION), 1)
        held_out = set(random.Random(seed).sample(sorted(train_sequences), count))
        return (
            [example for example in train if example.sequence not in held_out],
            [example for example in train if example.sequence in held_out],
        )
    valid = read_examples(valid_path)
    if overlap := train_sequences & {example.sequence for example in valid}:
        raise InputError(
            f"{len(overlap)} sequences of --valid {valid_path} are also in the "
            "training data; remove them from one of the two"
        )
    return train, valid


def _describe_split(
    paths: Sequence[Path], examples: Sequence[Example]
) -> dict[str, Any]:
    return {
        "files": [describe_file(path) for path in paths],
        "chains": len(examples),
        "residues": sum(len(example.sequence) for example in examples),
    }
