"""Works out, from the rules themselves, the identity that each job's files should have."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from snakemake.iocontainers import Wildcards

from treeprobe._internal.project import paths
from treeprobe._internal.project.project import Project
from treeprobe._internal.storage.identity import Job, identity_of, recorded_identity, stamp_has
from treeprobe._internal.workflow import snakemake_access
from treeprobe._internal.workflow.code_versions import CodeVersions

_READINGS: dict[int, tuple[object, list["Identities"]]] = {}  # by workflow


@dataclass(eq=False)
class PlannedJob:
    rule: str
    wildcards: dict[str, str]
    identity: str
    outputs: list[Path]
    log: Path
    upstream: list["PlannedJob"]
    sources: list[Path]  # the inputs that no rule makes

    @cached_property
    def outdated_files(self) -> list[Path]:
        files = [path for path in self.outputs if path.is_file()]
        return [path for path in files if recorded_identity(path) != self.identity]

    @property
    def must_run(self) -> bool:
        """If something needs its files. Deleted vectors stay deleted until then."""
        return bool(self.outdated_files) or not all(path.exists() for path in self.outputs)


def with_upstream(
    jobs: list[PlannedJob], known: Iterable[PlannedJob] = (), only_needed: bool = False
) -> list[PlannedJob]:
    seen = set(known)
    found = []
    while jobs:
        if (job := jobs.pop()) not in seen and (not only_needed or job.must_run):
            seen.add(job)
            found.append(job)
            jobs += job.upstream
    return found


class Identities:
    """For one reading of the Snakefile. Each `use rule` of a module is another."""

    def __init__(self, workflow: Any, project: Project) -> None:
        self._workflow, self._project = workflow, project
        self.code = CodeVersions(project.measures)
        self._peers = _READINGS.setdefault(id(workflow), (workflow, []))[1]
        self._peers.append(self)
        self.rules: dict[str, Any] = {}  # by name, as Snakemake's `rules` had them at its end
        # For each rule, the inputs that count by a digest of their content.
        self.contents: dict[str, Mapping[str, Callable[[Any], str] | None]] = {}
        self.jobs: dict[tuple[object, ...], PlannedJob] = {}
        self.is_reading_rule = False

    def job(self, rule: str, wildcards: Mapping[str, str]) -> PlannedJob:
        key = (rule, *sorted(wildcards.items()))
        if key not in self.jobs:
            self.jobs[key] = self._plan(rule, dict(wildcards))
        return self.jobs[key]

    def _plan(self, name: str, wildcards: dict[str, str]) -> PlannedJob:
        rule, named = self.rules[name], Wildcards(fromdict=wildcards)

        def words(value: Any) -> Iterator[str]:
            """As the job's command line will have them."""
            for part in value if isinstance(value, list | tuple) else [value]:
                if callable(part):
                    made = part(named)
                    yield from map(str, made if isinstance(made, list | tuple) else [made])
                else:
                    yield paths.fill(str(part), **wildcards)

        self.is_reading_rule = True
        try:
            inputs = {n: list(words(own)) for n, own in rule.input.items() if n != "outdated"}
            settings = json.loads("".join(words(rule.params.settings)))
        finally:
            self.is_reading_rule = False
        makers = {path: self._maker(path) for own in inputs.values() for path in own}
        contents = self.contents[name]
        identities = {
            n: [job.identity if (job := makers[path]) else _of_source(Path(path)) for path in own]
            for n, own in inputs.items()
            if n not in contents
        } | {n: [digest(named)] for n, digest in contents.items() if digest}
        return PlannedJob(
            name,
            wildcards,
            Job(name, self.code.of(name), settings, identities).identity,
            list(map(Path, words(rule.output))),
            Path(next(words(rule.log))),
            upstream=[job for job in makers.values() if job],
            sources=[Path(path) for path, job in makers.items() if not job],
        )

    def is_output(self, path: Path) -> bool:
        """Whether a job gave a file this name. A user's copy has its stamp, but no job's log."""
        for rule, pattern in self._patterns:
            if match := pattern.fullmatch(str(path)):
                named = match.groupdict()
                if named.keys() <= {"study", "sweep"}:
                    return True
                log = Path(paths.fill(str(self.rules[rule].log[0]), **named))
                if (twin := self.code.kinds[rule].twin) and not log.is_file():
                    shared = paths.fill(str(self.rules[twin].log[0]), **named)
                    return Path(shared).parent.is_dir() and stamp_has(path, path.stem)
                return log.is_file()
        return False

    @property
    def is_whole(self) -> bool:
        """False for a module whose user has replaced a rule, or left one out."""
        return {name for name, _ in self._patterns} == self.rules.keys()

    def _maker(self, path: str) -> PlannedJob | None:
        for reading in self._peers:
            for rule, pattern in reading._patterns:
                if not (match := pattern.fullmatch(path)):
                    continue
                makes_vectors = rule in ("embed", "import_vectors")
                is_imported = makes_vectors and bool(
                    reading._project.model(match["model"]).config.hdf5
                )
                if is_imported == (rule == "import_vectors"):
                    return reading.job(rule, match.groupdict())
        return None

    @cached_property
    def _patterns(self) -> list[tuple[str, re.Pattern[str]]]:
        """The outputs of its rules that the workflow uses, and has not replaced."""
        return [
            (name, _as_regex(output))
            for name, rule in self.rules.items()
            if snakemake_access.is_in_use(self._workflow, rule)
            for output in rule.output
        ]


def _of_source(path: Path) -> str:
    """A rule of the user's may have yet to make it."""
    return identity_of(path) if path.is_file() else "missing"


def _as_regex(output: str) -> re.Pattern[str]:
    parts = re.split(r"\{(\w+)\}", output)
    names = parts[1::2]
    parts[::2] = map(re.escape, parts[::2])
    parts[1::2] = [
        f"(?P={name})" if name in names[:at] else f"(?P<{name}>{paths.WILDCARDS.get(name, '.+')})"
        for at, name in enumerate(names)
    ]
    return re.compile("".join(parts))
