"""`nsp extract`."""

import re
import shutil
from itertools import groupby
from operator import itemgetter

import pytest

from tests.postprocessing.support import (
    RELEASE_OUTPUTS,
    RESAVE_FUNCTIONS,
    TABLES_DIRECTORY,
    read_records,
)
from tests.support import GB1, UBIQUITIN, read_table, write_fasta

RESIDUES = RELEASE_OUTPUTS / "residues.tsv"
FASTA = RELEASE_OUTPUTS.parent / "input.fasta"
HEADER, *ROWS = RESIDUES.read_text(encoding="utf-8").splitlines(keepends=True)


@pytest.fixture
def run_extract(run_cli, tmp_path):
    def run_command(*arguments):
        run_cli("extract", *arguments, "-o", tmp_path / "out.fasta", "--force")
        return read_records(tmp_path / "out.fasta")

    return run_command


@pytest.fixture
def get_extract_error(run_cli_expecting_error, tmp_path):
    def run_command(*arguments):
        error = run_cli_expecting_error("extract", *arguments, "-o", tmp_path / "out")
        assert not (tmp_path / "out").exists()
        return error

    return run_command


@pytest.mark.parametrize("whole", [False, True], ids=["regions", "whole"])
@pytest.mark.parametrize(
    ("options", "is_in_region"),
    [
        (["disordered"], lambda row: float(row["disorder"]) >= 0.5),
        (["ordered", "--cutoff", 0.1], lambda row: float(row["disorder"]) < 0.1),
        (["exposed", "--cutoff", 0.3], lambda row: float(row["rsa"]) >= 0.3),
        (["buried"], lambda row: float(row["rsa"]) < 0.25),
        (["helix"], lambda row: row["q3"] == "H"),
    ],
)
def test_regions_match_regular_expression(options, is_in_region, whole, run_extract):
    regions, proteins = [], []
    for name, (*rows,) in groupby(read_table(RESIDUES), itemgetter("id")):
        sequence = "".join(row["aa"] for row in rows)
        mask = "".join("x" if is_in_region(row) else "." for row in rows)
        matches = re.finditer(r"x(\.{,2}x)*", mask)
        spans = [match.span() for match in matches if len(match[0]) >= 7]
        regions += [
            (f"{name}:{start + 1}-{end} {options[0]}", sequence[start:end])
            for start, end in spans
        ]
        proteins += [(name, sequence)] if spans else []
    arguments = [RESIDUES, "--region", *options, "--min-length", 7, "--max-gap", 2]
    assert regions
    if whole:
        assert run_extract(*arguments, "--whole") == proteins
    else:
        assert run_extract(*arguments) == regions


@pytest.mark.parametrize("options", [[], ["--region", "disordered"]])
@pytest.mark.parametrize("resave", RESAVE_FUNCTIONS)
def test_resaved_table_gives_same_records(resave, options, run_extract, tmp_path):
    resave(RESIDUES, tmp_path / "table")
    assert run_extract(tmp_path / "table", *options) == run_extract(RESIDUES, *options)


@pytest.mark.parametrize("source", [RESIDUES, FASTA])
@pytest.mark.parametrize(
    "text",
    [
        "id\tscore\r\ngb1\t3\r\n\r\nP07305\t4\r\n",
        "\ufeffgb1\n# comment\nP07305",
        '"Score","ID"\n3,"gb1"\n4,"P07305"\n',
    ],
)
def test_id_table_selects_proteins_in_input_order(text, source, run_extract, tmp_path):
    (tmp_path / "ids").write_bytes(text.encode())
    records = run_extract(source, "--only", tmp_path / "ids")
    assert [header.split()[0] for header, _ in records] == ["P07305", "gb1"]


def test_id_table_selects_by_accession(run_extract, tmp_path):
    records = [("gb1", GB1), ("sp|P0CG48|UBC_HUMAN", UBIQUITIN)]
    fasta = write_fasta(tmp_path / "in.fasta", records)
    (tmp_path / "ids").write_text("P0CG48\n")
    assert run_extract(fasta, "--only", tmp_path / "ids") == records[1:]


def test_id_table_without_rows_selects_nothing(run_extract, tmp_path):
    (tmp_path / "ids").write_text("id\n")
    assert run_extract(RESIDUES, "--only", tmp_path / "ids") == []


def test_unknown_id_is_rejected(get_extract_error, tmp_path):
    (tmp_path / "ids").write_text("gb1\nabsent\n")
    error = get_extract_error(RESIDUES, "--only", tmp_path / "ids")
    assert re.search("line 2: .* has no protein absent", error)


def test_every_changed_record_is_reported(run_cli, tmp_path):
    source = TABLES_DIRECTORY / "extract-drops.fasta"
    _, _, stderr = run_cli("extract", source, "-o", tmp_path / "out")
    assert re.findall(r"nsp: (\w+) line (\d) \((\w+)\)", stderr) == [
        ("repaired", "1", "a"),
        ("skipped", "3", "b"),
        ("repaired", "5", "c"),
        ("renamed", "7", "c_2"),
    ]


@pytest.mark.parametrize(
    "arguments", [[RELEASE_OUTPUTS / "proteins.tsv"], [FASTA, "--region", "helix"]]
)
def test_source_without_residue_columns_is_rejected(arguments, get_extract_error):
    assert "expected the residues.tsv" in get_extract_error(*arguments)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (ROWS[1:9], "line 2: n is '2', expected 1"),
        ([*ROWS, *ROWS], "the id 'P61626' is repeated"),
        ([ROWS[0], ROWS[1][:30]], "line 3: 7 fields"),
        ([ROWS[0], ROWS[1][:-3]], "line 3: the file ends with"),
        ([ROWS[0].replace("\tM\t", "\tNA\t")], "line 2: invalid aa 'NA'"),
    ],
)
def test_incomplete_table_is_rejected(rows, message, get_extract_error, tmp_path):
    (tmp_path / "table").write_text("".join([HEADER, *rows]))
    assert message in get_extract_error(tmp_path / "table")


def test_table_truncated_at_line_end_is_rejected(get_extract_error, tmp_path):
    shutil.copy(RELEASE_OUTPUTS / "proteins.tsv", tmp_path)
    (tmp_path / "residues.tsv").write_text("".join([HEADER, *ROWS[:100]]))
    assert "100 residues, but length 148" in get_extract_error(
        tmp_path / "residues.tsv"
    )


@pytest.mark.parametrize("value", ["NaN", "NA", "", "inf", "-0.1", "75", "0,5"])
def test_invalid_probability_is_rejected(value, get_extract_error, tmp_path):
    row = ROWS[0].rpartition("\t")[0] + f"\t{value}\n"
    (tmp_path / "table").write_text(HEADER + row)
    error = get_extract_error(tmp_path / "table", "--region", "ordered")
    assert f"line 2: invalid disorder {value!r}" in error


def test_input_is_not_replaced(run_extract, run_cli_expecting_error, tmp_path):
    records, path = run_extract(FASTA), tmp_path / "out.fasta"
    error = run_cli_expecting_error("extract", path, "-o", path, "--force")
    assert "would replace the input" in error
    assert read_records(path) == records
