"""Assembles a study's report. It states the verdicts that it is given, and decides none."""

from collections.abc import Sequence
from importlib import metadata
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from treeprobe._internal.design import columns
from treeprobe._internal.design.columns import CONDITION, IN_MST, LINEAR_DISTANCE, PAIR, PROBE
from treeprobe._internal.design.formula import parse_formula
from treeprobe._internal.design.plans import Published, StudyOutline
from treeprobe._internal.findings import thresholds
from treeprobe._internal.findings.analyses import FittedMean, SiteAnalysis
from treeprobe._internal.findings.differences import Evidence
from treeprobe._internal.language.constituency_trees import parse_brackets
from treeprobe._internal.language.targets import describe_unknown
from treeprobe._internal.measures.distance.report.attachments import attachments
from treeprobe._internal.measures.distance.report.control_sections import (
    export_verdicts,
    recovered_shares,
    with_verdict_figures,
)
from treeprobe._internal.measures.distance.report.explorer import explorer_of
from treeprobe._internal.measures.distance.table import unknown_targets_in
from treeprobe._internal.measures.surprisal.report.sections import surprisal_part
from treeprobe._internal.records import Record, plain_rows
from treeprobe._internal.report.means_figure import means_figure
from treeprobe._internal.report.page import Page
from treeprobe._internal.report.paper import methods_paragraph, write_paper
from treeprobe._internal.report.sections import (
    Cell,
    ExampleTree,
    ExampleTrees,
    Section,
    StudyResults,
)
from treeprobe._internal.report.study_figures import contrast_figure, distance_figure
from treeprobe._internal.report.style import figure_style
from treeprobe._internal.report.tree_figures import arc_diagram, constituency_tree
from treeprobe._internal.report.verdict_figure import verdict_figure
from treeprobe._internal.report.verdict_sentences import finding

FEWEST_DRAWN_CLAIMS = 3  # with fewer, or with crossed factors, the means say more


def write_report(page: Page, results: StudyResults, paper: Path | None = None) -> None:
    """The first probe is reported in full, and the others by their contrasts."""
    study, fits, main = results.study, results.fits, results.fits.main[0]
    shares = recovered_shares(results.table, fits.analyses)
    _export_tables(page, results, shares)
    sections = []
    with figure_style():
        for number, analysis in enumerate(fits.main, start=1):
            section = _section(page, results, analysis, f"-pair{number}" if number > 1 else "")
            sections.append(
                with_verdict_figures(
                    page, section, fits, shares, [*study.conditions], study.checkpoints
                )
            )
    page.table("recovery", [row for s in sections for row in plain_rows(s.cells, pair=s.pair)])
    attached = [row for s in sections for row in plain_rows(s.attachments, pair=s.pair)]
    page.table("attachments", attached)

    probe = results.probes.get(main.probe)
    scores = results.scores.splits.get("dev") if results.scores else None
    run: dict[str, Any] = {
        "study": study,
        "probe": probe,
        "scores": scores,
        "design": results.design,
    }
    part = surprisal_part(page, study, fits, results.surprisal)
    every, described = sections, sections
    if part:
        every, described = [*sections, *part.sections], [*sections, part.as_one]
    methods = methods_paragraph(described, **run, surprisal=fits.surprisal)
    if paper:
        write_paper(paper, every, methods)
    unknown = unknown_targets_in(results.with_trees)
    first, *others = study.conditions
    page.write(
        "study.html",
        title=study.title or study.name,
        methods=methods,
        part=part,
        every=every,
        explorer=explorer_of(results),
        has_paper=bool(paper),
        rule=thresholds,
        cautions=[describe_unknown(unknown, probe.encoding.model)] if unknown and probe else [],
        probe_warnings=fits.probe_warnings,
        kinds=[kind for kind in fits.kinds if kind.place or kind.recovered],
        featured=study.compare or [(name, first) for name in others],
        sections=sections,
        analyses=fits.analyses if len(fits.analyses) > len(sections) else [],
        libraries={name: metadata.version(name) for name in ("numpy", "pandas", "matplotlib")},
        **run,
    )


