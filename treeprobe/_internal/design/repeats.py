"""`for_each`: one hypothesis, stated of several sites or of several levels of a factor."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Annotated, Any

from pydantic import BeforeValidator

from treeprobe._internal.design.columns import column_name
from treeprobe._internal.design.contrasts import Stated
from treeprobe._internal.design.factors import Factors
from treeprobe._internal.errors import TreeprobeError, suggest
from treeprobe._internal.language.words import clean_text
from treeprobe._internal.settings import OneOrMore


def _by_name(value: Any) -> Any:
    """A name with no values stands for all of its values."""
    if isinstance(value, str | list | tuple):
        value = dict.fromkeys([value] if isinstance(value, str) else value)
    if not isinstance(value, Mapping):
        return value
    return {
        column_name(str(name)): list(own) if isinstance(own, tuple | range) else own or []
        for name, own in value.items()
    }


ForEach = Annotated[dict[str, OneOrMore[str]], BeforeValidator(_by_name)]


def repeated(
    stated: Stated, for_each: ForEach, site_key: str, sites: Sequence[str], factors: Factors
) -> Iterator[Stated]:
    """`site_key` is what a site is called, and `sites` are those that it stands for alone."""
    choices = {}
    for name, given in for_each.items():
        if name == site_key:
            choices[name] = list(given or sites)
            if not choices[name]:
                example = f"for_each: {{{name}: [first, second]}}"
                raise TreeprobeError(f"{stated.place}: list each {name}, as in {example}.")
            continue
        if name not in factors:
            raise TreeprobeError(
                f"{stated.place}: 'for_each' takes '{site_key}', or a factor that has one level in "
                f"each condition, and '{name}' is neither. {suggest(name, [site_key, *factors])}"
            )
        levels = list(dict.fromkeys(factors[name].values()))
        choices[name] = list(map(clean_text, given)) or levels
        for level in (level for level in choices[name] if level not in levels):
            raise TreeprobeError(
                f"{stated.place}: '{name}' has no level '{level}'. {suggest(level, levels)}"
            )
    for values in product(*choices.values()):
        within = dict(zip(choices, values, strict=True))
        yield stated._replace(site=within.pop(site_key, stated.site), within=within)
