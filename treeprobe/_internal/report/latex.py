"""A study's tables for a paper, in booktabs style."""

from collections.abc import Iterable, Sequence

from treeprobe._internal.findings.differences import ControlResult, NullResult
from treeprobe._internal.findings.numbers import interval, number, p_value, percent
from treeprobe._internal.report.sections import Cell, Section
from treeprobe._internal.report.wording import (
    claim_text,
    difference,
    interval_cell,
    interval_heading,
    without_advice,
)

LONGEST_FIRST_CELL = 30  # letters; more would push the numbers off the page
_ESCAPES = str.maketrans(
    dict.fromkeys(map(chr, [*range(32), *range(127, 160)]), "")
    | {mark: f"\\{mark}" for mark in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
        "<": "$<$", ">": "$>$", "|": r"\textbar{}", "−": "$-$", "–": "--", "≠": r"$\neq$",
        "[": "{[}", "]": "{]}", "*": "{*}", "\n": " ", "\r": " ", "\t": " ",
    }
)  # fmt: skip


def escape(text: object) -> str:
    """Text that LaTeX prints as it is. A bracket or star after \\\\ would be read as an option."""
    return str(text).translate(_ESCAPES)


def booktabs(
    caption: str, label: str, heads: Sequence[str], rows: Iterable[Sequence[object]]
) -> str:
    def line(cells: Sequence[object]) -> str:
        if len(str(cells[0])) > LONGEST_FIRST_CELL:
            across = rf"\multicolumn{{{len(cells)}}}{{p{{0.95\linewidth}}}}{{{escape(cells[0])}}}"
            return rf"    {across} \\" + "\n" + line(["", *cells[1:]])
        return "    " + " & ".join(map(escape, cells)) + r" \\"

    return "\n".join(
        [
            r"% Needs \usepackage{booktabs}.",
            r"\begin{table}",
            r"  \centering\footnotesize\setlength{\tabcolsep}{3pt}",
            rf"  \caption{{{escape(caption)}}}",
            rf"  \label{{tab:{label}}}",
            rf"  \begin{{tabular}}{{l{'r' * (len(heads) - 1)}}}",
            r"    \toprule",
            line(heads),
            r"    \midrule",
            *map(line, rows),
            r"    \bottomrule",
            r"  \end{tabular}",
            "\\end{table}\n",
        ]
    )


def study_tables(section: Section, suffix: str) -> dict[str, str]:
    """One site's tables, by file name."""
    fit, claims = section.fit, section.claims
    measure, applied = section.label, section.applied_controls
    conditions = list(dict.fromkeys(cell.condition for cell in section.cells))
    cells = {(cell.linear_distance, cell.condition): cell for cell in section.cells}
    heading = interval_heading(claims)
    cautions = dict.fromkeys(without_advice(text) for claim in claims for text in claim.cautions)

    def share(cell: Cell | None) -> str:
        return f"{percent(cell.recovered / cell.total, 0)} ({cell.total})" if cell else "–"

    def starred(row: ControlResult | NullResult, control: str) -> str:
        if isinstance(row, NullResult) or control == "layer0":
            return number(row.effect_size) + "*" * row.holds
        return number(row.estimate) + "*" * row.holds

    tables: dict[str, tuple[str, list[str], list[list[object]]]] = {
        "verdicts": (
            " ".join([f"Each claim's difference in {measure}, with Holm-corrected p.", *cautions]),
            ["Claim", "Verdict", "Difference", heading, "d", "p", "Controls"],
            [
                [f"{c.name}: " * bool(c.name) + claim_text(c) + f" ({c.family})" * bool(c.family),
                 ": ".join(filter(None, [c.verdict, c.reason])),
                 number(c.estimate), interval_cell(c, heading),
                 number(c.effect_size, 2), p_value(c.p_holm),
                 f"{c.survives}/{c.controls}" if c.controls else "–"]
                for c in claims
            ],
        ),
        "controls": (
            "Each difference under each control. A star marks a control that is passed. "
            "The placebo gives its own difference, and layer 0 its own in standard deviations. "
            "Rotations and untrained models give the study's, in standard deviations.",
            ["Claim", *(control.name.replace("_", " ") for control in applied)],
            [
                [difference(claim),
                 *(starred(c.rows[i], c.name) for c in applied)]
                for i, claim in enumerate(claims) if applied
            ],
        ),
        "fixed-effects": (
            f"Fixed effects of {fit.formula}, with Satterthwaite's degrees of freedom.",
            ["Fixed effect", "Estimate", "SE", "df", "t", "p"],
            [
                [e.term, number(e.estimate, 4), number(e.se, 4), number(e.df, 1),
                 number(e.t, 2), p_value(e.p)]
                for e in fit.fixed_effects
            ],
        ),
        "random-effects": (
            "Variances of the random effects.",
            ["Effect", "Variance", "SD"],
            [
                [f"{v.group} {v.term or ''}", number(v.variance, 5), number(v.sd, 4)]
                for v in fit.variance_components
            ],
        ),
        "anova": (
            f"Type III tests of the fixed terms of {fit.formula}.",
            ["Term", "F", "df", "Error df", "p"],
            [
                [t.term, number(t.F, 2), t.num_df, number(t.den_df, 1), p_value(t.p)]
                for t in fit.anova_type3
            ],
        ),
        "explanations": (
            "Competing explanations, fitted by maximum likelihood to the same rows.",
            ["Explanation", "Parameters", "AIC above best", "Effect", "95% interval"],
            [
                [e.explanation, e.parameters, number(e.delta_aic, 1),
                 number(e.estimate), interval(e)]
                for e in section.explanations
            ],
        ),
        "recovery": (
            "Percentage of sentences with the expected path, and the number of sentences.",
            ["Distance", *conditions],
            [
                [distance, *(share(cells.get((distance, name))) for name in conditions)]
                for distance in sorted({distance for distance, _ in cells})
            ],
        ),
    }  # fmt: skip
    return {
        f"{name}{suffix}.tex": booktabs(caption, name + suffix, heads, rows)
        for name, (caption, heads, rows) in tables.items()
        if rows and (name != "recovery" or section.has_distances)
    }
