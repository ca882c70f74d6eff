"""Write docs/report.png, a screenshot of one protein's panel. Requires Chromium.

python tools/dev/render_readme_picture.py report.html PROTEIN_ID
"""

import argparse
import shutil
import sys
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import sync_playwright

PICTURE_PATH = Path(__file__).resolve().parents[2] / "docs" / "report.png"


def render_picture(report_path: Path, protein_id: str, picture_path: Path) -> None:
    fragment = urlencode({"protein": protein_id})
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1140, "height": 1400})
        page.goto(f"{report_path.resolve().as_uri()}#{fragment}")
        page.wait_for_selector("#export-one button")
        if page.text_content("#protein-id") != protein_id:
            sys.exit(f"{report_path} has no protein with the id {protein_id!r}")
        if page.is_visible("#zoom-fit"):
            page.dispatch_event("#zoom-fit", "click")
        page.locator("#protein").screenshot(path=picture_path)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report_path", type=Path)
    parser.add_argument("protein_id")
    parser.add_argument("--output", type=Path, default=PICTURE_PATH)
    arguments = parser.parse_args()
    if not arguments.report_path.is_file():
        parser.error(f"report_path {arguments.report_path} is not a file")
    render_picture(arguments.report_path, arguments.protein_id, arguments.output)
