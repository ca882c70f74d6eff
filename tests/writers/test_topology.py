"""Topology in the tables, in JSON and in both GFF3 files."""

import json
import subprocess
from zipfile import ZipFile

import jsonschema
import pytest

from tests.support import TEST_DATA_DIRECTORY, read_table, require_program
from tests.writers.support import (
    BARREL_LABELS,
    RECEPTOR_LABELS,
    create_results,
    write_format,
)

PROTEIN_COLUMNS = [
    "signal_peptide",
    "cleavage_site",
    "tm_helix_count",
    "tm_strand_count",
    "gpi_anchor",
    "flags",
]
RECEPTOR = create_results("receptor", gpi_anchor=True)
BARREL = create_results("barrel", BARREL_LABELS, signal_peptide="tat")
PEPTIDE = create_results("peptide", "I" * 30)
WITHOUT_HEAD = create_results("legacy", has_topology=False)


def read_features(directory):
    lines = (directory / "regions.gff3").read_text().splitlines()
    rows = [line.split("\t") for line in lines if not line.startswith("#")]
    return [(row[2], int(row[3]), int(row[4]), float(row[5]), row[8]) for row in rows]


def test_residue_table_ends_with_topology(tmp_path):
    rows = read_table(write_format(tmp_path, "tsv", [RECEPTOR]) / "residues.tsv")
    assert "".join(row["topology"] for row in rows) == RECEPTOR_LABELS
    assert list(rows[50].items())[21:] == [
        ("topology", "M"),
        ("p_signal", "0.01000"),
        ("p_membrane", "0.80000"),
    ]


def test_residue_topology_is_empty_without_head(tmp_path):
    rows = read_table(write_format(tmp_path, "tsv", [WITHOUT_HEAD]) / "residues.tsv")
    assert {tuple(row.values())[20:] for row in rows} == {("0.75000", "", "", "")}


@pytest.mark.parametrize(
    ("results", "expected"),
    [
        (RECEPTOR, ["sec", "20", "1", "0", "yes", ""]),
        (BARREL, ["tat", "20", "0", "2", "no", ""]),
        (PEPTIDE, ["none", "", "0", "0", "no", "short"]),
        (WITHOUT_HEAD, [""] * 6),
    ],
)
def test_protein_table_ends_with_topology(results, expected, tmp_path):
    (row,) = read_table(write_format(tmp_path, "tsv", [results]) / "proteins.tsv")
    assert list(row.items())[9:] == list(zip(PROTEIN_COLUMNS, expected, strict=True))


def test_json_has_topology(tmp_path):
    path = write_format(tmp_path, "json", [RECEPTOR]) / "structure.json"
    (entry,) = json.loads(path.read_bytes())
    assert entry["topology"] == RECEPTOR_LABELS
    assert (entry["p_signal"][19:21], entry["p_membrane"][49:51]) == (
        [0.9, 0.01],
        [0.02, 0.8],
    )
    assert [entry[key] for key in PROTEIN_COLUMNS] == ["sec", 20, 1, 0, True, []]


def test_json_conforms_to_schema_with_and_without_head(tmp_path):
    write_format(tmp_path, "json", [RECEPTOR, PEPTIDE, WITHOUT_HEAD])
    schema_path = TEST_DATA_DIRECTORY.parent / "docs/schemas/structure.schema.json"
    jsonschema.validate(
        json.loads((tmp_path / "structure.json").read_bytes()),
        json.loads(schema_path.read_bytes()),
    )


@pytest.mark.parametrize("format_name", ["netsurfp", "csv2", "csv3"])
def test_netsurfp_formats_omit_topology(format_name, tmp_path):
    texts = set()
    for has_topology in (True, False):
        results = create_results(has_topology=has_topology)
        (path,) = write_format(tmp_path, format_name, [results]).iterdir()
        texts.add(path.read_text())
    assert len(texts) == 1


def test_archive_json_ends_with_netsurfp_keys(tmp_path):
    write_format(tmp_path, "archive", [RECEPTOR])
    with ZipFile(tmp_path / "structure.zip") as archive:
        (entry,) = json.loads(archive.read("01.json"))
    assert list(entry)[-4:] == ["id", "seq", "desc", "method"]


def test_gff3_regions_start_after_signal_peptide(tmp_path):
    assert read_features(write_format(tmp_path, "gff3", [RECEPTOR])) == [
        ("signal_peptide", 1, 20, 0.9, "Name=signal_peptide;signal_type=sec"),
        (
            "intrinsically_unstructured_polypeptide_region",
            21,
            86,
            0.75,
            "Name=disordered",
        ),
        ("peptide_helix", 21, 86, 1, "Name=helix"),
        ("transmembrane_helix", 51, 71, 0.8, "Name=tm_helix"),
    ]


def test_gff3_has_membrane_strands(tmp_path):
    assert read_features(write_format(tmp_path, "gff3", [BARREL]))[3:] == [
        ("transmembrane_polypeptide_region", 26, 33, 0.8, "Name=tm_strand"),
        ("transmembrane_polypeptide_region", 46, 54, 0.8, "Name=tm_strand"),
    ]


@require_program("gt")
def test_genometools_accepts_topology_terms(tmp_path):
    path = write_format(tmp_path, "gff3", [RECEPTOR, BARREL]) / "regions.gff3"
    command = ["gt", "gff3validator", "-typecheck", "so", path]
    process = subprocess.run(command, capture_output=True, text=True, check=True)
    assert (process.stdout, process.stderr) == ("input is valid GFF3\n", "")


def test_tmhmm_file_has_deeptmhmm_dialect(tmp_path):
    path = write_format(tmp_path, "tmhmm", [RECEPTOR, PEPTIDE]) / "topology.gff3"
    assert path.read_text().splitlines() == [
        "##gff-version 3",
        "# receptor Length: 86",
        "# receptor Number of predicted TMRs: 1",
        "receptor\tsignal\t1\t20\t\t\t\t",
        "receptor\toutside\t21\t50\t\t\t\t",
        "receptor\tTMhelix\t51\t71\t\t\t\t",
        "receptor\tinside\t72\t86\t\t\t\t",
        "//",
        "# peptide Length: 30",
        "# peptide Number of predicted TMRs: 0",
        "peptide\tinside\t1\t30\t\t\t\t",
    ]


def test_tmhmm_file_names_barrel_regions(tmp_path):
    path = write_format(tmp_path, "tmhmm", [BARREL]) / "topology.gff3"
    names = [line.split("\t")[1] for line in path.read_text().splitlines()[3:]]
    assert names[:4] == ["signal", "periplasm", "Beta sheet", "outside"]
