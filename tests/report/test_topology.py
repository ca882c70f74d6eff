"""Topology in both reports."""

import io
import re
from xml.etree import ElementTree

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

from nsp_runtime.report.summary import Summary
from nsp_runtime.report.svg import COLORS
from nsp_runtime.report.track_figures import draw_track_figures
from nsp_runtime.tasks.writer import RunMetadata
from tests.report.support import (
    EN_DASH,
    add_topology,
    create_results,
    get_listed_ids,
    go_to,
    read_export,
    write_report,
)

RECEPTOR_LABELS = "S" * 15 + "O" * 10 + "M" * 20 + "I" * 15
BARREL_LABELS = "S" * 20 + "I" * 5 + "B" * 9 + "O" * 12 + "B" * 9 + "I" * 5


def create_topology_results(protein_id, labels, *args):
    return add_topology(create_results(protein_id, len(labels)), labels, *args)


RECEPTOR = create_topology_results("receptor", RECEPTOR_LABELS, "sec")
BARREL = create_topology_results("barrel", BARREL_LABELS, "lipoprotein")
ANCHORED = create_topology_results("anchored", "S" * 20 + "O" * 40, "sec", True)
SOLUBLE = create_topology_results("soluble", "I" * 60)
ALL_RESULTS = [RECEPTOR, BARREL, ANCHORED, SOLUBLE]


@pytest.fixture
def topology_page(open_report, tmp_path):
    return open_report(write_report(tmp_path, ALL_RESULTS))


def read_table_export(page, label):
    text = io.StringIO(read_export(page, "all", label))
    return pd.read_csv(text, sep="\t", dtype=str, keep_default_na=False)


def get_bounding_box(page, color):
    path = page.locator(f'#view path[fill="{COLORS[color]}"]')
    return path.evaluate("(path) => DOMRect.fromRect(path.getBBox()).toJSON()")


def test_cleavage_site_and_helices_are_described(render_text):
    sequence, text = RECEPTOR.protein.sequence, render_text(RECEPTOR)
    motif = f"{sequence[12:15]}|{sequence[15:17]}"
    assert f"Sec type, cleaved between residues 15 and 16 ({motif})" in text
    assert f"Membrane helices 1 (26{EN_DASH}45)" in text
    assert "GPI anchor" not in text


def test_strands_are_described(render_text):
    assert f"strands 2 (26{EN_DASH}34, 47{EN_DASH}55)" in render_text(BARREL)


def test_gpi_anchor_is_described(render_text):
    assert "Membrane segments none GPI anchor yes" in render_text(ANCHORED)


def test_topology_is_omitted_without_head(render_text):
    text = render_text(create_results("query")).lower()
    assert re.findall("topology|signal|membrane", text) == []


def test_track_has_segments_at_their_residues(topology_page):
    go_to(topology_page, "1-60")
    scale = topology_page.locator("#view").bounding_box()["width"] / 60
    expected_intervals = {
        "signal-peptide": (0, 15),
        "outside": (15, 25),
        "membrane-helix": (25, 45),
        "inside": (45, 60),
    }
    for color, expected in expected_intervals.items():
        box = get_bounding_box(topology_page, color)
        actual = box["left"] / scale, box["right"] / scale
        assert actual == pytest.approx(expected, abs=0.1)


def test_helix_spans_from_outside_to_inside(topology_page):
    helix, outside, inside = (
        get_bounding_box(topology_page, color)
        for color in ("membrane-helix", "outside", "inside")
    )
    assert outside["bottom"] < inside["top"]
    expected = pytest.approx((helix["top"], helix["bottom"]), abs=0.1)
    assert (outside["top"], inside["bottom"]) == expected


def test_pdf_track_has_segment_widths_in_proportion():
    _, row = draw_track_figures(BARREL.structure)
    paths = [*ElementTree.fromstring(row.to_svg())]
    widths = [
        float(re.search(r"h([\d.]+)", path.get("d"))[1])
        for color in ("signal-peptide", "membrane-strand", "inside", "outside")
        for path in paths
        if path.get("fill") == COLORS[color]
    ]
    residue_counts = [20 * width / widths[0] for width in widths]
    assert residue_counts == pytest.approx([20, 9, 9, 5, 5, 12])


@given(st.integers(10, 50))
def test_disorder_profile_is_flat_only_in_signal_peptide(site):
    results = create_topology_results("query", "S" * site + "O" * (60 - site), "sec")
    results.structure.disorder[:] = 0.9
    _, row = draw_track_figures(results.structure)
    (profile,) = (shape for shape in row.shapes if COLORS["disordered"] in shape)
    *ys, baseline = re.findall(r"V([\d.]+)", profile)
    assert [y == baseline for y in ys] == [True] * site + [False] * (60 - site)


def test_readout_has_topology(topology_page):
    go_to(topology_page, "26")
    expect(topology_page.locator("#readout")).to_contain_text(
        "membrane helix signal 2% membrane 90%"
    )


def test_residue_export_has_topology(topology_page):
    table = read_table_export(topology_page, "Residues")
    assert "".join(table.topology) == "".join(r.structure.topology for r in ALL_RESULTS)
    assert [*table.p_signal[14:16]] == ["0.9", "0.02"]
    assert [*table.p_membrane[24:26]] == ["0.02", "0.9"]


def test_table_export_has_topology_columns(topology_page):
    table = read_table_export(topology_page, "Table")
    assert table.loc[:, "signal_peptide":].to_dict("list") == {
        "signal_peptide": ["sec", "lipoprotein", "sec", "none"],
        "cleavage_site": ["15", "20", "20", ""],
        "tm_helix_count": ["1", "0", "0", "0"],
        "tm_strand_count": ["0", "2", "0", "0"],
        "gpi_anchor": ["no", "no", "yes", "no"],
    }


def test_figure_export_has_topology(topology_page):
    figure = read_export(topology_page, "one", "SVG")
    assert "Topology: 1 TM helix, Sec signal" in figure
    # One path is the legend's, and the other the track's.
    assert figure.count(COLORS["signal-peptide"]) == 2


def test_list_summarizes_topology(topology_page):
    assert topology_page.locator("#list td.topology").all_text_contents() == [
        "1 TM helix, Sec signal",
        "2 TM strands, lipoprotein signal",
        "Sec signal, GPI",
        "",
    ]


def test_topology_filter(topology_page):
    ids_by_option = {}
    for option in topology_page.locator("#topology-filter option").all_inner_texts():
        topology_page.select_option("#topology-filter", label=option)
        ids_by_option[option] = get_listed_ids(topology_page)
    assert ids_by_option == {
        "Any topology": ["receptor", "barrel", "anchored", "soluble"],
        "signal peptide": ["receptor", "barrel", "anchored"],
        "lipoprotein signal": ["barrel"],
        "membrane helices": ["receptor"],
        "membrane strands": ["barrel"],
        "GPI anchor": ["anchored"],
        "no signal or TM": ["soluble"],
    }


def test_summary_counts_proteins_by_feature():
    summary = Summary(RunMetadata("nsp"))
    for results in (RECEPTOR, ANCHORED, SOLUBLE):
        summary.add_protein(results)
    (chart,) = (chart for chart in summary.draw_charts() if "topology" in chart.title)
    texts = [label.text for label in chart.labels]
    assert dict(zip(texts[::2], texts[1::2], strict=True)) == {
        "signal peptide": "2",
        "membrane helices": "1",
        "GPI anchor": "1",
        "no signal or TM": "1",
    }
