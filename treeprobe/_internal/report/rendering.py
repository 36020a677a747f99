"""Fills in a template. A name that it is not given is an error, and never an empty space."""

import base64
import hashlib
import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import jinja2

from treeprobe import __version__
from treeprobe._internal.design.measure import Measure
from treeprobe._internal.findings import thresholds
from treeprobe._internal.report import verdict_sentences, wording
from treeprobe._internal.storage.identity import running_job

_FOLDER = Path(__file__).with_name("templates")
_SENTENCES = ("scope", "origin_of_units", "families", "unmatched", "remedy")


def script(name: str) -> tuple[str, str]:
    """Its text, and the hash by which a page's policy allows it and no other."""
    text = (_FOLDER / name).read_text(encoding="utf-8")
    return text, "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def render(template: str, measures: Sequence[Measure] = (), /, **values: object) -> str:
    """`surprisal/body.html` is that measure's own file, or else the one in `measure/`."""
    homes = tuple((each.name, each.home) for each in measures)
    environment = _environment(template.endswith(".html"), homes)
    return environment.get_template(template).render(version=__version__, **values)


@cache
def _environment(is_html: bool, measures: tuple[tuple[str, Path], ...]) -> jinja2.Environment:
    own = {
        name: jinja2.FileSystemLoader(
            [home / "templates", home / "report/templates", _FOLDER / "measure"]
        )
        for name, home in measures
    }
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.PrefixLoader(own), jinja2.FileSystemLoader(_FOLDER)]),
        # Every job would compile the same templates again.
        bytecode_cache=jinja2.FileSystemBytecodeCache() if running_job.get() else None,
        undefined=jinja2.StrictUndefined,
        autoescape=is_html,
        trim_blocks=True,
        lstrip_blocks=is_html,
        keep_trailing_newline=not is_html,
    )
    # A JSON string is also an R string, so a user's text cannot become code.
    environment.filters |= wording.FILTERS | {"r": lambda t: json.dumps(t, ensure_ascii=False)}
    environment.filters |= {name: getattr(verdict_sentences, name) for name in _SENTENCES}
    environment.globals["rule"] = thresholds  # a global, as imported macros see no other values
    environment.filters["labelled"] = lambda name, study: study.figures.label(name)
    environment.tests["mixed"] = lambda test: "~" in test  # a claim's test, if it is a formula
    return environment
