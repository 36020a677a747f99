"""What reduced precision and half-size storage do to distances, trees and contrasts."""

from typing import Any

import material
import numpy as np
import pandas as pd
from measuring import CORES, Options, show

from treeprobe._internal.design.pairs import Pair
from treeprobe._internal.design.plans import AnalysisPlan
from treeprobe._internal.inference.own_formula import fit_own_formula
from treeprobe._internal.measures.distance.pairs import measure_pairs
from treeprobe._internal.measures.distance.settings import Labels
from treeprobe._internal.models.embed import embed_corpus
from treeprobe._internal.models.vectors import VectorFile
from treeprobe._internal.probes.probe import Probe

COMPARED = [("SingTP", "BareVP"), ("SingCP", "BareVP"), ("SingCP", "SingTP")]


def precision(options: Options) -> None:
    names = ["int8"] if options.device == "cpu" else ["tf32", "bf16"]
    _compare(options, 1 if options.quick else 3, {name: {"precision": name} for name in names})


def float16(options: Options) -> None:
    _compare(options, 1, {"float16 storage": {"storage": "float16"}})


def _table(options: Options, per_cell: int, label: str, **settings: Any) -> pd.DataFrame:
    """The wh-study's table, for `per_cell` sentences of each length and verb."""
    conditions = material.conditions(quick={"per_cell": per_cell, "cells": ["length", "verb"]})
    sentences = [sentence for own in conditions.values() for sentence in own]
    vectors = options.scratch / label
    embed_corpus(
        sentences, {material.PROBE.layer: vectors}, *material.model(material.PROBE.model),
        device=options.device, threads=CORES, label=label, **settings,
    )  # fmt: skip
    probe, pairs = Probe.load(material.PROBE.file), {"pair": Pair("wh", "verb")}
    measured = measure_pairs(sentences, VectorFile(vectors), probe, pairs, Labels(None, "p", None))
    names = [name for name, own in conditions.items() for _ in own]
    return measured.table.to_pandas().assign(condition=pd.Categorical(names, list(conditions)))


def _compare(options: Options, per_cell: int, variants: dict[str, dict[str, str]]) -> None:
    exact = _table(options, per_cell, "float32")
    for label, settings in variants.items():
        other = _table(options, per_cell, label, **settings)
        error = (other["squared_distance"] / exact["squared_distance"] - 1).abs()
        show(f"{label}, on {len(exact):,} sentences", "")
        show("error of a distance: median, largest", f"{error.median():.3%}, {error.max():.2%}")
        trees = [not np.array_equal(*two) for two in zip(exact["tree"], other["tree"], strict=True)]
        show("trees that change", f"{np.mean(trees):.1%}")
        show(
            "sentences whose edge is gained or lost",
            f"{(exact['in_mst'] != other['in_mst']).mean():.1%}",
        )
        show("edges recovered", f"{exact['in_mst'].mean():.1%} to {other['in_mst'].mean():.1%}")
        formula = material.STUDY.file.analysis.formula
        for kept in (True, False):
            plan = AnalysisPlan(
                conditions=material.STUDY.order, formula=formula, filter=kept, compare=COMPARED
            )
            fits = (fit_own_formula(table, plan, [])[0] for table in (exact, other))
            for before, after in zip(*(fit.formula_contrasts for fit in fits), strict=False):
                both = (
                    row.obstacle or f"{row.estimate:+.3f} ({row.se:.3f})" for row in (before, after)
                )
                name = f"{before.condition} - {before.baseline}"
                show(f"{name} (SE), {'filtered' if kept else 'unfiltered'}", " to ".join(both))
