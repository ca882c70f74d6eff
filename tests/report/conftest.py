import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.report.support import create_results, read_pdf_text, write_report


@pytest.fixture(scope="package")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("requires chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="package")
def browser_context(browser):
    context = browser.new_context(offline=True)
    yield context
    context.close()


@pytest.fixture
def page(browser_context):
    """A tab in which a script error, console message or HTTP request fails the test."""
    page, problems = browser_context.new_page(), []
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda r: r.url.startswith("http") and problems.append(r.url))
    yield page
    page.close()
    assert problems == []


@pytest.fixture
def open_report(page):
    def open_path(path, fragment=""):
        page.goto(path.as_uri() + fragment)
        page.wait_for_selector("#export-one button")
        return page

    return open_path


@pytest.fixture(params=["html", "pdf"])
def render_text(request, tmp_path):
    """Write a report in each format, and return the text that a reader can see."""

    def render_page(results, **options):
        path = write_report(tmp_path, [results], request.param, **options)
        if request.param == "pdf":
            return read_pdf_text(path)
        page = request.getfixturevalue("open_report")(path)
        for summary in page.locator("summary:visible").all():
            summary.click()
        return " ".join(page.inner_text("main").split())

    return render_page


@pytest.fixture(scope="package")
def sample_results():
    """Four named proteins, then eight that extend the list to a second page."""
    rows = [
        ("alpha", 300, "ATP synthase subunit", "mitochondrion", 95),
        ("beta", 3000, "carrier protein", "mitochondrion membrane", 80),
        ("gamma", 90, "transcription factor", "nucleus", 79),
        ("sp|P1|δ&#%+", 120, "protein " * 20, "endoplasmic reticulum membrane", 40),
        *((f"p{10 - index}", 20 + index, "", "cytoplasm", 10) for index in range(7)),
        ("p1", 40, "", "cytoplasm", 10),
    ]
    return [
        create_results(*protein, localization=localization, reliability=reliability)
        for *protein, localization, reliability in rows
    ]


@pytest.fixture(scope="package")
def sample_path(sample_results, tmp_path_factory):
    return write_report(tmp_path_factory.mktemp("report"), sample_results)


@pytest.fixture
def sample_page(open_report, sample_path):
    return open_report(sample_path)
