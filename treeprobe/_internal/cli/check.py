"""treeprobe check: what a study, stimulus file or treebank holds, and what is wrong with it."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path

from treeprobe._internal.checks.design_faults import Conditions
from treeprobe._internal.checks.study import check_conditions, check_file, check_treebank, describe
from treeprobe._internal.design.columns import SURPRISAL
from treeprobe._internal.design.materials import Decimal
from treeprobe._internal.design.pairs import Pair
from treeprobe._internal.design.plans import AnalysisPlan, MeasurePlan
from treeprobe._internal.design.suites import ITEM
from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.findings.design_check import DesignCheck
from treeprobe._internal.inputs.conditions import load_sources
from treeprobe._internal.inputs.download import download
from treeprobe._internal.measures import distance
from treeprobe._internal.measures.people.planning import PeoplePlanning, people_of
from treeprobe._internal.models.descriptions import weight_bytes
from treeprobe._internal.models.fetch import tokenizer_folders
from treeprobe._internal.project.config import load_config, local_config
from treeprobe._internal.project.models import Model
from treeprobe._internal.project.stage_settings import design_of, plans_of, reading_of
from treeprobe._internal.project.study import Study, find_study
from treeprobe._internal.project.suites import find_suite
from treeprobe._internal.running.gpus import listed_gpus

_TREEBANK_NAME = re.compile(r"\.(conll\w*|gz)$", re.IGNORECASE)
_TREEBANK_START = re.compile(rb"(\xef\xbb\xbf)?(\s*#.*\n)*\s*1(-\d+)?(\t[^\t\n]+){7,9}\r?\n")


def main(path: Path, as_json: bool, decimal: Decimal) -> int:
    try:
        findings = _check(path, decimal)
    except TreeprobeError as error:
        findings = DesignCheck()
        findings.add("error", error.problems)
    print(json.dumps(asdict(findings), indent=1) if as_json else describe(findings))
    if errors := findings.messages("error"):
        raise TreeprobeError(*errors)
    return 0


def _check(path: Path, decimal: Decimal) -> DesignCheck:
    if find_suite(str(path)):
        return _check_study(path)
    if not path.is_file():
        if not (found := find_study(str(path))):
            cause = "the folder has no study.yaml" if path.is_dir() else "there is no such file"
            raise TreeprobeError(f"{path}: {cause}.")
        path = found
    if path.name == "study.yaml":
        return _check_study(path)
    with path.open("rb") as file:
        if _TREEBANK_NAME.search(path.name) or _TREEBANK_START.match(file.read(10_000)):
            return check_treebank(path)
    return check_file(path, decimal, _forecast_alone)


def _check_study(path: Path) -> DesignCheck:
    study = Study(path, load_config(local_config()))
    plans, files = plans_of(study), {name: source.path for name, source in study.sources.items()}
    design, loaded = design_of(study), study.loaded
    if listed := study.listed_suite:
        download(listed.url(study.config), listed.sha256, listed.path)
        loaded = loaded | {listed.path: load_sources(listed.path)}
    suites = (source.suite for own in loaded.values() for source in own.values())
    suite = next(filter(None, suites), None)
    folders, unchecked = tokenizer_folders(study.origins)
    for plan in (each.analysis for each in plans if each.measure.column == SURPRISAL):
        plan.hypotheses += [
            claim for claim, sides in (suite.claims() if suite else ()) if not sides
        ]
    forecast = partial(_forecast, pairs=design.pairs, plans=plans, predictors=study.predictors)

    def go_on(findings: DesignCheck, conditions: Conditions) -> None:
        if (people := people_of(study)).is_used:
            _join(findings, conditions, people, plans)
        forecast(findings, conditions)

    findings = check_conditions(
        path, files, loaded, design, reading_of(study), folders, go_on, plans
    )
    findings.add("warning", [*unchecked, *_too_large(study)])
    return findings


def _join(
    findings: DesignCheck,
    conditions: Conditions,
    people: PeoplePlanning,
    plans: Sequence[MeasurePlan],
) -> None:
    from treeprobe._internal.inference.measure_analysis import MeasureAnalysis
    from treeprobe._internal.measures.people.analysis import PeopleAnalysis
    from treeprobe._internal.measures.people.joining import join_people

    rows, origin = join_people(people.file, conditions, people.collect_settings())
    found = (
        f"The effects of {rows[ITEM].nunique():,} items"
        if origin.effects
        else f"{len(rows):,} rows"
    )
    matched = f"{found} match the stimuli."
    findings.notes += [f"{people.file}: {note}" for note in (*origin.notes, matched)]
    # Which claims a measure has does not depend on its rows, so no model is needed.
    others = [MeasureAnalysis(p, rows[:0]) for p in plans if p.measure.compares_conditions]
    PeopleAnalysis(people.plan(), rows, origin).choose_claims(others)
    findings.add("warning", origin.warnings)


def _too_large(study: Study) -> Iterator[str]:
    """For this machine's memory, if it has no GPU. A cluster's may well suffice."""
    room = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    uses = [use for measure in study.measures for use in measure.deepest_layers.items()]
    for name, layer in dict(sorted(uses)).items():
        model = Model.named(name, study.config)
        size = weight_bytes(model.description, layer, study.config.precision)
        if size > room and not model.config.hdf5 and not listed_gpus():
            yield (
                f"{name} needs about {size / 1e9:,.0f} GB for its weights, and this machine has "
                f"{room / 1e9:,.0f} GB. Run it on a cluster, or see 'precision'."
            )


def _forecast(
    findings: DesignCheck,
    conditions: Conditions,
    pairs: Mapping[str, Pair],
    plans: Sequence[MeasurePlan],
    predictors: Mapping[str, Mapping[str, str]],
) -> None:
    from treeprobe._internal.inference.forecast import (
        add_forecasts,
    )  # SciPy is slow to load, so errors go first

    add_forecasts(findings, conditions, pairs, plans, predictors)


def _forecast_alone(findings: DesignCheck, conditions: Conditions) -> None:
    """A table with several conditions and two marks is a study, but for its claims."""
    marks = {tuple(sorted(each.targets)) for own in conditions.values() for each in own}
    if len(conditions) > 1 and len(marks) == 1 and len(names := marks.pop()) == 2:
        pairs = {"-".join(names): Pair(names[0], names[1])}
        analysis = AnalysisPlan(conditions=list(conditions))
        plan = MeasurePlan(measure=distance.MEASURE, analysis=analysis, usual_sites=list(pairs))
        _forecast(findings, conditions, pairs, [plan], {})
