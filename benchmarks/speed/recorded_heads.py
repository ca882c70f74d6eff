"""Replay of recorded head outputs, to run the pipeline without encoder and heads."""

import random
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, redirect_stderr
from io import StringIO
from itertools import cycle, islice
from typing import Any, Final, NamedTuple
from unittest.mock import patch

import click
import torch
from torch import Tensor

from nsp_runtime import Predictor, Protein
from nsp_runtime.cli.main import main as run_cli
from nsp_runtime.localization.head import LocalizationHeadEntry
from nsp_runtime.localization.task import HEAD_TYPES
from nsp_runtime.models.directory import ModelDirectory
from nsp_runtime.runtime.batching import batch_by_length
from nsp_runtime.structure.max_asa import STANDARD_RESIDUES
from nsp_runtime.tasks.base import Batch
from nsp_runtime.tasks.residue_task import (
    _PADDED_RESIDUES_PER_FORWARD_PASS,
    ResidueTask,
)

MODEL = "tiny"
ORGANISM: Final = "eukaryota"
_RANDOM_SUFFIX_LENGTH = 6


class Recording(NamedTuple):
    proteins: list[Protein]
    outputs: dict[tuple[str, str], Any]
    """Keyed by the task name and the sequence without its random suffix."""

    def generate_proteins(self, count: int) -> Iterator[Protein]:
        """Repeat `proteins` with random C-termini, which defeat deduplication."""
        generator = random.Random(0)
        for number, protein in enumerate(islice(cycle(self.proteins), count)):
            suffix = generator.choices(STANDARD_RESIDUES, k=_RANDOM_SUFFIX_LENGTH)
            sequence = _remove_suffix(protein.sequence) + "".join(suffix)
            yield Protein(f"{protein.id}_{number}", protein.description, sequence)


def record_heads(proteins: Sequence[Protein]) -> Recording:
    """Run the model on the CPU, and keep the output of each head."""
    outputs = {}
    submit_forward_passes = ResidueTask.submit_forward_passes
    head_type = _get_localization_head_type()
    compute_scores = head_type.compute_scores

    def record_values(task: Any, batch: Batch) -> Any:
        futures = submit_forward_passes(task, batch)
        for future in futures:
            for index, values in future.result().items():
                sequence = batch.proteins[index].sequence
                outputs[task.name, _remove_suffix(sequence)] = values
        return futures

    def record_scores(head: Any, sequences: list[str], states: list[Tensor]) -> Any:
        scores = compute_scores(head, sequences, states)
        for sequence, score in zip(sequences, scores, strict=True):
            outputs["localization", _remove_suffix(sequence)] = score
        return scores

    with (
        patch.object(ResidueTask, "submit_forward_passes", record_values),
        patch.object(head_type, "compute_scores", record_scores),
        Predictor(MODEL, device="cpu") as predictor,
    ):
        results = predictor.annotate(proteins, organism=ORGANISM, method="denovo")
        return Recording([result.protein for result in results], outputs)


@contextmanager
def replay_heads(recording: Recording, device_type: str) -> Iterator[None]:
    """Replace the encoder and the heads. Batches have the sizes of `device_type`."""
    budget = _PADDED_RESIDUES_PER_FORWARD_PASS[device_type]

    def replay_values(task: Any, batch: Batch) -> Any:
        keys = [(task.name, _remove_suffix(p.sequence)) for p in batch.proteins]
        lengths = [len(protein.sequence) for protein in batch.proteins]
        futures: list[Future[Any]] = []
        for indices in batch_by_length(lengths, budget):
            futures.append(future := Future[Any]())
            future.set_result({i: recording.outputs[keys[i]] for i in indices})
        return futures

    def replay_scores(_head: Any, sequences: list[str], _states: list[Tensor]) -> Any:
        return [recording.outputs["localization", _remove_suffix(s)] for s in sequences]

    with (
        patch.dict(_PADDED_RESIDUES_PER_FORWARD_PASS, cpu=budget),
        patch.object(ResidueTask, "submit_forward_passes", replay_values),
        patch.object(_get_localization_head_type(), "compute_scores", replay_scores),
        patch(
            "nsp_runtime.pipeline.embedding_source.EncoderSource.embed_sequences",
            _create_placeholders,
        ),
    ):
        yield


def run_command(command: str, *arguments: str) -> None:
    """Run `nsp` in this process, with the recorded model and without a search."""
    if command in ("localize", "annotate"):
        arguments += (f"--organism={ORGANISM}", "--method=denovo")
    if command in ("structure", "localize", "annotate"):
        arguments += (f"--model={MODEL}", "--device=cpu")
    with redirect_stderr(StringIO()) as messages:
        status = run_cli([command, *arguments])
    if status:
        raise click.ClickException(f"nsp {command} failed:\n{messages.getvalue()}")


def _get_localization_head_type() -> Any:
    model = ModelDirectory.from_name_or_path(MODEL)
    return HEAD_TYPES[model.get_head_entry("localization", LocalizationHeadEntry).kind]


def _create_placeholders(
    _source: object, sequences: Iterable[str], layers: Sequence[int], _resources: object
) -> Iterator[Tensor]:
    placeholder = torch.zeros(1, len(layers))
    return (placeholder for _ in sequences)


def _remove_suffix(sequence: str) -> str:
    return sequence[:-_RANDOM_SUFFIX_LENGTH]
