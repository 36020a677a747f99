"""The stages that need no model: scoring, fitting and the design check."""

import json
import sys
from multiprocessing import get_context

import numpy as np
import pandas as pd
from measuring import CORES, ROOT, Options, best_times, command, show
from threadpoolctl import threadpool_limits

ORACLES = ROOT / "tests/data/mixed-models"


def scoring(options: Options) -> None:
    """The wh-study's tables, from vector files of random values, by one process per core."""
    import material

    from treeprobe._internal.design.pairs import Pair
    from treeprobe._internal.measures.distance.pairs import measure_pairs
    from treeprobe._internal.measures.distance.settings import Labels
    from treeprobe._internal.models.vectors import VectorFile, create_vectors
    from treeprobe._internal.probes.probe import Probe

    conditions, draw = material.conditions(), np.random.default_rng(0)
    encoding = Probe.load(material.PROBE.file).encoding
    for name, sentences in conditions.items():
        pieces = np.ones(sum(len(sentence.words) for sentence in sentences), np.int32)
        with create_vectors(options.scratch / name, sentences, pieces, 1024, encoding) as writer:
            for index, sentence in enumerate(sentences):
                writer.write(index, draw.random((len(sentence.words), 1024), np.float32))

    def score(names: list[str]) -> None:
        for name in names:
            measure_pairs(
                conditions[name], VectorFile(options.scratch / name),
                Probe.load(material.PROBE.file), {"pair": Pair("wh", "verb")},
                Labels(name, "p", "m"),
            ).save(options.scratch / f"{name}.parquet")  # fmt: skip

    shares: list[list[str]] = [[] for _ in range(CORES)]
    for name in sorted(conditions, key=lambda name: -len(conditions[name])):
        min(shares, key=lambda share: sum(len(conditions[each]) for each in share)).append(name)

    def score_all() -> None:
        jobs = [get_context("fork").Process(target=score, args=[share]) for share in shares]
        for job in jobs:
            job.start()
        for job in jobs:
            job.join()
        if any(job.exitcode for job in jobs):
            sys.exit("scoring failed")

    with threadpool_limits(1):
        took = best_times(options.rounds + 1, {"all": score_all})["all"]
    count = sum(map(len, conditions.values()))
    show(f"{count:,} sentences at rank 1024, with trees and tables", f"{took:.1f} s", "under 3 s")


def fitting(options: Options) -> None:
    """`treeprobe fit`, with its start-up."""
    for name in ("a_paper", "b_singular", "e_rank_deficient", "c_crossed"):
        formula = json.loads((ORACLES / f"{name}.json").read_text())["formula"]
        show(name, f"{command('fit', ORACLES / f'{name}.csv', '--formula', formula)[0]:.1f} s")
    draw, rows = np.random.default_rng(0), 180_000
    sizes = {"condition": 5, "verb": 26, "item": 2000, "subject": 2000}
    frame = pd.DataFrame({name: draw.integers(size, size=rows) for name, size in sizes.items()})
    frame["y"] = (
        draw.normal(size=rows) + draw.normal(size=(26, 5))[frame["verb"], frame["condition"]]
    )
    for name, size in sizes.items():
        frame["y"] += draw.normal(size=size)[frame[name]] / 2
    frame = frame.assign(
        x=draw.integers(4, 11, rows), condition="c" + frame["condition"].astype(str)
    )
    frame.to_parquet(table := options.scratch / "large.parquet")
    models = {
        "the paper's model and 2,000 crossed items": "(1 + condition | verb) + (1 | item)",
        "two crossed factors of 2,000 levels": "(1 | subject) + (1 | item)",
    }
    for label, random in list(models.items())[: 1 if options.quick else 2]:
        took, peak = command("fit", table, "--formula", f"y ~ condition * x + {random}")
        show(f"180,000 rows: {label}", f"{took:.0f} s, {peak:.2f} GB", "60 s, 2 GB")


def stimuli(options: Options) -> None:
    """The design check, which expands every sentence, at two sizes."""
    (options.scratch / "study.yaml").write_text("conditions: [A]\npairs: {p: {words: [a, b]}}\n")
    for subjects in (18,) if options.quick else (18, 180):
        slots = {"a": subjects, "b": 100, "c": 10}
        lists = {slot: [f"{slot}{n}" for n in range(size)] for slot, size in slots.items()}
        text = "The [a: {a}] near the old {c} [b: {b}] the food."
        (options.scratch / "A.yaml").write_text(json.dumps({"text": text, "slots": lists}))
        took, peak = command("check", options.scratch)
        show(f"{subjects * 1000:,} sentences", f"{took:.1f} s, {peak:.2f} GB")


def null(options: Options) -> None:
    """How often the default test rejects with no true effect, in an unbalanced design."""
    from treeprobe._internal.design.contrasts import Contrast
    from treeprobe._internal.inference.formula_contrasts import Comparer
    from treeprobe._internal.mixed.linear import fit_mixed

    grid = pd.MultiIndex.from_product(
        [range(26), range(3), range(6, 11), range(2)],
        names=["verb", "code", "linear_distance", "n"],
    ).to_frame(index=False)
    grid["condition"] = np.array(["A", "B", "C"])[grid["code"]]
    runs, rejections = 100 if options.quick else 1000, []
    for seed in range(runs):
        draw = np.random.default_rng(seed)
        rows = grid[draw.random(len(grid)) < np.array([0.9, 0.6, 0.3])[grid["code"]]]
        by_verb = draw.normal(0, 0.1, (26, 1)) + draw.normal(0, 0.08, (26, 3))
        noise = by_verb[rows["verb"], rows["code"]] + draw.normal(0, 0.1, len(rows))
        rows = rows.assign(y=0.04 * rows["linear_distance"] + noise)
        with threadpool_limits(1):
            fit = fit_mixed(rows, "y ~ condition * linear_distance + (1 + condition | verb)")
        contrast = Comparer(fit, rows).difference(Contrast("C", "A"), [8, 9, 10])
        rejections.append([contrast.p < 0.05, fit.anova()[0]["p"] < 0.05])
    margin = 1.96 * (0.05 * 0.95 / runs) ** 0.5
    for label, rate in zip(
        ("a contrast", "the type III test"), np.mean(rejections, 0), strict=True
    ):
        show(f"{label} rejects, in {runs:,} simulations", f"{rate:.1%}", f"5% ± {margin:.1%}")
