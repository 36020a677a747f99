"""Reports in a real browser, used as a reader would use them."""

import re
import shutil
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import yaml
from firefox import firefox
from playwright.sync_api import expect, sync_playwright
from support import ROOT, condition_file, need

import treeprobe
from treeprobe._internal.report import explorer

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("browser")]

LAPTOP, PHONE = (1100, 700), (390, 800)
ODD_NAME, ODD_WORD = "<i>Far</i> & $x$", "<u>dog</u></script><img/src=x>"
ROWS = 10  # on a page of the explorer
LONG = "near the élève's very old, very tired and rather hungry dog from the other side of the"


@pytest.fixture(scope="module")
def study(finished, tmp_path_factory):
    """Two studies. `toy` has two kinds of probe, and markup in its title, a condition's name and
    its sentences. `every` has all four measures."""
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
    items = pd.read_csv(ROOT / "studies/patch-agreement/items.csv")[:24]
    items["item"] = items["item"].map("{:02}".format).replace("01", "=1+1")
    items["sentence"] = items["sentence"].mask(
        items["item"] == "02",
        items["sentence"].str.replace(r"\[preposition.*article: the\]", LONG, regex=True),
    )
    project.write("studies/every/items.csv", items.to_csv(index=False))
    trials = items[["item", "condition"]].merge(
        pd.DataFrame({"who": ["Ann", "Bob", "Cem"]}), "cross"
    )
    trials["rt"] = np.random.default_rng(0).normal(400, 30, len(trials)).round()
    project.write("studies/every/trials.csv", trials.to_csv(index=False))
    every = {
        "stimuli": "items.csv",
        "pairs": {"subject-noun": {"words": ["subject", "noun"]}},
        "probes": {"model": "bert-tiny", "layers": 1, "treebank": "toy", "rank": 16},
        "surprisal": {"models": "pythia-70m"},
        "patching": {"model": "pythia-70m", "swaps": [["one", "many"]],
                     "sites": ["subject", "noun"], "continuation": "next"},
        "people": {"file": "trials.csv", "response": "rt", "participant": "who"},
        "analysis": {"items": "item", "filter": False},
        "hypotheses": [
            {"claim": "many > one", "name": "Plurals are far"},
            {"claim": "many > one", "region": "noun"},
            {"claim": "effect > 0", "site": "subject", "layer": 1},
        ],
    }  # fmt: skip
    project.write("studies/every/study.yaml", yaml.safe_dump(every))
    project.config(studies=["toy", "every"])
    project.run("--cores=2")
    return project


@pytest.fixture(scope="module")
def browser():
    need(shutil.which("chromium"), "chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


def report_of(study, name):
    return study.folder / f"results/studies/{name}/report.html"


@pytest.fixture
def opened(browser, study):
    """Opens a page offline, and fails on any error, dialog or request for another kind of file."""
    faults, pages = [], []

    def open_page(size=LAPTOP, name="toy", path=None, view="", **options):
        viewport = dict(zip(("width", "height"), size, strict=True))
        pages.append(page := browser.new_page(viewport=viewport, offline=True, **options))
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda fault: faults.append(fault))
        page.on("request", lambda asked: ".html" in asked.url or faults.append(asked.url))
        page.goto((path or report_of(study, name)).as_uri() + view)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not faults


def listed(page):
    """Each row's item, and its value."""
    names = page.locator("#explore-rows .item-name").all_inner_texts()
    cells = page.locator("#explore-rows td:last-child").all_inner_texts()
    return names, [float(cell.split()[0].replace("−", "-")) for cell in cells]


def unfold(page):
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    for _ in range(3):  # tables and figures are fitted once they have a size
        page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done, 30)))")


def cut_off(page):
    boxes = "[...document.querySelectorAll('.scroll, .card, .statement')]"
    return page.evaluate(f"{boxes}.filter(box => box.scrollWidth > box.clientWidth + 1).length")


def with_trees(study, layer):
    files = (study.folder / "results/studies/toy/conditions").rglob("*.parquet")
    return pd.concat(map(pd.read_parquet, files)).query(f"layer == {layer}")


def drawn_edges(card):
    arcs = card.locator("path[data-edge]").all()
    return {tuple(map(int, arc.get_attribute("data-edge").split())) for arc in arcs}


def edges_of(row):
    return {(word, head) for word, head in enumerate(row.tree) if head >= 0}


def saved(page, button):
    with page.expect_download() as started:
        button.click()
    return started.value.path()


