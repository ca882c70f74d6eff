"""The reports of an `nsp annotate` run, compared with the same run's other outputs."""

import json

import pandas as pd

from tests.report.support import download_export, read_export, read_pdf_text
from tests.support import read_table


def test_residue_export_matches_residues_tsv(open_report, all_formats_directory):
    page = open_report(all_formats_directory / "report.html")
    actual = pd.read_csv(download_export(page, "all", "Residues").path(), sep="\t")
    expected = pd.read_csv(all_formats_directory / "residues.tsv", sep="\t")
    expected = expected.dropna(axis="columns", how="all")
    assert [*actual] == [*expected]
    for column in expected:
        if expected[column].dtype.kind == "f":
            decimals = 0 if column in ("asa", "phi", "psi") else 2
            # Probabilities are rounded so that they sum to 1.
            tolerance = (1.0001 if column.startswith("p_") else 0.5001) / 10**decimals
            assert (actual[column] - expected[column]).abs().max() <= tolerance
        else:
            assert actual[column].equals(expected[column])


def test_table_export_matches_output_tables(open_report, all_formats_directory):
    page = open_report(all_formats_directory / "report.html")
    rows = read_table(download_export(page, "all", "Table").path())
    proteins = read_table(all_formats_directory / "proteins.tsv")
    localizations = read_table(all_formats_directory / "localization.tsv")
    for row, protein, localization in zip(rows, proteins, localizations, strict=True):
        expected = protein | localization
        for column in ("helix", "strand", "coil", "exposed", "disordered"):
            assert abs(float(row.pop(column)) - float(expected[column])) <= 2e-5
        assert row == {column: expected[column] for column in row}


def test_evidence_export_matches_localization_json(open_report, all_formats_directory):
    page = open_report(all_formats_directory / "report.html")
    entries = json.loads((all_formats_directory / "localization.json").read_bytes())
    assert json.loads(read_export(page, "one", "Evidence")) == entries[0]


def test_pdf_matches_localization_tsv(all_formats_directory):
    text = read_pdf_text(all_formats_directory / "report.pdf")
    for row in read_table(all_formats_directory / "localization.tsv")[:10]:
        assert row["id"] in text
        name = row["localization"].capitalize()
        assert f"{name} Reliability {row['reliability']} of 100" in text