def _export_tables(page: Page, results: StudyResults, shares: pd.DataFrame) -> None:
    fits, table = results.fits, results.table
    page.table("distances", table[table[PROBE] == fits.main[0].probe])
    if fits.model_rows is not None:
        page.table("model_rows", fits.model_rows)
    tables: dict[str, list[dict[str, object]]] = {}
    for each in fits.analyses:
        labels = {PROBE: each.probe, PAIR: each.pair}
        derived = each.derived.fits if each.derived else []
        parts: dict[str, Sequence[Record]] = {
            "contrasts": each.contrasts,
            "contrasts_by_distance": each.contrasts_by_distance,
            "formula_contrasts": each.formula_contrasts,
            "coefficients": each.fit.fixed_effects,
            "derived_coefficients": [e for fit in derived for e in fit.fixed_effects],
            "derived_variances": [v for fit in derived for v in fit.variance_components],
            "variances": each.fit.variance_components,
            "correlations": each.fit.correlations,
        }
        for name, records in parts.items():
            tables.setdefault(name, []).extend(plain_rows(records, **labels))
        for condition, fit in each.follow_ups.items():
            rows = plain_rows(fit.fixed_effects, **labels, condition=condition)
            tables.setdefault("follow_ups", []).extend(rows)
    tables["robustness"] = plain_rows(fits.robustness)
    tables["robustness_unfiltered"] = plain_rows(fits.robustness_unfiltered)
    tables["nulls"] = [
        row
        for each in fits.analyses
        for control in each.controls
        if control.draws
        for row in plain_rows(control.rows, probe=each.probe, pair=each.pair, null=control.name)
    ]
    for name, rows in tables.items():
        page.table(name, rows)
    page.table("recovery_by_probe", shares)
    export_verdicts(page, fits.main)


def rows_of(table: pd.DataFrame, analysis: SiteAnalysis) -> pd.DataFrame:
    return table[(table[PROBE] == analysis.probe) & (table[PAIR] == analysis.pair)]


def rows_figure(
    table: pd.DataFrame, study: StudyOutline, analysis: SiteAnalysis
) -> tuple[Figure, str]:
    """The rows that enter an analysis, with its fitted means; and what they are values of."""
    rows = rows_of(table, analysis)
    response = parse_formula(analysis.fit.formula).response
    column = columns.column_name(response.columns[0])
    label = columns.label_of(column) if response.is_computed else analysis.label
    theirs = analysis.published_lines if _published_of(study, analysis) else []
    kept = rows[rows[IN_MST]] if study.filter else rows
    return distance_figure(kept, [*study.conditions], analysis.lines, theirs, column, label), label


def _published_of(study: StudyOutline, analysis: SiteAnalysis) -> Published | None:
    """Published numbers are taken to be about the first pair."""
    return study.published if analysis.pair == next(iter(study.pairs), None) else None