@pytest.mark.parametrize("size", [LAPTOP, PHONE])
@pytest.mark.parametrize("name", ["toy", "every"])
def test_the_first_screen_answers_and_nothing_is_cut_off(opened, size, name):
    page = opened(size, name)
    for part in ("h1", ".question h2", ".overview"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    assert not page.locator("details[open]").count()
    prose = page.evaluate("""() => {
        const all = document.body.innerText;
        const own = document.getElementById("explore-body").innerText;
        return all.split(/\\s+/).length - own.split(/\\s+/).length;
    }""")
    assert prose < 1200  # five minutes
    unfold(page)
    assert page.evaluate("document.documentElement.scrollWidth") == size[0]
    assert not cut_off(page)
    scales = page.evaluate("[...document.images].map(image => image.width / image.naturalWidth)")
    assert len(scales) > 4
    assert min(scales) > 0.74
    assert page.evaluate("""[...document.querySelectorAll("a[href^='#']")]
        .every(a => document.getElementById(a.hash.slice(1).split("?")[0]))""")


def test_markup_stays_text(opened):
    page = opened()
    assert page.locator("h1").inner_text() == "<script>alert(1)</script>"
    page.select_option("#explore-condition", label=ODD_NAME)
    for part in (".examples", "#explore-rows", "#explore-item"):
        expect(page.locator(part)).to_contain_text(ODD_WORD)
    assert not page.locator("u, img[src=x], i:text('Far')").count()


@pytest.mark.parametrize("size", [LAPTOP, PHONE])
def test_items_are_sorted_by_their_effect_and_show_their_trees(opened, study, size):
    page, table = opened(size), with_trees(study, 2)
    page.select_option("#explore-in-distance", label=table["probe"].iloc[0])
    page.select_option("#explore-unit", "verb")
    means = table.groupby(["condition", "verb"])["squared_distance"].mean()
    effects = (means[ODD_NAME] - means["Near"]).sort_values()
    assert listed(page) == (effects.index.tolist(), pytest.approx(effects.tolist(), abs=1e-3))
    page.fill("#explore-search", "THE FÁRMER")
    page.locator("#explore-rows button").last.click()
    expect(page.locator("#explore-item h3")).to_be_in_viewport()
    own = table[(table["verb"] == effects.index[-1]) & (table["noun"] == "farmer")]
    for row in own.itertuples():
        card = page.locator(".card", has_text=row.sentence)
        assert drawn_edges(card) == edges_of(row)
    assert page.locator(".card").count() == len(own) == 2


def test_a_search_takes_curly_quotes_and_whole_words_and_can_be_cleared(opened):
    page, count = opened(name="every"), lambda: page.inner_text("#explore-count")
    page.fill("#explore-search", "ELEVE’S very")
    assert listed(page)[0] == ["02"]
    page.fill("#explore-search", "he")
    assert count() == f"1 to {ROWS} of 12"
    page.check("#explore-whole")
    assert count() == "Nothing matches."
    page.click("#explore-clear")
    assert (count(), page.input_value("#explore-search")) == (f"1 to {ROWS} of 12", "")


@pytest.mark.parametrize("size", [LAPTOP, PHONE])
def test_an_item_has_every_measure_and_a_long_tree_fits(opened, study, size):
    page = opened(size, "every", view="#explore?item=02")
    card = page.locator(".card").first
    tree, bars, patch_map = card.locator("svg").all()
    box = tree.bounding_box()
    assert box["x"] + box["width"] <= size[0] and box["height"] < size[1]
    assert box["width"] > 0.79 * int(tree.get_attribute("width"))
    assert tree.locator(".target").count() == 2
    words = study.table("word-surprisals/pythia-70m", "every").query(
        "condition == 'one' and sentence_id == 2"
    )
    shown = [float(text) for text in bars.locator("text").all_text_contents()[::2]]
    assert shown == pytest.approx(words["surprisal"].tolist(), abs=0.06)
    patches = study.table("patching", "every").query("base_sentence.str.contains('hungry')")
    effects = patches.sort_values(["layer", "site"], ascending=[True, False])["effect"].tolist()
    cells = patch_map.locator("rect + text").all_text_contents()
    assert [float(cell.replace("−", "-")) for cell in cells] == pytest.approx(effects, abs=0.06)
    trials = pd.read_csv(study.folder / "studies/every/trials.csv")
    mean = trials.query("item == '02' and condition == 'one'")["rt"].mean()
    expect(card).to_contain_text(
        f"People's mean rt: {mean:.0f}" if mean % 1 == 0 else f"{mean:.2f}"
    )
    assert "Ann" not in page.locator("#explore-data").text_content()


def test_the_items_that_go_against_a_claim_come_first_and_are_those_that_accuracy_lists(
    opened, study
):
    page = opened(name="every")
    page.locator(".statement", has_text="Surprisal at “noun”").locator(
        "a[href^='#explore']"
    ).click()
    [failing] = treeprobe.open_study(report_of(study, "every"), "surprisal").accuracy()["failing"]
    assert failing and sorted(listed(page)[0][: len(failing)]) == sorted(failing)[:ROWS]
    assert page.locator("#explore-rows .contradicted").count() == min(len(failing), ROWS)


def click_point(page, image, x, y):
    image.scroll_into_view_if_needed()
    box = image.bounding_box()
    page.mouse.click(box["x"] + x * box["width"], box["y"] + y * box["height"])


def test_a_point_leads_to_its_item(opened, study):
    """The point is found in the figure's own SVG, and not in the page's list of points."""
    page = opened(name="every")
    unfold(page)
    effects = pd.read_csv(
        study.folder / "results/studies/every/tables/item_effects.csv", dtype={"level": str}
    )
    image = page.locator("img[data-name='both-measures']")
    picture = ElementTree.parse(
        saved(page, page.get_by_label("Save as SVG: both-measures"))
    ).getroot()
    _, _, width, height = map(float, picture.get("viewBox").split())
    [cloud] = (g for g in picture.findall(".//{*}g") if g.get("id") == "PathCollection_1")
    top = min(cloud.findall(".//{*}use"), key=lambda point: float(point.get("y")))
    click_point(page, image, float(top.get("x")) / width, float(top.get("y")) / height)
    highest = effects.sort_values("surprisal")["level"].iloc[-1].lstrip("'")
    expect(page.locator("#explore-item h3")).to_have_text(f"item: {highest}")
    expect(page.locator("#explore-item h3")).to_be_in_viewport()
    assert "surprisal at noun" in page.locator("#explore-claim option:checked").inner_text()
    lowest, plot = (
        effects.sort_values("surprisal")["level"].iloc[0].lstrip("'"),
        page.locator("#explore-plot svg"),
    )
    x, y = min(np.array(re.findall(r"M([\d.]+) ([\d.]+)h0", plot.inner_html()), float).tolist())
    click_point(
        page, plot, x / int(plot.get_attribute("width")), y / int(plot.get_attribute("height"))
    )
    expect(page.locator("#explore-item h3")).to_have_text(f"item: {lowest}")


def view_of(page):
    controls = page.evaluate("[...document.forms[0].elements].map(e => e.checked || e.value)")
    return controls, page.inner_text("#explore-rows"), page.inner_text("#explore-item")


def test_back_forward_reload_and_a_shared_link_restore_the_view(opened):
    views = [view_of(page := opened())]
    steps = (
        lambda: page.select_option("#explore-condition", "Near"),
        lambda: page.select_option("#explore-in-distance", index=1),
        lambda: page.locator("#explore-search").press_sequentially("chef"),
        lambda: page.select_option("#explore-unit", "-"),
        lambda: page.locator("#explore-rows button").last.click(),
        lambda: page.get_by_label("Next sentence of Near").click(),
    )
    for step in steps:
        step()
        assert view_of(page) not in views
        views.append(view_of(page))
    page.click("nav a[href='#details']")
    page.reload()
    assert view_of(page) == views[-1]
    address = page.url
    for expected, move in [
        *((v, "back") for v in reversed(views)),
        *((v, "forward") for v in views[1:]),
    ]:
        page.evaluate(f"""new Promise(done => {{
            addEventListener("hashchange", () => setTimeout(done), {{once: true}});
            history.{move}() }})""")
        assert view_of(page) == expected
    assert view_of(opened(view="#" + address.partition("#")[2])) == views[-1]
    assert listed(opened(view="#explore?claim=99&item=x&page=-3&list=%&show=a.b"))[0]


def test_firefox_shows_what_chromium_shows_and_keeps_its_history(opened, study, tmp_path):
    need(program := shutil.which("firefox") or shutil.which("firefox-esr"), "firefox on PATH")
    view = """[...document.querySelectorAll("#explore-rows, .card p, #explore-view")]
        .map(each => each.textContent).concat(document.forms[0].querySelector("input").value)"""
    with firefox(program, tmp_path) as tab:
        tab.send("Navigate", url=report_of(study, "every").as_uri())
        views = [tab.evaluate(view)]
        tab.act("Click", "#explore-order option[value=for]")
        views.append(tab.evaluate(view))
        tab.act("SendKeys", "#explore-search", text="hungry")
        views.append(last := tab.evaluate(view))
        assert last == opened(name="every", view="#explore?order=for&search=hungry").evaluate(view)
        assert views[0] != views[1] != last
        for move, expected in (("Refresh", 2), ("Back", 1), ("Back", 0), ("Forward", 1)):
            tab.send(move)
            tab.evaluate("new Promise(done => setTimeout(done, 100))")
            assert tab.evaluate(view) == views[expected]
        assert tab.evaluate("document.querySelector('.card').querySelectorAll('svg').length") == 3
        assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_the_listed_rows_and_each_picture_can_be_saved(opened, study):
    page = opened(name="every", view="#explore?condition=many&order=file")
    rows = pd.read_csv(saved(page, page.locator("#explore-save")), dtype={"item": str})
    table = study.table(study="every").query("condition == 'many'")
    assert rows["sentence"].tolist() == table["sentence"].tolist()
    assert rows["item"].tolist()[:2] == ["'=1+1", "02"]
    distances = rows["Squared probe distance at subject-noun"]
    assert distances.tolist() == pytest.approx(table["squared_distance"].tolist(), rel=1e-4)
    unfold(page)
    assert page.locator(".save").count() == page.locator("img, .drawing svg").count()
    tree = ElementTree.parse(saved(page, page.locator(".card .save").first)).getroot()
    assert tree.tag == "{http://www.w3.org/2000/svg}svg"
    assert " ".join(text.text for text in tree.findall("{*}text")) == page.inner_text(
        ".card .sentence"
    )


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
    tab_to("#explore-unit")
    page.keyboard.press("End")
    tab_to("#explore-order")
    page.keyboard.press("ArrowDown")
    values = listed(page)[1]
    assert values == sorted(values, reverse=True)
    tab_to("#explore-rows tr:nth-child(3) button")
    page.keyboard.press("Enter")
    expect(page.locator(".card").first).to_contain_text(f"{values[2]:.3f}")
    expect(page.locator("#explore-rows tr:nth-child(3) button")).to_be_focused()
    tab_to("#explore-next")
    page.keyboard.press("Enter")
    expect(page.locator("#explore-count")).to_have_text(f"{ROWS + 1} to {2 * ROWS} of 96")


def test_printing_unfolds_the_page_and_names_the_view_and_it_reads_without_scripts(
    opened, study, tmp_path
):
    probe = with_trees(study, 2)["probe"].iloc[0]
    page = opened(view=f"#explore?condition=Near&in-distance={probe}")
    page.evaluate("""addEventListener("beforeprint", () => {
        window.folded = document.querySelectorAll("details:not([open])").length })""")
    assert page.pdf().startswith(b"%PDF")
    assert page.evaluate("window.folded") == 0
    assert not page.locator("details[open]").count()
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 680, "height": 800})
    unfold(page)
    assert page.evaluate("document.documentElement.scrollWidth") == 680
    said = page.inner_text("#explore-view")
    assert "the condition Near" in said and f"The probe is {probe}" in said
    page = opened(java_script_enabled=False)
    expect(page.locator(".answers")).to_be_visible()
    expect(page.locator("#explore-body")).to_be_hidden()


