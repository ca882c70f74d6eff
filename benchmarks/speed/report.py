"""Load time of an HTML report in Chromium, and its frame rate while scrolling.

python -m benchmarks.speed.report results/report.html
"""

import shutil
from pathlib import Path
from time import perf_counter

import click
from playwright.sync_api import sync_playwright

from nsp_runtime.cli.options import EXISTING_FILE

_ZOOM_LEVEL_COUNT = 6
_MEASURE_FRAME_RATE = """async () => {
  const scroller = document.getElementById("scroller"), start = performance.now();
  for (let frame = 0; frame < 120; frame++) {
    scroller.scrollLeft += 40;
    await new Promise(requestAnimationFrame);
  }
  return 120_000 / (performance.now() - start);
}"""


@click.command(help=__doc__)
@click.argument("report", type=EXISTING_FILE)
def main(report: Path) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, start = browser.new_page(), perf_counter()
        page.goto(report.absolute().as_uri())
        page.wait_for_selector("#export-one button")
        seconds = perf_counter() - start
        print(
            f"{report.stat().st_size / 1e6:.1f} MB, interactive after {seconds:.1f} s"
        )
        page.locator("#view").scroll_into_view_if_needed()
        for _ in range(_ZOOM_LEVEL_COUNT):
            visible_range = page.inner_text("#window")
            frame_rate = page.evaluate(_MEASURE_FRAME_RATE)
            print(f"{visible_range}: {frame_rate:.0f} frames/s")
            page.evaluate("document.getElementById('zoom-out').click()")


if __name__ == "__main__":
    main()
