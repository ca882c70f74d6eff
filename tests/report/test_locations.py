"""Multi-label localization and the cell wall in both reports."""

import pytest
from playwright.sync_api import expect

from nsp_runtime.localization.compartments import COMPARTMENTS
from nsp_runtime.localization.prediction import PathStep
from nsp_runtime.report.cell_diagram import draw_cell
from nsp_runtime.report.evidence import get_location_classes
from tests.report.support import (
    click_protein,
    create_results,
    get_listed_ids,
    read_export,
    write_report,
)

DUAL = create_results(
    "dual",
    localization="golgi apparatus membrane",
    locations=("lysosome/vacuole", "golgi apparatus"),
    location_probabilities={"golgi apparatus": 0.61, "lysosome/vacuole": 0.72},
    membrane_association="transmembrane",
)
SINGLE = create_results(
    "single",
    localization="vacuole",
    locations=("lysosome/vacuole",),
    membrane_association="soluble",
)
SINGLE_LABEL = create_results("single-label", localization="nucleus")


@pytest.fixture
def locations_page(open_report, tmp_path):
    return open_report(write_report(tmp_path, [DUAL, SINGLE, SINGLE_LABEL]))


def test_other_locations_and_association_are_described(render_text):
    text = render_text(DUAL)
    assert "Also in lysosome/vacuole Membrane association transmembrane" in text
    probabilities = text.partition("each predicted independently")[2]
    assert probabilities.index("72%") < probabilities.index("61%")


def test_single_label_prediction_has_no_multi_label_text(render_text):
    text = render_text(SINGLE_LABEL)
    for phrase in ("Also in", "association", "independently", "other location"):
        assert phrase not in text


def test_list_has_other_locations_below_primary_class(locations_page):
    cells = locations_page.locator("#list td.localization").all_inner_texts()
    expected = "golgi apparatus membrane\nalso lysosome/vacuole"
    assert cells == [expected, "vacuole", "nucleus"]


@pytest.mark.parametrize(
    ("selector", "option", "expected_ids"),
    [
        ("#location-filter", "vacuole", ["dual", "single"]),
        ("#association-filter", "soluble", ["single"]),
    ],
)
def test_filter(locations_page, selector, option, expected_ids):
    locations_page.select_option(selector, option)
    assert get_listed_ids(locations_page) == expected_ids


def test_search_matches_other_locations(locations_page):
    locations_page.fill("#search", "lysosome")
    assert get_listed_ids(locations_page) == ["dual"]


def test_table_export_has_locations(locations_page):
    header, row, *_ = read_export(locations_page, "all", "Table").splitlines()
    assert header.endswith("\tlocations\tmembrane_association")
    assert row.endswith("\tlysosome/vacuole;golgi apparatus\ttransmembrane")


def test_diagram_emphasizes_every_location(locations_page):
    labels = locations_page.locator('#cell text[font-weight="600"]')
    expect(labels).to_have_text(["Golgi", "vacuole"])


def test_diagram_distinguishes_primary_class():
    classes = ["nucleus", "cytoplasm"]
    assert (
        draw_cell("animal", classes).shapes != draw_cell("animal", classes[::-1]).shapes
    )


def test_every_compartment_has_distinct_diagram():
    diagrams = set()
    for location in COMPARTMENTS:
        results = create_results("query", localization="nucleus", locations=(location,))
        cell = draw_cell("plant", get_location_classes(results.localization))
        diagrams.add(frozenset(label.text for label in cell.labels if label.is_bold))
    assert len(diagrams) == len(COMPARTMENTS)


def test_decision_path_to_cell_wall(render_text):
    results = create_results(
        "query",
        localization="cell wall",
        denovo_localization="cell wall",
        path=[
            PathStep("outside the cell", "inner membrane", 0.9),
            PathStep("cell surface", "secreted", 0.8),
        ],
    )
    text = render_text(results, organism="gram-positive")
    assert "1. cell surface or secreted, rather than inner membrane" in text
    assert "2. cell surface (cell wall or fimbrium), rather than secreted" in text


def test_protein_organism_overrides_run_organism(render_text):
    results = create_results("query", localization="cytoplasm", organism="archaea")
    text = render_text(results, organism="animal")
    assert "Organism archaea" in text
    assert "S-layer" in text
    assert "Golgi" not in text


def test_diagram_follows_each_organism(open_report, tmp_path):
    results = [
        create_results(str(organism), localization="cytoplasm", organism=organism)
        for organism in (None, "archaea")
    ]
    page = open_report(write_report(tmp_path, results, organism="animal"))
    expect(page.locator("#subtitle")).to_contain_text("organism: animal, archaea")
    expect(page.locator("#cell")).to_contain_text("Golgi")
    click_protein(page, "archaea")
    expect(page.locator("#cell")).to_contain_text("S-layer")
