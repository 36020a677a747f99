"""Reports in a real browser, used as a reader would use them."""

import shutil

import numpy as np
import pandas as pd
import pytest
import yaml
from playwright.sync_api import expect, sync_playwright
from support import condition_file, need

import treeprobe
from treeprobe._internal.measures.distance.report import explorer

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("browser")]

LAPTOP, PHONE = (1100, 700), (390, 800)
ODD_NAME, ODD_WORD = "<i>Far</i> & $x$", "<u>dog</u></script><img/src=x>"
ROWS = 12  # on a page of the explorer


@pytest.fixture(scope="module")
def study(finished, tmp_path_factory):
    """Under two kinds of probe, with markup in its title, a condition's name and its sentences."""
    project = finished.copy(tmp_path_factory.mktemp("browser") / "study")
    far = yaml.safe_load(condition_file("behind the NOUN"))
    far["text"] = far["text"].replace("NOUN", ODD_WORD)
    project.write("studies/toy/far.yaml", yaml.safe_dump(far))
    project.study(
        title="<script>alert(1)</script>",
        conditions={"Near": {}, ODD_NAME: {"file": "far.yaml"}},
        probes=[{"model": "bert-tiny", "layers": [1, 2], "treebank": "toy", "rank": 16}],
        analysis={"filter": False, "rotations": "all"},
    )
    project.run("--cores=2")
    return project


@pytest.fixture(scope="module")
def browser():
    need(shutil.which("chromium"), "chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def opened(browser, study):
    """Opens a page offline, and fails on any error, dialog or request for another file."""
    faults, pages = [], []

    def open_page(size=LAPTOP, path=study.folder / "results/studies/toy/report.html", **options):
        viewport = dict(zip(("width", "height"), size, strict=True))
        pages.append(page := browser.new_page(viewport=viewport, offline=True, **options))
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda fault: faults.append(fault))
        page.on("request", lambda asked: asked.url == path.as_uri() or faults.append(asked.url))
        page.goto(path.as_uri())
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not faults


def listed(page):
    rows = page.locator("#explore-rows tr").all()
    return [row.locator("td").all_inner_texts() for row in rows]


def with_trees(study, layer):
    files = (study.folder / "results/studies/toy/conditions").rglob("*.parquet")
    tables = (pd.read_parquet(path) for path in files if "by-model" not in path.parts)
    return pd.concat(tables).query(f"layer == {layer}")


def drawn_edges(page):
    arcs = page.locator("#explore-tree path").all()
    return {tuple(map(int, arc.get_attribute("data-edge").split())) for arc in arcs}


def edges_of(row):
    return {(word, head) for word, head in enumerate(row.tree) if head >= 0}


