"""The output formats, against the Python results and third-party readers."""

import csv
import json
import re
import runpy
import subprocess
from itertools import groupby
from urllib.parse import unquote
from zipfile import ZipFile

import jsonschema
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nsp_runtime import annotate
from nsp_runtime.localization.prediction import LocalizationPrediction
from nsp_runtime.localization.writers import (
    GoWriter,
    LocalizationJsonWriter,
    LocalizationTsvWriter,
)
from nsp_runtime.sequences.records import Protein
from nsp_runtime.tasks.regions import find_intervals
from nsp_runtime.tasks.writer import RunMetadata, open_writer
from tests.support import TEST_DATA_DIRECTORY, read_table, require_program

SCHEMA_DIRECTORY = TEST_DATA_DIRECTORY.parent / "docs" / "schemas"
NUMERIC_KEYS = ("rsa", "asa", "phi", "psi", "disorder")
FLAGGED_PREDICTION = LocalizationPrediction(
    protein=Protein("p", "=SUM(A1)", "MK"),
    localization="nucleus",
    reliability=50,
    source="denovo",
    locations=("nucleus", "cytoplasm"),
    membrane_association="soluble",
    flags=("short", "low_complexity"),
)


@pytest.fixture(scope="module")
def directory(all_formats_directory):
    return all_formats_directory


@pytest.fixture(scope="module")
def results(directory):
    return list(annotate(directory / "in.fasta", organism="animal", model="tiny"))


@pytest.fixture(scope="module")
def residue_rows(directory):
    return read_table(directory / "residues.tsv")


@pytest.fixture(scope="module")
def localization_rows(directory):
    return read_table(directory / "localization.tsv")


@pytest.fixture(scope="module")
def archive_members(directory):
    with ZipFile(directory / "structure.zip") as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture(scope="module")
def archive_stems(archive_members):
    entries = read_summary(archive_members)["preds"]
    return [entry["filename"].removesuffix(".json") for entry in entries]


def read_summary(archive_members):
    return json.loads(archive_members["summary.json"])


def read_json(path):
    return json.loads(path.read_bytes())


def read_lines(path):
    return path.read_text(encoding="utf-8").splitlines()


def read_fields(path, delimiter="\t"):
    lines = (line for line in read_lines(path) if line and not line.startswith("#"))
    return list(csv.reader(lines, delimiter=delimiter))


def write_flagged_prediction(writer_class, path, **metadata):
    with open_writer(writer_class, [path], RunMetadata("nsp", **metadata)) as writer:
        writer.write(FLAGGED_PREDICTION)
    return path


def test_structure_json_equals_python_results(directory, results):
    entries = read_json(directory / "structure.json")
    for (result, _), entry in zip(results, entries, strict=True):
        protein = result.protein
        assert (entry["id"], entry["seq"]) == (protein.id, protein.sequence)
        for key in ("q8", "q8_prob", "q3", "q3_prob", *NUMERIC_KEYS):
            assert entry[key] == np.array(getattr(result, key)).tolist()


def test_residue_table_equals_structure_json(directory, residue_rows):
    residues = [
        (entry, index)
        for entry in read_json(directory / "structure.json")
        for index in range(len(entry["seq"]))
    ]
    for row, (entry, index) in zip(residue_rows, residues, strict=True):
        assert (row["id"], row["n"]) == (entry["id"], str(index + 1))
        assert row["aa"] == entry["seq"][index]
        for key in NUMERIC_KEYS:
            assert float(row[key]) == entry[key][index]
        for key, states in (("q3", "HEC"), ("q8", "GHIBESTC")):
            probabilities = [float(row[f"p_{key}_{state}"]) for state in states]
            assert row[key] == entry[key][index]
            assert probabilities == entry[f"{key}_prob"][index]


def test_q3_is_most_probable_state(residue_rows):
    for row in residue_rows:
        probabilities = {state: float(row[f"p_q3_{state}"]) for state in "HEC"}
        assert probabilities[row["q3"]] == max(probabilities.values())


@pytest.mark.parametrize("version", [2, 3])
def test_csv_equals_residue_table(version, directory, residue_rows):
    _, *csv_rows = read_fields(directory / f"structure.v{version}.csv", ",")
    prefix = ">" if version == 3 else ""
    for row, (header, *fields) in zip(residue_rows, csv_rows, strict=True):
        protein_id, position, letter, *predicted_fields = list(row.values())[:21]
        assert header.split()[0] == prefix + protein_id
        assert fields == [letter, position, *predicted_fields]


