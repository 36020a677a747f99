"""Assembles a sweep's report. Layers and ranks are chosen on dev, never on test."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from treeprobe._internal.design.objectives import loss_label
from treeprobe._internal.findings.scores import Scores, SweepLabel
from treeprobe._internal.language.dependency_trees import (
    spanning_edges,
    tree_depths,
    tree_distances,
)
from treeprobe._internal.report.page import Page
from treeprobe._internal.report.style import figure_style
from treeprobe._internal.report.sweep_figures import curve_figure, loss_figure, recall_figure
from treeprobe._internal.report.tree_figures import arc_diagram, depth_plot, heat_maps
from treeprobe._internal.storage.encoding import split_checkpoint

Row = Mapping[str, Any]  # of a table

METRICS = {
    "uuas": "UUAS",
    "distance_spearman": "Distance Spearman",
    "root_accuracy": "Root accuracy",
    "depth_spearman": "Depth Spearman",
    "uas": "UAS",
    "label_accuracy": "Label accuracy",
    "las": "LAS",
}
BASELINES = {
    "linear": "Linear", "layer0": "Layer 0", "decay0": "Decay0", "proj0": "Proj0",
    "untrained": "Untrained", "control": "Control task",
}  # fmt: skip
WH_DEPTHS = {"0": "No complement", "1": "One", "2": "Two or more"}
SERIES = ["model", "baseline", "head_weight"]
SETTING = [*SERIES, "layer", "rank"]


def write_sweep(
    page: Page,
    name: str,
    labels: Sequence[SweepLabel],
    records: Sequence[Scores],
    credits: Mapping[str, str],
) -> None:
    """`credits` has the treebanks, the one trained on first."""
    frame = pd.DataFrame(
        dict(label) | {"split": split, "record": index} | {m: getattr(own, m) for m in METRICS}
        for index, (label, record) in enumerate(zip(labels, records, strict=True))
        for split, own in record.splits.items()
    ).astype(dict.fromkeys(METRICS, float))
    metrics = {
        m: title for m, title in METRICS.items() if frame[m][frame["baseline"] == ""].notna().any()
    }
    if (frame["baseline"] == "control").any():
        frame, metrics = _with_selectivity(frame), metrics | {"selectivity": "Selectivity"}
    setting = [name for name in SETTING if name != "head_weight" or frame[name].any()]
    columns = [*setting, "seed", "tested", "split", *metrics]
    page.table("scores", frame[columns].astype(object).replace(-1, None))

    means = (
        frame.groupby(["tested", "split", *SETTING], sort=False)[list(metrics)].mean().reset_index()
    )
    dev = means[(means["tested"] == next(iter(credits))) & (means["split"] == "dev")]
    chosen_by = next(iter(metrics), "layer")
    best = dev.sort_values(chosen_by, ascending=False, kind="stable")
    best = _with_controls(best[best["baseline"] != "control"].drop_duplicates(SERIES), dev)
    best = best.assign(title=best.apply(_title, axis=1))
    table = best[[*SETTING, "title"]].merge(means)
    page.table(
        "best", table[[*setting, "tested", "split", *metrics]].astype(object).replace(-1, None)
    )
    constructions = _by_construction(frame, records)
    page.table("constructions", constructions)
    shown = best.loc[best["baseline"].isin(["", "linear"]), [*SETTING, "title"]].merge(
        constructions
    )

    with figure_style():
        curves = {}
        for axis, fixed in (("layer", "rank"), ("rank", "layer")):
            if dev.loc[dev["baseline"] == "", axis].nunique() > 1 and metrics:
                lines = best[[*SERIES, fixed, "title"]].merge(dev)
                curves[axis] = page.figure(f"by-{axis}", curve_figure(lines, axis, metrics))
        winners = best[best["baseline"] == ""][[*SETTING, "title"]].merge(frame)
        winners = winners.drop_duplicates("model")
        stages = [name for name in frame["model"].unique() if split_checkpoint(name)[1]]
        if stages and metrics:
            figure = curve_figure(_over_training(best, stages), "checkpoint", metrics)
            curves = {"checkpoint": page.figure("by-checkpoint", figure), **curves}
            winners = winners[winners["model"] == stages[-1]]
        details = [
            _details(page, row, records[row["record"]], number)
            for number, row in enumerate(winners.to_dict("records"), start=1)
        ]
    page.write(
        "sweep.html",
        title=f"Probe sweep: {name}",
        metrics=metrics,
        chosen_by=METRICS.get(chosen_by),
        best=table.to_dict("records"),
        every=dev.assign(title=dev.apply(_title, axis=1)).to_dict("records"),
        constructions=shown.to_dict("records"),
        wh_depths=WH_DEPTHS,
        curves=curves,
        details=details,
        credits=credits,
        cautions=list(dict.fromkeys(text for each in records for text in each.data_warnings)),
        added=next((each.added for each in records if each.added), {}),
        left_out=list(dict.fromkeys(why for each in records for why in each.left_out)),
    )


def _title(row: Row) -> str:
    parts = row["model"], loss_label(row["head_weight"]), BASELINES.get(row["baseline"])
    return ", ".join(filter(None, parts))


def _over_training(best: pd.DataFrame, stages: Sequence[str]) -> pd.DataFrame:
    """The same rows, titled by their model, with its checkpoints as ordered categories."""
    names = [split_checkpoint(name)[1] for name in stages]
    models, checkpoints = zip(*map(split_checkpoint, best["model"]), strict=True)
    own = pd.Categorical([name or None for name in checkpoints], names, ordered=True)
    rows = best.assign(model=models, checkpoint=own)
    return rows.assign(title=rows.apply(_title, axis=1))


def _with_selectivity(frame: pd.DataFrame) -> pd.DataFrame:
    """A probe's UUAS, less that of the same probe on the control task."""
    keys = [name for name in (*SETTING, "seed", "tested", "split") if name != "baseline"]
    controls = frame.loc[frame["baseline"] == "control", [*keys, "uuas"]]
    control = frame[keys].merge(controls, how="left")["uuas"]
    return frame.assign(selectivity=(frame["uuas"] - control).where(frame["baseline"] == ""))


