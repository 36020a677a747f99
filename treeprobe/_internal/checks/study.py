"""Checks a study, a stimulus file or a treebank, without loading a model."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from textwrap import fill, indent
from typing import Any

from tabulate import tabulate

from treeprobe._internal.checks import design_faults
from treeprobe._internal.checks.measure_checks import MeasureChecks
from treeprobe._internal.checks.regions import unseen_differences
from treeprobe._internal.design.formula import parse_formula
from treeprobe._internal.design.language_fit import language_warnings
from treeprobe._internal.design.materials import Decimal
from treeprobe._internal.design.plans import MeasurePlan, QuickSample, Reading, StudyDesign
from treeprobe._internal.errors import TreeprobeError, suggest
from treeprobe._internal.findings.design_check import DesignCheck, Forecast
from treeprobe._internal.findings.thresholds import LEVEL, POWER
from treeprobe._internal.inputs.conditions import (
    Source,
    load_sources,
    pick_source,
    require_few_conditions,
)
from treeprobe._internal.inputs.stimuli import Stimuli, quick_sample, require_size, stimuli_of
from treeprobe._internal.inputs.targets import unknown_columns
from treeprobe._internal.inputs.treebank import read_treebank
from treeprobe._internal.inputs.typed_text import text_warnings
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.language.targets import missing_targets
from treeprobe._internal.models.descriptions import cpu_core_seconds, vector_bytes
from treeprobe._internal.running.warnings import counted, joined

# Further checks of the conditions' sentences, once these have found no error.
_GoOn = Callable[[DesignCheck, design_faults.Conditions], None]


def check_treebank(path: Path) -> DesignCheck:
    findings = DesignCheck()
    left_out: list[str] = []
    findings.count(path.name, read_treebank(path, left_out=left_out))
    if left_out:
        findings.add(
            "warning", [f"{counted(len(left_out), 'sentence')} will be left out.", *left_out]
        )
    return findings


def check_stimulus_file(path: Path, decimal: Decimal = "auto") -> DesignCheck:
    """A table or template file on its own, where no study says which words must be marked."""
    return check_file(path, decimal)


def check_file(path: Path, decimal: Decimal, go_on: _GoOn | None = None) -> DesignCheck:
    sources = load_sources(path, decimal)
    require_few_conditions(sources, path)
    findings = DesignCheck()
    conditions = _expand({n or path.stem: Stimuli(s) for n, s in sources.items()}, findings, path)
    everything = [sentence for sentences in conditions.values() for sentence in sentences]
    regions = {name for sentence in everything for name in sentence.regions}
    marks = list(dict.fromkeys(n for each in everything for n in each.targets if n not in regions))
    findings.add("warning", text_warnings(everything, len(marks) > 1), about_text=True)
    findings.add(
        "warning", missing_targets(everything, marks) + design_faults.duplicates(conditions)
    )
    if go_on and not findings.messages("error"):
        go_on(findings, conditions)
    return findings


def check_study(
    study_file: object,
    files: Mapping[str, Path],
    design: StudyDesign | Mapping[str, Any],
    tokenizers: Sequence[Path] = (),
    spaces: bool = True,
    decimal: Decimal = "auto",
    quick: Mapping[str, Any] | None = None,
    final_punctuation: bool = True,
    homes: Sequence[Path] = (),
    factors: Sequence[str] = (),
) -> DesignCheck:
    """`files` gives each condition's file, and `tokenizers` the model folders at hand."""
    homes = list(map(Path, homes))
    loaded = {
        path: load_sources(path, decimal, homes, factors) for path in dict.fromkeys(files.values())
    }
    sample = QuickSample(**quick) if quick else None
    reading = Reading(spaces=spaces, final_punctuation=final_punctuation, quick=sample)
    design = StudyDesign.model_validate(design)
    return check_conditions(study_file, files, loaded, design, reading, tokenizers)


