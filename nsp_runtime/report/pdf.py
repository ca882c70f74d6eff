"""`report.pdf`: the summary and the first proteins, as vector graphics."""

from pathlib import Path

from nsp_runtime.localization.prediction import LocalizationPrediction
from nsp_runtime.report import ProteinResults
from nsp_runtime.report.cell_diagram import draw_cell
from nsp_runtime.report.evidence import (
    describe_evidence,
    explain_flags,
    get_location_classes,
    get_organism,
)
from nsp_runtime.report.notices import read_notices
from nsp_runtime.report.pdf_document import PdfDocument
from nsp_runtime.report.summary import Summary
from nsp_runtime.report.text import SEPARATOR, format_count, truncate_text
from nsp_runtime.report.topology import describe_topology
from nsp_runtime.report.track_figures import draw_track_figures
from nsp_runtime.tasks.writer import Writer

MAX_PROTEINS = 12
MAX_NOTICES = 10

_CELL_DIAGRAM_WIDTH = 195
_COLUMN_GAP = 20
_FACT_TITLE_WIDTH = 106
_HEADING_HEIGHT = 120
_LOCALIZATION_HEIGHT = 230
"""Typical heights, used only to decide on page breaks."""
_CREDIT = "an independent implementation of NetSurfP-3.0 and LocTree3"


class PdfWriter(Writer[ProteinResults]):
    def start(self) -> None:
        self._summary = Summary(self._metadata)
        self._first_proteins: list[ProteinResults] = []

    def write(self, prediction: ProteinResults) -> None:
        self._summary.add_protein(prediction)
        if len(self._first_proteins) < MAX_PROTEINS:
            self._first_proteins.append(prediction)

    def finish(self) -> None:
        document = PdfDocument(f"{self._metadata.program}, {_CREDIT}")
        document.set_title(self._summary.title)
        self._add_summary(document)
        self._add_notices(document)
        for results in self._first_proteins:
            self._add_protein(document, results)
        self._files[0].buffer.write(document.output())

    def _add_summary(self, document: PdfDocument) -> None:
        summary = self._summary
        document.add_paragraph(summary.title, 19, is_bold=True)
        document.add_paragraph(summary.subtitle, color="muted")
        width = (document.epw - _COLUMN_GAP) / 2
        column_lefts = document.l_margin, document.l_margin + width + _COLUMN_GAP
        column_bottoms = dict.fromkeys(column_lefts, document.y)
        for chart in summary.draw_charts():
            x = min(column_bottoms, key=column_bottoms.__getitem__)
            document.set_xy(x, column_bottoms[x] + 16)
            document.add_paragraph(chart.title, 10, is_bold=True)
            height = document.draw_figure(chart, x, document.y, width)
            column_bottoms[x] = document.y + height
        document.set_y(max(column_bottoms.values()) + 14)
        if summary.protein_count > MAX_PROTEINS:
            document.add_paragraph(
                f"The charts include all {summary.protein_count:,} proteins. The first "
                f"{MAX_PROTEINS} are drawn below; the output tables list all of them."
            )

    def _add_notices(self, document: PdfDocument) -> None:
        directory = Path(self._files[0].name).parent
        notices = read_notices(directory, self._metadata.notices, MAX_NOTICES)
        if notices.lines:
            document.set_y(document.y + 8)
            document.add_paragraph(notices.title, 10, is_bold=True)
            for line in notices.lines:
                document.add_paragraph(line, 8)

    def _add_protein(self, document: PdfDocument, results: ProteinResults) -> None:
        figures = [*draw_track_figures(results.structure)] if results.structure else []
        text_height = _HEADING_HEIGHT + _LOCALIZATION_HEIGHT * bool(
            results.localization
        )
        total_height = text_height + sum(map(document.get_figure_height, figures))
        # The first protein may span a page break, so that it follows the summary.
        is_first = results is self._first_proteins[0]
        is_unbroken = total_height < document.eph and not is_first
        document.ensure_page_space(total_height if is_unbroken else text_height)
        _add_heading(document, results)
        if results.localization:
            self._add_localization(document, results.localization)
        if figures:
            # Keep the legend on the same page as the first row.
            document.ensure_page_space(
                sum(map(document.get_figure_height, figures[:2]))
            )
        for figure in figures:
            document.append_figure(figure)

    def _add_localization(
        self, document: PdfDocument, prediction: LocalizationPrediction
    ) -> None:
        organism = get_organism(prediction, self._metadata)
        cell = draw_cell(organism, get_location_classes(prediction))
        document.ensure_page_space(_LOCALIZATION_HEIGHT)
        left, top, page_number = document.x, document.y, document.page
        cell_bottom = top + document.draw_figure(cell, left, top, _CELL_DIAGRAM_WIDTH)
        document.set_x(left + _CELL_DIAGRAM_WIDTH + _COLUMN_GAP)
        document.add_paragraph(prediction.localization.capitalize(), 14, is_bold=True)
        reliability = f"Reliability {prediction.reliability} of 100"
        document.add_paragraph(reliability, 10, is_bold=True)
        evidence = describe_evidence(prediction)
        for fact in evidence.facts:
            document.add_definition(fact.title, fact.text, _FACT_TITLE_WIDTH, fact.url)
        is_beside_cell = document.page == page_number and document.y < cell_bottom
        document.set_y((cell_bottom if is_beside_cell else document.y) + 4)
        probability_lists = {
            **evidence.probability_tables,
            evidence.path_title: evidence.path_steps,
        }
        for title, entries in probability_lists.items():
            if entries:
                texts = (f"{text} ({value:.0%})" for text, value in entries)
                document.add_paragraph(f"{title}: {'; '.join(texts)}", 8, "muted")
        document.set_y(document.y + 8)


def _add_heading(document: PdfDocument, results: ProteinResults) -> None:
    protein, length = results.protein, len(results.protein.sequence)
    document.set_y(document.y + 14)
    document.add_paragraph(truncate_text(protein.id), 12, is_bold=True)
    if protein.description:
        document.add_paragraph(truncate_text(protein.description))
    statistics = [format_count(length, "residue")]
    if results.structure:
        counts = results.structure.count_states().items()
        statistics += [f"{count / length:.0%} {state}" for state, count in counts]
    document.add_paragraph(SEPARATOR.join(statistics), color="muted")
    for fact in describe_topology(results):
        document.add_definition(fact.title, fact.text, _FACT_TITLE_WIDTH)
    for flag in explain_flags(results):
        document.add_paragraph(f"Flag {flag.title}: {flag.text}", color="warning")
    document.set_y(document.y + 6)
