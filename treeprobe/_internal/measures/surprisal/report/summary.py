"""What surprisal adds to the summary of a run: each model's accuracy in each study."""

from collections import Counter
from collections.abc import Mapping
from statistics import fmean
from typing import Any

from treeprobe._internal.measures.surprisal.report.accuracy_figure import accuracy_figure
from treeprobe._internal.measures.surprisal.results import SurprisalFits, outcome_rows
from treeprobe._internal.report.page import Page


def accuracy_summary(page: Page, studies: Mapping[str, SurprisalFits]) -> dict[str, Any]:
    models = list(dict.fromkeys(model for each in studies.values() for model in each.by_source))
    suites = {  # a table that has several claims has no one accuracy
        name: each.accuracies
        for name, each in studies.items()
        if len({(own.claim, own.region) for own in each.accuracies}) == 1
    }
    accuracies = {(name, own.model): own for name, each in suites.items() for own in each}
    image = ""
    if suites:
        scored = [model for model in models if any(key[1] == model for key in accuracies)]
        image = page.figure("accuracy", accuracy_figure(suites, scored))
    page.table(
        "outcomes", [{"study": n} | row for n, own in studies.items() for row in outcome_rows(own)]
    )
    page.table(
        "accuracy",
        [
            {"study": name, "model": model, "items": len(own.outcomes), "correct": own.right}
            | {"accuracy": own.share, "lower": own.lower, "upper": own.upper}
            for (name, model), own in accuracies.items()
        ],
    )
    shares = {m: [own.share for key, own in accuracies.items() if key[1] == m] for m in models}
    return {
        "studies": studies,
        "models": models,
        "accuracies": accuracies,
        "verdicts": {
            (name, model): Counter(row.verdict for row in rows)
            for name, each in studies.items()
            for model, rows in each.by_source.items()
        },
        "means": {model: (fmean(own), len(own)) for model, own in shares.items() if own},
        "image": image,
    }
