"""treeprobe parse: sentences in, trees out."""

import json
import sys
from pathlib import Path
from typing import Any

from treeprobe._internal.api.parses import Parse
from treeprobe._internal.api.prober import parse
from treeprobe._internal.inputs.decoding import decode
from treeprobe._internal.project.config import local_config
from treeprobe._internal.storage.own_files import replacing, write_own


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
    from treeprobe._internal.report.fonts import supply_fonts
    from treeprobe._internal.report.page import saved_as
    from treeprobe._internal.report.style import figure_style

    with replacing(folder), figure_style():
        for number, each in enumerate(parses, start=1):
            for kind, figure in each.figures().items():
                supply_fonts(figure)
                for suffix in ("pdf", "png"):
                    write_own(folder / f"{number}-{kind}.{suffix}", saved_as(figure, suffix))
