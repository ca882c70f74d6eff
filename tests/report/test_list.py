"""The protein list of `report.html`, in Chromium."""

import pytest
from playwright.sync_api import expect

from nsp_runtime.report import html
from tests.report.support import (
    add_topology,
    assert_panel_shows,
    create_results,
    get_listed_ids,
    read_export,
    write_report,
)


def test_pages_list_proteins_in_input_order(sample_page, sample_results):
    first_page_ids = get_listed_ids(sample_page)
    sample_page.click("#next")
    expected = [results.protein.id for results in sample_results]
    assert first_page_ids + get_listed_ids(sample_page) == expected


def test_header_click_toggles_sort_order(sample_page):
    header = sample_page.get_by_role("button", name="Length")
    header.click()
    assert get_listed_ids(sample_page)[:2] == ["beta", "alpha"]
    header.click()
    assert get_listed_ids(sample_page)[:2] == ["p10", "p9"]


def test_search_matches_all_terms_in_any_case(sample_page):
    sample_page.fill("#search", "PROTEIN carrier")
    assert get_listed_ids(sample_page) == ["beta"]


def test_reliability_filter_includes_its_threshold(sample_page):
    sample_page.fill("#reliability-filter", "80")
    assert get_listed_ids(sample_page) == ["alpha", "beta"]


@pytest.mark.parametrize(
    ("option", "expected_ids"),
    [
        ("mitochondrion", ["alpha"]),
        ("mitochondrion or its membrane", ["alpha", "beta"]),
    ],
)
def test_location_filter(sample_page, option, expected_ids):
    sample_page.select_option("#location-filter", option)
    assert get_listed_ids(sample_page) == expected_ids


def test_localization_and_reliability_are_visible_at_700_pixels(open_report, tmp_path):
    results = create_results(
        "lcl|NC_000913.3_prot_NP_414542.1_1" * 3,
        35_000,
        "long description " * 20,
        localization="endoplasmic reticulum membrane",
        flags=("partial", "low_complexity"),
        locations=("endoplasmic reticulum", "lysosome/vacuole", "plasma membrane"),
        membrane_association="transmembrane",
    )
    results = add_topology(results, "S" * 20 + "O" * 34_980, "lipoprotein")
    page = open_report(write_report(tmp_path, [results]))
    page.set_viewport_size({"width": 700, "height": 800})
    page.locator("#list td.id").scroll_into_view_if_needed()
    for column in ("localization", "reliability"):
        expect(page.locator(f"#list td.{column}")).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") <= 700


def test_panel_and_exports_follow_search(sample_page, sample_results):
    sample_page.fill("#search", "transcription")
    assert_panel_shows(sample_page, "gamma")
    assert read_export(sample_page, "one", "FASTA") == sample_results[2].protein.fasta
    assert read_export(sample_page, "all", "FASTA") == sample_results[2].protein.fasta


def test_search_prefers_exact_id(sample_page):
    sample_page.fill("#search", "p1")
    assert get_listed_ids(sample_page) == ["sp|P1|δ&#%+", "p10", "p1"]
    assert_panel_shows(sample_page, "p1")


def test_panel_is_hidden_while_nothing_matches(sample_page):
    sample_page.fill("#search", "absent")
    expect(sample_page.locator("#range")).to_have_text("No protein matches.")
    expect(sample_page.locator("#protein")).to_be_hidden()
    expect(sample_page.locator("#export-all button").first).to_be_disabled()
    sample_page.fill("#search", "")
    expect(sample_page.locator("#view path").first).to_be_attached()
    expect(sample_page.locator("#protein")).to_be_visible()


def test_enter_in_search_focuses_the_match(sample_page, sample_results):
    sample_page.locator("#search").press_sequentially("gam")
    sample_page.keyboard.press("Enter")
    expect(sample_page.locator("#scroller")).to_be_focused()
    expect(sample_page.locator("#scroller")).to_be_in_viewport()
    first_letter = sample_results[2].protein.sequence[0]
    expect(sample_page.locator("#readout strong")).to_have_text(f"{first_letter} 1")


def test_arrow_keys_move_from_search_through_rows(sample_page):
    sample_page.focus("#search")
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        sample_page.keyboard.press(key)
    assert_panel_shows(sample_page, "beta")


def test_exports_follow_list_order_across_blocks(open_report, tmp_path, monkeypatch):
    monkeypatch.setattr(html, "_BLOCK_RESIDUE_COUNT", 50)
    results = [create_results(f"p{length}", length) for length in (30, 60, 20, 50, 40)]
    page = open_report(write_report(tmp_path, results))
    page.get_by_role("button", name="Length").click()
    proteins = sorted((r.protein for r in results), key=lambda p: -len(p.sequence))
    assert read_export(page, "all", "FASTA") == "".join(p.fasta for p in proteins)
    table_lines = read_export(page, "all", "Table").splitlines()[1:]
    assert [line.split("\t")[0] for line in table_lines] == [p.id for p in proteins]
    residue_lines = read_export(page, "all", "Residues").splitlines()[1:]
    letters = "".join(line.split("\t")[2] for line in residue_lines)
    assert letters == "".join(p.sequence for p in proteins)


@pytest.mark.parametrize(
    ("limit", "value"), [("MAX_RESIDUES", 120), ("MAX_PROTEINS", 2)]
)
def test_list_is_truncated_at_limit(open_report, tmp_path, monkeypatch, limit, value):
    monkeypatch.setattr(html, limit, value)
    results = [create_results(f"p{index}", 60) for index in range(5)]
    page = open_report(write_report(tmp_path, results))
    assert get_listed_ids(page) == ["p0", "p1"]
    expect(page.locator("#subset")).to_contain_text("first 2 of 5 proteins")
    expect(page.locator("#subtitle")).to_contain_text("5 proteins · 300 residues")
