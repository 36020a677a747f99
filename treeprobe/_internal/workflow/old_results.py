"""Removes the tables and pages that the present studies and config would not give.

It happens before any job, so it holds however far the run gets. Vectors, probes and downloads are
never removed, nor is a file that no job stamped, or that has a name of the user's.
"""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.project.project import Project
from treeprobe._internal.project.study import Study
from treeprobe._internal.running.warnings import listed
from treeprobe._internal.running.writable import require_writable
from treeprobe._internal.storage.atomic import write_text
from treeprobe._internal.storage.hashes import digest_of
from treeprobe._internal.storage.identity import recorded_identity
from treeprobe._internal.storage.own_files import refuse_to_replace, remove_own
from treeprobe._internal.workflow.identities import Identities, PlannedJob, with_upstream

REPORT_FOLDERS = "figures", "tables", "paper"
# What each study's files said when it last ran. A later config may not list the study.
STUDY_NOTES = ".studies.json"


class OldResults:
    def __init__(self, project: Project, identities: Identities, results: Path) -> None:
        self._project, self._identities, self._results = project, identities, results
        self._notes: dict[str, dict[str, str]] = {}
        with suppress(OSError, ValueError):
            self._notes = json.loads((results / STUDY_NOTES).read_bytes())
        self._seen: set[str] | None = None  # the studies that have been looked at
        self._removed: dict[Path, list[Path]] = {}  # by the folder of their report

    def remove(self, study: str | None) -> bool:
        """Those of the whole config, once; and of a study that only a target names.

        True if there were any.
        """
        count, notes = len(self._removed), dict(self._notes)
        if self._seen is None:
            self._seen = set()
            self._of_config()
        if study and study not in self._seen:
            self._of_study(study)
        if notes != self._notes:
            with suppress(OSError):  # a finished project may be read-only
                write_text(self._results / STUDY_NOTES, json.dumps(self._notes))
        return len(self._removed) > count

    def last_words(self) -> Iterator[str]:
        """For the run's end, when most of what was removed has been made again."""
        gone = [folder for folder, own in self._removed.items() if not all(map(Path.exists, own))]
        if gone:
            yield f"Removed what was out of date in {listed(sorted(map(str, gone)))}."
        if others := list(map(str, self._unlisted())):
            yield (
                f"Not updated, as this run's config does not list them: {listed(others)}. "
                "Those results are from an earlier run, and may have other settings."
            )

    def _unlisted(self) -> list[Path]:
        """The folders with a report that this run has not compared with the config."""
        known = {"studies": self._seen or (), "sweeps": self._project.sweeps}
        return [
            page.parent
            for kind, names in known.items()
            for page in sorted(self._results.glob(f"{kind}/*/report.html"))
            if page.parent.name not in names and recorded_identity(page)
        ]

    def _of_config(self) -> None:
        project = self._project
        quick = map(project.quick_name, project.study_names)
        names = project.study_names + [n for n in quick if self._folders_of(n)[0].is_dir()]
        for name in names:
            self._of_study(name)
        for name in self._notes.keys() - names:
            if self._has_changed(self._notes[name]):
                self._keep_only([], *self._folders_of(name))
        for name in project.sweeps:
            if (folder := self._results / "sweeps" / name).is_dir():
                job = self._identities.job("report_sweep", {"sweep": name})
                self._keep_only([job], folder)
        if (folder := self._results / "summary").is_dir():
            self._keep_only([self._identities.job("report_summary", {})], folder)

    def _of_study(self, name: str) -> None:
        assert self._seen is not None
        self._seen.add(name)
        study, folders = self._project.study(name), self._folders_of(name)
        if any(folder.is_dir() for folder in folders):
            jobs = with_upstream([self._identities.job("report_study", {"study": name})])
            refuse_to_replace(_users_files_among(jobs, folders[0]))
            further = (job for each in study.measures for job in each.further_jobs(folders[0]))
            jobs += [self._identities.job(*job) for job in further]
            self._keep_only(jobs, *folders)
        self._notes[name] = self._note_on(study)

    def _note_on(self, study: Study) -> dict[str, str]:
        sources = {name: source.digest for name, source in study.sources.items()}
        return {
            "path": str(study.path),
            "content": digest_of([study.file.model_dump(mode="json", exclude_unset=True), sources]),
            "code": self._identities.code.of(
                "make_stimuli"
            ),  # another may read the files otherwise
        }

    def _folders_of(self, study: str) -> tuple[Path, Path]:
        return self._results / "studies" / study, self._results / "sentences/studies" / study

    def _has_changed(self, note: dict[str, str]) -> bool:
        """By an unlisted study's own files, as it may belong to another config than this one."""
        with suppress(TreeprobeError, OSError):  # the results may be all that is left of it
            now = self._note_on(Study(Path(note["path"]), self._project.config))
            return now["code"] == note["code"] and now["content"] != note["content"]
        return False

    def _keep_only(self, jobs: Sequence[PlannedJob], *folders: Path) -> None:
        """The first folder is the report's."""
        current = {job.identity for job in jobs}
        files = [path for folder in folders for path in self._old_in(folder, current)]
        page = folders[0] / "report.html"
        beside = map(page.with_name, REPORT_FOLDERS) if page in files or not page.exists() else ()
        require_writable({path.parent for path in files})
        if not remove_own(beside) and not files:
            return
        for path in files:
            path.unlink()
        _remove_empty({folders[0], *(path.parent for path in files)}, self._results)
        self._removed.setdefault(folders[0], []).extend(files or [page])

    def _old_in(self, folder: Path, current: Collection[str]) -> list[Path]:
        files = (p for p in folder.rglob("*") if self._identities.is_output(p) and p.is_file())
        return [path for path in files if (made := recorded_identity(path)) and made not in current]


def _users_files_among(jobs: Sequence[PlannedJob], folder: Path) -> list[Path]:
    """Those with no stamp, where a job that has never run would write."""
    names = (path for job in jobs if not job.log.exists() for path in job.outputs)
    return [p for p in names if folder in p.parents and p.is_file() and not recorded_identity(p)]


def _remove_empty(folders: Iterable[Path], results: Path) -> None:
    for folder in folders:
        with suppress(OSError):
            while folder != results:
                folder.rmdir()
                folder = folder.parent
