"""One page on all of a run's studies and models that have surprisal."""

from collections import Counter
from collections.abc import Mapping
from functools import partial
from statistics import fmean

from treeprobe._internal.measures.surprisal import MEASURE
from treeprobe._internal.measures.surprisal.report.figures import accuracy_figure
from treeprobe._internal.measures.surprisal.results import SurprisalFits, outcome_rows
from treeprobe._internal.report.measure_report import verdict_rows
from treeprobe._internal.report.page import Page
from treeprobe._internal.report.style import figure_style


def write_summary(page: Page, studies: Mapping[str, SurprisalFits], credits: list[str]) -> None:
    models = list(dict.fromkeys(model for each in studies.values() for model in each.by_source))
    suites = {  # a table that has several claims has no one accuracy
        name: each.accuracies
        for name, each in studies.items()
        if len({(own.claim, own.region) for own in each.accuracies}) == 1
    }
    accuracies = {(name, own.model): own for name, each in suites.items() for own in each}
    image = ""
    if suites:
        with figure_style():
            scored = [model for model in models if any(key[1] == model for key in accuracies)]
            image = page.figure("accuracy", accuracy_figure(suites, scored))
    for table, rows_of in (
        ("outcomes", outcome_rows),
        ("verdicts", partial(verdict_rows, MEASURE)),
    ):
        page.table(
            table, [{"study": n} | row for n, own in studies.items() for row in rows_of(own)]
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
    page.write(
        "surprisal/summary.html",
        [MEASURE],
        title="Surprisal: a summary of the run",
        studies=studies,
        models=models,
        accuracies=accuracies,
        verdicts={
            (name, model): Counter(row.verdict for row in rows)
            for name, each in studies.items()
            for model, rows in each.by_source.items()
        },
        means={model: (fmean(own), len(own)) for model, own in shares.items() if own},
        image=image,
        credits=credits,
    )
