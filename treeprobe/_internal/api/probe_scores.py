"""A probe's scores as tables, as text and as a figure, and the files that it is saved in."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from treeprobe._internal.api.probe_choice import Choice
from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.findings.scores import LayerSearch, Scores, dev_score_beside
from treeprobe._internal.language.languages import language_name
from treeprobe._internal.project.probes import languages_of
from treeprobe._internal.running.warnings import counted, warn
from treeprobe._internal.storage.atomic import atomic_path
from treeprobe._internal.storage.hashes import sha256_of
from treeprobe._internal.storage.own_files import refuse_to_replace, require_own

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SUFFIX = ".safetensors"
METRICS = ["sentences", "uuas", "chain_uuas", "distance_spearman", "uas", "las"]
BAR_WIDTH = 50  # characters, for a score of 100%


def scores_table(choice: Choice) -> pd.DataFrame:
    """From the file beside the probe's, or else from the dev score that the probe carries."""
    own = languages_of(choice.distance.provenance)
    whole = own[0] if len(own) == 1 else "all"
    if dev_score_beside(file := choice.files["distance"]):
        scores = Scores.load(file.with_suffix(".json"))
        rows = [
            {"language": language, "split": split, **found.plain()}
            for language, splits in ({whole: scores.splits} | scores.by_language).items()
            for split, found in splits.items()
        ]
    else:
        carried = choice.distance.provenance.get("dev_score")
        rows = [{"language": whole, "split": "dev", **carried}] if carried else []
    return pd.DataFrame(rows, columns=["language", "split", *METRICS])


def search_of(choice: Choice) -> LayerSearch | None:
    recorded = choice.distance.provenance.get("layer_search")
    return LayerSearch(**recorded) if recorded else None


def layers_table(choice: Choice) -> pd.DataFrame:
    search = search_of(choice)
    rows = [(*each, search.chain_uuas) for each in search.uuas.items()] if search else []
    return pd.DataFrame(rows, columns=["layer", "uuas", "chain_uuas"])


def figures_of(choice: Choice) -> dict[str, "Figure"]:
    from treeprobe._internal.report.style import figure_style
    from treeprobe._internal.report.sweep_figures import search_figure

    with figure_style():
        return {"layers": search_figure(search)} if (search := search_of(choice)) else {}


def describe_training(choice: Choice) -> Iterator[str]:
    if search := search_of(choice):
        yield "The share of edges found (UUAS) by a quick probe at each layer, on a sample:"
        for layer, uuas in search.uuas.items():
            yield _bar(f"layer {layer}", uuas) + " best" * (layer == search.best)
        yield _bar("chain", search.chain_uuas or 0)
    yield (
        f"The full probe at layer {choice.distance.encoding.layer}, beside the chain, which joins "
        "each word to the next:"
    )
    table = scores_table(choice).dropna(subset="uuas")
    for row in table.itertuples():
        is_one = table["language"].nunique() == 1 or row.language == "all"
        whose = "" if is_one else f"{language_name(row.language)} "
        scores = f"{row.uuas:.1%} of edges (chain {row.chain_uuas:.1%})"
        yield f"  {whose}{row.split} set: {scores}, in {counted(int(row.sentences), 'sentence')}"


def _bar(name: str, share: float) -> str:
    return f"  {name:<9}{share:>6.1%} {'#' * round(share * BAR_WIDTH)}"


def saved_files(path: Path, name: str, tasks: list[str]) -> dict[str, Path]:
    """By task, and `scores`. It refuses to replace a file that is no probe's."""
    path = path.expanduser()
    if path.is_dir():
        path = path / name
    stem = path.name.removesuffix(SUFFIX)
    files = {
        task: path.with_name(f"{stem}{f'.{task}' * (task != 'distance')}{SUFFIX}") for task in tasks
    }
    if blocked := [each for each in path.parents if each.is_file()]:
        raise TreeprobeError(f"{blocked[0]} is a file, so a probe cannot be saved under it.")
    require_own(files.values())
    scores = files["distance"].with_suffix(".json")
    refuse_to_replace([scores] * (scores.exists() and not dev_score_beside(files["distance"])))
    return files | {"scores": scores}


def save_probes(choice: Choice, path: Path) -> Path:
    files = saved_files(path, choice.files["distance"].stem, list(choice.files))
    originals = dict(choice.files)
    if files["distance"].exists() and sha256_of(files["distance"]) != choice.sha256:
        warn(f"{files['distance']} held another probe. This one takes its place.")
    if dev_score_beside(originals["distance"]):
        originals["scores"] = originals["distance"].with_suffix(".json")
    else:  # another probe's scores would pass for this one's
        files["scores"].unlink(missing_ok=True)
    for name, original in originals.items():
        with atomic_path(files[name]) as partial:
            shutil.copyfile(original, partial)
    return files["distance"]
