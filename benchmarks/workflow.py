"""Whole runs through Snakemake."""

import json
import re
import shutil
import time
from dataclasses import replace
from pathlib import Path

import material
import numpy as np
from measuring import Options, command, show

from treeprobe._internal.probes.probe import Probe
from treeprobe._internal.project.project import Project

QUIETLY = ("--quiet", "all")


def workflow(options: Options) -> None:
    """The default run, and the part of it that is not the forward pass."""
    folder = options.scratch
    (folder / "config.yaml").write_text(f"studies: [wh-complements]\ndevice: {options.device}\n")
    command("run", "results/models/bert-large-cased.json", *QUIETLY, folder=folder)
    took, peak = command("run", "quick" if options.quick else "all", *QUIETLY, folder=folder)
    logs = "".join(path.read_text() for path in folder.glob("results/logs/embed/**/*.log"))
    forward = sum(map(float, re.findall(r"The forward passes took ([\d.]+) s", logs)))
    show("the run", f"{took:.0f} s, {peak:.2f} GB")
    share = f"{took - forward:.0f} s, {1 - forward / took:.1%}"
    show("outside the forward pass", share, "" if options.quick else "under 8%")


def probes(options: Options) -> None:
    """The wh-study under 20 probes, on Pythia. Its vectors and probes are made first, untimed."""
    folder, bank = options.scratch, material.ewt_file
    (study := folder / "studies/s").mkdir(parents=True)
    config = {"studies": ["s"], "training": {"epochs": 8}, "device": options.device}
    config["treebanks"] = {"small": {"train": "test.conllu", "dev": "dev.conllu"}}
    for split in ("test", "dev"):
        sentences = bank(options, split).read_text(encoding="utf-8").split("\n\n")[:300]
        (folder / f"{split}.conllu").write_text("\n\n".join(sentences) + "\n\n", encoding="utf-8")
    (folder / "config.yaml").write_text(json.dumps(config, default=str))
    choice = {"model": "pythia-70m", "treebank": "small", "layers": [3, 1, 2, 4, 5]}
    choice["seeds"] = [0, 1, 2, 3]
    (study / "study.yaml").write_text(json.dumps({"extends": "wh-complements", "probes": choice}))
    command("run", *QUIETLY, folder=folder)
    for part in ("studies", "logs"):
        shutil.rmtree(folder / "results" / part)
    start = time.time()
    took, peak = command("run", *QUIETLY, folder=folder)
    show("from the design check to the report", f"{took:.0f} s, {peak:.2f} GB")
    for file in ("design.json", "distances.parquet", "fits.json", "report.html"):
        done = (folder / "results/studies/s" / file).stat().st_mtime
        show(f"  up to {file}", f"{done - start:.0f} s more")
        start = done


def scaling(options: Options) -> None:
    """A study of five conditions at two sizes. On bert-tiny no large weights hide the growth."""
    (small, low), (large, high) = (
        command("run", *QUIETLY, folder=_project(options.scratch / str(size), size))
        for size in ((2, 20) if options.quick else (18, 180))
    )
    show("time", f"{small:.0f} s to {large:.0f} s, {large / small:.1f} x", "at most 10.5 x")
    show("peak memory", f"{low:.2f} to {high:.2f} GB, {high / low - 1:+.0%}", "at most +25%")


def _project(folder: Path, thousands: int) -> Path:
    (study := folder / "studies/s").mkdir(parents=True)
    (folder / "config.yaml").write_text("studies: [s]\n")
    projection = np.random.default_rng(0).normal(0, 0.05, (128, 64)).astype(np.float32)
    encoding = replace(Project({}).model("bert-tiny").encoding, layer=2)
    Probe(projection, "distance", encoding).save(study / "probe.safetensors")
    slots = {"a": list(range(thousands)), "c": list(range(10)), "verb": list(range(1900, 1920))}
    for name in (conditions := ["near", "behind", "by", "with", "under"]):
        text = f"The [a: {{a}}] {name} the old {{c}} [b: {{verb}}] the food."
        (study / f"{name}.yaml").write_text(json.dumps({"text": text, "slots": slots}))
    settings = {
        "conditions": conditions,
        "pairs": {"p": {"words": ["a", "b"]}},
        "probes": {"file": "probe.safetensors"},
        "analysis": {
            "formula": "squared_distance ~ condition + (condition | verb)",
            "filter": False,
        },
    }
    (study / "study.yaml").write_text(json.dumps(settings))
    return folder
