"""One probe from a treebank's corpora, with all that its file records of them."""

from collections.abc import Iterable, Sequence
from itertools import chain

from treeprobe._internal.design.objectives import Objective, Recipe, TrainSettings
from treeprobe._internal.findings.probes import TrainedOn
from treeprobe._internal.findings.scores import LanguageScore, LayerSearch
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.probes.evaluation import dev_score
from treeprobe._internal.probes.probe import Probe
from treeprobe._internal.probes.training_data import Added, Corpus, as_one, data_warnings, grouped


class TreebankTraining:
    def __init__(
        self,
        settings: TrainSettings,
        corpora: Sequence[Corpus],
        test: Sequence[Sentence],
        held_out: Iterable[Sentence],
    ) -> None:
        """`corpora` are train, each dev set, and the train of each added source.

        No sentence of an added source is trained on if it is in dev, `test` or `held_out`.
        """
        self._settings, self._goal = settings, Objective.named(settings.task)
        self._train, self._dev_sets = corpora[0], corpora[1 : 1 + settings.dev_sets]
        self._dev, self._treebank = as_one(self._dev_sets), TrainedOn(**settings.treebank)
        splits = {"dev": self._dev[0], "test": test}
        others = corpora[1 + settings.dev_sets :]
        self.added = Added.without(others, chain(*splits.values(), held_out))
        self.warnings = list(data_warnings(self._treebank.name, corpora[0][0], splits, self.added))

    def train(self, device: str, label: str) -> Probe:
        # Only now, so that a job whose probe is kept skips torch.
        from treeprobe._internal.probes.training import train_probe

        settings, goal = self._settings, self._goal
        recipe = Recipe(**dict(settings.recipe), head_weight=goal.head_weight)
        return train_probe(
            self._train, self._dev, goal.task, settings.rank, settings.seed, recipe, device, label,
            control_task=goal.is_control, added=self.added,
        )  # fmt: skip

    def described(self, probe: Probe, left_out: list[str], search: LayerSearch | None) -> Probe:
        """With its dev score, its treebank, and how its layer was found."""
        if self._goal.task == "distance" and not self._goal.is_control:
            score = dev_score(probe, *self._dev)
            if len(set(languages := self._settings.dev_languages)) > 1:
                score.by_language = {
                    language: LanguageScore(split="dev", **dev_score(probe, *own).plain())
                    for language, own in grouped(self._dev_sets, languages).items()
                }
            probe.provenance["dev_score"] = score.plain()
        probe.provenance["treebank"] = self._treebank.plain()
        probe.provenance |= {"left_out": left_out, "data_warnings": self.warnings}
        if search:
            probe.provenance["layer_search"] = search.model_dump(mode="json")
        return probe