def check_conditions(
    study_file: object,
    files: Mapping[str, Path],
    loaded: Mapping[Path, dict[str | None, Source]],
    design: StudyDesign,
    reading: Reading,
    tokenizers: Sequence[Path],
    go_on: _GoOn | None = None,
    measures: Sequence[MeasurePlan] = (),
) -> DesignCheck:
    """A study's conditions, from files that are `loaded` already."""
    findings = DesignCheck()
    checks = [plan.measure.part("checks", MeasureChecks)(plan) for plan in measures]
    stimuli = {}
    for name, path in files.items():
        try:
            stimuli[name] = stimuli_of(pick_source(loaded[path], name), reading, name)
        except TreeprobeError as error:
            findings.add("error", error.problems)
    conditions = _expand(stimuli, findings, study_file, reading.quick)
    pairs = {name: pair.words for name, pair in design.pairs.items()}
    everything = [sentence for sentences in conditions.values() for sentence in sentences]
    having = {
        pair: {n: own for n, own in conditions.items() if n not in design.absent.get(pair, ())}
        for pair in pairs
    }
    columns = {name for each in findings.conditions.values() for name in each["covariates"]}
    unknown = unknown_columns(reading.targets, columns) if everything else []
    unknown += [
        f"key context: no row has anything in a column '{name}'. {suggest(name, sorted(columns))}"
        for name in dict.fromkeys(reading.context.values())
        if everything and name and name not in columns
    ]
    findings.add("error", [f"{study_file}, {fault}" for fault in unknown])
    for name, sentences in () if unknown else conditions.items():
        marked = [mark for pair in pairs if name in having[pair] for mark in pairs[pair]]
        findings.add("error", missing_targets(sentences, marked and [*marked, *design.placebo]))
    if conditions and all(conditions.values()):
        for check in checks:
            findings.add("error", check.errors(study_file, conditions))
        tables = [name for name, each in stimuli.items() if each.source.templates is None]
        errors, warnings = design_faults.formula_faults(study_file, conditions, design, tables)
        findings.add("error", errors)
        findings.add("warning", warnings)
    if findings.messages("error"):
        return findings

    findings.add("warning", text_warnings(everything, bool(pairs)), about_text=True)
    unlearnt = language_warnings(design.learnt, design.language, everything)
    findings.add("warning", list(unlearnt), about_text=True)
    findings.cells = {name: design_faults.cells(having[name], pair) for name, pair in pairs.items()}
    unused = [
        f"{path}: the rows of '{name}' are not used, as the study has no such condition."
        for path, sources in loaded.items()
        for name in sources
        if name is not None and name not in files
    ]
    findings.add("warning", unused + design_faults.duplicates(conditions))
    # A factor often sets the distance. Whether that touches a claim is said of the claim.
    for name, cells in () if design.is_factorial else findings.cells.items():
        findings.add("warning", design_faults.cell_faults(name, cells))
    numbers = [c for text in design.formulas for c in parse_formula(text).value_columns]
    read = [*design.outcomes, *reading.context.values()]
    findings.problems += design_faults.nested_columns(conditions, numbers, read)
    warnings = []
    for name, pair in pairs.items():
        warnings += unseen_differences(having[name], {name: pair}, design.decoders)
        for folder in tokenizers:
            warnings += design_faults.piece_differences(having[name], {name: pair}, folder)
    for check in checks:
        warnings += check.warnings(conditions)
        findings.notes += check.notes()
    findings.add("warning", warnings)
    for folder in tokenizers:
        findings.add("warning", design_faults.unknown_targets(conditions, pairs, folder))
    findings.estimate = _estimate(findings.words, design) if pairs else {}
    if go_on:
        go_on(findings, conditions)
    return findings


def _expand(
    stimuli: Mapping[str, Stimuli],
    findings: DesignCheck,
    name: object,
    quick: QuickSample | None = None,
) -> dict[str, list[Sentence]]:
    require_size(sum(each.count for each in stimuli.values()), name)
    conditions = {}
    for condition, each in stimuli.items():
        sentences = each.expand()
        conditions[condition] = (
            quick_sample(sentences, quick.per_cell, quick.cells)
            if quick and sentences
            else sentences
        )
        findings.count(condition, conditions[condition])
    findings.add("error", [problem for each in stimuli.values() for problem in each.problems])
    for path, each in {each.source.path: each for each in stimuli.values()}.items():
        findings.notes += [f"{path}: {note}" for note in each.source.notes]
        findings.add("warning", [f"{path}: {warning}" for warning in each.warnings])
    return conditions


