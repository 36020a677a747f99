"""treeprobe parse: sentences in, trees out."""

import json
import sys
from pathlib import Path
from typing import Any

from treeprobe._project.config import local_config
from treeprobe.core._stored.own_files import replacing, write_own
from treeprobe.core._user_files.decoding import decode
from treeprobe.parsing import Parse, parse


def main(file: Path | None, style: str | None, pictures: Path | None, **options: Any) -> int:
    if file is None or str(file) == "-":
        source, data = "Standard input", sys.stdin.buffer.read()
    else:
        source, data = str(file), file.read_bytes()
    parses = parse(decode(data, source), config=local_config(), source=source, **options)
    if pictures:
        _save_pictures(parses, pictures)
    if style == "json":
        print(json.dumps([each.to_dict() for each in parses]))
    elif style == "conllu":
        print("".join(f"{each.to_conllu()}\n" for each in parses), end="")
    elif style == "latex":
        print("\n\n".join(each.to_latex() for each in parses))
    else:
        print("\n\n".join(f"{each.sentence.text}\n{each}" for each in parses))
    return 0


def _save_pictures(parses: list[Parse], folder: Path) -> None:
    from treeprobe.report._fonts import supply_fonts
    from treeprobe.report.page import _saved
    from treeprobe.report.style import figure_style

    with replacing(folder), figure_style():
        for number, each in enumerate(parses, start=1):
            for kind, figure in each.figures().items():
                supply_fonts(figure)
                for suffix in ("pdf", "png"):
                    write_own(folder / f"{number}-{kind}.{suffix}", _saved(figure, suffix))
