"""The time and memory of verdicts, on the wh-study's results in `--results`."""

import resource
import sys

import numpy as np
import pandas as pd
from measuring import ROOT, Options, best_times, seconds, show
from null_splits import SLOTS, table_of
from threadpoolctl import threadpool_limits

import treeprobe
from treeprobe._internal.findings.design_check import DesignCheck
from treeprobe._internal.language.sentences import read_sentences
from treeprobe._internal.measures.distance.analysis import DistanceAnalysis, Rotated
from treeprobe._internal.measures.distance.pairs import with_rotations
from treeprobe._internal.measures.distance.planning import distance_of
from treeprobe._internal.measures.distance.report import write_table_report
from treeprobe._internal.measures.distance.report.sections import DistanceResults
from treeprobe._internal.measures.distance.table import Distances, read_rotated_by_probe
from treeprobe._internal.models.vectors import VectorFile
from treeprobe._internal.probes.probe import Probe
from treeprobe._internal.project.config import load_config
from treeprobe._internal.project.stage_settings import outline_of
from treeprobe._internal.project.study import Study
from treeprobe._internal.report.page import Page

STUDY = "wh-complements"


def analysis(options: Options) -> None:
    table, folder = table_of(options.results, STUDY), options.results / "studies" / STUDY
    study = Study(ROOT / "studies" / STUDY / "study.yaml", load_config({}))
    name, probe = next(iter(distance_of(study).probes.by_name.items()))
    claims = [each.claim for each in study.file.hypotheses]
    sample = table.sample(2000, random_state=0)
    works = {
        "six slots and five claims": lambda: treeprobe.judge(sample, claims, SLOTS[STUDY]),
        "two slots and five claims": lambda: treeprobe.judge(sample, claims, ["matrix", "verb"]),
    }
    for label, took in best_times(3, works).items():
        show(f"judge, 2,000 rows: {label}", f"{took:.2f} s", "about 1 s")

    files = [folder / "conditions" / condition / f"{name}.parquet" for condition in study.folders]
    vectors = options.results / "vectors" / probe.model / "studies" / STUDY
    texts = options.results / "sentences/studies" / STUDY

    def rotate() -> None:
        for file in files:
            corpus = read_sentences(texts / file.parent.name / "sentences.parquet")
            own = VectorFile(vectors / file.parent.name / f"layer-{probe.layer}.safetensors")
            with_rotations(
                Distances.load(file), Probe.load(probe.file), own, corpus, distance_of(study).pairs
            )

    with threadpool_limits(1):
        show("1,000 rotations, on one core", f"{seconds(rotate):.0f} s", "30 s")

    probes, rotated = (
        Distances.load(folder / "distances.parquet").probes,
        read_rotated_by_probe(files),
    )

    def whole(rows: pd.DataFrame, rotated: Rotated) -> None:
        fits = DistanceAnalysis(distance_of(study).plan(), rows, probes, rotated).analyse()
        design = DesignCheck.load(folder / "design.json")
        page = Page(*(options.scratch / each for each in ("report.html", "figures", "tables")))
        results = DistanceResults(outline_of(study), rows, fits, probes)
        write_table_report(page, results, design, options.scratch / "paper")

    every = Distances.load(folder / "distances.parquet").table.to_pandas()
    for label, rows in (("the first probe", table), (f"all {len(probes)} probes", every)):
        took = seconds(lambda rows=rows: whole(rows, rotated))
        figure = f"{took:.0f} s, {peak_gigabytes():.2f} GB"
        show(f"fits, controls and report: {label}", figure, "60 s")
    if not options.quick:
        del every, rows
        took = seconds(lambda: whole(tenfold(table), {name: np.tile(rotated[name], (10, 1))}))
        figure = f"{took:.0f} s, {peak_gigabytes():.2f} GB"
        show("the first probe, on ten times the rows", figure, "2 GB")


def tenfold(table: pd.DataFrame) -> pd.DataFrame:
    """With five times the subjects, and so the frames, and twice the verbs."""
    noise = np.random.default_rng(0).normal(0, 0.05, (10, len(table)))
    copies = [
        table.assign(
            subject=table["subject"] + str(copy % 5), verb=table["verb"] + str(copy // 5),
            sentence=table["sentence"] + str(copy),
            squared_distance=table["squared_distance"] + noise[copy],
        )
        for copy in range(10)
    ]  # fmt: skip
    return pd.concat(copies, ignore_index=True)


def peak_gigabytes() -> float:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (1e9 if sys.platform == "darwin" else 1e6)
