"""Warns when a model or a probe meets a language that it has not learnt."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from treeprobe._internal.design import defaults
from treeprobe._internal.language.languages import language_name, script_of
from treeprobe._internal.records import Record
from treeprobe._internal.running.warnings import counted, joined

if TYPE_CHECKING:  # planning must not wait for pyarrow
    from treeprobe._internal.language.sentences import Sentence


class Learnt(Record):
    """The languages and scripts of a model, or of a probe for it. Empty where they are unknown."""

    model: str
    probe: str = ""
    languages: list[str] = []
    scripts: list[str] = []
    is_assumed: bool = False  # nobody chose this probe, and the model has one for other languages


def language_warnings(
    used: Sequence[Learnt], language: str | None, sentences: Sequence["Sentence"]
) -> Iterator[str]:
    """A probe gets none if its model has one."""
    by_script: dict[str, list[Sentence]] = {}
    for sentence in sentences:
        by_script.setdefault(script_of(sentence.text), []).append(sentence)
    warned = set()
    for each in sorted(used, key=lambda each: bool(each.probe)):
        if each.model in warned:
            continue
        if seen := _other_language(each, language) or _other_script(each, by_script):
            warned.add(each.model)
            yield _of_probe(each, seen, language) if each.probe else _of_model(each, seen)
        elif each.is_assumed:
            own = each.languages[0]
            yield (
                f"No language is stated, so {each.model} has its probe for {language_name(own)}, "
                "which finds far fewer edges in other languages. Set 'language', in study.yaml or "
                f"as an argument: to '{own}' for {language_name(own)}, or to another code."
            )


def _other_language(learnt: Learnt, language: str | None) -> str:
    if language and learnt.languages and language not in learnt.languages:
        return f"the sentences are in {language_name(language)}"
    return ""


def _other_script(learnt: Learnt, by_script: dict[str, list["Sentence"]]) -> str:
    for script, own in by_script.items():
        if script and learnt.scripts and script not in learnt.scripts:
            text = own[0].text if len(own[0].text) <= 60 else f"{own[0].text[:57]}..."
            return (
                f"{counted(len(own), 'sentence')} {'are' if own[1:] else 'is'} in {script} script "
                f"({own[0].place}: '{text}')"
            )
    return ""


def _of_model(learnt: Learnt, seen: str) -> str:
    return (
        f"{learnt.model} is a model of {language_name(learnt.languages[0])}, and {seen}. Its "
        "numbers then say little about their syntax. Use a model that knows the language, such as "
        f"{defaults.MULTILINGUAL_MODEL} or xlm-roberta-base."
    )


def _of_probe(learnt: Learnt, seen: str, language: str | None) -> str:
    known = joined(list(map(language_name, learnt.languages))) or f"{joined(learnt.scripts)} script"
    mend = "Train a probe on a treebank of that language, with Prober.train or 'treeprobe train'."
    if learnt.is_assumed and not language:
        mend = "Set 'language', in study.yaml or as an argument, to get a probe that suits them."
    return (
        f"The probe {learnt.probe} has learnt trees only in {known}, and {seen}. It may find far "
        f"fewer of their edges than its score suggests. {mend}"
    )
