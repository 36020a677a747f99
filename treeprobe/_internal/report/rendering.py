"""Fills in a template. A name that it is not given is an error, and never an empty space."""

import base64
import hashlib
import json
from pathlib import Path

import jinja2

from treeprobe import __version__
from treeprobe._internal.report import verdict_sentences, wording

_FOLDER = Path(__file__).with_name("templates")
_SENTENCES = ("scope", "unmatched", "remedy", "plainly")
_ENVIRONMENTS = {
    is_html: jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDER),
        undefined=jinja2.StrictUndefined,
        autoescape=is_html,
        trim_blocks=True,
        lstrip_blocks=is_html,
        keep_trailing_newline=not is_html,
    )
    for is_html in (True, False)
}
for _environment in _ENVIRONMENTS.values():
    # A JSON string is also an R string, so a user's text cannot become code.
    _environment.filters |= wording.FILTERS | {"r": lambda t: json.dumps(t, ensure_ascii=False)}
    _environment.filters |= {n: getattr(verdict_sentences, n) for n in _SENTENCES}
    _environment.filters["marked"] = wording.marked


def script(name: str) -> tuple[str, str]:
    """Its text, and the hash by which a page's policy allows it and no other."""
    text = (_FOLDER / name).read_text(encoding="utf-8")
    return text, "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def render(template: str, /, **values: object) -> str:
    environment = _ENVIRONMENTS[template.endswith(".html")]
    return environment.get_template(template).render(version=__version__, **values)
