"""The layouts of the structure task's tables."""

from dataclasses import replace

from nsp_runtime.structure.labels import Q3, Q8, STATES
from nsp_runtime.tasks.layouts import (
    FRACTION_DECIMALS,
    MEASUREMENT_DECIMALS,
    Column,
    TableLayout,
)

_FRACTION = f".{FRACTION_DECIMALS}f"
_MEASUREMENT = f".{MEASUREMENT_DECIMALS}f"


def _list_predicted_columns(probability_template: str) -> list[Column]:
    """In the order of `add_predicted_columns`."""
    columns = [Column("rsa", _FRACTION), Column("asa", _MEASUREMENT)]
    for alphabet_name, states in (("q3", Q3), ("q8", Q8)):
        columns.append(Column(alphabet_name))
        columns += [
            Column(probability_template.format(f"{alphabet_name}_{state}"), _FRACTION)
            for state in states
        ]
    columns += [Column("phi", _MEASUREMENT), Column("psi", _MEASUREMENT)]
    return [*columns, Column("disorder", _FRACTION)]


RESIDUE_TABLE = TableLayout(
    row_unit="residue",
    signature=("id", "n", "aa"),
    columns=(
        Column("id"),
        Column("n", ".0f"),
        Column("aa"),
        *_list_predicted_columns("p_{}"),
        Column("topology", is_nullable=True),
        Column("p_signal", _FRACTION, is_nullable=True),
        Column("p_membrane", _FRACTION, is_nullable=True),
    ),
    optional_column_count=3,
)
PROTEIN_TABLE = TableLayout(
    row_unit="protein",
    signature=("id", "length", "helix"),
    columns=(
        Column("id"),
        Column("accession"),
        Column("description"),
        Column("length", ".0f"),
        *(Column(state, _FRACTION) for state in STATES),
        Column("signal_peptide", is_nullable=True),
        Column("cleavage_site", ".0f", is_nullable=True),
        Column("tm_helix_count", ".0f", is_nullable=True),
        Column("tm_strand_count", ".0f", is_nullable=True),
        Column("gpi_anchor", is_nullable=True),
        Column("flags", is_nullable=True),
    ),
    optional_column_count=6,
)
_NETSURFP_TABLE = TableLayout(
    row_unit="residue",
    signature=("id", "seq", "n"),
    columns=(
        Column("id"),
        Column("seq"),
        Column("n", ".0f"),
        *_list_predicted_columns("p[{}]"),
    ),
    delimiter=",",
)
CSV2_TABLE = replace(_NETSURFP_TABLE, line_terminator="\r\n", quotes_all_quotes=True)
CSV3_TABLE = replace(_NETSURFP_TABLE, header_padding=" ", id_prefix=">")
