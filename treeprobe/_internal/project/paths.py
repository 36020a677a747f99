"""Where everything lies. Patterns are Snakemake wildcards and format strings alike."""

import hashlib
import re
import unicodedata
from pathlib import Path

from treeprobe._internal.design import objectives
from treeprobe._internal.project import layers

PACKAGE = Path(__file__).parents[2]
# A wheel holds the workflow inside the package; a checkout holds it beside.
WORKFLOW = PACKAGE / "workflow" if (PACKAGE / "workflow").is_dir() else PACKAGE.parent

RESULTS = Path("results")
LOGS = RESULTS / "logs"

MODEL = "results/models/{model}.json"
DOWNLOAD = "results/downloads/{sha256}.conllu"
SUITE_DOWNLOAD = "results/downloads/{sha256}.json"

# A corpus is `treebanks/<treebank>/<split>` or `studies/<study>/<condition>`.
TREEBANK_CORPUS = "treebanks/{treebank}/{split}"
STUDY_CORPUS = "studies/{study}/{condition}"
SENTENCES = "results/sentences/{corpus}/sentences.parquet"
COUNTS = "results/sentences/{corpus}/counts.json"
VECTORS = "results/vectors/{model}/{corpus}/layer-{layer}.safetensors"

SEARCH = "results/searches/{model}.{treebank}.json"
PROBE_NAME = "{model}.{treebank}.{task}-layer{layer}-rank{rank}-seed{seed}"
PROBE = f"results/probes/{PROBE_NAME}.safetensors"
SCORES = f"results/scores/{{tested}}/{PROBE_NAME}.json"
LINEAR_SCORES = "results/scores/{tested}/linear.json"
SWEEP = "results/sweeps/{sweep}/{file}"

STUDY = "results/studies/{study}/{file}"
CONDITION_TABLE = "results/studies/{study}/conditions/{condition}/{probe}.parquet"
MODEL_TABLE = "results/studies/{study}/by-model/{condition}/{model}.parquet"
WORD_SURPRISALS = "results/studies/{study}/word-surprisals/{model}.parquet"
SUMMARY = "results/summary/{file}"

REPORTED = "studies", "sweeps", "summary"  # the folders of results that people read

QUICK_SUFFIX = "-quick"
SPARE_QUICK_SUFFIX = "+quick"  # where a study has that name; no study's own name has a plus

WILDCARDS = {
    "model": r"[\w.+@-]+",
    "treebank": r"[\w+-]+",
    "tested": r"[\w-]+",
    "split": "train|dev|test",
    "study": "[^/]+",
    "sweep": "[^/]+",
    "condition": "[^/]+",
    "corpus": "(?:treebanks|studies)/[^/]+/[^/]+",
    "task": rf"{objectives.PATTERN}(?:\+{objectives.PATTERN})*",
    "probe": "[^/]+",
    "layer": layers.PATTERN,
    "rank": r"\d+",
    "seed": r"\d+",
    "sha256": "[0-9a-f]{64}",
}


def fill(pattern: str, **values: object) -> str:
    """Fill some of a pattern's wildcards and leave the others."""
    return re.sub(r"\{(\w+)\}", lambda match: str(values.get(match[1], match[0])), pattern)


def log(rule: str, *wildcards: str) -> str:
    return "/".join([str(LOGS), rule, *(f"{{{name}}}" for name in wildcards)]) + ".log"


def is_plain_name(name: str) -> bool:
    return re.fullmatch(r"\w[\w.-]{0,59}", name, re.ASCII) is not None


def slug(name: str) -> str:
    """A folder name for any text. Plain names keep their spelling."""
    if is_plain_name(name):
        return name
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    words = re.findall(r"[A-Za-z0-9]+", letters)
    return "-".join([*words, ""])[:40] + hashlib.sha256(name.encode()).hexdigest()[:6]
