"""`nsp merge`, with a single run on the whole input as the oracle."""

import json
import re
import shutil

import jsonschema
import pytest

from nsp_runtime.cli.main import main
from nsp_runtime.postprocessing.merge import json_arrays
from tests.postprocessing.support import (
    RELEASE_OUTPUTS,
    RESAVE_FUNCTIONS,
    TABLES_DIRECTORY,
    read_records,
    resave_for_windows,
)
from tests.support import GB1, TEST_DATA_DIRECTORY, UBIQUITIN, read_table, write_fasta

RELEASE_FILE_NAMES = sorted(
    {path.name for path in RELEASE_OUTPUTS.glob("[!.]*")} - {"run.json", "notices.tsv"}
)
FILE_NAMES = [*RELEASE_FILE_NAMES, "summary.tsv", "localization.deeploc.csv"]
NUMBER = re.compile(rb"-?\d+\.\d*(?:e-?\d+)?")
OPTIONS = ["--model", "tiny", "--precision", "exact"]
FORMATS = "tsv,json,netsurfp,csv2,csv3,gff3,loctree,go,deeploc"
REFERENCE = RELEASE_OUTPUTS.parent / "reference"


@pytest.fixture(scope="module")
def run_directories(tmp_path_factory):
    """Two parts that both have the ids `g1` and `a,"b`, and a run on their union."""
    directory = tmp_path_factory.mktemp("runs")
    lysozyme = read_records(TEST_DATA_DIRECTORY / "located.fasta")[-1][1]
    first = read_records(TABLES_DIRECTORY / "same-id-1.fasta")
    first += [('a,"b first, 5" long', GB1), ("p1 unique", lysozyme[:-1])]
    second = read_records(TABLES_DIRECTORY / "same-id-2.fasta")
    second += [("g1_2 =SUM(A1)", lysozyme), ('a,"b second', UBIQUITIN)]
    options = [*OPTIONS, "--organism", "animal", "--reference", str(REFERENCE)]
    for name, records in {"1": first, "2": second, "whole": first + second}.items():
        fasta = write_fasta(directory / f"{name}.fasta", records)
        output_options = ["-o", str(directory / name), "--format", FORMATS]
        assert main(["annotate", str(fasta), *output_options, *options]) == 0
    parts = [str(directory / name) for name in "12"]
    assert main(["merge", *parts, "-o", str(directory / "merged")]) == 0
    return directory


@pytest.fixture
def parts(run_directories, tmp_path):
    return [shutil.copytree(run_directories / name, tmp_path / name) for name in "12"]


@pytest.fixture
def run_merge(run_cli, tmp_path):
    def run_command(*arguments):
        run_cli("merge", *arguments, "-o", tmp_path / "out", "--force")
        return tmp_path / "out"

    return run_command


@pytest.fixture
def get_merge_error(run_cli_expecting_error, tmp_path):
    def run_command(*arguments):
        error = run_cli_expecting_error("merge", *arguments, "-o", tmp_path / "out")
        assert not (tmp_path / "out").exists()
        return error

    return run_command


