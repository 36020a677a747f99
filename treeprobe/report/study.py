"""Assembles a study's report from its distance table and fits."""

from collections import Counter
from collections.abc import Mapping, Sequence
from importlib import metadata
from pathlib import Path
from typing import Any

import pandas as pd

from treeprobe.core._findings import thresholds
from treeprobe.core._language.constituency_trees import parse_brackets
from treeprobe.core._language.unknown_targets import describe_unknown
from treeprobe.core._stored.parquet import read_table
from treeprobe.core._stored.stamps import read_record
from treeprobe.report.page import Page
from treeprobe.report.paper import methods_paragraph, write_paper
from treeprobe.report.study_figures import contrast_figure, distance_figure
from treeprobe.report.style import figure_style
from treeprobe.report.tree_figures import arc_diagram, constituency_tree
from treeprobe.report.verdicts import export_verdicts, recovered_shares, verdict_section
from treeprobe.report.wording import contrast_sentence

Record = Mapping[str, Any]


def write_study_report(
    page: Page,
    study: Record,
    design: Path,
    distances: Path,
    fits: Path,
    tables: Sequence[Path],
    scores: Path | None = None,
    paper: Path | None = None,
) -> None:
    """The first probe is reported in full, and the others by their contrasts."""
    everything, provenance = read_table(distances, "distances")
    probes, record = provenance["probes"], read_record(fits, "fits")
    analyses = record["analyses"]
    across = {name: record.get(name, []) for name in ("robustness", "robustness_unfiltered")}
    frame = everything.to_pandas()
    shares = recovered_shares(frame, analyses)
    main = analyses[0]["probe"]
    scored = [read_table(path, "distances") for path in tables]
    rows = pd.concat(table.to_pandas() for table, _ in scored)
    unknown = sum((Counter(stamp.get("unknown_targets")) for _, stamp in scored), Counter[str]())
    cautions = [describe_unknown(unknown, probes[main]["encoding"]["model"])] if unknown else []
    page.table("distances", frame[frame["probe"] == main])
    for name in ("contrasts", "contrasts_by_distance"):
        page.table(name, [_labels(a) | row for a in analyses for row in a[name]])
    _export_fits(page, analyses)
    export_verdicts(page, [a for a in analyses if a["probe"] == main])
    for name, table in (across | {"recovery_by_probe": shares}).items():
        page.table(name, table)

    sections = []
    with figure_style():
        for number, analysis in enumerate(a for a in analyses if a["probe"] == main):
            of_pair = rows[rows["pair"] == analysis["pair"]]
            suffix = f"-pair{number + 1}" if number else ""
            # Published numbers are taken to be about the first pair.
            published = {} if number else study["published"] or {}
            sections.append(
                _section(page, study, analysis, of_pair, published, suffix)
                | verdict_section(page, analysis, across, shares, list(study["conditions"]), suffix)
            )
    page.table("recovery", [{"pair": s["pair"]} | cell for s in sections for cell in s["cells"]])
    first, *others = study["conditions"]
    run = {
        "study": study,
        "probe": probes[main] | {"name": main, "rank": analyses[0]["rank"]},
        "scores": read_record(scores, "scores")["splits"].get("dev") if scores else None,
        "design": read_record(design, "design"),
    }
    methods = methods_paragraph(sections, **run)
    if paper:
        write_paper(paper, sections, methods)
    page.write(
        "study.html",
        title=study["title"] or study["name"],
        methods=methods,
        rule=thresholds,
        cautions=cautions,
        featured=study["compare"] or [(name, first) for name in others],
        sections=sections,
        analyses=analyses if len(probes) > 1 else [],
        libraries={name: metadata.version(name) for name in ("numpy", "pandas", "matplotlib")},
        **run,
    )


def _labels(analysis: Record) -> dict[str, Any]:
    return {"probe": analysis["probe"], "pair": analysis["pair"]}


