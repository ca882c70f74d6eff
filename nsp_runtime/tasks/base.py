"""The interface between the pipeline and a prediction task."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from nsp_runtime.errors import ModelError
from nsp_runtime.sequences.database import SequenceDatabase
from nsp_runtime.sequences.records import Protein
from nsp_runtime.tasks.writer import RunMetadata

type Results = Mapping[str, Any]
"""The results for one protein, keyed by task name."""

type Futures[Output] = list[Future[dict[int, Output]]]
"""Each future has the outputs of some proteins, keyed by their index in the batch."""


class Batch(NamedTuple):
    proteins: Sequence[Protein]
    hidden_states: Sequence[Tensor]
    """One tensor per protein, with the task's `layers` concatenated along the columns.

    Empty if the task reads no layers.
    """


class Task[Output, Result](ABC):
    """One kind of prediction, configured for one run.

    The `factory_path` of a `TaskSpec` is called with the `Resources` and the task's
    options as keyword arguments. It validates them and loads no weights.
    """

    name: ClassVar[str]
    upstream_task_names: ClassVar[tuple[str, ...]] = ()
    """Tasks that run first, and whose results this task receives as `upstream`.

    They run without being requested, but only if the model has their head and the
    encoder runs anyway. Otherwise `upstream` lacks their key.
    """
    layers: tuple[int, ...] = ()
    """The encoder layers that the task reads. Empty if it needs no encoder."""
    batch_residue_count: int = 2048
    """The smallest batch, in residues, that the task processes efficiently."""
    input_paths: tuple[Path, ...] = ()
    """The paths that the task reads, which outputs must not replace."""

    @abstractmethod
    def get_fingerprint(self) -> dict[str, Any]:
        """Return the settings that results depend on, apart from the encoder.

        They are part of the cache key, and the task's section of `run.json`.
        """

    def get_input_checksums(self) -> dict[str, Any]:
        """Return further entries of `run.json`, which `get_cache_input` covers."""
        return {}

    def prepare_input(self, database: SequenceDatabase) -> None:  # noqa: B027
        """Separate the equal sequences for which `get_cache_input` differs."""

    def get_cache_input(self, protein: Protein) -> object:
        """Return the attributes of `protein` that the serialized result depends on."""
        return protein.sequence

    def extend_metadata(self, metadata: RunMetadata) -> RunMetadata:
        """Return `metadata` with the settings that this task's writers print."""
        return metadata

    @abstractmethod
    def load_resources(self) -> object:
        """Load the weights and indexes through `Resources`, which memoizes them."""

    @abstractmethod
    def submit_batch(self, batch: Batch) -> Futures[Output]:
        """Queue the batch on the worker pools, without waiting for it."""

    @abstractmethod
    def serialize(self, protein: Protein, output: Output, upstream: Results) -> bytes:
        """Return the cache entry of a protein that was just computed."""

    @abstractmethod
    def deserialize(self, protein: Protein, entry: bytes, upstream: Results) -> Result:
        """Return the result of a computed, repeated or cached protein."""


def check_finite(values: NDArray[np.float32]) -> None:
    if not np.isfinite(values).all():
        raise ModelError("the model's output is not finite; use --precision exact")
