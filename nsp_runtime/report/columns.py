"""Per-protein fields: the columns of the page's list and of its table export."""

from typing import Literal

from msgspec import Struct

from nsp_runtime.io.tables import escape_formula_prefix, format_field
from nsp_runtime.report import ProteinResults
from nsp_runtime.report.evidence import get_flags, get_other_locations
from nsp_runtime.report.topology import get_topology, summarize_topology
from nsp_runtime.structure.labels import STATES

Fields = dict[str, str | int | float]


class Column(Struct, frozen=True, rename="camel"):
    title: str
    kind: Literal["text", "integer", "fraction"] = "text"
    is_primary: bool = False
    """Listed before the other columns, so that it is visible in a narrow window."""
    is_searchable: bool = False
    is_listed: bool = True
    is_exported: bool = True


_EXPORT_ONLY_COLUMN = Column("", is_listed=False)

COLUMNS = {
    "id": Column("Id", is_primary=True, is_searchable=True),
    "description": Column("Description", is_primary=True, is_searchable=True),
    "length": Column("Length", "integer", is_primary=True),
    "topology": Column("Topology", is_searchable=True, is_exported=False),
    **{state: Column(state.capitalize(), "fraction") for state in STATES},
    "localization": Column("Localization", is_primary=True, is_searchable=True),
    "reliability": Column("Reliability", "integer", is_primary=True),
    "source": Column("Source"),
    "flags": Column("Flags", is_searchable=True),
    "signal_peptide": _EXPORT_ONLY_COLUMN,
    "cleavage_site": _EXPORT_ONLY_COLUMN,
    "tm_helix_count": _EXPORT_ONLY_COLUMN,
    "tm_strand_count": _EXPORT_ONLY_COLUMN,
    "gpi_anchor": _EXPORT_ONLY_COLUMN,
    "locations": _EXPORT_ONLY_COLUMN,
    "membrane_association": Column("", is_searchable=True, is_listed=False),
    # The list shows this field in the cell of `localization`.
    "other_locations": Column(
        "", is_searchable=True, is_listed=False, is_exported=False
    ),
}


def extract_fields(results: ProteinResults) -> Fields:
    """Return values by key of `COLUMNS`, in the column order of the table export.

    The list shows the columns of the first protein, so all must have the same keys.
    """
    protein = results.protein
    length = len(protein.sequence)
    fields: Fields = {
        "id": protein.id,
        "description": protein.description,
        "length": length,
    }
    if topology := get_topology(results):
        fields["topology"] = summarize_topology(topology)
    if results.structure:
        counts = results.structure.count_states()
        fields |= {state: round(count / length, 5) for state, count in counts.items()}
    if prediction := results.localization:
        fields |= {
            "localization": prediction.localization,
            "reliability": prediction.reliability,
            "source": prediction.source,
        }
    fields["flags"] = ";".join(get_flags(results))
    if topology:
        fields |= {
            "signal_peptide": topology.signal_peptide,
            "cleavage_site": topology.cleavage_site or "",
            "tm_helix_count": topology.tm_helix_count,
            "tm_strand_count": topology.tm_strand_count,
            "gpi_anchor": "yes" if topology.gpi_anchor else "no",
        }
    if prediction:
        fields |= {
            "locations": ";".join(prediction.locations),
            "membrane_association": prediction.membrane_association or "",
            "other_locations": ", ".join(get_other_locations(prediction)),
        }
    return fields


def format_tsv_fields(fields: Fields) -> list[str]:
    return [_format_value(fields[key]) for key in fields if COLUMNS[key].is_exported]


def _format_value(value: str | int | float) -> str:
    if isinstance(value, str):
        return format_field(escape_formula_prefix(value))
    return f"{value:.5f}" if isinstance(value, float) else str(value)
