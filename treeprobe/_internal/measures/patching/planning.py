"""What a study asks of patching: its model, probe and request, and the jobs that compute it."""

import sys
from functools import cached_property
from pathlib import Path
from typing import cast

from treeprobe._internal.design import defaults
from treeprobe._internal.design.plans import MeasurePlan, SmallestEffect, StudyDesign
from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.measures.patching import EFFECT, MEASURE, PATCHING_VERSION
from treeprobe._internal.measures.patching.claims import (
    ZERO,
    ClaimKeys,
    Grid,
    PatchHypothesis,
    read_claims,
)
from treeprobe._internal.measures.patching.request import (
    RANDOM,
    Request,
    RequestKeys,
    Shape,
    request_of,
)
from treeprobe._internal.measures.patching.settings import CollectPatchingSettings, PatchSettings
from treeprobe._internal.models.descriptions import cpu_core_seconds, head_bytes, weight_bytes
from treeprobe._internal.project.job_kind import (
    BATCH_BYTES_BY_WIDTH,
    SPARE_MEMORY,
    THREADS,
    Cost,
    JobKind,
    Wildcards,
    Words,
    stimulus_words,
    table_cost,
)
from treeprobe._internal.project.measure_planning import MeasurePlanning
from treeprobe._internal.project.models import Model, key_for, model_for
from treeprobe._internal.project.probes import StudyProbe, file_or_shipped, read_header, usual_probe
from treeprobe._internal.project.project import Project
from treeprobe._internal.project.stage_settings import stated_analysis, table_settings
from treeprobe._internal.project.study import Study
from treeprobe._internal.project.study_keys import SmallestEffectText
from treeprobe._internal.records import replace
from treeprobe._internal.settings import Settings

WORDS_A_SENTENCE = 8
KEPT_BYTES = 10_000  # for each dimension and layer, in two first passes


class PatchingOptions(RequestKeys):
    model: str = ""
    probe: str = ""
    smallest_effect: SmallestEffectText = ""


class PatchingKeys(Settings):
    patching: PatchingOptions | None = None


def _rows(project: Project, wildcards: Wildcards, words: Words) -> float:
    own = patching_of(project.study(wildcards["study"]))
    return stimulus_words(project, wildcards, words) * own.rows_per_word


def _patching_cost(project: Project, wildcards: Wildcards, words: Words) -> Cost:
    model = patching_of(project.study(wildcards["study"])).model
    (depth, width), precision = model.shape, project.config.precision
    weights = weight_bytes(model.description, depth, precision)
    weights += head_bytes(model.description, precision)
    batches = width * (THREADS * BATCH_BYTES_BY_WIDTH + depth * KEPT_BYTES)
    rows = _rows(project, wildcards, words)
    # A patch runs about half of a sentence through half of the layers.
    seconds = cpu_core_seconds(int(rows * WORDS_A_SENTENCE / 4), depth, width)
    megabytes = 1500 + (SPARE_MEMORY * weights + batches) / 1e6 + rows / 20_000
    return Cost(megabytes, 10 + 4 * seconds / 60, seconds)


def _joining_cost(project: Project, wildcards: Wildcards, words: Words) -> Cost:
    return table_cost(_rows(project, wildcards, words))


