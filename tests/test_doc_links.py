"""Every link between the manual's pages leads somewhere."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "results/README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def prose_of(page):
    return re.sub(r"(?ms)^ *```.*?^ *```", "", page.read_text(encoding="utf-8"))


def anchors_of(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose_of(page))
    return {re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-") for text in headings}


def links_of(page):
    for link in re.findall(r"\]\(([^)\s]+)\)", prose_of(page)):
        name, _, anchor = link.partition("#")
        if "://" not in link:
            yield link, (page.parent / name).resolve() if name else page, anchor


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_each_link_has_its_target(page):
    broken = [
        link
        for link, target, anchor in links_of(page)
        if not target.exists() or (anchor and anchor not in anchors_of(target))
    ]
    assert broken == []


def test_the_readme_maps_every_page_and_no_picture_is_unused():
    assert set(PAGES[2:]) - {target for _, target, _ in links_of(PAGES[0])} == set()
    used = {target for page in PAGES for _, target, _ in links_of(page)}
    assert set(ROOT.glob("docs/images/*")) - used == set()
