"""The declaration of the structure task."""

from nsp_runtime.structure.columns import (
    CSV2_TABLE,
    CSV3_TABLE,
    PROTEIN_TABLE,
    RESIDUE_TABLE,
)
from nsp_runtime.tasks.layouts import Gff3Layout, JsonArrayLayout, PreambleLayout
from nsp_runtime.tasks.spec import FormatSpec, TaskSpec

_WRITERS = "nsp_runtime.structure.writers"
# Excludes topology.gff3 and genome.gff3, which have the same first line.
_REGIONS_SIGNATURE = r"##gff-version 3(?!.*\n# \S+ Length: )(?![\s\S]*\tCDS\t)"

STRUCTURE_SPEC = TaskSpec(
    name="structure",
    factory_path="nsp_runtime.structure.task:create_task",
    formats={
        "tsv": FormatSpec(
            ("residues.tsv", "proteins.tsv"),
            f"{_WRITERS}.tsv:StructureTsvWriter",
            (RESIDUE_TABLE, PROTEIN_TABLE),
        ),
        "json": FormatSpec(
            ("structure.json",),
            f"{_WRITERS}.json:StructureJsonWriter",
            (JsonArrayLayout(signature="q8_prob", provenance_key="method"),),
        ),
        "netsurfp": FormatSpec(
            ("structure.netsurfp.txt",),
            f"{_WRITERS}.netsurfp:NetsurfpWriter",
            (
                PreambleLayout(
                    row_unit="residue",
                    signature=r"\s*(#.*\n)+# Column 10",
                    field_count=10,
                    id_index=2,
                ),
            ),
        ),
        "csv2": FormatSpec(
            ("structure.v2.csv",), f"{_WRITERS}.netsurfp_csv:Csv2Writer", (CSV2_TABLE,)
        ),
        "csv3": FormatSpec(
            ("structure.v3.csv",), f"{_WRITERS}.netsurfp_csv:Csv3Writer", (CSV3_TABLE,)
        ),
        "gff3": FormatSpec(
            ("regions.gff3",),
            f"{_WRITERS}.gff3:Gff3Writer",
            (Gff3Layout(signature=_REGIONS_SIGNATURE),),
        ),
        "archive": FormatSpec(("structure.zip",), f"{_WRITERS}.archive:ArchiveWriter"),
    },
)
