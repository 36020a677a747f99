"""treeprobe train: a model and a treebank in, a probe's file out."""

import json
import re
from pathlib import Path
from typing import Any

from treeprobe._internal.api.probe_scores import saved_files
from treeprobe._internal.api.prober import Prober
from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.project.config import local_config
from treeprobe._internal.running.writable import require_writable
from treeprobe._internal.storage.own_files import require_own, write_own

FIGURE_FORMATS = ("pdf", "png", "svg")


def main(
    model: str,
    treebank: str | None,
    dev: Path | None,
    test: Path | None,
    output: Path,
    figure: Path | None,
    tasks: list[str],
    **options: Any,
) -> int:
    if (dev or test) and not (treebank and Path(treebank).is_file()):
        raise TreeprobeError("--dev and --test need the file to train on, as --treebank FILE.")
    if figure and figure.suffix[1:] not in FIGURE_FORMATS:
        raise TreeprobeError(f"--figure {figure}: its name must end in .pdf, .png or .svg.")
    # Before the work, and not after it.
    places = [*saved_files(output, "probe", ["distance"]).values(), *filter(None, [figure])]
    require_own(filter(None, [figure]))
    require_writable([path.parent for path in places])
    config = local_config()
    for key in ("device", "precision"):
        options[key] = options[key] or config.get(key)
    prober = Prober.train(
        model,
        {"train": treebank, "dev": dev, "test": test} if dev or test else treebank,
        tasks=tasks,
        config=config,
        **{key: value for key, value in options.items() if value is not None},
    )
    saved = prober.save(output)
    if figure and (drawn := prober.figures().get("layers")):
        from treeprobe._internal.report.page import saved_as
        from treeprobe._internal.report.style import figure_style

        with figure_style():
            write_own(figure, saved_as(drawn, figure.suffix[1:]))
    name = saved.name if re.fullmatch(r"[\w.+-]+", saved.name) else json.dumps(saved.name)
    print(f"Saved the probe as {saved}.")
    print("To use it in a study, keep it beside the study.yaml, and add this line there:\n")
    print(f"  probes: {{file: {name}}}")
    print(f"\nIf the study already has 'probes', add {{file: {name}}} to that list.")
    return 0
