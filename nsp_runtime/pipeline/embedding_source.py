"""Sources of hidden states, and the selection of each task's layers from them."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Protocol

import torch
from msgspec.structs import replace
from torch import Tensor

from nsp_runtime.encoder.embedding import embed_sequences
from nsp_runtime.encoder.loading import load_encoder
from nsp_runtime.task_registry import TASK_SPECS
from nsp_runtime.tasks.resources import Resources


class EmbeddingSource(Protocol):
    def embed_sequences(
        self, sequences: Iterable[str], layers: tuple[int, ...], resources: Resources
    ) -> Iterator[Tensor]:
        """Return one tensor per sequence, with `layers` concatenated as columns."""


class EncoderSource:
    """Runs the model's encoder, which is loaded on the first call."""

    def embed_sequences(
        self, sequences: Iterable[str], layers: tuple[int, ...], resources: Resources
    ) -> Iterator[Tensor]:
        model, workers = resources.model, resources.device_workers
        # One encoder serves every task, so it outputs the layers of all the heads.
        head_names = [name for name in TASK_SPECS if name in model.manifest.heads]
        model_layers = unite_layers(
            [*map(model.get_head_layers, head_names), model.manifest.encoder.layers]
        )
        entry = replace(model.manifest.encoder, layers=model_layers)
        encoder = resources.load_once(
            "encoder",
            partial(load_encoder, entry, model.path, resources.device_context, workers),
        )
        return (
            select_layers(hidden_states, model_layers, layers)
            for hidden_states in embed_sequences(encoder, sequences, workers)
        )


def unite_layers(layer_lists: Iterable[Sequence[int]]) -> tuple[int, ...]:
    """Return the distinct layers, in order of first occurrence."""
    return tuple(dict.fromkeys(chain.from_iterable(layer_lists)))


def select_layers(
    hidden_states: Tensor, available_layers: Sequence[int], layers: Sequence[int]
) -> Tensor:
    """Return the columns of `layers`, given those of `available_layers`."""
    if layers == available_layers:
        return hidden_states
    columns = hidden_states.chunk(len(available_layers), dim=1)
    return torch.cat([columns[available_layers.index(layer)] for layer in layers], 1)
