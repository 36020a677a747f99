"""The verdicts that a run ends with. Its warnings and the reports' paths follow them."""

import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from textwrap import TextWrapper

from tabulate import tabulate

from treeprobe._internal.design.measure import Measure
from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.findings.differences import ClaimResult
from treeprobe._internal.findings.fits import Fits
from treeprobe._internal.findings.numbers import number, p_value
from treeprobe._internal.report.wording import claim_text, interval_cell, interval_heading
from treeprobe._internal.workflow.planner import RUNS
from treeprobe._internal.workflow.run_lock import RUN_LOCKS

TEXT_COLUMNS = 3
WIDEST_CELL, NARROWEST_CELL = 36, 10


def print_verdicts() -> None:
    measures = RUNS[0].project.measures if RUNS else []
    for lock in RUN_LOCKS.values():
        lock.recalls = True
        for job in sorted(lock.finished("fit_models"), key=lambda job: job.outputs[0]):
            with suppress(TreeprobeError):  # the report's job has said what is wrong with it
                if claims := list(_claims(Fits.load(job.outputs[0], measures), measures)):
                    print(f"\n{job.wildcards['study']}\n{_table(claims)}\n", file=sys.stderr)


def print_interruption() -> None:
    for lock in RUN_LOCKS.values():
        lock.was_interrupted = True
    print("Interrupted. Finished jobs are kept; run again to go on.", file=sys.stderr)


def _claims(fits: Fits, measures: Sequence[Measure]) -> Iterator[tuple[ClaimResult, str]]:
    """Each with what it is about."""
    for measure in (each for each in measures if each.name in fits.measures):
        for analysis in fits.measures[measure.name].main:
            yield from ((row, measure.at(analysis.site)) for row in analysis.claims)


def _table(claims: Sequence[tuple[ClaimResult, str]]) -> str:
    heading = interval_heading(row for row, _ in claims)
    heads = "Claim", "Of", "Verdict", "Difference", heading, "Holm p"
    rows = [
        (claim_text(row) + f" ({row.family})" * bool(row.family), site,
         ": ".join(filter(None, [row.verdict, row.reason])),
         number(row.estimate), interval_cell(row, heading), p_value(row.p_holm))
        for row, site in claims
    ]  # fmt: skip
    shown = [at for at in range(len(heads)) if at != 1 or len({row[1] for row in rows}) > 1]
    room = shutil.get_terminal_size((sys.maxsize, 0)).columns
    for width in range(WIDEST_CELL, NARROWEST_CELL - 1, -1):
        wrap = TextWrapper(width, break_long_words=False, break_on_hyphens=False).fill
        table = tabulate(
            [[wrap(row[at]) if at < TEXT_COLUMNS else row[at] for at in shown] for row in rows],
            [heads[at] for at in shown],
            disable_numparse=True,
            colalign=["left" if at < TEXT_COLUMNS else "right" for at in shown],
        )
        if max(map(len, table.splitlines())) <= room:
            break
    return str(table)
