"""What a report was made from, in outline.json, so that a finished study can be opened again."""

import os
from pathlib import Path
from typing import Self

from treeprobe._internal.design.measure import Files, Measure
from treeprobe._internal.design.plans import MeasurePlan, StudyOutline
from treeprobe._internal.findings.design_check import DesignCheck
from treeprobe._internal.findings.fits import Fits
from treeprobe._internal.language.sentences import read_sentences
from treeprobe._internal.records import Record
from treeprobe._internal.report.explorer_columns import sentence_table
from treeprobe._internal.report.measure_report import MeasureReport
from treeprobe._internal.report.sections import StudyResults
from treeprobe._internal.storage.parquet import read_table
from treeprobe._internal.storage.stamps import read_record, write_record


class StoredStudy(Record):
    study: StudyOutline
    measures: list[Measure]
    plans: list[MeasurePlan]
    conditions: list[str]  # in the order of their files of sentences
    files: dict[str, list[Path]]  # the inputs of the report's job, by name

    def save(self, path: Path) -> None:
        """With paths that start from its own folder, which may be moved."""
        files = {
            name: [os.path.relpath(each, path.parent) for each in own]
            for name, own in self.files.items()
        }
        write_record(path, "outline", self.model_dump(mode="json") | {"files": files})

    @classmethod
    def load(cls, path: Path) -> Self:
        record = read_record(path, "outline")
        files = {
            name: [path.parent / each for each in own] for name, own in record["files"].items()
        }
        return cls.model_validate(record | {"files": files})

    def results(self) -> StudyResults:
        files: Files = self.files
        fits = Fits.load(files["fits"][0], self.measures)
        results = StudyResults(self.study, DesignCheck.load(files["design"][0]), fits)
        for path in files.get("model_rows", ()):
            results.model_rows = read_table(path, "model_rows")[0].to_pandas()
        if sentences := files.get("sentences"):
            conditions = zip(self.conditions, map(read_sentences, sentences), strict=True)
            results.sentences = sentence_table(dict(conditions))
        return results

    def parts(self, results: StudyResults) -> list[MeasureReport]:
        return [m.part("report", MeasureReport).load(m, results, self.files) for m in self.measures]