def test_netsurfp_text_equals_residue_table(directory, residue_rows):
    assert read_fields(directory / "structure.netsurfp.txt") == [
        [
            "B" if float(row["rsa"]) < 0.25 else "E",
            *(row[column] for column in ("aa", "id", "n", "rsa", "asa")),
            "0.0",
            *(row[f"p_q3_{state}"] for state in "HEC"),
        ]
        for row in residue_rows
    ]


def test_localization_table_equals_python_results(localization_rows, results):
    assert [
        (row["localization"], int(row["reliability"])) for row in localization_rows
    ] == [(result.localization, result.reliability) for _, result in results]


def test_loctree_file_lists_homology_predictions_first(directory, localization_rows):
    assert read_fields(directory / "localization.lc3") == [
        [
            row["id"],
            row["reliability"],
            row["localization"],
            "; ".join(
                f"{name} {go_id}"
                for name, go_id in zip(
                    row["go_terms"].split(";"), row["go_ids"].split(";"), strict=True
                )
            ),
        ]
        for source in ("homology", "denovo")
        for row in localization_rows
        if row["source"] == source
    ]


def test_go_file_has_reliable_predictions_by_default(directory, localization_rows):
    expected = [
        [row["id"], go_id]
        for row in localization_rows
        if int(row["reliability"]) >= 80
        for go_id in row["go_ids"].split(";")
    ]
    assert read_fields(directory / "go.tsv") == expected
    assert 0 < len(dict(expected)) < len(localization_rows)


@pytest.mark.parametrize(
    ("min_reliability", "expected"), [(50, "p\tGO:0005634\np\tGO:0005737\n"), (51, "")]
)
def test_go_writer_applies_min_reliability(min_reliability, expected, tmp_path):
    path = write_flagged_prediction(
        GoWriter, tmp_path / "go", min_reliability=min_reliability
    )
    assert path.read_text() == expected


def test_localization_table_ends_with_appended_columns(tmp_path):
    (row,) = read_table(
        write_flagged_prediction(LocalizationTsvWriter, tmp_path / "tsv")
    )
    assert list(row.items())[18:] == [
        ("locations", "nucleus;cytoplasm"),
        ("membrane_association", "soluble"),
        ("flags", "short;low_complexity"),
        ("description", "_=SUM(A1)"),
    ]


def test_localization_json_has_appended_keys(tmp_path):
    (entry,) = read_json(
        write_flagged_prediction(LocalizationJsonWriter, tmp_path / "json")
    )
    assert list(entry.items())[-4:] == [
        ("locations", ["nucleus", "cytoplasm"]),
        ("membrane_association", "soluble"),
        ("flags", ["short", "low_complexity"]),
        ("location_probabilities", {}),
    ]


@pytest.mark.parametrize(
    ("feature_type", "is_in_region", "score_column"),
    [
        ("peptide_helix", lambda row: row["q3"] == "H", "p_q3_H"),
        ("beta_strand", lambda row: row["q3"] == "E", "p_q3_E"),
        (
            "intrinsically_unstructured_polypeptide_region",
            lambda row: float(row["disorder"]) >= 0.5,
            "disorder",
        ),
    ],
)
def test_gff3_features_are_intervals_of_residue_table(
    feature_type, is_in_region, score_column, directory, residue_rows
):
    groups = groupby(
        residue_rows,
        lambda row: (row["id"], is_in_region(row) and row["topology"] != "S"),
    )
    expected = {
        (protein_id, rows[0]["n"], rows[-1]["n"]): np.mean(
            [float(row[score_column]) for row in rows]
        )
        for (protein_id, is_region), (*rows,) in groups
        if is_region
    }
    features = read_fields(directory / "regions.gff3")
    actual = {
        (unquote(sequence_id), start, end): float(score)
        for sequence_id, _, type_field, start, end, score, *_ in features
        if type_field == feature_type
    }
    assert expected
    assert actual == pytest.approx(expected, abs=1e-5)


@given(st.lists(st.booleans(), min_size=1))
def test_intervals_are_maximal_and_cover_mask(mask):
    intervals = find_intervals(np.array(mask))
    indices = [index for interval in intervals for index in range(*interval)]
    assert indices == np.flatnonzero(mask).tolist()
    assert len(intervals) == sum(value for value, _ in groupby(mask))


@require_program("gt")
def test_genometools_accepts_gff3(directory):
    command = ["gt", "gff3validator", "-typecheck", "so", directory / "regions.gff3"]
    process = subprocess.run(command, capture_output=True, text=True, check=True)
    assert (process.stdout, process.stderr) == ("input is valid GFF3\n", "")


