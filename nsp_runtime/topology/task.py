"""The topology task, which runs before structure and localization."""

from collections.abc import Sequence
from concurrent.futures import Future
from functools import partial
from typing import Any

import msgspec
import numpy as np
from torch import Tensor

from nsp_runtime.sequences.records import Protein
from nsp_runtime.tasks.base import Batch, Futures, Results
from nsp_runtime.tasks.residue_task import ResidueTask, ResidueValues
from nsp_runtime.tasks.resources import Resources
from nsp_runtime.topology.decoding import decode_topologies
from nsp_runtime.topology.head import TopologyEntry, TopologyHead, load_topology_head
from nsp_runtime.topology.prediction import TopologyPrediction
from nsp_runtime.topology.spec import TOPOLOGY_SPEC


class TopologyTask(ResidueTask[TopologyHead, TopologyPrediction, TopologyPrediction]):
    name = TOPOLOGY_SPEC.name

    def __init__(self, resources: Resources, fold: int | None = None) -> None:
        """With a `fold`, only the member that was trained without it predicts."""
        super().__init__(resources)
        self._entry = resources.model.get_head_entry(self.name, TopologyEntry)
        self._fold = fold

    def get_fingerprint(self) -> dict[str, Any]:
        fold = {} if self._fold is None else {"fold": self._fold}
        return {"head_sha256": self._entry.sha256, **fold}

    def load_head(self) -> TopologyHead:
        return load_topology_head(self._resources.model).to(self._device)

    def run_head(self, head: TopologyHead, hidden_states: Sequence[Tensor]) -> Tensor:
        if self._fold is not None:
            head = TopologyHead([head.members[self._fold]])
        probabilities: Tensor = head(hidden_states)
        return probabilities

    def submit_batch(self, batch: Batch) -> Futures[TopologyPrediction]:
        # Decoding runs on the CPU workers, so that it does not delay a GPU.
        return [
            self._resources.cpu_workers.submit(
                partial(_decode_group, batch.proteins, future)
            )
            for future in self.submit_forward_passes(batch)
        ]

    def serialize(
        self, protein: Protein, output: TopologyPrediction, upstream: Results
    ) -> bytes:
        values = np.stack([output.p_signal, output.p_membrane]).astype(np.float32)
        return msgspec.msgpack.encode(
            [output.labels, output.signal_peptide, output.gpi_anchor, values.tobytes()]
        )

    def deserialize(
        self, protein: Protein, entry: bytes, upstream: Results
    ) -> TopologyPrediction:
        labels, signal_peptide, gpi_anchor, values = msgspec.msgpack.decode(entry)
        p_signal, p_membrane = np.frombuffer(values, np.float32).reshape(2, -1)
        return TopologyPrediction.from_values(
            protein, labels, p_signal, p_membrane, signal_peptide, gpi_anchor
        )


def _decode_group(
    proteins: Sequence[Protein], future: Future[dict[int, ResidueValues]]
) -> dict[int, TopologyPrediction]:
    probabilities = future.result()
    predictions = decode_topologies(
        [proteins[index] for index in probabilities], list(probabilities.values())
    )
    return dict(zip(probabilities, predictions, strict=True))
