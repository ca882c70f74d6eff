"""`structure.v2.csv` and `structure.v3.csv`: the CSV dialects of NetSurfP 2 and 3."""

from typing import ClassVar

from nsp_runtime.sequences.records import Protein
from nsp_runtime.structure.columns import CSV2_TABLE, CSV3_TABLE
from nsp_runtime.structure.writers.batches import Predictions, ResidueTableWriter
from nsp_runtime.structure.writers.tsv import add_predicted_columns
from nsp_runtime.tasks.layouts import TableLayout
from nsp_runtime.tasks.residue_table import ResidueRows


class Csv2Writer(ResidueTableWriter):
    _layout: ClassVar[TableLayout] = CSV2_TABLE

    def format_header(self) -> str:
        return self._layout.format_header()

    def format_proteins(self, predictions: Predictions) -> list[memoryview]:
        layout = self._layout
        proteins = [prediction.protein for prediction in predictions]
        lengths = [len(protein.sequence) for protein in proteins]
        rows = ResidueRows(lengths, layout.delimiter)
        rows.add_ids(map(layout.format_field, map(self._format_id, proteins)))
        rows.add_characters(protein.sequence for protein in proteins)
        rows.add_positions()
        add_predicted_columns(rows, predictions)
        return rows.join_columns(layout.line_terminator)

    def _format_id(self, protein: Protein) -> str:
        return protein.id


class Csv3Writer(Csv2Writer):
    _layout = CSV3_TABLE

    def _format_id(self, protein: Protein) -> str:
        # NetSurfP-3.0 does not quote, so its parsers may split at every comma.
        description = protein.description.replace(",", ";")
        return f"{self._layout.id_prefix}{protein.id} {description}".rstrip()
