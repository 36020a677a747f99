"""What `help()` shows for each declared name."""

import doctest
import inspect
import re

import pytest

import treeprobe


def described():
    """Each declared name, and each public method of a declared class."""
    for name in treeprobe.__all__:
        yield name, (thing := getattr(treeprobe, name))
        for member in vars(thing) if inspect.isclass(thing) else ():
            own = getattr(own := getattr(thing, member), "__func__", own)
            if member[0] != "_" and (inspect.isfunction(own) or isinstance(own, property)):
                yield f"{name}.{member}", own


THINGS = dict(described())
EXAMPLES = {name: own for name, own in THINGS.items() if ">>>" in (own.__doc__ or "")}


@pytest.mark.parametrize("name", THINGS)
def test_each_argument_is_explained_and_there_is_an_example(name):
    thing = THINGS[name]
    text = inspect.cleandoc(thing.__doc__ or "")
    parameters = inspect.signature(thing).parameters if callable(thing) else ()
    arguments = [own for own in parameters if own not in ("self", "cls") and own[0] != "_"]
    assert text
    assert [own for own in arguments if not re.search(rf"(?m)^    {own}: \w", text)] == []
    assert name in EXAMPLES or ("." in name and not arguments)


@pytest.mark.slow
@pytest.mark.parametrize("name", EXAMPLES)
def test_the_example_gives_what_it_says(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example = doctest.DocTestParser().get_doctest(
        EXAMPLES[name].__doc__, {"treeprobe": treeprobe}, name, None, 0
    )
    runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE)
    assert runner.run(example).failed == 0
