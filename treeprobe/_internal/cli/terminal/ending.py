"""The verdicts that a run ends with. Its warnings and the reports' paths follow them."""

import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from textwrap import TextWrapper

from tabulate import tabulate

from treeprobe._internal.design.measure import Measure
from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.findings.fits import Fits
from treeprobe._internal.report.wording import claim_text, interval, number, p_value
from treeprobe._internal.workflow.planner import RUNS
from treeprobe._internal.workflow.run_lock import RUN_LOCKS

HEADS = ("Claim", "Of", "Verdict", "Difference", "95% interval", "Holm p")
TEXT_COLUMNS = 3
WIDEST_CELL, NARROWEST_CELL = 36, 10


def print_verdicts() -> None:
    measures = RUNS[0].project.measures if RUNS else []
    for lock in RUN_LOCKS.values():
        lock.recalls = True
        for job in sorted(lock.finished("fit_models"), key=lambda job: job.outputs[0]):
            with suppress(TreeprobeError):  # the report's job has said what is wrong with it
                if rows := list(_rows(Fits.load(job.outputs[0], measures), measures)):
                    print(f"\n{job.wildcards['study']}\n{_table(rows)}\n", file=sys.stderr)


def print_interruption() -> None:
    for lock in RUN_LOCKS.values():
        lock.was_interrupted = True
    print("Interrupted. Finished jobs are kept; run again to go on.", file=sys.stderr)


def _rows(fits: Fits, measures: Sequence[Measure]) -> Iterator[tuple[str, ...]]:
    for measure in (each for each in measures if each.name in fits.measures):
        for analysis in fits.measures[measure.name].main:
            for row in analysis.claims:
                verdict = ": ".join(filter(None, [row.verdict, row.reason]))
                numbers = number(row.estimate), interval(row), p_value(row.p_holm)
                yield claim_text(row), measure.at(analysis.site), verdict, *numbers


def _table(rows: list[tuple[str, ...]]) -> str:
    shown = [at for at in range(len(HEADS)) if at != 1 or len({row[1] for row in rows}) > 1]
    room = shutil.get_terminal_size((sys.maxsize, 0)).columns
    for width in range(WIDEST_CELL, NARROWEST_CELL - 1, -1):
        wrap = TextWrapper(width, break_long_words=False, break_on_hyphens=False).fill
        table = tabulate(
            [[wrap(row[at]) if at < TEXT_COLUMNS else row[at] for at in shown] for row in rows],
            [HEADS[at] for at in shown],
            disable_numparse=True,
            colalign=["left" if at < TEXT_COLUMNS else "right" for at in shown],
        )
        if max(map(len, table.splitlines())) <= room:
            break
    return str(table)