@pytest.mark.parametrize("size", [LAPTOP, PHONE])
def test_the_first_screen_answers_and_nothing_overflows(opened, size):
    page = opened(size)
    warning = page.locator(".caution", has_text="may be notation").first  # of this study's markup
    expect(warning).to_be_in_viewport(ratio=0.99)
    warning.evaluate("element => element.remove()")
    for part in ("h1", ".answers", ".examples", ".opening img"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    assert page.locator("h2").last.inner_text() == "Diagnostics"
    assert not page.locator("details[open]").count()
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == size[0]
    widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
    assert len(widths) > 4
    assert all(widths)
    assert page.evaluate("[...document.links].every(a => document.getElementById(a.hash.slice(1)))")
    if size == LAPTOP:  # on a phone, a wide table scrolls in its own box
        boxes = "[...document.querySelectorAll('.scroll')]"
        assert page.evaluate(f"{boxes}.every(box => box.scrollWidth <= box.clientWidth)")


def test_markup_stays_text(opened):
    page = opened()
    assert page.locator("h1").inner_text() == "<script>alert(1)</script>"
    page.select_option("#explore-condition", label=ODD_NAME)
    assert {row[1] for row in listed(page)} == {ODD_NAME}
    for part in (".examples", "#explore-rows", "#explore-tree"):
        expect(page.locator(part)).to_contain_text(ODD_WORD)
    assert not page.locator("u, img[src=x], i:text('Far')").count()


@pytest.mark.parametrize("size", [LAPTOP, PHONE])
def test_filters_search_and_sorting_give_the_tables_rows_and_trees(opened, study, size):
    page, table = opened(size), with_trees(study, 2)
    page.select_option("#explore-probe", label=table["probe"].iloc[0])
    page.select_option("#explore-condition", label="Near")
    page.select_option("#explore-item", label="verb")
    page.select_option("#explore-level", label="likes")
    page.click("#explore-sort")
    rows = table.query("condition == 'Near' and verb == 'likes'").sort_values("squared_distance")
    assert [row[0] for row in listed(page)] == rows["sentence"].tolist()
    shown = [float(row[2]) for row in listed(page)]
    assert shown == pytest.approx(rows["squared_distance"].tolist(), abs=1e-3)
    page.click("#explore-sort")
    page.locator("#explore-rows button").last.click()
    expect(page.locator("#explore-tree svg")).to_be_in_viewport(ratio=0.9)
    assert drawn_edges(page) == edges_of(rows.iloc[0])
    page.fill("#explore-search", "THE FÁRMER")
    assert [row[0] for row in listed(page)] == ["The farmer near the dog likes the cat."]
    page.fill("#explore-search", "no such words")
    expect(page.locator("#explore-count")).to_have_text("Nothing matches.")


def test_a_click_on_a_point_shows_its_sentence(opened, study):
    page, table = opened(), with_trees(study, 1)
    farthest = table.sort_values("squared_distance").iloc[-1]
    x, y = page.evaluate("""() => {
        const chart = Chart.getChart("explore-plot");
        const points = chart.data.datasets.flatMap((_, at) => chart.getDatasetMeta(at).data);
        const top = points.reduce((a, b) => (a.y < b.y ? a : b));
        return [top.x, top.y];
    }""")
    page.click("#explore-plot", position={"x": x, "y": y})
    expect(page.locator("#explore-rows [aria-pressed=true]")).to_have_text(farthest.sentence)
    assert drawn_edges(page) == edges_of(farthest)


def test_the_keyboard_alone_works_the_explorer(opened):
    page = opened()

    def tab_to(selector):
        for _ in range(40):
            page.keyboard.press("Tab")
            if page.locator(f"{selector}:focus").count():
                return
        pytest.fail(f"Tab never reaches {selector}")

    tab_to("a[href='#explore']")
    page.keyboard.press("Enter")
    tab_to("#explore-condition")
    page.keyboard.press("ArrowDown")
    tab_to("#explore-sort")
    page.keyboard.press("Space")
    values = [float(row[2]) for row in listed(page)]
    assert values == sorted(values)
    tab_to("#explore-rows tr:nth-child(3) button")
    page.keyboard.press("Enter")
    expect(page.locator("#explore-tree figcaption")).to_contain_text(f"{values[2]:.3f}")
    tab_to("#explore-next")
    page.keyboard.press("Enter")
    expect(page.locator("#explore-count")).to_have_text(f"{ROWS + 1} to {2 * ROWS} of 48")


def test_printing_unfolds_the_page_and_it_reads_without_scripts(opened):
    page = opened()
    page.evaluate("""addEventListener("beforeprint", () => {
        window.folded = document.querySelectorAll("details:not([open])").length })""")
    assert page.pdf().startswith(b"%PDF")
    assert page.evaluate("window.folded") == 0
    assert not page.locator("details[open]").count()
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 600, "height": 800})
    assert page.locator("#explore-tree").evaluate("box => box.scrollWidth <= box.clientWidth")
    page = opened(java_script_enabled=False)
    expect(page.locator(".answers")).to_be_visible()
    expect(page.locator("#explore-body")).to_be_hidden()


def test_a_large_table_is_sampled_and_says_so(opened, study, tmp_path, monkeypatch):
    monkeypatch.setattr(explorer, "MOST_SENTENCES", 30)
    treeprobe.judge(study.table(), items=["noun", "verb"]).report(tmp_path / "r.html")
    page = opened(path=tmp_path / "r.html")
    expect(page.get_by_text("a seeded sample of 30 of the 96 sentences")).to_be_visible()
    page.select_option("#explore-condition", label="Near")
    expect(page.locator("#explore-count")).to_have_text(f"1 to {ROWS} of 15")


def test_each_kind_gets_the_rotations_that_it_would_get_as_the_first(opened, study, tmp_path):
    def nulls(project):
        found = pd.read_csv(project.folder / "results/studies/toy/tables/nulls.csv")
        return found.set_index("probe")[["effect_size", "null_lower", "null_upper"]]

    expect(opened().get_by_text("Each kind against its nulls")).to_be_visible()
    both, alone = nulls(study), study.copy(tmp_path / "alone")
    alone.study(probes=[{"model": "bert-tiny", "layers": [2], "treebank": "toy", "rank": 16}])
    alone.run("--cores=2")
    assert len(both) == 2
    pd.testing.assert_frame_equal(both.iloc[1:], nulls(alone), rtol=1e-4)


def test_nine_conditions_fit_a_laptop(opened, study, tmp_path):
    table, names = study.table(), [f"Believe{letter}P" for letter in "ABCDEFGHI"]
    near = table[table["condition"] == "Near"]
    noise = np.random.default_rng(0).normal(0, 0.1, 9 * len(near))
    rows = pd.concat([near.assign(condition=name) for name in names], ignore_index=True)
    rows["squared_distance"] += noise
    claims = [f"{name} > {names[0]}" for name in names[1:8]]
    treeprobe.judge(rows, claims, ["noun", "verb"]).report(tmp_path / "r.html")
    page = opened(path=tmp_path / "r.html")
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    boxes = "[...document.querySelectorAll('.scroll')]"
    assert not page.evaluate(f"{boxes}.filter(box => box.scrollWidth > box.clientWidth).length")
