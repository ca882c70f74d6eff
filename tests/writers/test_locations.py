"""Multiple locations in DeepLoc's format, in `go.tsv` and in `summary.tsv`."""

import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nsp_runtime import InputError
from nsp_runtime.localization.compartments import COMPARTMENTS
from tests.support import read_table
from tests.writers.support import create_results, write_format

DEEPLOC_HEADER = (
    "Protein_ID,Localizations,Signals,Cytoplasm,Nucleus,Extracellular,Cell membrane,"
    "Mitochondrion,Plastid,Endoplasmic reticulum,Lysosome/Vacuole,Golgi apparatus,"
    "Peroxisome"
)
DEEPLOC_NAMES = DEEPLOC_HEADER.split(",")[3:]
# From IsoformSwitchAnalyzeR's analyzeDeepLoc2, in column order.
IMPORTER_THRESHOLDS = [
    0.4695,
    0.5275,
    0.6464,
    0.5237,
    0.6373,
    0.6586,
    0.6278,
    0.5648,
    0.6678,
    0.7168,
]


def write_deeploc_row(directory, organism="plant", **fields):
    write_format(directory, "deeploc", [create_results(**fields)], organism)
    with (directory / "localization.deeploc.csv").open() as file:
        (row,) = csv.DictReader(file)
    return row


def apply_importer_thresholds(row):
    thresholds = zip(DEEPLOC_NAMES, IMPORTER_THRESHOLDS, strict=True)
    return {name for name, threshold in thresholds if float(row[name]) >= threshold}


def test_deeploc_header_is_exact(tmp_path):
    assert ",".join(write_deeploc_row(tmp_path)) == DEEPLOC_HEADER


@given(
    locations=st.lists(st.sampled_from(list(COMPARTMENTS)), min_size=1, unique=True),
    probabilities=st.fixed_dictionaries(dict.fromkeys(COMPARTMENTS, st.floats(0, 1))),
)
def test_importer_thresholds_reproduce_locations(
    locations, probabilities, tmp_path_factory
):
    row = write_deeploc_row(
        tmp_path_factory.mktemp("deeploc"),
        locations=tuple(locations),
        location_probabilities=probabilities,
    )
    expected = [COMPARTMENTS[name].deeploc_name for name in locations]
    assert row["Localizations"].split("|") == expected
    assert apply_importer_thresholds(row) == set(expected)


def test_deeploc_probabilities_move_only_across_thresholds(tmp_path):
    probabilities = {
        "nucleus": 0.9,
        "peroxisome": 0.5,
        "cytoplasm": 0.6,
        "plastid": 0.3,
    }
    row = write_deeploc_row(
        tmp_path,
        locations=("nucleus", "peroxisome"),
        location_probabilities=probabilities,
    )
    names = "Nucleus", "Peroxisome", "Cytoplasm", "Plastid"
    assert [row[name] for name in names] == ["0.9000", "0.7169", "0.4694", "0.3000"]


def test_single_label_classes_are_summed_by_compartment(tmp_path):
    row = write_deeploc_row(
        tmp_path,
        localization="vacuole membrane",
        probabilities={"vacuole membrane": 0.5, "vacuole": 0.3, "nucleus": 0.2},
    )
    names = "Localizations", "Lysosome/Vacuole", "Nucleus"
    assert [row[name] for name in names] == ["Lysosome/Vacuole", "0.8000", "0.2000"]


def test_reliability_replaces_absent_probabilities(tmp_path):
    assert write_deeploc_row(tmp_path, reliability=85)["Nucleus"] == "0.8500"


def test_unknown_class_has_no_deeploc_location(tmp_path):
    row = write_deeploc_row(tmp_path, localization="unknown", reliability=0)
    assert (row["Localizations"], apply_importer_thresholds(row)) == ("", set())


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, "Signal peptide|Transmembrane domain"),
        ({"labels": "SSSOOO", "gpi_anchor": True}, "Signal peptide|GPI-anchor"),
        ({"labels": "III"}, ""),
        ({"has_topology": False}, ""),
    ],
)
def test_deeploc_signals_follow_topology(fields, expected, tmp_path):
    assert write_deeploc_row(tmp_path, **fields)["Signals"] == expected


def test_deeploc_id_is_quoted(tmp_path):
    assert write_deeploc_row(tmp_path, protein_id='a,"b')["Protein_ID"] == 'a,"b'


def test_deeploc_rejects_prokaryotic_run_before_first_protein(tmp_path):
    with pytest.raises(InputError, match="--organism is 'archaea'"):
        write_format(tmp_path, "deeploc", [], "archaea")


def test_deeploc_rejects_prokaryotic_protein(tmp_path):
    probabilities = {"cytoplasm": 0.9, "cell wall": 0.1}
    with pytest.raises(InputError, match="organism of p has 'cell wall'"):
        write_deeploc_row(
            tmp_path, localization="cytoplasm", location_probabilities=probabilities
        )


def test_go_file_has_every_location(tmp_path):
    results = create_results(locations=("nucleus", "cytoplasm"))
    path = write_format(tmp_path, "go", [results]) / "go.tsv"
    assert path.read_text() == "p\tGO:0005634\np\tGO:0005737\n"


def test_summary_joins_protein_and_localization_rows(tmp_path):
    results = create_results(
        locations=("nucleus", "cytoplasm"),
        membrane_association="transmembrane",
        flags=("terminus_missing",),
    )
    write_format(tmp_path, "tsv", [results])
    (summary,), (protein,), (localization,) = (
        read_table(tmp_path / f"{name}.tsv")
        for name in ("summary", "proteins", "localization")
    )
    assert summary.items() <= (protein | localization).items()
    assert (tmp_path / "summary.tsv").read_text().split("\n")[0].split("\t") == [
        *protein,
        "localization",
        "reliability",
        "source",
        "go_ids",
        "go_terms",
        "hit",
        "locations",
        "membrane_association",
    ]
