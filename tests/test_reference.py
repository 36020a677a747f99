"""docs/reference/ has every key, flag and declared name. They are found by walking the code."""

import argparse
import ast
import importlib
import inspect
import re
from pathlib import Path
from typing import get_args

import pytest

import treeprobe
from treeprobe._internal.cli import run
from treeprobe._internal.cli.main import build_parser
from treeprobe._internal.design.figures import FigureSettings
from treeprobe._internal.design.materials import Choosing, Layout, Share, TargetKeys
from treeprobe._internal.design.measure import known_measures
from treeprobe._internal.design.plans import Published
from treeprobe._internal.inputs.template_keys import TemplateFile
from treeprobe._internal.measures.patching.claims import GivenHypothesis, PatchHypothesis
from treeprobe._internal.project.config import Config
from treeprobe._internal.project.measure_planning import MeasurePlanning
from treeprobe._internal.project.study_keys import Hypothesis, StudyKeys
from treeprobe._internal.settings import Settings

ROOT = Path(__file__).parents[1]

FILES = {
    Config: "configuration",
    StudyKeys: "study-format",
    TemplateFile: "study-format",
    Published: "study-format",
}
# Any other record belongs to the page of the record that holds it.
OWN_PAGES = {Layout: "materials", TargetKeys: "materials", FigureSettings: "report"}
MEASURE_PAGES = {"distance": "study-format"}  # any other measure has a page of its name
IN_NO_FILE = {Choosing, Share, GivenHypothesis, PatchHypothesis}


def page(name):
    return (ROOT / f"docs/reference/{name}.md").read_text(encoding="utf-8")


def without_examples(text):
    return re.sub(r"(?ms)^ *```.*?^ *```", "", text)


def in_backticks(text):
    return [span for _, span in re.findall(r"(`+)(.+?)\1", without_examples(text))]


def sections_of(text, prefix=""):
    """The text under each heading such as ## `Name`, by that name."""
    return dict(
        re.findall(rf"(?ms)^## `{prefix}([\w-]+)`$(.*?)(?=^## |\Z)", without_examples(text))
    )


def missing_keys(keys, text):
    """A key stands by itself, as in `model`, or ends a path, as in `analysis.model`."""
    return sorted(set(keys) - {span.rpartition(".")[2] for span in in_backticks(text)})


def missing_words(words, text):
    """A word may be part of more, as in `--sheet NAME` or `save(path)`."""
    return sorted(set(words) - set(re.findall(r"[\w-]+", " ".join(in_backticks(text)))))


def is_record(thing):
    return isinstance(thing, type) and issubclass(thing, Settings) and thing is not Settings


def records_in(kind, owner):
    """Each record in a type, however deep, with its page."""
    inner = get_args(kind)
    if is_record(kind):
        yield kind, (owner := OWN_PAGES.get(kind, owner))
        inner = [field.annotation for field in kind.model_fields.values()]
    for each in inner:
        yield from records_in(each, owner)


def written_records():
    """A measure's keys at the top of study.yaml are the study's. What they hold is its own."""
    roots, tops = list(FILES.items()), []
    for measure in known_measures():
        planning = measure.part("planning", MeasurePlanning)
        owner = MEASURE_PAGES.get(measure.name, measure.name)
        tops.append((planning.keys, FILES[StudyKeys]))
        roots += [(field.annotation, owner) for field in planning.keys.model_fields.values()]
        roots.append((planning.claim_keys, owner))
    return tops + list(dict.fromkeys(found for root in roots for found in records_in(*root)))


def keys_of(record):
    return [field.alias or name for name, field in record.model_fields.items()]


def subcommands():
    actions = build_parser()._actions
    return next(each.choices for each in actions if isinstance(each, argparse._SubParsersAction))


def arguments_of(parser):
    """Its flags, the names of its other arguments, and the values that each may take."""
    for action in parser._actions:
        if not isinstance(action, argparse._HelpAction | argparse._SubParsersAction):
            yield from action.option_strings or [action.metavar or action.dest]
            yield from action.choices or ()


