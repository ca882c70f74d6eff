"""`nsp compare`."""

import shutil
from collections import Counter

import pytest

from tests.postprocessing.support import (
    RELEASE_OUTPUTS,
    RESAVE_FUNCTIONS,
    TABLES_DIRECTORY,
)
from tests.support import read_table

TABLE = RELEASE_OUTPUTS / "localization.tsv"


@pytest.fixture
def run_compare(run_cli, tmp_path):
    def run_command(*arguments):
        run_cli("compare", *arguments, "-o", tmp_path / "out", "--force")
        return read_table(tmp_path / "out")

    return run_command


@pytest.mark.parametrize("resave", [shutil.copyfile, *RESAVE_FUNCTIONS])
def test_counts_match_table(resave, run_compare, tmp_path):
    resave(TABLE, table := tmp_path / "table")
    rows = run_compare(table)
    assert {row["localization"]: int(row[str(table)]) for row in rows} == Counter(
        row["localization"] for row in read_table(TABLE)
    )


def test_percentages_separate_unreliable_predictions(run_compare, tmp_path):
    table = tmp_path / "table"
    table.write_text("reliability\tlocalization\n70.0\tperiplasm\n69\tsecreted\n")
    rows = run_compare(table, "--percent", "--min-reliability", 70)
    assert [list(row.values()) for row in rows] == [
        ["periplasm", "50.00"],
        ["less reliable", "50.00"],
    ]


def test_column_names_are_not_formulas(run_compare, tmp_path):
    (tmp_path / "names").write_text("it's $(x)\n=B\n")
    rows = run_compare(TABLE, TABLE, "--names", tmp_path / "names")
    assert list(rows[0]) == ["localization", "it's $(x)", "_=B"]


def test_name_count_must_match_table_count(run_cli_expecting_error, tmp_path):
    (names := tmp_path / "names").write_text("a\nb\n")
    arguments = "compare", TABLE, "--names", names, "-o", tmp_path / "out"
    assert "2 names for 1" in run_cli_expecting_error(*arguments)


def test_unclosed_quote_error_names_line(run_cli_expecting_error, tmp_path):
    table = TABLES_DIRECTORY / "compare-open-quote.tsv"
    assert "line 2" in run_cli_expecting_error("compare", table, "-o", tmp_path / "out")


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("secreted\tNaN", "line 2: invalid reliability 'NaN'"),
        ("secreted\t101", "line 2: invalid reliability '101'"),
        ("NA\t75", "line 2: invalid localization 'NA'"),
    ],
)
def test_invalid_value_is_rejected(row, message, run_cli_expecting_error, tmp_path):
    (table := tmp_path / "table").write_text(f"localization\treliability\n{row}\n")
    assert message in run_cli_expecting_error("compare", table, "-o", tmp_path / "out")


def test_input_is_not_replaced(run_cli_expecting_error, tmp_path):
    table = shutil.copyfile(TABLE, tmp_path / "table")
    error = run_cli_expecting_error("compare", table, "-o", table, "--force")
    assert "would replace the input" in error
    assert table.read_bytes() == TABLE.read_bytes()
