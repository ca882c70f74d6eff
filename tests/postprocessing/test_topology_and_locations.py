"""`nsp extract`, `compare` and `merge` on results with topology and locations."""

import shutil

import pytest

from tests.postprocessing.support import (
    RELEASE_OUTPUTS,
    RESAVE_FUNCTIONS,
    read_records,
    resave_for_windows,
)
from tests.support import read_table
from tests.writers.support import BARREL_LABELS, create_results, write_format

RESULTS = [
    create_results(
        "receptor",
        localization="plasma membrane",
        locations=("plasma membrane", "secreted"),
        reliability=79,
    ),
    create_results("barrel", BARREL_LABELS, localization="mitochondrion membrane"),
    create_results(
        "hormone",
        "S" * 20 + "O" * 9,
        localization="secreted",
        locations=("secreted", "lysosome/vacuole"),
        reliability=80,
    ),
]
FORMAT_NAMES = {
    "residues.tsv": "tsv",
    "proteins.tsv": "tsv",
    "summary.tsv": "tsv",
    "regions.gff3": "gff3",
    "topology.gff3": "tmhmm",
    "localization.deeploc.csv": "deeploc",
}


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    return write_format(tmp_path_factory.mktemp("results"), "tsv", RESULTS)


@pytest.fixture
def write_output(run_cli, tmp_path):
    def run_command(*arguments):
        run_cli(*arguments, "-o", tmp_path / "out", "--force")
        return tmp_path / "out"

    return run_command


@pytest.fixture
def get_error(run_cli_expecting_error, tmp_path):
    return lambda *arguments: run_cli_expecting_error(*arguments, "-o", tmp_path / "x")


@pytest.fixture
def extract_ids(write_output, directory):
    def run_command(*options, source=directory / "residues.tsv"):
        records = read_records(write_output("extract", source, *options))
        return [header.split()[0] for header, _ in records]

    return run_command


def write_file(directory, name, all_results):
    return write_format(directory, FORMAT_NAMES[name], all_results) / name


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("mature", "receptor:21-86 barrel:21-60 hormone:21-29"),
        ("transmembrane", "receptor:51-71 barrel:26-33 barrel:46-54"),
        ("transmembrane --min-length 9", "receptor:51-71 barrel:46-54"),
        ("outside", "receptor:21-50 barrel:34-45"),
        ("outside,exposed", "receptor:21-30 receptor:41-50"),
        ("exposed --region outside --max-gap 10", "receptor:21-50"),
        ("outside,buried --cutoff 0.7", "receptor:21-50 barrel:34-45"),
    ],
)
def test_topology_regions_match_labels(options, expected, extract_ids):
    assert extract_ids("--region", *options.split()) == expected.split()


@pytest.mark.parametrize("region", ["helix", "disordered", "exposed", "buried"])
def test_regions_exclude_signal_peptide(region, extract_ids):
    ids = extract_ids("--region", region, "--min-length", 1)
    starts = {int(name.split(":")[1].split("-")[0]) for name in ids}
    assert min(starts) == (31 if region == "buried" else 21)


def test_combined_region_record_has_name_and_subsequence(write_output, directory):
    path = write_output(
        "extract", directory / "residues.tsv", "--region", "Outside, exposed"
    )
    sequence = RESULTS[0]["structure"].protein.sequence
    assert read_records(path)[0] == ("receptor:21-30 outside,exposed", sequence[20:30])


def test_cutoff_for_two_quantities_is_rejected(get_error, directory):
    options = "--region", "exposed,ordered", "--cutoff", 0.3
    error = get_error("extract", directory / "residues.tsv", *options)
    assert "--cutoff 0.3 is ambiguous" in error


@pytest.mark.parametrize("region", ["mature", "transmembrane", "exposed,outside"])
def test_topology_region_of_release_table_is_rejected(region, get_error):
    error = get_error("extract", RELEASE_OUTPUTS / "residues.tsv", "--region", region)
    assert "needs the column 'topology'" in error


@pytest.mark.parametrize("resave", [shutil.copyfile, *RESAVE_FUNCTIONS])
def test_topology_region_of_empty_column_is_rejected(resave, get_error, tmp_path):
    path = write_file(tmp_path, "residues.tsv", [create_results(has_topology=False)])
    resave(path, tmp_path / "table")
    error = get_error("extract", tmp_path / "table", "--region", "mature")
    assert "missing or empty for p" in error


def test_empty_topology_column_allows_other_regions(extract_ids, tmp_path):
    path = write_file(tmp_path, "residues.tsv", [create_results(has_topology=False)])
    assert extract_ids("--region", "helix", source=path) == ["p:1-86"]