def names_in(thing):
    """A function's arguments; or a class's public members and attributes, and their arguments."""
    if inspect.isfunction(thing):
        return {name for name in inspect.signature(thing).parameters if is_public(name)}
    names = set()
    for kind in (each for each in thing.__mro__ if each.__module__.startswith("treeprobe")):
        names |= {*vars(kind), *inspect.get_annotations(kind)}
        names |= {
            node.attr
            for node in ast.walk(ast.parse(inspect.getsource(kind)))
            if isinstance(node, ast.Attribute) and ast.unparse(node.value) == "self"
        }
        for name, member in vars(kind).items():
            function = getattr(member, "__func__", member)
            if inspect.isfunction(function) and (is_public(name) or name == "__init__"):
                names |= names_in(function)
    return set(filter(is_public, names))


def is_public(name):
    return not name.startswith("_") and name not in ("self", "cls")


@pytest.mark.parametrize(
    ("record", "owner"), written_records(), ids=lambda each: getattr(each, "__name__", each)
)
def test_each_key_is_on_its_records_page(record, owner):
    assert keys_of(record)
    assert missing_keys(keys_of(record), page(owner)) == []


def test_the_walk_reaches_every_record_that_a_file_can_hold():
    """A new kind of file must go into FILES. The records under api/ hold a call's arguments."""
    defined = set()
    for path in (ROOT / "treeprobe/_internal").rglob("*.py"):
        parts = path.relative_to(ROOT).with_suffix("").parts
        if "api" not in parts and re.search(r"\bSettings\b", path.read_text(encoding="utf-8")):
            module = importlib.import_module(".".join(parts).removesuffix(".__init__"))
            defined |= set(filter(is_record, vars(module).values()))
    reached = {base for record, _ in written_records() for base in record.__mro__}
    assert defined - reached == IN_NO_FILE


def test_each_subcommand_has_a_section():
    assert sorted(sections_of(page("commands"), "treeprobe ")) == sorted(subcommands())
    assert missing_words(arguments_of(build_parser()), page("commands")) == []


@pytest.mark.parametrize("name", subcommands())
def test_each_flag_is_in_its_subcommands_section(name):
    # `run` hands its arguments to Snakemake, so its one flag is not the parser's.
    flags = [*arguments_of(subcommands()[name]), *[run.FULL_OUTPUT] * (name == "run")]
    assert flags
    assert missing_words(flags, sections_of(page("commands"), "treeprobe ")[name]) == []


def test_each_environment_variable_is_listed():
    files = [*ROOT.glob("treeprobe/**/*.py"), *ROOT.glob("envs/*.py")]
    code = "".join(path.read_text(encoding="utf-8") for path in files)
    variables = re.findall(r"\bTREEPROBE_\w+", code)
    assert variables
    assert missing_keys(variables, page("commands")) == []


def test_each_declared_name_has_one_section():
    assert sorted(re.findall(r"(?m)^## `(\w+)", page("python"))) == sorted(treeprobe.__all__)


@pytest.mark.parametrize("name", treeprobe.__all__)
def test_each_member_and_argument_is_in_its_names_section(name):
    names = names_in(getattr(treeprobe, name))
    assert names
    assert missing_words(names, sections_of(page("python"))[name]) == []


def test_a_key_is_missed_once_it_is_cut_from_its_page():
    text = page("configuration")
    assert missing_keys(keys_of(Config), text.replace("mirrors`", "`")) == ["mirrors"]
    in_passing = "The claim, a `claims`, a `claim: A > B` and\n```\n`claim`\n```\n"
    assert "claim" in missing_keys(keys_of(Hypothesis), in_passing)


def test_a_flag_is_missed_though_another_section_or_a_longer_flag_has_it():
    section = sections_of(page("commands"), "treeprobe ")["init"]
    cut = page("commands").replace("`--sheet NAME`", "", 1)
    assert "`--sheet NAME`" in cut
    flags = list(arguments_of(subcommands()["init"]))
    assert missing_words(flags, sections_of(cut, "treeprobe ")["init"]) == ["--sheet"]
    assert missing_words(flags, re.sub(r"--condition\b", "", section)) == ["--condition"]


@pytest.mark.parametrize(
    ("name", "word"),
    [("Prober", "layer_scores"), ("Prober", "seed"), ("Comparison", "notes"), ("judge", "label")],
)
def test_a_member_or_argument_is_missed_once_it_is_cut(name, word):
    cut = sections_of(page("python"))[name].replace(word, "x")
    assert word in missing_words(names_in(getattr(treeprobe, name)), cut)
