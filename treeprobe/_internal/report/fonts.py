"""Fonts for the letters that the figures' own font lacks. A browser finds them by itself."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

from treeprobe._internal.running.warnings import warn

MOST_LETTERS_SHOWN = 20
_unfound: set[str] = set()


def supply_fonts(figure: Figure) -> None:
    """Give each text the installed fonts that its letters need."""
    for text in figure.findobj(Text):
        if not text.get_text().isascii():
            families, lacking = _families_for(text.get_text())
            text.set_fontfamily([*text.get_fontfamily(), *families])
            _unfound.update(lacking)


@contextmanager
def without_layout_tables() -> Iterator[None]:
    """A PDF gives each letter its place, so its fonts need no tables for kerning or ligatures.

    Cutting those down took a third of a small report's time, and Matplotlib has no setting for it.
    """
    from fontTools.subset import Options

    usual = Options._drop_tables_default
    Options._drop_tables_default = [*usual, "GSUB", "GPOS", "GDEF"]
    try:
        yield
    finally:
        Options._drop_tables_default = usual


def warn_of_unfound_letters() -> None:
    if letters := "".join(sorted(_unfound)):
        warn(
            f"No installed font has the letters {letters[:MOST_LETTERS_SHOWN]}"
            f"{'...' * (len(letters) > MOST_LETTERS_SHOWN)}, so PDF and PNG figures show boxes "
            "for them. Install a font that has them, such as Noto Sans, and run again "
            "(a study with --forcerun report_study)."
        )
    _unfound.clear()


@cache
def _families_for(text: str) -> tuple[list[str], set[str]]:
    own = font_manager.get_font(font_manager.findfont(font_manager.FontProperties()))
    lacking = {c for c in text if c.isprintable() and not own.get_char_index(ord(c))}
    families = []
    for family, font in _installed().items() if lacking else ():
        if found := {c for c in lacking if font.get_char_index(ord(c))}:
            families.append(family)
            lacking -= found
    return families, lacking


@cache
def _installed() -> dict[str, FT2Font]:
    """By family. matplotlib's own list is cached for good, and misses a font installed since."""
    known = {entry.fname for entry in font_manager.fontManager.ttflist}
    fonts: dict[str, FT2Font] = {}
    for path in sorted(font_manager.findSystemFonts(), key=lambda path: ("Sans" not in path, path)):
        try:
            font = FT2Font(path)
            if font.scalable and font.style_name in ("Regular", "Book"):
                if path not in known:
                    font_manager.fontManager.addfont(path)
                fonts.setdefault(font.family_name, font)
        except (OSError, RuntimeError):  # not a font that FreeType reads
            continue
    return fonts
