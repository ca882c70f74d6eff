"""`nsp compare`: a table of localization classes by proteome."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from nsp_runtime.errors import InputError
from nsp_runtime.io.atomic import open_atomic_file
from nsp_runtime.io.tables import escape_formula_prefix, format_field, write_rows
from nsp_runtime.io.text import read_lines
from nsp_runtime.postprocessing import CLASS_NAMES, LOCATION_NAMES
from nsp_runtime.postprocessing.localization_reader import read_localization_table

_UNRELIABLE_ROW = "less reliable"
_PRIMARY_ROWS = (*CLASS_NAMES, _UNRELIABLE_ROW)
"""Each protein is counted in exactly one of these."""
_OTHER_LOCATION_ROWS = {name: f"also {name}" for name in LOCATION_NAMES}


def compare_tables(
    tables: Sequence[Path],
    output: Path,
    *,
    names_path: Path | None,
    min_reliability: int,
    percent: bool,
    force: bool,
) -> None:
    inputs = [*tables, names_path]
    with open_atomic_file(output, force, owner="compare", inputs=inputs) as file:
        column_names = _get_column_names(tables, names_path)
        columns = [_count_proteins(table, min_reliability) for table in tables]
        write_rows(file, [["localization", *column_names]])
        for row_name in (*_PRIMARY_ROWS, *_OTHER_LOCATION_ROWS.values()):
            if any(counts[row_name] for counts in columns):
                fields = (
                    _format_count(counts, row_name, percent) for counts in columns
                )
                write_rows(file, [[row_name, *fields]])


def _get_column_names(tables: Sequence[Path], names_path: Path | None) -> list[str]:
    lines = read_lines(names_path) if names_path else map(str, tables)
    names = [" ".join(line.split()) for line in lines if line.strip()]
    if len(names) != len(tables):
        raise InputError(
            f"--names {names_path} has {len(names)} names for {len(tables)} tables; "
            "expected one line per table"
        )
    return [format_field(escape_formula_prefix(name)) for name in names]


def _count_proteins(table: Path, min_reliability: int) -> Counter[str]:
    counts: Counter[str] = Counter()
    for _, row in read_localization_table(table):
        if row.reliability < min_reliability:
            counts[_UNRELIABLE_ROW] += 1
        else:
            counts[row.class_name] += 1
            counts.update(_OTHER_LOCATION_ROWS[name] for name in row.other_locations)
    return counts


def _format_count(counts: Counter[str], row_name: str, percent: bool) -> str:
    if percent:
        protein_count = sum(counts[name] for name in _PRIMARY_ROWS)
        return f"{100 * counts[row_name] / (protein_count or 1):.2f}"
    return str(counts[row_name])
