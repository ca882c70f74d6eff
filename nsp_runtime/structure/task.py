"""The structure task: secondary structure, accessibility, disorder and angles."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from torch import Tensor

from nsp_runtime.sequences.records import Protein
from nsp_runtime.structure.head import StructureHead, decode_outputs
from nsp_runtime.structure.prediction import StructurePrediction
from nsp_runtime.structure.reconciliation import reconcile_values
from nsp_runtime.structure.spec import STRUCTURE_SPEC
from nsp_runtime.structure.weights import StructureEntry, load_structure_head
from nsp_runtime.tasks.base import Batch, Futures, Results
from nsp_runtime.tasks.residue_task import ResidueTask, ResidueValues
from nsp_runtime.tasks.resources import Resources
from nsp_runtime.topology.spec import TOPOLOGY_SPEC


class StructureTask(ResidueTask[StructureHead, ResidueValues, StructurePrediction]):
    name = STRUCTURE_SPEC.name
    upstream_task_names = (TOPOLOGY_SPEC.name,)

    def __init__(self, resources: Resources) -> None:
        super().__init__(resources)
        self._entry = resources.model.get_head_entry(self.name, StructureEntry)

    def get_fingerprint(self) -> dict[str, Any]:
        fingerprint: dict[str, Any] = {"head_sha256": self._entry.sha256}
        if self._entry.head.conditional_on_order:
            fingerprint["conditional_on_order"] = True
        return fingerprint

    def load_head(self) -> StructureHead:
        return load_structure_head(self._resources.model).to(self._device)

    def run_head(self, head: StructureHead, hidden_states: Sequence[Tensor]) -> Tensor:
        return decode_outputs(head(hidden_states))

    def submit_batch(self, batch: Batch) -> Futures[ResidueValues]:
        return self.submit_forward_passes(batch)

    def serialize(
        self, protein: Protein, output: ResidueValues, upstream: Results
    ) -> bytes:
        is_conditional = self._entry.head.conditional_on_order
        topology = upstream.get(TOPOLOGY_SPEC.name)
        return reconcile_values(output, is_conditional, topology).tobytes()

    def deserialize(
        self, protein: Protein, entry: bytes, upstream: Results
    ) -> StructurePrediction:
        values = np.frombuffer(entry, np.float32).reshape(len(protein.sequence), -1)
        topology = upstream.get(TOPOLOGY_SPEC.name)
        return StructurePrediction.from_values(protein, values, topology)


def create_task(resources: Resources) -> StructureTask:
    return StructureTask(resources)
