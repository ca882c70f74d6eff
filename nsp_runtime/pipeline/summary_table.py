"""`summary.tsv`: one row per protein, with its structure and its localization."""

from nsp_runtime.localization.writers import build_localization_row
from nsp_runtime.structure.writers.tsv import build_protein_row
from nsp_runtime.task_registry import SUMMARY_TABLE
from nsp_runtime.tasks.base import Results
from nsp_runtime.tasks.writer import Writer


class SummaryTableWriter(Writer[Results]):
    def start(self) -> None:
        self._files[0].write(SUMMARY_TABLE.format_header())

    def write(self, results: Results, /) -> None:
        # The flags of a localization include those of the structure.
        row = build_protein_row(results["structure"])
        row |= build_localization_row(results["localization"])
        self._files[0].write(SUMMARY_TABLE.format_row(row))
