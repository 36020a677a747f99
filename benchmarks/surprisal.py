"""Surprisal against sorted batches in transformers, and its memory."""

import contextlib
import io
import resource
from collections.abc import Sequence

import material
import numpy as np
import torch
import transformers
from baselines import CutModel
from measuring import CORES, Options, best_times, seconds, show

import treeprobe
from treeprobe._internal.inputs.conditions import load_sources
from treeprobe._internal.inputs.download import download
from treeprobe._internal.inputs.stimuli import Stimuli
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.project.suites import listed_suites


class SortedBatches(CutModel):
    """Transformers' batches through the model and its head, with no words or boundaries."""

    def __init__(self, name: str, device: str) -> None:
        super().__init__(folder := material.model(name)[0], 1, device, start_token=True)
        self.model = transformers.AutoModelForCausalLM.from_pretrained(
            folder, dtype=torch.float32, use_cache=False
        ).to(device)

    @torch.inference_mode()
    def bits(self, sentences: Sequence[Sentence]) -> np.ndarray:
        """Each sentence's."""
        torch.set_num_threads(CORES)
        totals = np.empty(len(sentences))
        for batch in self.batches(sentences):
            ids = torch.tensor(list(batch.values()), device=self.device)
            logits = self.model(ids[:, :-1]).logits.log_softmax(dim=-1)
            totals[list(batch)] = -logits.gather(2, ids[:, 1:, None]).sum(
                dim=(1, 2)
            ).cpu() / np.log(2)
        return totals


def surprisal(options: Options) -> None:
    """GPT-2, from text to a table. On the wh-study the baseline takes a part, scaled by pieces."""
    ours, plain = (
        treeprobe.Prober("gpt2", device=options.device),
        SortedBatches("gpt2", options.device),
    )
    questions = material.whole_frames(options.sized(70))
    _compare(
        options, "wh-questions", ours, plain, [questions], [questions[: options.sized(400)]], "2 x"
    )
    suites = [_suite(options, f"syntaxgym/{name}") for name in ("cleft", "mvrr", "number_prep")]
    _compare(options, "three SyntaxGym suites", ours, plain, suites, suites, "1 x")
    pairs = _suite(options, "blimp/wh_vs_that_with_gap_long_distance")
    pairs = [pairs[: (size := options.sized(150))] + pairs[1000 : 1000 + size]]
    _compare(options, "BLiMP pairs", ours, plain, pairs, pairs, "1 x")


def _compare(
    options: Options, label: str, ours: treeprobe.Prober, plain: SortedBatches,
    corpora: list[list[Sentence]], parts: list[list[Sentence]], target: str,
) -> None:  # fmt: skip
    texts = [[each.text for each in own] for own in corpora]
    works = {
        "ours": lambda: list(map(ours.surprisal, texts)),
        "transformers": lambda: list(map(plain.bits, parts)),
    }
    with contextlib.redirect_stderr(io.StringIO()):
        found = (
            ours.surprisal(texts[0][:50], boundaries=False)
            .groupby("sentence_id")["surprisal"]
            .sum()
        )
        times = best_times(options.rounds + 1, works)
    whole, part = (
        sum(len(ids) for own in each for batch in plain.batches(own) for ids in batch.values())
        for each in (corpora, parts)
    )
    count, ratio = sum(map(len, corpora)), times["transformers"] * whole / part / times["ours"]
    show(
        f"{label}, {count:,} sentences",
        f"{count / times['ours']:.0f} a second, {ratio:.2f} x",
        target,
    )
    show(
        "  largest error of a sentence",
        f"{np.abs(found - plain.bits(corpora[0][:50])).max():.1e} bits",
    )


def _suite(options: Options, name: str) -> list[Sentence]:
    listed = listed_suites()[name]
    home = (
        (options.suites / listed.collection).resolve().as_uri() if options.suites else listed.home
    )
    download(f"{home}/{listed.file}", listed.sha256, path := options.scratch / listed.file)
    return [each for source in load_sources(path).values() for each in Stimuli(source).expand()]


def many(options: Options) -> None:
    """GPT-2's memory on 100,000 sentences: the wh-questions, each with six endings."""
    texts = [each.text[:-1] + end for each in material.wh_sentences() for end in "?!.,;:"]
    texts, prober = texts[: 10_000 if options.quick else 100_000], treeprobe.Prober("gpt2")
    took = seconds(lambda: prober.surprisal(texts))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    show(f"{len(texts):,} sentences", f"{took:.0f} s, {peak:.2f} GB", "3 GB")
