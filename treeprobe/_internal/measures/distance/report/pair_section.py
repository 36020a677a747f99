"""One word pair's section of the report: its figures, its findings and its example trees."""

from collections.abc import Sequence

import pandas as pd

from treeprobe._internal.design.columns import (
    CONDITION,
    IN_MST,
    LINEAR_DISTANCE,
    PAIR,
    column_name,
    label_of,
)
from treeprobe._internal.design.formula import parse_formula
from treeprobe._internal.design.plans import Published, StudyOutline
from treeprobe._internal.findings.differences import Decision, Difference
from treeprobe._internal.language.constituency_trees import parse_brackets
from treeprobe._internal.measures.distance.report.sections import (
    DistanceResults,
    DistanceSection,
    ExampleTree,
    ExampleTrees,
    attachments,
)
from treeprobe._internal.records import replace
from treeprobe._internal.report.page import Page
from treeprobe._internal.report.sections import Cell, Section
from treeprobe._internal.report.study_figures import (
    contrast_figure,
    distance_figure,
    verdict_figure,
)
from treeprobe._internal.report.tree_figures import arc_diagram, constituency_tree
from treeprobe._internal.report.verdict_sentences import finding

FEWEST_DRAWN_CLAIMS = 3  # with fewer, or with crossed factors, the means say more


def pair_section(page: Page, results: DistanceResults, base: Section) -> DistanceSection:
    study, rows, suffix = results.study, results.rows_of(base), base.suffix
    conditions = list(study.conditions)
    kept = rows[rows[IN_MST]] if study.filter else rows
    reference = next(
        (name for name in conditions if (kept[CONDITION] == name).any()), conditions[0]
    )
    featured = set(study.compare) or {(name, reference) for name in conditions}
    # Published numbers are taken to be about the first pair.
    published = study.published if base.site == next(iter(study.pairs), None) else None
    section = DistanceSection(**base.given(), published=published)

    def is_featured(row: Difference) -> bool:
        return (row.condition, row.baseline) in featured

    response = parse_formula(base.fit.formula).response
    column = column_name(response.columns[0])
    plotted = label_of(column) if response.is_computed else base.label
    theirs = base.published_lines if published else []
    figures = {
        "distances": distance_figure(
            kept, conditions, base.lines, theirs, column, plotted, base.site
        )
    }
    if len(base.claims) >= FEWEST_DRAWN_CLAIMS and len(study.factors) < 2:
        figures["verdicts"] = verdict_figure(base.claims, base.label)
    if any(is_featured(r) and r.estimate is not None for r in base.contrasts_by_distance):
        # A contrast that has no row at any one distance still gets its panel.
        blank = [Difference(condition=c.condition, baseline=c.baseline) for c in base.contrasts]
        drawn = list(filter(is_featured, [*blank, *base.contrasts_by_distance]))
        figures["contrasts"] = contrast_figure(drawn, conditions, base.label)
    stated: Sequence[Decision] = base.claims or list(filter(is_featured, base.contrasts))
    trees = _with_trees(results, base.site)
    return replace(
        section,
        filter=study.filter,
        findings=[
            (finding(row, base.response, base.label), section.published_difference(row))
            for row in stated
        ],
        cells=_cells(rows, published) if IN_MST in rows else [],
        has_distances=LINEAR_DISTANCE in rows,
        plotted=plotted,
        images=base.images
        | {name: page.figure(name + suffix, own) for name, own in figures.items()},
        examples=_examples(page, study, trees, base.site, suffix) if len(trees) else [],
        attachments=attachments(trees, conditions) if len(trees) else [],
    )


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


def _with_trees(results: DistanceResults, pair: str) -> pd.DataFrame:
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
            shown = {key: row[key] for key in ExampleTree.model_fields if key in row}
            examples.parses.append(ExampleTree(**shown, image=page.figure(file, figure)))
        if condition.tree:
            root = parse_brackets(condition.tree)
            counted = root.between(*study.pairs[pair].words)
            figure = constituency_tree(root, counted)
            examples.theory = page.figure(f"theory-{number}{suffix}", figure)
            examples.nodes = len(counted)
        found.append(examples)
    return found