def _section(page: Page, results: StudyResults, analysis: SiteAnalysis, suffix: str) -> Section:
    study, table, conditions = results.study, results.table, list(results.study.conditions)
    rows = rows_of(table, analysis)
    present = set((rows[rows[IN_MST]] if study.filter else rows)[CONDITION].unique())
    reference = next((name for name in conditions if name in present), conditions[0])
    featured = set(study.compare) or {(name, reference) for name in conditions}
    published = _published_of(study, analysis)
    their_lines = analysis.published_lines if published else []

    def is_featured(row: Evidence) -> bool:
        return (row.condition, row.baseline) in featured

    def with_published(rows: Sequence[Evidence]) -> list[Evidence]:
        return [row.but(published=_implied(row, their_lines)) for row in rows]

    stated = analysis.claims or list(filter(is_featured, analysis.contrasts))
    figure, plotted = rows_figure(table, study, analysis)
    images = {"distances": page.figure(f"distances{suffix}", figure)}
    if analysis.derived and analysis.derived.means:
        figure = means_figure(analysis.derived, study.factors, analysis.label)
        images["means"] = page.figure(f"means{suffix}", figure)
    if len(analysis.claims) >= FEWEST_DRAWN_CLAIMS and len(study.factors) < 2:
        figure = verdict_figure(analysis.claims, analysis.label)
        images["verdicts"] = page.figure(f"verdicts{suffix}", figure)
    by_distance = filter(is_featured, analysis.contrasts_by_distance)
    if drawn := [row for row in by_distance if row.estimate is not None]:
        figure = contrast_figure(drawn, conditions, analysis.label)
        images["contrasts"] = page.figure(f"contrasts{suffix}", figure)
    trees = _with_trees(results, analysis.pair)
    return Section(
        **analysis.but(
            contrasts=with_published(analysis.contrasts),
            formula_contrasts=with_published(analysis.formula_contrasts),
        ).given(),
        suffix=suffix,
        filter=study.filter,
        published=published,
        findings=[
            (finding(row, analysis.response, analysis.label), _implied(row, their_lines))
            for row in stated
        ],
        cells=_cells(rows, published) if IN_MST in rows else [],
        has_model_rows=results.fits.model_rows is not None,
        has_distances=LINEAR_DISTANCE in rows,
        plotted=plotted,
        images=images,
        examples=_examples(page, study, trees, analysis.pair, suffix) if len(trees) else [],
        attachments=attachments(trees, conditions) if len(trees) else [],
    )


def _implied(contrast: Evidence, lines: Sequence[FittedMean]) -> float | None:
    """The difference that the published coefficients imply at the same distances."""
    means = {(point.condition, point.linear_distance): point.mean for point in lines}
    weights = contrast.weights or {contrast.condition: 1, contrast.baseline: -1}
    if not contrast.distances or not means.keys() >= {*product(weights, contrast.distances)}:
        return None
    total = sum(w * means[name, d] for name, w in weights.items() for d in contrast.distances)
    return total / len(contrast.distances)


def _cells(rows: pd.DataFrame, published: Published | None) -> list[Cell]:
    keys = [rows[CONDITION], rows.get(LINEAR_DISTANCE, pd.Series(0, rows.index))]
    counts = rows[IN_MST].groupby(keys, sort=False).agg(["sum", "size"])
    cells = []
    for (condition, distance), (recovered, total) in counts.iterrows():
        cell = Cell(condition=condition, linear_distance=distance, recovered=recovered, total=total)
        if published and (theirs := published.cells.get(condition, {}).get(distance)):
            cell.published_recovered, cell.published_total = theirs
        cells.append(cell)
    return cells


def _with_trees(results: StudyResults, pair: str) -> pd.DataFrame:
    if not results.with_trees:
        return pd.DataFrame()
    rows = pd.concat(each.table.to_pandas() for each in results.with_trees)
    return rows[rows[PAIR] == pair]


def _examples(
    page: Page, study: StudyOutline, rows: pd.DataFrame, pair: str, suffix: str
) -> list[ExampleTrees]:
    """Each condition's first recovered and first missed sentence, and its constituency tree."""
    firsts = rows.drop_duplicates([CONDITION, IN_MST]).sort_values(IN_MST, ascending=False)
    found = []
    for number, (name, condition) in enumerate(study.conditions.items(), start=1):
        if not (firsts[CONDITION] == name).any():  # the pair is absent from it
            continue
        examples = ExampleTrees(name=name, parses=[], **condition.given())
        for row in firsts[firsts[CONDITION] == name].to_dict("records"):
            edges = [(word, head) for word, head in enumerate(row["tree"]) if head >= 0]
            targets = row["first_position"], row["second_position"]
            figure = arc_diagram(list(row["words"]), edges, targets=targets)
            file = f"tree-{'recovered' if row[IN_MST] else 'missed'}-{number}{suffix}"
            examples.parses.append(ExampleTree(**row | {"image": page.figure(file, figure)}))
        if condition.tree:
            root = parse_brackets(condition.tree)
            counted = root.between(*study.pairs[pair].words)
            figure = constituency_tree(root, counted)
            examples.theory = page.figure(f"theory-{number}{suffix}", figure)
            examples.nodes = len(counted)
        found.append(examples)
    return found
