"""A study's files from materials as they are, for `treeprobe init --from`."""

from pathlib import Path

from treeprobe._project import paths
from treeprobe._project.suites import find_suite, listed_suites
from treeprobe.core._design import defaults
from treeprobe.core._design.materials import Layout
from treeprobe.core._design.suites import ITEM
from treeprobe.core._findings.design_check import _marked
from treeprobe.core._language.sentences import Sentence
from treeprobe.core._user_files.conditions import guessed_keys, load_sources, require_few_conditions
from treeprobe.core._user_files.layouts import guess_conditions, spelled_keys
from treeprobe.core._user_files.sheets import read_sheet
from treeprobe.core.errors import TreeprobeError, raise_if_any, suggest
from treeprobe.corpora.stimuli import Stimuli

MOST_SHOWN = 8
FOR_DISTANCE = """
# For a probe's distance too, say where two words are, and make them a pair:
# targets:
#   first: {position: 2}         # or {region: NAME}, or {column: NAME}
#   second: {position: -1}
# pairs:
#   first-second: {words: [first, second]}
"""
FOR_CLAIMS = """
# Without claims, each condition is compared with the first.
# hypotheses:
#   - A > B
#   - {claim: A > B, measure: surprisal, region: sentence}
"""


def study_from(source: Path) -> tuple[str, dict[str, bytes], str]:
    """Its name, its files by name, and a sentence of each condition as it is read."""
    name = paths.slug(source.stem)
    if listed := listed_suites().get(str(source)):
        measures = {"surprisal": defaults.SURPRISAL_MODEL, "analysis": {"filter": "false"}}
        text = spelled_keys({"stimuli": str(source), **measures})
        shown = f"(once it is downloaded, in the conditions {', '.join(listed.conditions)})"
        return name, {"study.yaml": f"{text}\n{FOR_DISTANCE}".encode()}, shown
    if not source.is_file():
        is_like_suite = source.parent.name in {each.collection for each in listed_suites().values()}
        mend = f" {suggest(str(source), listed_suites())}" * is_like_suite
        raise TreeprobeError(f"{source}: there is no such file.{mend}")
    if source.suffix.lower() in (".yaml", ".yml"):
        raise TreeprobeError(f"{source}: give a table or a suite. A template is one condition.")
    is_suite = bool(find_suite(str(source)))
    keys = {} if is_suite else guessed_keys(source)
    conditions = _read(source, keys)
    if None in conditions:
        keys = keys or guess_conditions(read_sheet(source, ["sentence"]), ["sentence"], {})
        conditions = _read(source, keys)
    if None in conditions or len(conditions) < 2:
        raise TreeprobeError(
            f"{source}: no column seems to hold two or more conditions. Head one 'condition'. If "
            "each row is an item, write study.yaml yourself, and list each condition's columns: "
            "layout: {conditions: {A: [start, verb_a, end], B: [start, verb_b, end]}}"
        )
    require_few_conditions(conditions, source)
    everything = [each for own in conditions.values() for each in own]
    marks = dict.fromkeys(tuple(n for n in s.targets if n not in s.regions) for s in everything)
    analysis: dict[str, object] = {"filter": "false"}
    if not is_suite and all(ITEM in each.covariates for each in everything):
        analysis["items"] = ITEM
    if (
        has_pair := len({frozenset(own) for own in marks}) == 1
        and len(words := next(iter(marks))) == 2
    ):
        keys |= {"pairs": {"-".join(words): {"words": list(words)}}}
    else:
        keys |= {"surprisal": defaults.SURPRISAL_MODEL}
    file = source.name if paths.is_plain_name(source.name) else f"stimuli{source.suffix}"
    text = spelled_keys({"stimuli": file, **keys} | {"analysis": analysis})
    text += "\n" + FOR_CLAIMS * (not is_suite) + FOR_DISTANCE * (not has_pair)
    shown = "\n".join([f"{n}: {_marked(own[0])}" for n, own in conditions.items()][:MOST_SHOWN])
    if others := dict.fromkeys(column for each in everything for column in each.covariates):
        shown += f"\n(These columns are no part of them: {', '.join(others)}.)"
    return name, {"study.yaml": text.encode(), file: source.read_bytes()}, shown


def _read(source: Path, keys: dict[str, object]) -> dict[str | None, list[Sentence]]:
    layout = Layout.model_validate(keys["layout"]) if "layout" in keys else None
    factors = keys.get("factors", [])
    assert isinstance(factors, list)
    stimuli = {
        n: Stimuli(own) for n, own in load_sources(source, "auto", (), factors, layout).items()
    }
    conditions = {name: each.expand() for name, each in stimuli.items()}
    raise_if_any(list(dict.fromkeys(p for each in stimuli.values() for p in each.problems)))
    return conditions
