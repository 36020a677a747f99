"""The verdicts that a run ends with, each with its warnings. The reports' paths follow them."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from textwrap import fill

from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.findings.design_check import DesignCheck
from treeprobe._internal.findings.fits import Fits
from treeprobe._internal.project.stage_settings import outline_of
from treeprobe._internal.report.answers import Answers
from treeprobe._internal.report.statements import Statement
from treeprobe._internal.workflow.planner import RUNS
from treeprobe._internal.workflow.run_lock import RUN_LOCKS

WIDEST = 100
INDENT = "   "


def print_verdicts() -> None:
    terms: dict[str, None] = {}
    for lock in RUN_LOCKS.values():
        lock.recalls = True
        for job in sorted(lock.finished("fit_models"), key=lambda job: job.outputs[0]):
            with suppress(TreeprobeError, OSError):  # the report's job has said what is wrong
                study, path = RUNS[0].project.study(job.wildcards["study"]), job.outputs[0]
                measures = [each.measure for each in study.measures]
                design = DesignCheck.load(path.with_name("design.json"))
                answers = Answers(outline_of(study), design, Fits.load(path, measures), measures)
                if answers.statements:
                    print("\n".join(["", *lines_of(study.name, answers), ""]), file=sys.stderr)
                    lock.shown_warnings[study.name] = answers.placed
                    terms |= dict.fromkeys(own.explanation for own in answers.wordings)
                    terms |= dict.fromkeys(answers.terms)
    if terms:
        print(_wrapped(" ".join(filter(None, terms))), end="\n\n", file=sys.stderr)


def print_interruption() -> None:
    for lock in RUN_LOCKS.values():
        lock.was_interrupted = True
    print("Interrupted. Finished jobs are kept; run again to go on.", file=sys.stderr)


def lines_of(study: str, answers: Answers) -> Iterator[str]:
    yield _wrapped(f"{study}: {answers.outcome} {answers.models}")
    for answer in answers.answers:
        yield ""
        for each in answer.statements:
            family = f" ({each.row.family})" * bool(each.row.family)
            yield _wrapped(f"{each.number}. {each.row.name or each.claim}{family}", later=INDENT)
            yield from (_wrapped(text, INDENT, INDENT) for text in _about(each))
        if answer.agreement:
            first, *_, last = (each.number for each in answer.statements)
            yield _wrapped(f"{first} to {last}: {answer.agreement}", later=INDENT)


def _about(each: Statement) -> Iterator[str]:
    yield f"{'Predicted' if each.row.sign else 'Asked'}: {each.prediction}"
    checks = each.checks if each.row.direction and each.row.controls else ""
    yield f"{each.verdict}. {each.finding} {checks}".strip()
    yield from (f"Warning {number}: {text}" for number, text in each.new_warnings.items())
    yield from filter(None, [each.repeated_warnings])


def _wrapped(text: str, first: str = "", later: str = "") -> str:
    """Output that goes to a file keeps each paragraph on one line."""
    width = min(WIDEST, shutil.get_terminal_size().columns) if sys.stderr.isatty() else sys.maxsize
    return fill(text, width, initial_indent=first, subsequent_indent=later, break_on_hyphens=False)