def replace_text(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


@pytest.mark.parametrize("name", FILE_NAMES)
def test_merged_directories_equal_single_run(name, run_directories):
    actual = (run_directories / "merged" / name).read_bytes()
    expected = (run_directories / "whole" / name).read_bytes()
    assert NUMBER.split(actual) == NUMBER.split(expected)
    assert list(map(float, NUMBER.findall(actual))) == pytest.approx(
        list(map(float, NUMBER.findall(expected))), abs=0.021
    )


@pytest.mark.parametrize("name", sorted(set(FILE_NAMES) - {"go.tsv"}))
def test_merged_files_equal_merged_directories(
    name, run_directories, run_merge, tmp_path
):
    paths = [
        shutil.copyfile(run_directories / part / name, tmp_path / f"dataset_{part}.dat")
        for part in "12"
    ]
    expected = run_directories / "merged" / name
    assert run_merge(*paths).read_bytes() == expected.read_bytes()


@pytest.mark.parametrize("name", RELEASE_FILE_NAMES)
def test_release_file_with_bom_and_crlf_is_restored(name, run_merge, tmp_path):
    resave_for_windows(RELEASE_OUTPUTS / name, tmp_path / "part")
    expected = (RELEASE_OUTPUTS / name).read_bytes()
    assert run_merge(tmp_path / "part").read_bytes() == expected


@pytest.mark.parametrize("name", ["residues.tsv", "localization.tsv"])
@pytest.mark.parametrize("resave", RESAVE_FUNCTIONS)
def test_resaved_table_is_restored(resave, name, run_merge, tmp_path):
    resave(RELEASE_OUTPUTS / name, tmp_path / "part")
    expected = (RELEASE_OUTPUTS / name).read_bytes()
    assert run_merge(tmp_path / "part").read_bytes() == expected


@pytest.mark.parametrize("name", ["structure.json", "localization.json"])
@pytest.mark.parametrize("indent", [None, 2])
def test_reformatted_json_is_restored(
    indent, name, parts, run_directories, run_merge, monkeypatch
):
    monkeypatch.setattr(json_arrays, "_BLOCK_SIZE", 64)
    paths = [part / name for part in parts]
    paths[0].write_text(json.dumps(json.loads(paths[0].read_bytes()), indent=indent))
    expected = json.loads((run_directories / "merged" / name).read_bytes())
    assert json.loads(run_merge(*paths).read_bytes()) == expected


def test_tables_with_user_columns_keep_first_column_order(run_merge, tmp_path):
    (tmp_path / "1").write_text("Note\tid\nx\ta\n")
    (tmp_path / "2").write_text("ID\tnote\nb\ty\n")
    merged = run_merge(tmp_path / "1", tmp_path / "2")
    assert merged.read_text() == "Note\tid\nx\ta\ny\tb\n"


@pytest.mark.parametrize("block_size", [1, 8, 16, 24, 1000])
def test_block_boundaries_do_not_change_rows(
    block_size, run_merge, tmp_path, monkeypatch
):
    monkeypatch.setattr("nsp_runtime.io.text._SMALL_BLOCK_SIZE", block_size)
    template = (
        "id\treliability\tlocalization\na\t1\tx\nb\t{}\tx\n"
        'c\t3\t"x\ny\nz"\nd\t4\tx\ne\t5\tx\nf\t{}\tx\n'
    )
    (tmp_path / "part").write_text(template.format("2.0", "6.0"))
    assert run_merge(tmp_path / "part").read_text() == template.format("2", "6")


@pytest.mark.parametrize("block_size", [1, 8, 16, 1000])
def test_truncation_is_detected_at_block_boundary(
    block_size, get_merge_error, tmp_path, monkeypatch
):
    monkeypatch.setattr("nsp_runtime.io.text._SMALL_BLOCK_SIZE", block_size)
    rows = "".join(f"{name}\tx\t75\n" for name in "abcde")
    (tmp_path / "part").write_text(f"id\tlocalization\treliability\n{rows[:-2]}")
    assert "may be truncated" in get_merge_error(tmp_path / "part")


def test_renamed_ids_have_notices(run_directories):
    notices = read_table(run_directories / "merged" / "notices.tsv")
    assert [(notice["id"], notice["action"]) for notice in notices] == [
        ("g1_3", "renamed"),
        ('a,"b_2', "renamed"),
    ]


def test_merged_record_equals_record_of_single_run(run_directories):
    actual, expected = (
        json.loads((run_directories / name / "run.json").read_bytes())
        for name in ("merged", "whole")
    )
    schema_path = TEST_DATA_DIRECTORY.parent / "docs" / "schemas" / "run.schema.json"
    jsonschema.validate(actual, json.loads(schema_path.read_bytes()))
    del actual["seconds"], expected["seconds"]
    assert actual == expected


def test_parts_of_different_hardware_are_recorded(parts, run_merge):
    replace_text(parts[1] / "run.json", '"exact"', '"auto"')
    replace_text(parts[1] / "run.json", '"float32"', '"int8"')
    record = json.loads((run_merge(*parts) / "run.json").read_bytes())
    assert (record["precision"], record["arithmetic"]) == ("auto", "float32, int8")


def test_separate_task_runs_keep_separate_records(
    parts, run_cli, run_directories, run_merge
):
    for part in parts:
        fasta = run_directories / f"{part.name}.fasta"
        run_cli("structure", fasta, "-o", part, "--force", *OPTIONS)
    tasks = {
        path.name: {"structure", "localization"} & json.loads(path.read_bytes()).keys()
        for path in run_merge(*parts).glob("run*.json")
    }
    assert tasks == {
        "run.json": {"structure"},
        "run.localization.json": {"localization"},
    }


@pytest.mark.parametrize("name", ["", "localization.tsv"], ids=["directories", "files"])
@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"animal"', '"plant"', "localization.organism='plant'"),
        ('"method": "auto"', '"method": "denovo"', "localization.method='denovo'"),
        ('"tiny"', '"fast"', "model.name='fast'"),
        ('"reference_sha256": "', '"reference_sha256": "0', "reference_sha256='0"),
    ],
)
def test_different_settings_are_rejected(
    old, new, message, name, parts, get_merge_error
):
    replace_text(parts[1] / "run.json", old, new)
    assert message in get_merge_error(*(part / name for part in parts))


