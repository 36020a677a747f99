"""A binomial model of whether the probe's tree has the expected path."""

from treeprobe.core._design.formula import RandomTerm, Variable
from treeprobe.core._user_files.sheets import column_name
from treeprobe.stats.controls import mentions, rewritten
from treeprobe.stats.verdicts import ClaimTest, Row

MOST_RANDOM_LEVELS = 400  # the Laplace fit takes time with their cube


def recovery_model(test: ClaimTest) -> Row:
    """The study's fixed effects on the log-odds of recovery, over all sentences.

    A slope by condition becomes an intercept per group and condition, which a rare outcome
    can still support.
    """
    shares = test.rows.groupby("condition", observed=True)["in_mst"].mean()
    certain = shares[shares.isin([0, 1])]
    notes = [
        f"{name} is left out, as the path is {'always' if share else 'never'} recovered in it."
        for name, share in certain.items()
    ]
    rows = test.rows[~test.rows["condition"].isin(certain.index)]
    groups = [part.group for part in test.formula.random] + [
        (*part.group, Variable("condition"))
        for part in test.formula.random
        if mentions(part.terms, "condition")
    ]
    random = []
    for group in dict.fromkeys(groups):
        levels = len(rows[list({column_name(v.column) for v in group})].drop_duplicates())
        if levels > MOST_RANDOM_LEVELS:
            notes.append(f"The {levels:,} levels of {':'.join(map(str, group))} are not modelled.")
        elif 1 < levels <= len(rows) / 2:
            random.append(RandomTerm(((),), group, True))

    full = rewritten(test.formula, response=Variable("in_mst"), random=tuple(random), offsets=())
    additive = rewritten(full, fixed=tuple(term for term in full.fixed if len(term) < 2) or ((),))
    for formula in dict.fromkeys((full, additive)):
        if fit := test.refit(rows, formula, family="binomial"):
            if formula != full:
                notes.append("The interactions are left out, as some cell has only one outcome.")
            kept = ("condition", "baseline", "distances", "obstacle", "estimate", "se", "lower")
            contrasts = [
                {key: row[key] for key in (*kept, "upper", "p", "p_holm") if key in row}
                for row in test.judge(fit, rows)
            ]
            return {"fit": fit.summary(), "contrasts": contrasts, "notes": notes}
    return {"notes": [*notes, "The model could not be fitted: too few rows have each outcome."]}