@pytest.mark.parametrize("size", [LAPTOP, PHONE])
def test_the_summary_has_every_study_and_measure_and_the_reports_link_to_it(opened, study, size):
    page = opened(size)
    page.click("text=All studies")
    unfold(page)
    assert page.locator("h2 a").all_inner_texts() == ["toy", "every"]
    assert not cut_off(page)
    verdicts = pd.read_csv(study.folder / "results/summary/tables/verdicts.csv")
    assert set(verdicts["measure"]) == {"distance", "surprisal", "patching", "people"}
    assert page.locator(".verdicts tbody tr").count() == len(verdicts)
    page.locator("tr", has_text="Plurals are far").first.locator("a").click()
    expect(page.locator("#claim-1")).to_be_in_viewport()


def test_a_large_table_is_sampled_by_whole_items_and_says_so(opened, study, tmp_path, monkeypatch):
    monkeypatch.setattr(explorer, "MOST_SENTENCES", 10)
    treeprobe.judge(study.table(study="every"), items="item").report(tmp_path / "r.html")
    page = opened(path=tmp_path / "r.html")
    expect(page.get_by_text("a seeded sample of 10 of the 24 sentences")).to_be_visible()
    expect(page.locator("#explore-count")).to_have_text("1 to 5 of 5")
    assert page.locator(".card").count() == 2


def test_each_kind_gets_the_rotations_that_it_would_get_as_the_first(opened, study, tmp_path):
    def nulls(project):
        found = pd.read_csv(project.folder / "results/studies/toy/tables/nulls.csv")
        return found.set_index("probe")[["effect_size", "null_lower", "null_upper"]]

    expect(opened().get_by_text("Each kind against its nulls")).to_be_attached()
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
    unfold(page)
    assert not page.locator("table.stacked").count()
    assert not cut_off(page)
