"""A binomial model of whether the probe's tree has the expected path."""

from dataclasses import replace

from treeprobe._internal.design.columns import CONDITION, IN_MST, column_name
from treeprobe._internal.design.formula import RandomTerm, Variable, mentions, rewritten
from treeprobe._internal.findings.analyses import Recovery
from treeprobe._internal.findings.differences import Decision, Difference
from treeprobe._internal.findings.fitted_models import FitSummary
from treeprobe._internal.inference.derived_tester import DerivedTester
from treeprobe._internal.inference.tester import ClaimTester

MOST_RANDOM_LEVELS = 400  # the Laplace fit takes time with their cube
_REPORTED = {
    "condition", "baseline", "distances", "obstacle", "estimate", "se", "lower", "upper",
    "p", "p_holm", "weights",
}  # fmt: skip


def recovery_of(own: ClaimTester, tester: ClaimTester) -> Recovery:
    """With the claims' differences in the share recovered, if the verdicts' `tester` is derived."""
    recovery = recovery_model(own)
    if isinstance(tester, DerivedTester) and tester.rows[IN_MST].nunique() > 1:
        formula = rewritten(tester.formula, response=Variable(IN_MST), offsets=())
        of_edges = replace(
            tester, formula=formula, filter=False, is_binary=True, seeds=(), smallest_effect=None
        )
        recovery.shares = [
            Difference(**row.model_dump(exclude_unset=True, include=_REPORTED - {"p"}))
            for row in of_edges.differences(of_edges.main)
        ]
    return recovery


def recovery_model(tester: ClaimTester) -> Recovery:
    """The study's fixed effects on the log-odds of recovery, over all sentences.

    A slope by condition becomes an intercept per group and condition, which a rare outcome
    can still support.
    """
    shares = tester.rows.groupby(CONDITION, observed=True)[IN_MST].mean()
    certain = shares[shares.isin([0, 1])]
    notes = [
        f"{name} is left out, as the path is {'always' if share else 'never'} recovered in it."
        for name, share in certain.items()
    ]
    rows = tester.rows[~tester.rows[CONDITION].isin(certain.index)]
    groups = [part.group for part in tester.formula.random] + [
        (*part.group, Variable(CONDITION))
        for part in tester.formula.random
        if mentions(part.terms, CONDITION)
    ]
    random = []
    for group in dict.fromkeys(groups):
        levels = len(rows[list({column_name(v.column) for v in group})].drop_duplicates())
        if levels > MOST_RANDOM_LEVELS:
            notes.append(f"The {levels:,} levels of {':'.join(map(str, group))} are not modelled.")
        elif 1 < levels <= len(rows) / 2:
            random.append(RandomTerm(((),), group, True))

    full = rewritten(tester.formula, response=Variable(IN_MST), random=tuple(random), offsets=())
    additive = rewritten(full, fixed=tuple(term for term in full.fixed if len(term) < 2) or ((),))
    for formula in dict.fromkeys((full, additive)):
        if fit := tester.refit(rows, formula, family="binomial"):
            if formula != full:
                notes.append("The interactions are left out, as some cell has only one outcome.")
            contrasts = [
                Decision(**row.model_dump(exclude_unset=True, include=_REPORTED))
                for row in tester.verdicts(fit, rows)
            ]
            return Recovery(fit=FitSummary(**fit.summary()), contrasts=contrasts, notes=notes)
    return Recovery(
        notes=[*notes, "The model could not be fitted: too few rows have each outcome."]
    )