def test_csv_dialects_use_expected_headers_and_line_endings(directory):
    csv2, csv3 = ((directory / f"structure.v{n}.csv").read_bytes() for n in (2, 3))
    assert csv2.startswith(b"id,seq,n,rsa,asa,q3,p[q3_H],p[q3_E],p[q3_C],q8,p[q8_G],")
    assert csv2.count(b"\r\n") == csv2.count(b"\n") == csv3.count(b"\n")
    assert csv3.split(b"\n")[0] == csv2.split(b"\r")[0].replace(b",", b", ")


def test_csv3_descriptions_contain_no_commas(directory):
    lines = read_lines(directory / "structure.v3.csv")
    assert {line.count(",") for line in lines if not line.startswith('">a,')} == {20}


def test_netsurfp_preamble_has_21_lines(directory):
    lines = read_lines(directory / "structure.netsurfp.txt")
    assert [line[:1] for line in lines[:21]] == ["", *"#" * 20]
    assert lines[21][0] in "BE"


@pytest.mark.parametrize(
    ("name", "expected_kinds"),
    [
        ("residues.tsv", {"n": "i", "rsa": "f", "p_q8_I": "f", "disorder": "f"}),
        ("proteins.tsv", {"length": "i", "helix": "f", "disordered": "f"}),
        ("localization.tsv", {"reliability": "i", "identity": "f", "evalue": "f"}),
        ("structure.v2.csv", {"n": "i", "p[q3_H]": "f", "disorder": "f"}),
        ("structure.v3.csv", {" n": "i", " rsa": "f"}),
    ],
)
def test_pandas_reads_all_proteins_with_numeric_types(
    name, expected_kinds, directory, results
):
    table = pd.read_csv(directory / name, sep="," if "csv" in name else "\t")
    ids = [header.split()[0].removeprefix(">") for header in table["id"].unique()]
    assert ids == [structure.protein.id for structure, _ in results]
    assert {
        column: table[column].dtype.kind for column in expected_kinds
    } == expected_kinds


@pytest.mark.parametrize(
    ("member", "name"),
    [
        ("01.csv", "structure.v3.csv"),
        ("01.netsurfp.txt", "structure.netsurfp.txt"),
    ],
)
def test_archive_contains_merged_files(member, name, archive_members, directory):
    assert archive_members[member] == (directory / name).read_bytes()


def test_archive_has_four_files_per_protein(archive_members, archive_stems, results):
    suffixes = "csv", "json", "netsurfp.txt", "fasta"
    expected = {f"{stem}.{suffix}" for stem in archive_stems for suffix in suffixes}
    assert {name for name in archive_members if "/" in name} == expected
    assert read_summary(archive_members)["n_seqs"] == len(archive_stems) == len(results)


def test_archive_member_names_are_sanitized(archive_stems):
    assert all(re.fullmatch(r"(\d{4}_[\w.-]{,80})/\1", stem) for stem in archive_stems)
    assert archive_stems[4].startswith(
        "0004_spX00001TEST_HUMAN_Factor_ab_short_form_OSHomo_sapiens"
    )


def test_archive_json_files_have_netsurfp_keys_of_structure_json(
    archive_members, archive_stems, directory
):
    entries = [json.loads(archive_members[f"{stem}.json"]) for stem in archive_stems]
    expected = [
        dict(list(entry.items())[:14])
        for entry in read_json(directory / "structure.json")
    ]
    assert entries == json.loads(archive_members["01.json"]) == expected


@pytest.mark.parametrize(("suffix", "header_count"), [("csv", 1), ("netsurfp.txt", 21)])
def test_archive_tables_concatenate_to_merged_table(
    suffix, header_count, archive_members, archive_stems
):
    def read_rows(stem):
        return archive_members[f"{stem}.{suffix}"].splitlines()[header_count:]

    assert [row for stem in archive_stems for row in read_rows(stem)] == read_rows("01")


def test_archive_fasta_has_original_header(archive_members, archive_stems):
    assert archive_members[f"{archive_stems[-1]}.fasta"] == b">one =SUM(A1)\nM\n"


@pytest.mark.parametrize("name", ["structure", "localization", "run", "summary"])
def test_json_conforms_to_schema(name, directory, archive_members):
    is_summary = name == "summary"
    content = (
        read_summary(archive_members)
        if is_summary
        else read_json(directory / f"{name}.json")
    )
    jsonschema.validate(content, read_json(SCHEMA_DIRECTORY / f"{name}.schema.json"))


def test_committed_schemas_are_current():
    script = TEST_DATA_DIRECTORY.parent / "tools" / "dev" / "generate_schemas.py"
    expected = runpy.run_path(str(script))["generate_schemas"]()
    actual = {path.name: path.read_text() for path in SCHEMA_DIRECTORY.iterdir()}
    assert actual == expected, f"run `python {script}`"
