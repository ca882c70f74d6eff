"""Stored results, and the ways in which other programs re-save them."""

import csv
from pathlib import Path

import pandas as pd
from Bio import SeqIO

from tests.support import TEST_DATA_DIRECTORY

RELEASE_OUTPUTS = Path(__file__).parents[1] / "regression" / "release-0.1.0" / "outputs"
TABLES_DIRECTORY = TEST_DATA_DIRECTORY / "tables"


def read_records(path):
    with path.open(encoding="utf-8") as file:
        records = SeqIO.parse(file, "fasta")
        return [(record.description, str(record.seq)) for record in records]


def resave_for_windows(source, target):
    text = source.read_text(encoding="utf-8")
    target.write_text(text, encoding="utf-8-sig", newline="\r\n")


def resave_with_pandas(source, target):
    """Integers become `75.0`, and the row index becomes a column."""
    table = pd.read_csv(source, sep="\t")
    table.astype(dict.fromkeys(table.select_dtypes(int), float)).to_csv(
        target, sep="\t"
    )


def resave_reordered_and_quoted(source, target):
    table = pd.read_csv(source, sep="\t")
    table = table.iloc[:, ::-1].rename(columns=str.upper)
    table.to_csv(target, index=False, na_rep="NA", quoting=csv.QUOTE_NONNUMERIC)


RESAVE_FUNCTIONS = [resave_for_windows, resave_with_pandas, resave_reordered_and_quoted]
