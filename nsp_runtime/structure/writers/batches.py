"""The base classes of writers that format several proteins at a time."""

from abc import abstractmethod
from collections.abc import Sequence

from nsp_runtime.structure.prediction import StructurePrediction
from nsp_runtime.tasks.writer import Writer

type Predictions = Sequence[StructurePrediction]

_BATCH_RESIDUE_COUNT = 8192


class BatchWriter(Writer[StructurePrediction]):
    def start(self) -> None:
        self._batch: list[StructurePrediction] = []
        self._batch_residue_count = 0

    @abstractmethod
    def write_batch(self, predictions: Predictions) -> None:
        """`predictions` is not empty."""

    def write(self, prediction: StructurePrediction) -> None:
        self._batch.append(prediction)
        self._batch_residue_count += len(prediction.q3)
        if self._batch_residue_count >= _BATCH_RESIDUE_COUNT:
            self._flush_batch()

    def finish(self) -> None:
        self._flush_batch()

    def _flush_batch(self) -> None:
        if self._batch:
            self.write_batch(self._batch)
        self._batch, self._batch_residue_count = [], 0


class ResidueTableWriter(BatchWriter):
    """Writes a header and one line per residue to its first file."""

    @abstractmethod
    def format_header(self) -> str: ...

    @abstractmethod
    def format_proteins(self, predictions: Predictions) -> list[memoryview]:
        """Return the UTF-8 lines of each protein."""

    def start(self) -> None:
        super().start()
        self._files[0].buffer.write(self.format_header().encode())

    def write_batch(self, predictions: Predictions) -> None:
        self._files[0].buffer.writelines(self.format_proteins(predictions))