def test_run_record_option_is_compared(get_merge_error):
    arguments = [TEST_DATA_DIRECTORY / f"calls-{number}.tsv" for number in (1, 2)]
    for organism in ("animal", "plant"):
        arguments += ["--run-record", TABLES_DIRECTORY / f"run-{organism}.json"]
    assert "localization.organism='plant'" in get_merge_error(*arguments)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("structure.json", "(tiny)", "(fast)"),
        ("structure.netsurfp.txt", "(tiny)", "(fast)"),
        ("localization.lc3", "Organism: animal", "Organism: plant"),
    ],
)
def test_different_embedded_provenance_is_rejected(
    name, old, new, parts, get_merge_error
):
    replace_text(parts[1] / name, old, new)
    assert new in get_merge_error(*(part / name for part in parts))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("residues.tsv", "proteins.tsv"),
        ("structure.json", "localization.json"),
        ("structure.v2.csv", "structure.v3.csv"),
    ],
)
def test_different_formats_are_rejected(first, second, parts, get_merge_error):
    assert "begins differently" in get_merge_error(parts[0] / first, parts[1] / second)


def test_genome_annotation_is_rejected(get_merge_error, tmp_path):
    for name in "12":
        row = f"contig_{name}\tnsp\tCDS\t1\t99\t.\t+\t0\tID=g{name}\n"
        (tmp_path / name).write_text(f"##gff-version 3\n{row}")
    assert "genome.gff3" in get_merge_error(tmp_path / "1", tmp_path / "2")


def test_different_columns_are_rejected(parts, get_merge_error):
    paths = parts[0] / "localization.tsv", TEST_DATA_DIRECTORY / "calls-1.tsv"
    assert "only one has the column" in get_merge_error(*paths)


def test_repeated_id_in_go_files_is_rejected(get_merge_error, tmp_path):
    (tmp_path / "1").write_text("g1\tGO:0005576\n")
    (tmp_path / "2").write_text("g1\tGO:0005634\n")
    assert "repeated id" in get_merge_error(tmp_path / "1", tmp_path / "2")


def test_empty_go_file_is_merged(run_merge, tmp_path):
    (tmp_path / "empty").touch()
    merged = run_merge(tmp_path / "empty", RELEASE_OUTPUTS / "go.tsv")
    assert merged.read_bytes() == (RELEASE_OUTPUTS / "go.tsv").read_bytes()


def test_repeated_id_within_part_is_rejected(get_merge_error, tmp_path):
    (tmp_path / "part").write_text("id\tlocalization\treliability\n" + "a\tb\t1\n" * 2)
    assert "repeats the id 'a'" in get_merge_error(tmp_path / "part")


def test_part_named_twice_is_rejected(parts, get_merge_error):
    assert "named twice" in get_merge_error(parts[0], parts[0])


def test_earlier_merge_among_parts_is_rejected(parts, run_directories, get_merge_error):
    assert "duplicates the results" in get_merge_error(
        *parts, run_directories / "merged"
    )


@pytest.mark.parametrize("name", ["", "proteins.tsv"], ids=["directories", "files"])
def test_output_among_parts_is_rejected(
    name, parts, run_merge, run_cli_expecting_error
):
    paths = [part / name for part in parts]
    merged = run_merge(*paths)
    error = run_cli_expecting_error("merge", *paths, merged, "-o", merged, "--force")
    assert "would replace the input" in error


def test_run_records_are_not_merged_as_files(parts, get_merge_error):
    assert "not a text result" in get_merge_error(
        *(part / "run.json" for part in parts)
    )


@pytest.mark.parametrize("name", ["run.json", "go.tsv"])
def test_missing_file_is_rejected(name, parts, get_merge_error):
    (parts[1] / name).unlink()
    assert f"has no {name}" in get_merge_error(*parts)


@pytest.mark.parametrize("name", RELEASE_FILE_NAMES)
def test_file_truncated_within_line_is_rejected(name, get_merge_error, tmp_path):
    (tmp_path / "part").write_bytes((RELEASE_OUTPUTS / name).read_bytes()[:-4])
    assert "truncated" in get_merge_error(tmp_path / "part")


@pytest.mark.parametrize("name", ["residues.tsv", "localization.tsv", "summary.tsv"])
def test_file_truncated_at_line_end_is_rejected(name, parts, get_merge_error):
    lines = (parts[1] / name).read_bytes().splitlines(keepends=True)
    (parts[1] / name).write_bytes(b"".join(lines[:-1]))
    assert "truncated or filtered" in get_merge_error(*parts)
