"""The wh-study's report in `--results`, as Chromium opens it."""

import shutil

from measuring import Options, seconds, show
from playwright.sync_api import Page, sync_playwright

_FIRST_ROW = "#explore-rows button"
_PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


def page(options: Options) -> None:
    report = (options.results / "studies/wh-complements/report.html").resolve()
    show("size", f"{report.stat().st_size / 1e6:.1f} MB", "10 MB")

    def opening(tab: Page) -> None:
        tab.goto(report.as_uri())
        tab.locator(_FIRST_ROW).first.click()
        tab.wait_for_selector(".card svg")
        tab.evaluate(_PAINTED)

    def sorting(tab: Page) -> None:
        tab.select_option("#explore-unit", "-")
        tab.evaluate(_PAINTED)

    times = []
    with sync_playwright() as playwright:
        for _ in range(3):  # a new browser each, so that nothing is cached
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            tab = browser.new_page(viewport={"width": 1100, "height": 700}, offline=True)
            times.append([seconds(lambda w=work, t=tab: w(t)) for work in (opening, sorting)])
            held = tab.inner_text("#explore-count")
            browser.close()
    opened, sorted_ = map(max, zip(*times, strict=True))
    show("sentences", held)
    show("from opening to a clicked item's trees, worst of 3", f"{opened:.1f} s", "3 s")
    show("listing and sorting all the sentences, worst of 3", f"{sorted_:.1f} s")