@pytest.mark.parametrize("name", ["localization.tsv", "summary.tsv"])
@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--location", "secreted"], ["receptor", "hormone"]),
        (["--location", "secreted", "--min-reliability", 80], ["hormone"]),
        (["--min-reliability", 80], ["barrel", "hormone"]),
        (["--location", "mitochondrion membrane"], ["barrel"]),
        (["--location", "mitochondrion,lysosome/vacuole"], ["barrel", "hormone"]),
        (["--location", "cell wall"], []),
    ],
)
def test_location_and_reliability_select_proteins(
    options, expected, name, extract_ids, directory
):
    assert extract_ids("--only", directory / name, *options) == expected


@pytest.mark.parametrize("resave", RESAVE_FUNCTIONS)
def test_resaved_table_selects_regions(resave, extract_ids, directory, tmp_path):
    resave(directory / "summary.tsv", tmp_path / "table")
    options = "--only", tmp_path / "table", "--location", "secreted"
    assert extract_ids(*options, "--region", "transmembrane") == ["receptor:51-71"]


def test_release_table_selects_by_class(extract_ids):
    table = RELEASE_OUTPUTS / "localization.tsv"
    rows = read_table(table)
    expected = [row["id"] for row in rows if row["localization"] == "secreted"]
    options = "--only", table, "--location", "secreted"
    assert extract_ids(*options, source=RELEASE_OUTPUTS / "residues.tsv") == expected
    assert expected


def test_location_requires_table(get_error, directory):
    error = get_error("extract", directory / "residues.tsv", "--location", "secreted")
    assert "require --only" in error


def test_location_requires_localization_columns(get_error, directory):
    options = "--only", directory / "proteins.tsv", "--location", "secreted"
    error = get_error("extract", directory / "residues.tsv", *options)
    assert "no column 'localization'" in error


@pytest.mark.parametrize("name", ["localization.tsv", "summary.tsv"])
def test_compare_counts_further_locations_separately(name, write_output, directory):
    rows = read_table(write_output("compare", directory / name, "--percent"))
    assert [list(row.values()) for row in rows] == [
        ["secreted", "33.33"],
        ["plasma membrane", "33.33"],
        ["mitochondrion membrane", "33.33"],
        ["also secreted", "33.33"],
        ["also lysosome/vacuole", "33.33"],
    ]


def test_compare_omits_locations_of_unreliable_proteins(write_output, directory):
    path = write_output("compare", directory / "summary.tsv", "--min-reliability", 80)
    assert "also secreted" not in [row["localization"] for row in read_table(path)]


def test_compare_counts_cell_wall(write_output, tmp_path):
    (tmp_path / "table").write_text("localization\treliability\ncell wall\t90\n")
    (row,) = read_table(write_output("compare", tmp_path / "table"))
    assert list(row.values()) == ["cell wall", "1"]


def test_invalid_location_is_rejected(get_error, tmp_path):
    text = "localization\treliability\tlocations\nnucleus\t90\tnucleus,cytoplasm\n"
    (tmp_path / "table").write_text(text)
    assert "line 2: invalid locations" in get_error("compare", tmp_path / "table")


@pytest.mark.parametrize("name", FORMAT_NAMES)
def test_merged_files_equal_file_of_all_proteins(name, write_output, tmp_path):
    first, second = create_results('a,"b', "I" * 9), create_results('a,"b', "O" * 7)
    renamed = create_results('a,"b_2', "O" * 7)
    paths = [
        write_file(tmp_path / "1", name, [first, *RESULTS[:2]]),
        write_file(tmp_path / "2", name, [RESULTS[2], second]),
    ]
    expected = write_file(tmp_path / "all", name, [first, *RESULTS, renamed])
    assert write_output("merge", *paths).read_bytes() == expected.read_bytes()


@pytest.mark.parametrize("name", FORMAT_NAMES)
def test_merge_removes_bom_and_crlf(name, write_output, tmp_path):
    path = write_file(tmp_path, name, RESULTS)
    resave_for_windows(path, tmp_path / "part")
    assert write_output("merge", tmp_path / "part").read_bytes() == path.read_bytes()


@pytest.mark.parametrize("name", ["residues.tsv", "proteins.tsv", "summary.tsv"])
@pytest.mark.parametrize("resave", RESAVE_FUNCTIONS)
def test_merge_restores_empty_fields(resave, name, write_output, tmp_path):
    path = write_file(tmp_path, name, [*RESULTS, create_results(has_topology=False)])
    resave(path, tmp_path / "part")
    assert write_output("merge", tmp_path / "part").read_bytes() == path.read_bytes()


@pytest.mark.parametrize(
    "names", [("regions.gff3", "topology.gff3"), ("proteins.tsv", "summary.tsv")]
)
def test_similar_formats_are_not_merged(names, get_error, tmp_path):
    paths = [write_file(tmp_path / name, name, RESULTS) for name in names]
    assert f"are {names[1]} and {names[0]}" in get_error("merge", *paths)


def test_tmhmm_file_without_last_region_is_rejected(get_error, tmp_path):
    path = write_file(tmp_path, "topology.gff3", RESULTS)
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:-1]))
    assert "length 29, but its regions end at 20" in get_error("merge", path)
