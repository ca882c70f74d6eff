"""The base class of tasks that run a neural head on every residue."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from nsp_runtime.runtime.batching import batch_by_length
from nsp_runtime.runtime.out_of_memory import run_with_oom_bisection
from nsp_runtime.tasks.base import Batch, Futures, Task, check_finite
from nsp_runtime.tasks.resources import Resources

type ResidueValues = NDArray[np.float32]
"""One row per residue."""

# A recurrent head is efficient on proteins of similar length. Each batch is therefore
# sorted by length and split into about _FORWARD_PASSES_PER_BATCH forward passes.
_PADDED_RESIDUES_PER_FORWARD_PASS = {"cpu": 2048, "cuda": 65_536}
_FORWARD_PASSES_PER_BATCH = 4


class ResidueTask[Head, Output, Result](Task[Output, Result]):
    def __init__(self, resources: Resources) -> None:
        self._resources = resources
        self._device = resources.device_context.device
        self._residue_budget = _PADDED_RESIDUES_PER_FORWARD_PASS[self._device.type]
        self.layers = resources.model.get_head_layers(self.name)
        self.batch_residue_count = self._residue_budget * _FORWARD_PASSES_PER_BATCH
        self.input_paths = (resources.model.path,)

    @abstractmethod
    def load_head(self) -> Head:
        """Read the head from the model directory onto the device."""

    @abstractmethod
    def run_head(self, head: Head, hidden_states: Sequence[Tensor]) -> Tensor:
        """Return the concatenated rows of all proteins. It runs on a worker thread."""

    def load_resources(self) -> Head:
        return self._resources.load_once((self.name, "head"), self.load_head)

    def submit_forward_passes(self, batch: Batch) -> Futures[ResidueValues]:
        """Queue `run_head` for all proteins of `batch`, grouped by length."""
        head, workers = self.load_resources(), self._resources.device_workers
        lengths = [len(states) for states in batch.hidden_states]
        groups = (
            {index: batch.hidden_states[index] for index in indices}
            for indices in batch_by_length(lengths, self._residue_budget)
        )
        return [
            workers.submit(partial(self._predict_group, head, group))
            for group in groups
        ]

    def _predict_group(
        self, head: Head, hidden_states: dict[int, Tensor]
    ) -> dict[int, ResidueValues]:
        values = run_with_oom_bisection(
            partial(self._compute_values, head), list(hidden_states.values())
        )
        return dict(zip(hidden_states, values, strict=True))

    @torch.inference_mode()
    def _compute_values(
        self, head: Head, hidden_states: Sequence[Tensor]
    ) -> list[ResidueValues]:
        rows = self.run_head(head, hidden_states).cpu()
        check_finite(rows.numpy())
        lengths = [len(states) for states in hidden_states]
        return [values.numpy() for values in rows.split(lengths)]
