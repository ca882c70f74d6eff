"""The table reader, against the csv module and pandas as writers."""

import csv
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nsp_runtime.errors import InputError
from nsp_runtime.io.tables import format_field, read_columns, read_rows

FIELDS = st.text('ab ",;é1', max_size=6)


@pytest.fixture
def write_table(tmp_path):
    def write_text(text):
        (tmp_path / "table").write_bytes(text.encode())
        return tmp_path / "table"

    return write_text


def read_values(path):
    return [fields for _, fields in read_columns(path, ("id", "n"), "table")]


@given(
    st.lists(st.tuples(FIELDS.map("p".__add__), FIELDS), max_size=5),
    st.sampled_from("\t,;"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["utf-8", "utf-8-sig"]),
)
def test_csv_module_output_round_trips(rows, delimiter, quoting, terminator, encoding):
    with TemporaryDirectory() as directory:
        path = Path(directory, "table")
        with path.open("w", encoding=encoding, newline="") as file:
            csv.writer(
                file, delimiter=delimiter, quoting=quoting, lineterminator=terminator
            ).writerows([("N", "note", "Id"), *((n, "", name) for name, n in rows)])
        assert read_values(path) == rows


@given(FIELDS)
def test_formatted_field_is_read_by_csv_module(text):
    rows = csv.reader([f"{format_field(text)}\tend"], delimiter="\t")
    assert list(rows) == [[text, "end"]]


@pytest.mark.parametrize(
    "text",
    [
        '"id"\t"n"\n"1"\t"a"\t7\n"2"\t"b"\t8\n',
        "Title\n\nid\tn\n# comment\na\t7\n\t\nb\t8\n",
        "#id\tn\na\t7\t\nb\t8",
        'id\tn\tnote\na\t7\t"two\nlines"\nb\t8\t5" long\n',
    ],
    ids=["r-row-names", "title-and-comment", "no-terminator", "multiline-field"],
)
def test_table_variants_give_same_rows(text, write_table):
    assert read_values(write_table(text)) == [("a", "7"), ("b", "8")]


def test_pandas_index_is_ignored(tmp_path):
    pd.DataFrame({"id": ["a"], "n": [7]}).to_csv(tmp_path / "table")
    assert read_values(tmp_path / "table") == [("a", "7")]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ('a\t1\t"open\nb\t2\tx\n', "line 2: a field starts with a quote"),
        ('a\t1\t"open\nb\t2\t5"\nc\t3\tx\n', "line 2: a field starts with a quote"),
        ('a\t1\tx\nb\t2\t"open', "line 3: a field starts with a quote"),
        ('a\t1\t"open\n' + "b\t2\tx\n" * 30_000, "line 2: a field starts with a quote"),
        ("a\t1\tx\nb\t2\n", "line 3: 2 fields"),
        ("a\t1\tx\ty\n", "line 2: 4 fields"),
        ("a\t1\t0.125\nb\t2\t0.1", "line 3: the file ends with '0.1'"),
    ],
    ids=["open", "closed-later", "last-line", "large", "short", "long", "truncated"],
)
def test_malformed_row_error_names_line(rows, message, write_table):
    with pytest.raises(InputError, match=message):
        read_values(write_table(f"id\tn\tnote\n{rows}"))


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "no column 'id'"), ("id\tm\n", "no column 'n'"), ("id\tn\tN\n", "2 columns")],
)
def test_invalid_header_is_rejected(text, message, write_table):
    with pytest.raises(InputError, match=message):
        read_values(write_table(text))


def test_user_table_has_empty_missing_values_and_trailing_fields(write_table):
    path = write_table("Entry,Label,Sequence,Evidence\n#1,NA, MK \n")
    row = {"entry": "#1", "label": "", "sequence": "MK", "evidence": ""}
    assert list(read_rows(path)) == [(2, row)]


def test_long_field_does_not_change_csv_limit(write_table):
    limit = csv.field_size_limit()
    ((_, row),) = read_rows(write_table(f"id\tsequence\na\t{'M' * (limit + 1)}\n"))
    assert (len(row["sequence"]), csv.field_size_limit()) == (limit + 1, limit)
