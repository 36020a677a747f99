"""One look for all figures. Colour is never the only cue, and text is never markup."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from textwrap import fill
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from treeprobe._internal.design.figures import FigureSettings
from treeprobe._internal.findings.differences import ContrastLabel
from treeprobe._internal.report.fonts import warn_of_unfound_letters

# Okabe and Ito's colours.
COLOURS = ("#000000", "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
MARKERS = "osD^vPX*"
DASHES = ("-", "--", "-.", ":", (0, (6, 1, 1, 1, 1, 1)))
GOLD, PREDICTED, HIGHLIGHT = "#555555", COLOURS[1], COLOURS[2]
_WIDE_LETTER_INCHES = 0.1
NARROW, WIDEST = 4.5, 9.6  # inches, unless the study chose a width

SETTINGS: Any = {
    "font.size": 9,
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
    "pdf.fonttype": 42,
    "svg.fonttype": "none",  # the browser then finds a font for any script
    "svg.hashsalt": "treeprobe",
    "savefig.dpi": 150,
}


_USUAL = FigureSettings()
_chosen = ContextVar("chosen", default=_USUAL)


def chosen() -> FigureSettings:
    """What the study wants of the figures that are being drawn."""
    return _chosen.get()


def labelled(name: str) -> str:
    return chosen().label(name)


def labelled_difference(row: ContrastLabel) -> str:
    return f"{labelled(row.condition)} − {labelled(row.baseline)}"


def new_figure(width: float, height: float) -> Figure:
    """In inches. The `width` gives way to one that the study chose."""
    return Figure(figsize=(chosen().width or width, height))


def panels_in_a_row(inches: float, margin: float = 0.3, most: int = 4) -> int:
    """A panel may shrink by a fifth."""
    return max(1, min(most, int(((chosen().width or WIDEST) - margin) / (0.8 * inches))))


def panel_grid(
    count: int,
    size: tuple[float, float],
    margin: tuple[float, float] = (0.3, 0),
    most_in_a_row: int = 4,
    **shared: Any,
) -> tuple[Figure, list[Axes]]:
    """Panels of about this `size`, in as many rows as the figure's width needs."""
    rows = -(-count // panels_in_a_row(size[0], margin[0], most_in_a_row))
    columns = -(-count // rows)
    figure = new_figure(min(WIDEST, margin[0] + columns * size[0]), margin[1] + rows * size[1])
    panels = figure.subplots(rows, columns, squeeze=False, **shared).ravel().tolist()
    for axes in panels:
        axes.tick_params(labelbottom=True)
    for unused in panels[count:]:
        unused.set_axis_off()
    return figure, panels[:count]


def is_narrow() -> bool:
    """As a journal's single column is."""
    return (chosen().width or WIDEST) < NARROW


def wrapped(text: str, letters: int) -> str:
    """Names are not broken."""
    return fill(text, letters, break_long_words=False, break_on_hyphens=False)


def note_in(axes: Axes, text: str) -> None:
    """For a panel that has nothing to show, and says why."""
    axes.text(0.5, 0.6, text, transform=axes.transAxes, ha="center", fontsize=8, color="grey")


def series_style(index: int, **changes: Any) -> dict[str, Any]:
    return {
        "color": COLOURS[index % len(COLOURS)],
        "marker": MARKERS[index % len(MARKERS)],
        "linestyle": DASHES[index % len(DASHES)],
        "markersize": 4,
        "linewidth": 1.4,
    } | changes


def _inches(line: str) -> float:
    font = FontProperties(size=SETTINGS["font.size"])
    return float(text_to_path.get_text_width_height_descent(line, font, ismath=False)[0]) / 72


def legend_above(
    figure: Figure, handles: Sequence[Any], names: Sequence[str], title: str | None = None
) -> None:
    """In as many columns as fit. The figure grows by its lines, so none is cut off."""
    names = [fill(name, int(figure.get_figwidth() / _WIDE_LETTER_INCHES) - 8) for name in names]
    widest = max(_inches(line) for name in names for line in name.split("\n"))
    columns = min(len(names), max(1, int((figure.get_figwidth() - 0.2) / (widest + 0.65))))
    rows = -(-len(names) // columns)
    lines = rows * max(name.count("\n") + 1 for name in names)
    figure.set_figheight(figure.get_figheight() + 0.19 * (lines - 1))
    figure.legend(
        handles, names, title=title, loc="outside upper center", ncols=-(-len(names) // rows)
    )


def drop_layout(figure: Figure) -> None:
    """Any layout engine, even "none", makes each save draw the figure twice."""
    with matplotlib.rc_context(
        {"figure.constrained_layout.use": False, "figure.autolayout": False}
    ):
        figure.set_layout_engine(None)


@contextmanager
def figure_style(settings: FigureSettings = _USUAL) -> Iterator[None]:
    token = _chosen.set(settings)
    try:
        with matplotlib.rc_context(SETTINGS), warnings.catch_warnings():
            unknown = "Glyph .* missing|Matplotlib currently does not support"
            warnings.filterwarnings("ignore", unknown)
            yield
    finally:
        _chosen.reset(token)
    warn_of_unfound_letters()
