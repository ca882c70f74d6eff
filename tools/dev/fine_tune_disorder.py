"""Convert MODEL's unconditional structure head to a conditional one, and train it on
the curated disorder and the segment labels of CHAINS.

All other outputs are distilled from the original head, so that the head's own training
data does not have to be embedded again.
"""

import copy
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import click
import torch
from msgspec.structs import replace
from torch import Tensor, nn
from torch.nn import functional

from nsp_runtime.cli.options import EXISTING_FILE, runtime_options, store_option
from nsp_runtime.models.directory import ModelDirectory
from nsp_runtime.runtime.config import RuntimeConfig
from nsp_runtime.runtime.device import ExecutionContext
from nsp_runtime.structure.head import StructureHead, StructureOutputs
from nsp_runtime.structure.labels import Q8
from nsp_runtime.structure.reconciliation import MIN_REDUCED_DISORDER
from nsp_runtime.structure.spec import STRUCTURE_SPEC
from nsp_runtime.structure.weights import (
    StructureEntry,
    load_structure_head,
    write_structure_head,
)
from nsp_runtime.training.config import TrainingConfig
from nsp_runtime.training.embedding_store import Embeddings, load_embeddings
from nsp_runtime.training.model_output import (
    copy_base_model,
    describe_file,
    open_model_output,
    write_trained_manifest,
)
from nsp_runtime.training.structure.dataset import read_examples
from nsp_runtime.training.structure.disorder_sources import (
    get_curated_mask,
    merge_disorder_sources,
)
from nsp_runtime.training.structure.labels import UNLABELED, Example, Labels
from nsp_runtime.training.trainer import Trainer, TrainingResult, create_batches

TRAINING = TrainingConfig(
    epochs=3, learning_rate=1e-3, weight_decay=0, batch_residues=1600
)
DROPOUT = 0.15


class Targets(NamedTuple):
    """One row per residue."""

    q8: Tensor
    q8_weight: Tensor
    missing: Tensor
    curated: Tensor
    curated_weight: Tensor
    rsa: Tensor
    angles: Tensor


def create_targets(teacher: StructureOutputs, labels: Labels) -> Targets:
    missing, q8 = teacher.disorder.softmax(1)[:, 1], teacher.q8.softmax(1)
    # The teacher's coil includes its missing residues. The lower limit is for residues
    # at which its two outputs disagree.
    coil = q8[:, Q8.index("C")]
    coil.copy_(torch.maximum(coil - missing, coil * (1 - missing) / 2))
    p_ordered = q8.sum(1)
    q8 /= p_ordered[:, None]

    classes, disorder, is_curated = (
        torch.from_numpy(array).to(q8.device)
        for array in (labels.q8, labels.disorder, get_curated_mask(labels))
    )
    is_segment = classes != UNLABELED
    q8[is_segment] = functional.one_hot(classes[is_segment], len(Q8)).float()
    missing[is_segment] = missing[is_segment].clip(max=MIN_REDUCED_DISORDER)
    return Targets(
        q8,
        q8_weight=torch.where(is_segment, 1, p_ordered.clip(0.2)),
        missing=missing,
        curated=torch.where(is_curated, disorder, missing),
        curated_weight=(is_curated | is_segment).float(),
        rsa=teacher.rsa,
        angles=torch.cat([teacher.phi, teacher.psi], 1),
    )


def compute_distillation_loss(outputs: StructureOutputs, targets: Targets) -> Tensor:
    q8_losses = functional.kl_div(
        outputs.q8.log_softmax(1), targets.q8, reduction="none"
    ).sum(1)
    offset, log_odds = outputs.disorder.T
    compute_binary_loss = functional.binary_cross_entropy_with_logits
    curated_loss = compute_binary_loss(
        log_odds + offset, targets.curated, targets.curated_weight
    )
    angles = torch.cat([outputs.phi, outputs.psi], 1)
    return (
        6 * (q8_losses * targets.q8_weight).mean()
        + 5 * compute_binary_loss(log_odds - offset, targets.missing)
        + 4 * curated_loss
        + 100 * functional.mse_loss(outputs.rsa, targets.rsa)
        + 20 * functional.mse_loss(angles, targets.angles)
    )


@torch.no_grad()
def create_student(teacher: StructureHead) -> StructureHead:
    """Return a copy in which both disorder sources have the teacher's log odds."""
    student = copy.deepcopy(teacher).requires_grad_()
    for tensor in (student.outputs.weight, student.outputs.bias):
        rows = StructureOutputs(*tensor.split(student.output_sizes)).disorder
        rows -= rows[0].clone()
    for module in student.modules():
        if isinstance(module, nn.Dropout):
            module.p = DROPOUT
    return student


def fine_tune_head(
    teacher: StructureHead, examples: Sequence[Example], embeddings: Embeddings
) -> TrainingResult[StructureHead]:
    targets: dict[int, tuple[Tensor, ...]] = {}
    for batch in create_batches(examples, TRAINING):
        labels = Labels.from_parts([example.labels for example in batch])
        with torch.no_grad():
            outputs = teacher([embeddings[example.sequence] for example in batch])
        lengths = [len(example.sequence) for example in batch]
        columns = [column.split(lengths) for column in create_targets(outputs, labels)]
        targets |= dict(zip(map(id, batch), zip(*columns, strict=True), strict=True))

    def compute_loss(student: StructureHead, batch: Sequence[Example]) -> Tensor:
        # The running statistics of the teacher's training data are retained.
        for module in student.modules():
            if isinstance(module, nn.BatchNorm1d):
                module.eval()
        columns = zip(*(targets[id(example)] for example in batch), strict=True)
        return compute_distillation_loss(
            student([embeddings[example.sequence] for example in batch]),
            Targets(*map(torch.cat, columns)),
        )

    trainer = Trainer(TRAINING, lambda: create_student(teacher), compute_loss)
    result = trainer.train_network(examples)
    merge_disorder_sources(result.network)
    return result


@click.command(help=__doc__)
@click.argument("model")
@click.argument("chains", type=EXISTING_FILE)
@click.argument("output_directory", type=click.Path(path_type=Path))
@store_option
@runtime_options
def main(
    model: str,
    chains: Path,
    output_directory: Path,
    store: Path | None,
    settings: RuntimeConfig,
) -> None:
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    base = ModelDirectory.from_name_or_path(model)
    entry = base.get_head_entry(STRUCTURE_SPEC.name, StructureEntry)
    if entry.head.conditional_on_order or entry.head.separate_q3:
        raise click.UsageError(
            "the structure head of MODEL has `conditional_on_order` or `separate_q3`; "
            "expected neither"
        )
    context, examples = ExecutionContext.from_config(settings), read_examples(chains)
    sequences = [example.sequence for example in examples]
    embeddings = load_embeddings(
        store, sequences, base.manifest.encoder, base.path, context
    )
    torch.set_num_threads(context.thread_count)
    teacher = load_structure_head(base).to(context.device).eval()
    student, losses = fine_tune_head(teacher, examples, embeddings)
    record = {
        "recipe": TRAINING,
        "arithmetic": context.compute_mode,
        "data": describe_file(chains)
        | {"chains": len(examples), "residues": sum(map(len, sequences))},
        "losses": losses,
    }
    with open_model_output(output_directory, False, [chains]) as staging_directory:
        manifest = copy_base_model(base, staging_directory)
        entry = write_structure_head(
            staging_directory,
            student,
            replace(entry.head, conditional_on_order=True),
            entry.training | {"fine_tuning": record},
        )
        write_trained_manifest(staging_directory, manifest, STRUCTURE_SPEC.name, entry)


if __name__ == "__main__":
    main()
