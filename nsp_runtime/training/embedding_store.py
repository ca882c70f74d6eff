"""Embeddings for training and evaluation: on disk in shards, or in device memory."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from nsp_runtime.encoder.config import EncoderEntry
from nsp_runtime.encoder.embedding import embed_sequences
from nsp_runtime.encoder.loading import load_encoder
from nsp_runtime.errors import InputError
from nsp_runtime.io.metadata import check_format_version
from nsp_runtime.runtime.batching import batch_by_total_size
from nsp_runtime.runtime.device import ExecutionContext
from nsp_runtime.runtime.progress import Progress

FORMAT_VERSION = 1
_SHARD_RESIDUES = 20_000


class Embeddings(Protocol):
    def __getitem__(self, sequence: str, /) -> Tensor: ...


class Reduction(NamedTuple):
    """A function from an embedding to fewer rows, which are stored in its place."""

    name: str
    reduce_embedding: Callable[[Tensor], Tensor]


class EmbeddingStore:
    """Float16 embeddings by sequence, for one encoder and one `variant`.

    `variant` names the compute mode and the reduction. Each layer has its own
    directory, so that any combination of stored layers can be read.
    """

    def __init__(
        self, root: Path, encoder_sha256: str, layers: Sequence[int], variant: str
    ) -> None:
        self._layers = [
            _LayerShards(root / f"{encoder_sha256[:16]}-{variant}-{layer}")
            for layer in layers
        ]

    def __getitem__(self, sequence: str) -> Tensor:
        key = _compute_key(sequence)
        return torch.cat(
            [layer.shards[key].get_tensor(key) for layer in self._layers], 1
        )

    def list_missing(self, sequences: Iterable[str]) -> list[str]:
        return [
            sequence
            for sequence in dict.fromkeys(sequences)
            if any(_compute_key(sequence) not in layer.shards for layer in self._layers)
        ]

    def add_embeddings(
        self, sequences: Iterable[str], embeddings: Iterator[Tensor]
    ) -> None:
        for shard in batch_by_total_size(sequences, len, _SHARD_RESIDUES):
            tensors = {
                _compute_key(text): next(embeddings).half().cpu() for text in shard
            }
            for index, layer in enumerate(self._layers):
                layer.write_shard(
                    {
                        key: tensor.chunk(len(self._layers), 1)[index].clone()
                        for key, tensor in tensors.items()
                    }
                )


class _LayerShards:
    def __init__(self, directory: Path) -> None:
        directory.mkdir(parents=True, exist_ok=True)
        self._directory = directory
        self.shards: dict[str, Any] = {}
        for path in sorted(directory.glob("*.safetensors")):
            self._index_shard(path)

    def write_shard(self, tensors: Mapping[str, Tensor]) -> None:
        if new := {key: tensors[key] for key in tensors if key not in self.shards}:
            path = self._directory / f"{_compute_key(''.join(new))}.safetensors"
            write_tensors(path, new, {"format_version": str(FORMAT_VERSION)})
            self._index_shard(path)

    def _index_shard(self, path: Path) -> None:
        try:
            shard = safe_open(path, "pt")
            version = int((shard.metadata() or {})["format_version"])
        except (SafetensorError, KeyError, ValueError) as error:
            raise InputError(f"the shard {path} is corrupt; delete it") from error
        check_format_version(path, version, FORMAT_VERSION)
        self.shards |= dict.fromkeys(shard.keys(), shard)


def write_tensors(
    path: Path, tensors: dict[str, Tensor], metadata: dict[str, str]
) -> None:
    """Write atomically. `save_file` would leave `path` readable by its owner only."""
    partial_path = path.with_suffix(".partial")
    partial_path.write_bytes(save(tensors, metadata))
    partial_path.replace(path)


def _compute_key(sequence: str) -> str:
    return hashlib.sha256(sequence.encode()).hexdigest()[:32]


def load_embeddings(
    store_directory: Path | None,
    sequences: Iterable[str],
    entry: EncoderEntry,
    model_directory: Path,
    context: ExecutionContext,
    reduction: Reduction | None = None,
) -> Embeddings:
    """Embed the `sequences` that the store lacks.

    With no `store_directory`, all embeddings stay in the memory of `context.device`.
    """

    def iter_embeddings(new_sequences: Sequence[str]) -> Iterator[Tensor]:
        with context.create_worker_pool() as workers:
            encoder = load_encoder(entry, model_directory, context, workers)
            with Progress("embedding", sum(map(len, new_sequences))) as progress:
                for rows in progress.track_items(
                    embed_sequences(encoder, new_sequences, workers)
                ):
                    yield reduction.reduce_embedding(rows) if reduction else rows

    if store_directory is None:
        unique_sequences = list(dict.fromkeys(sequences))
        tensors = map(Tensor.half, iter_embeddings(unique_sequences))
        return dict(zip(unique_sequences, tensors, strict=True))
    variant = f"{context.compute_mode}" + (f"-{reduction.name}" if reduction else "")
    store = EmbeddingStore(store_directory, entry.sha256, entry.layers, variant)
    if missing_sequences := store.list_missing(sequences):
        store.add_embeddings(missing_sequences, iter_embeddings(missing_sequences))
    return store
