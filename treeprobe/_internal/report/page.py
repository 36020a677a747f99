"""A self-contained HTML page, whose figures and tables are also saved as files."""

import base64
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.layout_engine import PlaceHolderLayoutEngine

from treeprobe._internal.design.measure import Measure
from treeprobe._internal.report.fonts import supply_fonts, without_layout_tables
from treeprobe._internal.report.item_points import ItemPoint, item_points
from treeprobe._internal.report.rendering import render, script
from treeprobe._internal.report.style import chosen, drop_layout
from treeprobe._internal.storage.identity import running_job
from treeprobe._internal.storage.own_files import write_own

PRINT_DPI = 600
_IMAGE = re.compile(r'<img src="(data:[^"]+)"')
_FORMULA_START = re.compile(r"^(?=\s*[=+\-@]|[\t\r])")


@dataclass
class Page:
    path: Path
    figures: Path | None = None  # without these folders, the page is all that is written
    tables: Path | None = None
    scripts: list[str] = field(default_factory=lambda: ["page.js"])  # among the templates

    def __post_init__(self) -> None:
        self._names: dict[str, str] = {}  # of the figures, by their address
        self.points: dict[str, list[ItemPoint]] = {}  # by a figure's name

    def figure(self, name: str, figure: Figure) -> str:
        """Save its files, and return the figure as an address for <img>."""
        if isinstance(figure.get_layout_engine(), PlaceHolderLayoutEngine):
            drop_layout(figure)
        if self.figures:
            supply_fonts(figure)
            for kind in chosen().format:
                write_own(self.figures / f"{name}.{kind}", for_a_paper(figure, kind))
                drop_layout(figure)  # the first save has laid it out
        address = address_of(figure)
        self._names[address], self.points[name] = name, list(item_points(figure))
        return address

    def table(self, name: str, rows: Any) -> None:
        """Save rows as a CSV file in which a spreadsheet finds no formula."""
        if not self.tables:
            return
        frame = pd.DataFrame(rows).rename(columns=_as_text)
        for column in frame.select_dtypes(exclude=["number", "bool"]):
            values = frame[column]
            is_text = isinstance(values.dtype, pd.StringDtype)  # then each level is checked once
            frame[column] = values.map(
                {v: _as_text(v) for v in values.unique()} if is_text else _as_text
            )
        if not frame.empty:
            text = frame.convert_dtypes().to_csv(index=False)
            write_own(self.tables / f"{name}.csv", text.encode("utf-8-sig"))

    def write(self, template: str, measures: Sequence[Measure] = (), **values: Any) -> None:
        job = running_job.get()
        stamp = job.record() if job else None
        values |= {
            "has_files": bool(self.tables),
            "formats": values.get("formats", chosen().format),
            "scripts": list(map(script, dict.fromkeys(self.scripts))),
        }
        text = _IMAGE.sub(self._named, render(template, measures, job=stamp, **values))
        write_own(self.path, text.encode())

    def _named(self, image: re.Match[str]) -> str:
        """The page's script saves a figure, and finds its points, by its name."""
        return f'{image[0]} data-name="{self._names.get(image[1], "figure")}"'


class Figures(Page):
    """Keeps the figures for the caller, and writes nothing."""

    def __init__(self) -> None:
        super().__init__(Path())
        self.by_name: dict[str, Figure] = {}

    def figure(self, name: str, figure: Figure) -> str:
        supply_fonts(figure)
        self.by_name[name] = figure
        return name


def for_a_paper(figure: Figure, kind: str) -> bytes:
    if kind == "pdf":
        with without_layout_tables():
            return saved_as(figure, kind, CreationDate=None)
    if kind == "svg":
        return svg_of(figure)
    file = io.BytesIO()
    packing = {"compression": "tiff_lzw"} if kind == "tiff" else {}
    figure.savefig(file, format=kind, dpi=PRINT_DPI, pil_kwargs=packing)
    return file.getvalue()


def saved_as(figure: Figure, kind: str, **metadata: None) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format=kind, metadata=metadata)
    return file.getvalue()


def svg_of(figure: Figure) -> bytes:
    return saved_as(figure, "svg", Date=None)


def address_of(figure: Figure) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(svg_of(figure)).decode()


def _as_text(value: object) -> object:
    if isinstance(value, list):
        return _as_text(" ".join(map(str, value)))
    return _FORMULA_START.sub("'", value) if isinstance(value, str) else value