class PatchingPlanning(MeasurePlanning):
    keys = PatchingKeys
    claim_keys = ClaimKeys
    jobs = {
        "patch_vectors": JobKind(
            "Patching {study}", _patching_cost, uses_gpu=True, version=f"version-{PATCHING_VERSION}"
        ),
        "collect_patching": JobKind("Joining the patching effects of {study}", _joining_cost),
    }

    @property
    def options(self) -> PatchingOptions:
        options = cast(PatchingKeys, self.study.file).patching
        assert options
        return options

    @property
    def _place(self) -> str:
        return f"{self.study.path}, key patching"

    @property
    def is_used(self) -> bool:
        return cast(PatchingKeys, self.study.file).patching is not None

    def validate(self) -> None:
        for place, _ in (
            () if self.is_used else self.study.hypotheses_by_measure.get("patching", ())
        ):
            raise TreeprobeError(f"{place}: it is about patching, and the study has no such key.")
        if not self.is_used:
            return
        for place in (place for place, each in self.own_hypotheses if each.for_each):
            raise TreeprobeError(
                f"{place}: patching takes no 'for_each'. A claim that names no site or layer is "
                "tested at each."
            )
        if RANDOM in self.options.parts:
            raise TreeprobeError(
                f"{self._place}.parts: leave out '{RANDOM}'. A study patches random subspaces "
                "wherever a hypothesis such as 'probe > random' needs them."
            )
        for place, each in () if self.is_first else self.study.hypotheses_by_measure.get(None, ()):
            sides = {side for left, _, right in each.steps for side in (left, right)}
            levels = {level for own in self.study.factors.values() for level in own.values()}
            if (sides - levels) & (
                {EFFECT, ZERO, RANDOM, *self.options.sites, *self.options.parts}
                - self.study.conditions.keys()
            ):
                raise TreeprobeError(
                    f"{place}: the study has several measures, so say that this claim is about "
                    f"patching: {{claim: {each.claim}, measure: patching}}."
                )
        unused = self.study.file.analysis.model_fields_set & {"formula", "model", "compare"}
        if unused and self.is_first:
            raise TreeprobeError(
                f"{self.study.path}, key analysis: '{min(unused)}' is about conditions, and this "
                "study has only patching. Remove it, or add 'surprisal' or 'pairs'."
            )

    @property
    def usual_sites(self) -> list[str]:
        return []

    @cached_property
    def _probe_file(self) -> Path | None:
        """The one that the study names for patching."""
        if not (name := self.options.probe):
            return None
        file = found if (found := self.study.find(name)).is_file() else file_or_shipped(Path(name))
        if (header := read_header(file))["task"] != "distance" or header.get("control_task"):
            raise TreeprobeError(f"{self._place}.probe: {file} is no distance probe.")
        return file

    @cached_property
    def model(self) -> Model:
        """By default that of its probe, or else that of the study's first measure."""
        encoding = read_header(self._probe_file)["encoding"] if self._probe_file else None
        first = [] if self.is_first else list(self.study.measures[0].deepest_layers)
        name = key_for(self.options.model, self.config, self._place)
        name = name or (model_for(encoding, self.config, self._place) if encoding else "")
        model = Model.named(name or [*first, defaults.SURPRISAL_MODEL][0], self.config, self._place)
        if model.config.hdf5:
            raise TreeprobeError(f"{self._place}: {model.name} is a file of vectors, and no model.")
        if encoding and self._probe_file:
            (model := model.for_probe(encoding)).require_fit(encoding, self._probe_file)
        return model

    @cached_property
    def probe(self) -> StudyProbe | None:
        """By default the study's first, if that is the model's; or else one that ships."""
        if not self.options.needs_probe:
            return None
        first = self.study.measures[0].first_probe
        if not self._probe_file and first and first.model == self.model.name:
            return first
        shipped = usual_probe("distance", self.model, None, self.study.file.language)
        if not (file := self._probe_file or shipped):
            raise TreeprobeError(
                f"{self._place}: it needs a probe, and none ships for {self.model.name}. Give a "
                "file as 'probe', or list one with its layer first under 'probes', which the study "
                "then trains."
            )
        return StudyProbe(self.model.name, read_header(file)["encoding"].layer, file=file)

    @cached_property
    def patch_hypotheses(self) -> list[PatchHypothesis]:
        kept = {"claim", "name", "family", *ClaimKeys.model_fields}
        return [
            PatchHypothesis(**each.model_dump(include=kept, exclude_unset=True), place=place)
            for place, each in self.own_hypotheses
        ]

    @cached_property
    def request(self) -> Request:
        shape = Shape(*self.model.shape, self.model.is_decoder)
        if probe := self.probe:
            rank = (
                read_header(probe.file)["rank"] if probe.file else probe.point and probe.point.rank
            )
            shape = shape._replace(probe_layer=int(probe.layer), probe_rank=rank or 0)
        request = request_of(self.options, shape, self.study.conditions, self._place)
        if not self.options.pair:
            self.model.require_head(self._place)
        grid = Grid(request.sites, request.layers, request.parts, request.swaps)
        subspaces = filter(None, (c.subspace for c in read_claims(self.patch_hypotheses, grid)))
        request.random_at = sorted({(s.layer, s.site, request.rank_of(s.part)) for s in subspaces})
        return request

    def plan(self) -> MeasurePlan:
        stated, own = stated_analysis(self.study), self.options.smallest_effect
        smallest = stated.smallest_effect if self.is_first else None
        analysis = replace(
            stated, formula=f"{EFFECT} ~ condition", model="", follow_up="", label="", compare=[],
            predictors=[], filter=False, computed=(), items="", complete=[],
            smallest_effect=SmallestEffect.read(own) if own else smallest,
        )  # fmt: skip
        hypotheses = [each.model_dump(exclude_unset=True) for each in self.patch_hypotheses]
        options = {"request": self.request.plain(), "hypotheses": hypotheses}
        return MeasurePlan(measure=self.measure, analysis=analysis, usual_sites=[], options=options)

    def design(self, design: StudyDesign) -> StudyDesign:
        return replace(design, outcomes=[self.options.continuation or ""])

    @property
    def deepest_layers(self) -> dict[str, int]:
        return {self.model.name: self.request.last_layer if self.options.pair else sys.maxsize}

    @property
    def rows_per_word(self) -> float:
        request = self.request
        return (
            len(request.cells) * len(request.swaps) / len(self.study.conditions) / WORDS_A_SENTENCE
        )

    def patch_settings(self) -> PatchSettings:
        return PatchSettings(
            conditions=list(self.study.conditions),
            request=self.request,
            encoding=self.model.encoding,
            start_token=self.model.config.start_token is not False,
            precision=self.config.precision,
            remote_code=self.model.config.trust_remote_code,
            probe_name=self.probe.name if self.probe else "",
        )

    def collect_settings(self) -> CollectPatchingSettings:
        given = table_settings(self.study).given()
        return CollectPatchingSettings(**given, request=self.request, model=self.model.name)


def patching_of(study: Study) -> PatchingPlanning:
    return cast(PatchingPlanning, study.plannings[MEASURE.name])
