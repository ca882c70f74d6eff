"""The track viewer and the figure exports of `report.html`, in Chromium."""

import re
from xml.etree import ElementTree

import pytest
from PIL import Image, ImageColor
from playwright.sync_api import expect

from nsp_runtime.report.svg import COLORS
from tests.report.support import (
    EN_DASH,
    create_results,
    download_export,
    go_to,
    write_report,
)


@pytest.fixture
def long_page(open_report, sample_path):
    return open_report(sample_path, "#protein=beta")


@pytest.fixture
def long_structure(sample_results):
    return sample_results[1].structure


def get_visible_range(page):
    numbers = re.findall(r"\d+", page.inner_text("#window").replace(",", ""))
    return int(numbers[0]), int(numbers[1])


def read_figure_letters(page):
    root = ElementTree.parse(download_export(page, "one", "SVG").path()).getroot()
    return "".join(text for text in root.itertext() if re.fullmatch("[A-Z]", text))


def assert_residue_values(locator, structure, position):
    index = position - 1
    letter = structure.protein.sequence[index]
    expect(locator.locator("strong")).to_have_text(f"{letter} {position}")
    expected_texts = (
        f"({structure.q8[index]})",
        f"RSA{round(100 * structure.rsa[index])}%",
        f"{round(structure.asa[index])} Å²",
        f"{round(structure.phi[index])}°, {round(structure.psi[index])}°",
    )
    for text in expected_texts:
        expect(locator).to_contain_text(text)


def test_hover_shows_residue_values(long_page, long_structure):
    long_page.hover("#view", position={"x": 11 * 20.5, "y": 90})
    assert_residue_values(long_page.locator("#tooltip"), long_structure, 21)


def test_keyboard_shows_residue_values(long_page, long_structure):
    long_page.focus("#scroller")
    steps = {"ArrowRight": 2, "Shift+ArrowRight": 12, "End": 3000, "ArrowLeft": 2999}
    for key, position in steps.items():
        long_page.keyboard.press(key)
        assert_residue_values(long_page.locator("#readout"), long_structure, position)
    assert get_visible_range(long_page)[1] == 3000


def test_zoom_keeps_center(long_page):
    long_page.click("#zoom-fit")
    assert get_visible_range(long_page) == (1, 3000)
    long_page.click("#zoom-in")
    assert get_visible_range(long_page) == pytest.approx((751, 2250), abs=2)


def test_minimap_click_scrolls(long_page):
    width = long_page.locator("#minimap").bounding_box()["width"]
    long_page.click("#minimap", position={"x": width - 2, "y": 9})
    assert get_visible_range(long_page)[1] == 3000


def test_go_to_position(long_page, long_structure):
    go_to(long_page, "1,500")
    assert sum(get_visible_range(long_page)) / 2 == pytest.approx(1500, abs=1)
    assert_residue_values(long_page.locator("#readout"), long_structure, 1500)


def test_go_to_range_accepts_common_notations(long_page):
    for text in ("1001-1200", f"1,001{EN_DASH}1,200", "1001..1200", " 1200 1001 "):
        long_page.click("#zoom-fit")
        go_to(long_page, text)
        assert get_visible_range(long_page) == (1001, 1200)


def test_invalid_position_shows_message(long_page):
    initial_range = get_visible_range(long_page)
    for text in ("0", "3001", "10-4000", "1.5", "abc"):
        go_to(long_page, text)
        expect(long_page.locator("#position-error")).to_contain_text(
            f'"{text}"; expected a number from 1 to 3,000'
        )
        assert get_visible_range(long_page) == initial_range


def test_drag_selects_range(long_page):
    view = long_page.locator("#view")
    view.drag_to(
        view,
        source_position={"x": 11 * 10.5, "y": 90},
        target_position={"x": 11 * 29.5, "y": 90},
    )
    expect(long_page.locator("#figure-scope")).to_contain_text(f"11{EN_DASH}30")


def test_svg_has_whole_protein_by_default(sample_page, sample_results):
    assert read_figure_letters(sample_page) == sample_results[0].protein.sequence


def test_svg_has_selected_range(long_page, long_structure):
    go_to(long_page, "121-130")
    assert read_figure_letters(long_page) == long_structure.protein.sequence[120:130]


def test_svg_has_zoomed_region(long_page, long_structure):
    long_page.click("#zoom-in")
    first, last = get_visible_range(long_page)
    expected = long_structure.protein.sequence[first - 1 : last]
    assert read_figure_letters(long_page) == expected


def test_png_has_selected_range(long_page, long_structure):
    start = long_structure.q3.index("E" * 7)
    go_to(long_page, f"{start + 1}-{start + 7}")
    download = download_export(long_page, "one", "PNG")
    assert download.suggested_filename == f"beta_{start + 1}-{start + 7}.png"
    with Image.open(download.path()) as image:
        pixel_counts = {color[:3]: count for count, color in image.getcolors(2**24)}
    strand_count, helix_count = (
        pixel_counts[ImageColor.getrgb(COLORS[name])] for name in ("strand", "helix")
    )
    # The only helix is the legend's.
    assert strand_count > 10 * helix_count


@pytest.mark.parametrize(("id_length", "is_complete"), [(150, True), (5000, False)])
def test_long_id_fits_figure(open_report, tmp_path, id_length, is_complete):
    protein_id = "W" * id_length
    page = open_report(write_report(tmp_path, [create_results(protein_id)]))
    download_export(page, "one", "SVG").save_as(tmp_path / "figure.svg")
    page.goto((tmp_path / "figure.svg").as_uri())
    figure_width = page.locator("svg").first.bounding_box()["width"]
    lines = page.locator("text", has_text="WW")
    for line in lines.all():
        box = line.bounding_box()
        assert box["x"] + box["width"] <= figure_width
    text = "".join(lines.all_text_contents())
    assert text == protein_id if is_complete else text.endswith("W…")
