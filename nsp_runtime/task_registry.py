"""The registry of tasks, reports and the files that every run writes."""

from nsp_runtime.localization.spec import LOCALIZATION_SPEC, LOCALIZATION_TABLE
from nsp_runtime.structure.columns import PROTEIN_TABLE
from nsp_runtime.structure.spec import STRUCTURE_SPEC
from nsp_runtime.tasks.layouts import TableLayout
from nsp_runtime.tasks.spec import FormatSpec, JoinSpec
from nsp_runtime.topology.spec import TOPOLOGY_SPEC

TASK_SPECS = {
    spec.name: spec for spec in (STRUCTURE_SPEC, LOCALIZATION_SPEC, TOPOLOGY_SPEC)
}

_SUMMARY_LOCALIZATION_COLUMNS = (
    "localization",
    "reliability",
    "source",
    "go_ids",
    "go_terms",
    "hit",
    "locations",
    "membrane_association",
)
SUMMARY_TABLE = TableLayout(
    row_unit="protein",
    signature=(*PROTEIN_TABLE.signature, "localization", "reliability"),
    columns=PROTEIN_TABLE.columns
    + tuple(
        column
        for column in LOCALIZATION_TABLE.columns
        if column.name in _SUMMARY_LOCALIZATION_COLUMNS
    ),
)
GENOME_FORMAT = "genome"
JOIN_SPECS = {
    "tsv": JoinSpec(
        (STRUCTURE_SPEC.name, LOCALIZATION_SPEC.name),
        FormatSpec(
            ("summary.tsv",),
            "nsp_runtime.pipeline.summary_table:SummaryTableWriter",
            (SUMMARY_TABLE,),
            takes_all_results=True,
        ),
    ),
    GENOME_FORMAT: JoinSpec(
        (),
        FormatSpec(
            ("genome.gff3",),
            "nsp_runtime.pipeline.genome_writer:GenomeWriter",
            takes_all_results=True,
        ),
    ),
}
"""Keyed by the value of `--format`."""

REPORT_SPECS = {
    "html": FormatSpec(("report.html",), "nsp_runtime.report.html:HtmlWriter"),
    "pdf": FormatSpec(("report.pdf",), "nsp_runtime.report.pdf:PdfWriter"),
}
"""Formats that cover all tasks of a run. Their writers take `ProteinResults`."""

RUN_RECORD = "run.json"