def _estimate(words: int, design: StudyDesign) -> dict[str, float]:
    models = design.models.values()
    return {
        "cpu_core_seconds": sum(cpu_core_seconds(words, m.layers[-1], m.width) for m in models),
        "disk_bytes": sum(vector_bytes(words, m.width, m.storage) * len(m.layers) for m in models),
        "probes_to_train": design.probes_to_train,
    }


def _duration(seconds: float) -> str:
    return f"{seconds / 60:,.0f} minutes" if seconds >= 120 else f"{max(seconds, 2):.0f} seconds"


def _describe_forecasts(forecasts: Mapping[str, Forecast]) -> list[str]:
    lines = []
    for pair, forecast in forecasts.items():
        if own := forecast["override"]:
            lines += ["", "The verdicts will rest on 'analysis.model', and not on what follows:"]
            lines.append(f"  {own}")
        lines += ["", f"The whole design as one model, for {pair}:", f"  {forecast['formula']}"]
        lines += ["Each claim gets a test of its own, which the report names."] * (not own)
        if forecast["units"]:
            how = " The units were detected; 'analysis.items' names others."
            lines.append(
                f"It generalises over {joined(forecast['units'])}." + how * forecast["are_detected"]
            )
        rows = [
            [c["claim"], f"{c['detectable_sd']:.2f} SD", f"{c['df']:.0f}", c["needs_more"]]
            if c["detectable_sd"]
            else [c["claim"], "untestable", "", c["obstacle"]]
            for c in forecast["claims"]
        ]
        heads = ["Claim", "Smallest detectable effect", "df", "For power, add more"]
        lines += ["", indent(tabulate(rows, heads, "plain", disable_numparse=True), "  ")]
        if aside := [c for c in forecast["claims"] if c["left_aside"] and not c["obstacle"]]:
            lines += ["", "Left out, as nothing matches them:"]
            lines += [f"  {each['claim']}: {each['left_aside']}" for each in aside]
    assumptions = (
        f"An effect of that size would be found {POWER:.0%} of the time, at p < {LEVEL} after "
        "Holm's correction. An SD is the standard deviation of the sentences within a condition; "
        "by convention, 0.5 is a medium effect and 0.8 a large one. This forecast assumes that "
        "every source of variation is equally large, with no filter and one seed. After the run, "
        "the report gives the figure from your data, in the measure's own units."
    )
    return [*lines, "", fill(assumptions, 100)] if lines else []


def describe(findings: DesignCheck) -> str:
    """The findings as text for a terminal, apart from the errors."""
    lines = [f"{findings.sentences:,} sentences, {findings.words:,} words"] * bool(
        findings.sentences
    )
    for name, condition in findings.conditions.items():
        lines += ["", f"{name}: {condition['sentences']:,} sentences"]
        lines += [f"  {sample}" for sample in condition["samples"]]
    for pair, cells in findings.cells.items():
        distances = sorted({distance for counts in cells.values() for distance in counts})
        rows = [[name, *(counts.get(d, "-") for d in distances)] for name, counts in cells.items()]
        table = tabulate(
            rows, ["", *map(str, distances)], "plain", disable_numparse=True,
            colalign=["left", *["right"] * len(distances)],
        )  # fmt: skip
        lines += ["", f"Sentences by linear distance, for {pair}:", indent(table, "  ")]
    lines += _describe_forecasts(findings.forecasts)
    if estimate := findings.estimate:
        lines += [
            "",
            f"Running the model takes about {_duration(estimate['cpu_core_seconds'] / 2)} on 2 "
            f"CPU cores, and {estimate['disk_bytes'] / 1e6:,.0f} MB of disk.",
        ]
        if estimate["probes_to_train"]:
            lines.append(
                f"{estimate['probes_to_train']} of the probes are not built in. Training them "
                "takes further time, as the model must read a treebank."
            )
    lines += ["", *findings.notes]
    lines += [f"Warning: {message}" for message in findings.messages("warning")]
    return "\n".join(lines).strip()
