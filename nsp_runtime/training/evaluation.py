"""Prediction of labeled sequences through a `Predictor`, for `nsp evaluate`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec.structs import replace
from torch import Tensor

from nsp_runtime.pipeline.predictor import Predictor
from nsp_runtime.runtime.config import RuntimeConfig
from nsp_runtime.sequences.database import SequenceDatabase
from nsp_runtime.sequences.records import Protein
from nsp_runtime.tasks.resources import Resources
from nsp_runtime.training.embedding_store import load_embeddings


@dataclass(frozen=True)
class StoreSource:
    """An `EmbeddingSource` that reads an embedding store, and adds what it lacks."""

    store_directory: Path

    def embed_sequences(
        self, sequences: Iterable[str], layers: tuple[int, ...], resources: Resources
    ) -> Iterator[Tensor]:
        model, sequence_list = resources.model, list(sequences)
        embeddings = load_embeddings(
            self.store_directory,
            sequence_list,
            replace(model.manifest.encoder, layers=layers),
            model.path,
            resources.device_context,
        )
        return (embeddings[sequence].float() for sequence in sequence_list)


def create_predictor(
    model: str | Path, config: RuntimeConfig, store_directory: Path | None
) -> Predictor:
    return Predictor(
        model,
        device=config.device,
        precision=config.precision,
        threads=config.threads,
        embedding_source=StoreSource(store_directory) if store_directory else None,
    )


def predict_sequences(
    predictor: Predictor,
    sequences: Sequence[str],
    task_name: str,
    options: Mapping[str, Any],
) -> list[Any]:
    """Return one result per sequence, without repairing or skipping any."""
    tasks = predictor.create_tasks({task_name: options})
    with SequenceDatabase() as database:
        for index, sequence in enumerate(sequences):
            database.add_protein(Protein(str(index), "", sequence), index)
        run = predictor.create_run(tasks, database)
        return [results[task_name] for results in run.iter_results(progress=True)]
