"""The declaration of the localization task."""

from nsp_runtime.localization.compartments import COMPARTMENTS
from nsp_runtime.tasks.layouts import (
    Column,
    JsonArrayLayout,
    PreambleLayout,
    TableLayout,
)
from nsp_runtime.tasks.spec import FormatSpec, TaskSpec

_WRITERS = "nsp_runtime.localization.writers"

LOCALIZATION_TABLE = TableLayout(
    row_unit="protein",
    signature=("id", "localization", "reliability"),
    columns=(
        Column("id"),
        Column("accession"),
        Column("localization"),
        Column("reliability", ".0f"),
        Column("source"),
        Column("go_ids", is_nullable=True),
        Column("go_terms", is_nullable=True),
        Column("hit", is_nullable=True),
        Column("identity", "", is_nullable=True),
        Column("evalue", "", is_nullable=True),
        Column("coverage", "", is_nullable=True),
        Column("hit_localization", is_nullable=True),
        Column("hit_evidence", is_nullable=True),
        Column("exact_match"),
        Column("denovo_localization", is_nullable=True),
        Column("sources_agree", is_nullable=True),
        Column("runner_up", is_nullable=True),
        Column("runner_up_probability", ".4f", is_nullable=True),
        Column("locations", is_nullable=True),
        Column("membrane_association", is_nullable=True),
        Column("flags", is_nullable=True),
        Column("description"),
    ),
    optional_column_count=4,
)
DEEPLOC_DECIMALS = 4
DEEPLOC_TABLE = TableLayout(
    row_unit="protein",
    signature=("protein_id", "localizations", "signals"),
    columns=(
        Column("Protein_ID"),
        Column("Localizations", is_nullable=True),
        Column("Signals", is_nullable=True),
        *(
            Column(compartment.deeploc_name, f".{DEEPLOC_DECIMALS}f")
            for compartment in COMPARTMENTS.values()
        ),
    ),
    id_column="protein_id",
    delimiter=",",
    quotes_all_quotes=True,
)
LOCTREE_COLUMNS_LINE = "# Protein Id\tScore\tLocalization\tGene Ontology Terms"

LOCALIZATION_SPEC = TaskSpec(
    name="localization",
    factory_path="nsp_runtime.localization.task:create_task",
    formats={
        "tsv": FormatSpec(
            ("localization.tsv",),
            f"{_WRITERS}:LocalizationTsvWriter",
            (LOCALIZATION_TABLE,),
        ),
        "json": FormatSpec(
            ("localization.json",),
            f"{_WRITERS}:LocalizationJsonWriter",
            (JsonArrayLayout(signature="reliability"),),
        ),
        "loctree": FormatSpec(
            ("localization.lc3",),
            f"{_WRITERS}:LoctreeWriter",
            (
                PreambleLayout(
                    row_unit="protein",
                    signature=rf"(#.*\n)+{LOCTREE_COLUMNS_LINE}",
                    field_count=4,
                    id_index=0,
                    section_marker=LOCTREE_COLUMNS_LINE,
                ),
            ),
        ),
        "deeploc": FormatSpec(
            ("localization.deeploc.csv",),
            "nsp_runtime.localization.deeploc:DeeplocWriter",
            (DEEPLOC_TABLE,),
            takes_all_results=True,
        ),
        "go": FormatSpec(
            ("go.tsv",),
            f"{_WRITERS}:GoWriter",
            (
                PreambleLayout(
                    row_unit="term",
                    signature=r'\s*([^\t\n]+\t"?GO:\d+"?(\n|\Z)|\Z)',
                    field_count=2,
                    id_index=0,
                ),
            ),
        ),
    },
)
