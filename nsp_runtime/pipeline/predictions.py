"""The iterators and result types that the Python interface returns."""

import weakref
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from nsp_runtime.errors import InputError
from nsp_runtime.localization.prediction import LocalizationPrediction
from nsp_runtime.pipeline.output import select_formats, write_formats
from nsp_runtime.pipeline.run import Run
from nsp_runtime.sequences.records import Protein
from nsp_runtime.structure.prediction import StructurePrediction
from nsp_runtime.tasks.base import Results

if TYPE_CHECKING:
    from pandas import DataFrame

_RESIDUE_TABLE = "residues.tsv"
# Columns of arbitrary text, in which "001" or "1e5" is not a number.
_TEXT_COLUMNS = ("id", "accession", "description", "hit")
_COLUMN_TYPES = dict.fromkeys(_TEXT_COLUMNS, "str") | {"cleavage_site": "Int64"}


class Annotation(NamedTuple):
    structure: StructurePrediction
    localization: LocalizationPrediction

    @classmethod
    def from_results(cls, results: Results) -> Self:
        return cls(*(results[task_name] for task_name in cls._fields))

    @property
    def protein(self) -> Protein:
        return self.structure.protein


class ProteinEmbedding(NamedTuple):
    protein: Protein
    values: NDArray[np.float32]
    """One row per residue: the hidden states of `trunk.layers`, concatenated."""


class ClosingIterator[Item]:
    """Releases its temporary files when it is exhausted, fails, or is discarded."""

    def __init__(self, items: Iterator[Item], exit_stack: ExitStack) -> None:
        self._items, self._exit_stack = items, exit_stack
        self._finalizer = weakref.finalize(self, exit_stack.close)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Item:
        try:
            return next(self._items)
        except BaseException:
            self.close()
            raise

    def call_on_close(self, callback: Callable[[], object]) -> Self:
        """Register `callback` to run after this iterator's own cleanup."""
        own_cleanup = self._exit_stack.pop_all()
        self._exit_stack.callback(callback)
        self._exit_stack.push(own_cleanup)
        return self

    def close(self) -> None:
        self._items = iter(())
        self._finalizer()


class Predictions[Item](ClosingIterator[Item]):
    """An iterator over one result per protein, in input order."""

    def __init__(
        self,
        run: Run,
        results: Iterator[Results],
        convert: Callable[[Results], Item],
        exit_stack: ExitStack,
    ) -> None:
        super().__init__(map(convert, results), exit_stack)
        self._run, self._results = run, results

    def to_dataframe(
        self, rows: Literal["proteins", "residues"] = "proteins"
    ) -> "DataFrame":
        """Consume the remaining results and return them as a pandas DataFrame.

        With `rows="proteins"`, it has the columns of `proteins.tsv` and
        `localization.tsv`. With `rows="residues"`, it has those of `residues.tsv`.
        """
        import pandas

        formats = [
            item for item in select_formats(self._run, ["tsv"]) if item.task_name
        ]
        file_names = [
            file_name
            for _, format_spec in formats
            for file_name in format_spec.file_names
            if rows == ("residues" if file_name == _RESIDUE_TABLE else "proteins")
        ]
        if not file_names:
            raise InputError(
                f"invalid rows {rows!r}; expected 'proteins', or 'residues' for "
                "structure predictions"
            )
        if not self._finalizer.alive:
            raise InputError("the predictions were already consumed or closed")
        with TemporaryDirectory() as directory:
            try:
                write_formats(self._run, self._results, formats, Path(directory))
            finally:
                self.close()
            tables = [
                pandas.read_table(
                    Path(directory, file_name),
                    dtype=_COLUMN_TYPES,
                    keep_default_na=False,
                    na_values=[""],
                    low_memory=False,
                )
                for file_name in file_names
            ]
        # A later table's column wins: its flags include those of the structure.
        return pandas.DataFrame(
            {name: table[name] for table in tables for name in table}
        )
