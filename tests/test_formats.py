"""Files stored by a release must open in every later one. Never rewrite data/format-1."""

import numpy as np
import pytest
from designs import analyse_table
from support import ROOT

import treeprobe
from treeprobe._internal.design.measure import known_measures
from treeprobe._internal.design.plans import AnalysisPlan, StudyOutline
from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.findings.design_check import DesignCheck
from treeprobe._internal.findings.fits import Fits
from treeprobe._internal.language.sentences import read_sentences
from treeprobe._internal.measures.distance.report import write_table_report
from treeprobe._internal.measures.distance.report.sections import DistanceResults
from treeprobe._internal.measures.distance.table import Distances
from treeprobe._internal.measures.surprisal.tables import RegionSurprisals, WordSurprisals
from treeprobe._internal.models.vectors import VectorFile
from treeprobe._internal.probes.predictions import predict_corpus
from treeprobe._internal.probes.probe import Probe
from treeprobe._internal.report.page import Page
from treeprobe._internal.storage.parquet import read_table
from treeprobe._internal.storage.stamps import read_record

STORED = ROOT / "tests/data/format-1"


def test_sentences_vectors_and_probe_still_work_together():
    sentences = read_sentences(STORED / "sentences.parquet")
    first = sentences[0]
    assert (first.text, first.targets) == ("The élève reads.", {"a": 1, "b": 2})
    assert first.covariates == {"item": "007"}
    vectors = VectorFile(STORED / "vectors.safetensors")
    assert np.array_equal(vectors.read(), np.arange(20).reshape(10, 2))
    distances = predict_corpus(Probe.load(STORED / "probe.safetensors"), sentences, vectors)
    assert distances[0][0].tolist() == [0, 9, 36, 81]


def test_tables_and_fits_still_open():
    table, provenance = read_table(STORED / "distances.parquet", "distances")
    assert table["squared_distance"].to_pylist() == [9, 36, 9]
    assert provenance["probes"]["p"]["encoding"]["layer"] == 3
    coefficients = read_table(STORED / "coefficients.parquet", "coefficients")[0]
    assert coefficients["estimate"].to_pylist() == pytest.approx([18])
    assert Fits.load(STORED / "fits.json", known_measures()).first.plain() == read_record(
        STORED / "fits.json", "fits"
    )


def test_stored_tables_and_fits_still_give_a_report_and_the_same_fit(tmp_path):
    measured, fits = (
        Distances.load(STORED / "distances.parquet"),
        Fits.load(STORED / "fits.json", known_measures()).first,
    )
    table = measured.table.to_pandas()
    conditions = list(table["condition"].unique())
    study = StudyOutline(name="old", conditions={name: {} for name in conditions}, filter=False)
    write_table_report(
        Page(tmp_path / "r.html"),
        DistanceResults(study, table, fits, measured.probes),
        DesignCheck(),
    )
    assert "18.0000" in (tmp_path / "r.html").read_text(encoding="utf-8")
    plan = AnalysisPlan(conditions=conditions, formula=fits.main[0].fit.formula, filter=False)
    again = analyse_table(table, plan, measured.probes).main[0].fit
    assert again.reml_criterion == pytest.approx(fits.main[0].fit.reml_criterion)


def test_another_kind_or_a_newer_version_is_refused(tmp_path):
    with pytest.raises(TreeprobeError, match="not a treeprobe probe file"):
        Probe.load(STORED / "vectors.safetensors")
    (tmp_path / "new.json").write_text('{"kind": "fits", "format_version": 99}')
    with pytest.raises(TreeprobeError, match="format version 99"):
        read_record(tmp_path / "new.json", "fits")


def test_surprisals_still_open():
    words = WordSurprisals.load(STORED / "word_surprisals.parquet")
    assert words.table["surprisal"].to_pylist() == [1, 5, 4, 5]
    assert [found.counts.tolist() for found in words.by_key().values()] == [[1, 2, 1, 1]]
    regions = RegionSurprisals.load(STORED / "surprisal.parquet")
    assert regions.table["surprisal"].to_pylist() == [6, 15] and regions.origins["m"].start_token


def test_a_finished_study_still_opens(tmp_path):
    """It is a copy of the study's own folder alone. Its reading times are simulated."""
    result = treeprobe.open_study(STORED / "study")
    assert result.verdicts[["measure", "name", "verdict"]].values.tolist() == [
        ["surprisal", "Plurals are harder", "undecided"],
        ["people", "Plurals are harder", "supported"],
    ]
    ticks = result.figures()["means"].axes[0].get_xticklabels()
    assert [tick.get_text() for tick in ticks] == ["one", "plural"]
    people = treeprobe.open_study(STORED / "study", "people")
    assert len(people.table) == 36 and len(result.compare(people).item_effects) == 6
    assert "The authors near" in result.report(tmp_path / "r.html").read_text(encoding="utf-8")
