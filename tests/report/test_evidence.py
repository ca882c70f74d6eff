"""Evidence, flags, notices and user-supplied text in both reports."""

import io
from xml.etree import ElementTree

import pandas as pd
import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

from nsp_runtime.localization.labels import ORGANISMS, UNKNOWN, get_extended_classes
from nsp_runtime.localization.prediction import PathStep
from nsp_runtime.report import html, pdf
from nsp_runtime.report.cell_diagram import draw_cell
from nsp_runtime.report.evidence import FLAG_EXPLANATIONS, get_uniprot_url
from nsp_runtime.sequences.records import Notice
from tests.report.support import (
    EN_DASH,
    assert_panel_shows,
    create_hit,
    create_results,
    download_export,
    read_export,
    write_report,
)

UNIPROT_URL = "https://www.uniprot.org/uniprotkb/P0A7V8/entry"
FLAGS = ("partial", "short", "low_complexity", "terminus_missing", "random_like")


def create_homology_results(hit_id):
    hit = create_hit(hit_id)
    return create_results("query", localization="cytoplasm", source="homology", hit=hit)


def test_bacterial_decision_path_has_no_negated_class(render_text):
    results = create_results(
        "query",
        localization="cytoplasm",
        denovo_localization="cytoplasm",
        path=[PathStep("cytoplasm", "not cytoplasm", 0.93)],
    )
    text = render_text(results, organism="gram-negative")
    assert "1. cytoplasm, rather than cell envelope or secreted" in text
    assert "93%" in text
    assert "not cytoplasm" not in text


def test_coverage_is_explained(render_text):
    text = render_text(create_homology_results("P0A7V8"))
    assert "13.3%: the aligned part of this protein or of the homolog" in text
    assert f"Residues 11{EN_DASH}18 of this protein's 60 are aligned" in text


def test_only_present_flags_are_explained(render_text):
    text = render_text(create_results("query", localization="nucleus", flags=FLAGS[1:]))
    is_explained = [FLAG_EXPLANATIONS[flag] in text for flag in FLAGS]
    assert is_explained == [False, True, True, True, True]


def test_flags_are_explained_without_localization(render_text):
    assert FLAG_EXPLANATIONS["short"] in render_text(create_results("peptide", 10))


def test_notices_are_listed_as_text_up_to_limit(render_text, monkeypatch):
    for module in (html, pdf):
        monkeypatch.setattr(module, "MAX_NOTICES", 2)
    notices = [Notice(f'"<b>{line}', line, "skipped", "empty") for line in (1, 2, 3)]
    text = render_text(create_results("query"), notices=notices)
    assert "3 notices about the input (the first 2 are listed" in text
    assert '"<b>2 (line 2), skipped: empty' in text
    assert "line 3" not in text


def test_notices_are_omitted_without_any(render_text):
    assert "notice" not in render_text(create_results("query"))


@pytest.mark.parametrize(
    ("hit_id", "accession"),
    [
        ("P12345", "P12345"),
        ("P12345-2", "P12345"),
        ("A0A023GPI8", "A0A023GPI8"),
        ("sp|Q9UT92|NAME_SCHPO", "Q9UT92"),
        ("gi|1|sp|O30089.1|NAME", "O30089"),
        ("UniRef90_P12345", "P12345"),
        ("gi|12229945", None),
        ("NP_414542.1", None),
        ("P123456", None),
        ("contig_P12345", None),
    ],
)
def test_uniprot_url(hit_id, accession):
    expected = f"https://www.uniprot.org/uniprotkb/{accession}/entry"
    assert get_uniprot_url(hit_id) == (expected if accession else "")


@pytest.mark.parametrize(
    ("hit_id", "expected_urls"), [("sp|P0A7V8|RS4", [UNIPROT_URL]), ("<a>gi|1", [])]
)
def test_hit_links_to_uniprot(open_report, tmp_path, hit_id, expected_urls):
    results = [create_homology_results(hit_id)]
    page = open_report(write_report(tmp_path, results))
    expect(page.locator("#evidence")).to_contain_text(hit_id)
    html_urls = [link.get_attribute("href") for link in page.locator("a").all()]
    assert html_urls == expected_urls
    pdf_pages = PdfReader(write_report(tmp_path, results, "pdf")).pages
    annotations = [a for p in pdf_pages for a in p.annotations or []]
    assert [a.get_object()["/A"]["/URI"] for a in annotations] == expected_urls


def test_alignment_opens_on_click(open_report, tmp_path):
    page = open_report(write_report(tmp_path, [create_homology_results("P0A7V8")]))
    expect(page.locator("#alignment pre")).to_be_hidden()
    page.click("#alignment summary")
    assert page.inner_text("#alignment pre").splitlines() == [
        "query     11 ACDE-FGHI 18",
        "             |||| ||| ",
        "hit        3 ACDEKFGHV 11",
    ]


def test_markup_in_header_stays_text(open_report, tmp_path):
    results = create_results("<b>x</b>", description="</script><i>y")
    page = open_report(write_report(tmp_path, [results]))
    assert_panel_shows(page, "<b>x</b>")
    expect(page.locator("#protein-description")).to_have_text("</script><i>y")
    assert page.locator("b, i").count() == 0
    figure = download_export(page, "one", "SVG")
    assert figure.suggested_filename == "_b_x_b_.svg"
    assert "<b>x</b>" in [*ElementTree.parse(figure.path()).getroot().itertext()]


def test_only_table_export_escapes_formulas_and_quotes(open_report, tmp_path):
    results = create_results('"a,b', description='=SUM(A1) 5" long')
    page = open_report(write_report(tmp_path, [results]))
    table = pd.read_csv(io.StringIO(read_export(page, "all", "Table")), sep="\t")
    assert [*table.loc[0, ["id", "description"]]] == ['"a,b', '_=SUM(A1) 5" long']
    assert read_export(page, "one", "FASTA").startswith('>"a,b =SUM(A1) 5" long\n')


def test_page_without_structure_hides_viewer(open_report, tmp_path):
    results = create_results("query", localization=UNKNOWN, reliability=0)
    page = open_report(write_report(tmp_path, [results._replace(structure=None)]))
    expect(page.locator("#predicted-class")).to_have_text(UNKNOWN)
    expect(page.locator("#structure")).to_be_hidden()
    assert "unknown, reliability 0 of 100" in read_export(page, "one", "SVG")


@pytest.mark.parametrize("organism", ORGANISMS)
def test_classes_have_distinct_cell_diagrams(organism):
    names = (UNKNOWN, *get_extended_classes(organism))
    diagrams = {tuple(draw_cell(organism, [name]).shapes) for name in names}
    assert len(diagrams) == len(names)
