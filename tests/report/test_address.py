"""The selected protein in the address of `report.html`, in Chromium."""

from functools import partial
from html import escape
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from playwright.sync_api import expect

from tests.report.support import assert_panel_shows, click_protein, get_listed_ids


def test_link_opens_protein_and_its_list_page(open_report, sample_path):
    page = open_report(sample_path, "#protein=p1")
    assert_panel_shows(page, "p1")
    assert get_listed_ids(page) == ["p4", "p1"]
    expect(page.locator("#protein-id")).to_be_in_viewport()


def test_reload_keeps_protein_with_reserved_characters(sample_page):
    click_protein(sample_page, "sp|P1|δ&#%+")
    sample_page.reload()
    assert_panel_shows(sample_page, "sp|P1|δ&#%+")


def test_back_and_forward_restore_protein(sample_page):
    click_protein(sample_page, "beta")
    sample_page.go_back()
    assert_panel_shows(sample_page, "alpha")
    sample_page.go_forward()
    assert_panel_shows(sample_page, "beta")


def test_back_undoes_a_whole_search(sample_page):
    click_protein(sample_page, "beta")
    for protein_id in ("gamma", "p9"):
        sample_page.fill("#search", protein_id)
        assert_panel_shows(sample_page, protein_id)
    sample_page.go_back()
    assert_panel_shows(sample_page, "beta")
    assert "beta" in get_listed_ids(sample_page)


def test_unknown_id_shows_message(open_report, sample_path):
    page = open_report(sample_path, "#protein=absent%")
    expect(page.locator("#address-error")).to_contain_text('"absent%"')
    assert_panel_shows(page, "alpha")


@pytest.fixture
def server_url(tmp_path):
    """Serve `tmp_path` on the loopback interface."""
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize("attribute", ["src", "srcdoc"])
def test_back_in_sandboxed_iframe(
    browser, sample_path, server_url, tmp_path, attribute
):
    source = sample_path.read_text(encoding="utf-8")
    value = {"src": "report.html", "srcdoc": escape(source)}[attribute]
    (tmp_path / "report.html").write_text(source, encoding="utf-8")
    (tmp_path / "index.html").write_text(
        '<meta charset="utf-8"><iframe sandbox="allow-scripts" width="700" '
        f'height="600" {attribute}="{value}"></iframe>',
        encoding="utf-8",
    )
    with browser.new_page() as page:
        page.goto(server_url)
        frame = page.frame_locator("iframe")
        click_protein(frame, "beta")
        for protein_id in ("gamma", "p9"):
            frame.locator("#search").fill(protein_id)
            assert_panel_shows(frame, protein_id)
        page.evaluate("history.back()")
        assert_panel_shows(frame, "beta")