def _export_fits(page: Page, analyses: Sequence[Record]) -> None:
    for name, key in (
        ("coefficients", "fixed_effects"),
        ("variances", "variance_components"),
        ("correlations", "correlations"),
    ):
        page.table(name, [_labels(a) | row for a in analyses for row in a["fit"].get(key, ())])
    follow_ups = [
        _labels(analysis) | {"condition": condition} | row
        for analysis in analyses
        for condition, fit in analysis["follow_ups"].items()
        for row in fit.get("fixed_effects", ())
    ]
    page.table("follow_ups", follow_ups)


def _section(
    page: Page, study: Record, analysis: Record, rows: pd.DataFrame, published: Record, suffix: str
) -> dict[str, Any]:
    conditions = list(study["conditions"])
    kept = rows[rows["in_mst"]] if study["filter"] else rows
    present = [name for name in conditions if (kept["condition"] == name).any()]
    reference = (present or conditions)[0]
    their_lines = analysis["published_lines"] if published else []
    contrasts = [row | {"published": _published(row, their_lines)} for row in analysis["contrasts"]]
    featured = {tuple(pair) for pair in study["compare"]} or {(c, reference) for c in conditions}

    def is_featured(row: Record) -> bool:
        return (row["condition"], row["baseline"]) in featured

    plotted = [r for r in analysis["contrasts_by_distance"] if is_featured(r) and "estimate" in r]
    figure = distance_figure(kept, conditions, analysis["lines"], their_lines)
    response = analysis.get("response", "squared_distance")
    return {
        **analysis,
        "response": response,
        "suffix": suffix,
        "filter": study["filter"],
        "published": published,
        "contrasts": contrasts,
        "findings": [
            (contrast_sentence(row, analysis["fit"]["converged"], response), row["published"])
            for row in contrasts
            if is_featured(row)
        ],
        "cells": _cells(rows, published.get("cells", {})),
        "distance_figure": page.figure(f"distances{suffix}", figure),
        "contrast_figure": plotted
        and page.figure(f"contrasts{suffix}", contrast_figure(plotted, conditions)),
        "examples": [
            _examples(page, study, rows[rows["condition"] == name], f"{number}{suffix}")
            for number, name in enumerate(conditions, start=1)
        ],
    }


def _published(contrast: Record, lines: Sequence[Record]) -> float | None:
    """The difference that the published coefficients imply at the same distances."""
    means = {(point["condition"], point["linear_distance"]): point["mean"] for point in lines}
    if not means or not contrast["distances"]:
        return None
    gaps = [
        means[contrast["condition"], d] - means[contrast["baseline"], d]
        for d in contrast["distances"]
    ]
    return float(sum(gaps) / len(gaps))


def _cells(rows: pd.DataFrame, published: Record) -> list[dict[str, Any]]:
    counts = rows.groupby(["condition", "linear_distance"], sort=False)["in_mst"].agg(
        ["sum", "size"]
    )
    cells = []
    for (condition, distance), (recovered, total) in counts.iterrows():
        cell = {"condition": condition, "linear_distance": int(distance)}
        cell |= {"recovered": int(recovered), "total": int(total)}
        if theirs := published.get(condition, {}).get(str(distance)):
            cell |= {"published_recovered": theirs[0], "published_total": theirs[1]}
        cells.append(cell)
    return cells


def _examples(page: Page, study: Record, rows: pd.DataFrame, suffix: str) -> dict[str, Any]:
    """A condition's first recovered and first missed sentence, and its constituency tree."""
    name, pair = rows["condition"].iloc[0], study["pairs"][rows["pair"].iloc[0]]
    parses = []
    for row in rows.drop_duplicates("in_mst").sort_values("in_mst", ascending=False).itertuples():
        edges = [(word, head) for word, head in enumerate(row.tree) if head >= 0]
        figure = arc_diagram(
            list(row.words), edges, targets=(row.first_position, row.second_position)
        )
        image = page.figure(f"tree-{'recovered' if row.in_mst else 'missed'}-{suffix}", figure)
        parses.append({"row": row, "image": image})
    examples = {"name": name, "parses": parses, **study["conditions"][name]}
    if examples["tree"]:
        root = parse_brackets(examples["tree"])
        counted = root.between(pair[0], pair[1])
        examples["nodes"] = len(counted)
        examples["theory"] = page.figure(f"theory-{suffix}", constituency_tree(root, counted))
    return examples