def _with_controls(best: pd.DataFrame, dev: pd.DataFrame) -> pd.DataFrame:
    """A control task stands at its probe's layer and rank, and not at its own best."""
    twins = best.loc[best["baseline"] == "", SETTING].assign(baseline="control")
    return pd.concat([best, twins.merge(dev)])


def _by_construction(frame: pd.DataFrame, records: Sequence[Scores]) -> pd.DataFrame:
    """The fronted wh-words' edges that are found, as a mean over the seeds."""
    keys = [*SETTING, "tested", "split"]
    rows = [
        [*(row[key] for key in keys), depth, *counts]
        for row in frame.to_dict("records")
        for depth, counts in records[row["record"]].splits[row["split"]].recall_by_wh_depth.items()
    ]
    table = pd.DataFrame(rows, columns=[*keys, "wh_depth", "found", "total"])
    return table.groupby([*keys, "wh_depth"], sort=False, as_index=False).mean()


def _details(page: Page, setting: Row, record: Scores, number: int) -> dict[str, Any]:
    dev, loss = record.splits["dev"], page.figure(f"loss-{number}", loss_figure(record.loss_curves))
    details = {**setting, "loss": loss, "recall": ""}
    if dev.recall_by_relation:
        details["recall"] = page.figure(f"recall-{number}", recall_figure(dev.plain()))
        for kind, recall in (
            ("relation", dev.recall_by_relation),
            ("length", dev.recall_by_length),
        ):
            counts = recall.items()
            rows = [{kind: key, "found": found, "total": total} for key, (found, total) in counts]
            page.table(f"recall-by-{kind}-{number}", rows)
    details["examples"] = [
        [
            page.figure(f"{kind}-{number}-{index}", figure)
            for kind, figure in _pictures(example).items()
        ]
        for index, example in enumerate(dev.examples, start=1)
    ]
    return details


def _pictures(example: Row) -> dict[str, Any]:
    words, heads, marks = example["words"], example["gold_heads"], example["punctuation"]
    pictures = {}
    if "heads" in example:
        gold, predicted = (
            [(head, word) for word, head in enumerate(tree) if head >= 0 and not marks[word]]
            for tree in (heads, example["heads"])
        )
        pictures["tree"] = arc_diagram(words, gold, predicted, directed=True)
    elif "edges" in example:
        pictures["tree"] = arc_diagram(
            words, spanning_edges(tree_distances(heads), marks), example["edges"]
        )
    if "depths" in example:
        pictures["depths"] = depth_plot(
            words, {"Gold": tree_depths(heads), "Predicted": example["depths"]}
        )
    if "distances" in example:
        matrices = {"Gold": tree_distances(heads), "Predicted": example["distances"]}
        pictures["distances"] = heat_maps(words, matrices)
    return pictures
