"""Gives a rule's script its command line: each parameter of its `main` is a flag of that type."""

import argparse
import inspect
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any, get_args, get_origin

from pydantic import TypeAdapter, ValidationError

from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.running.job_log import run_job
from treeprobe._internal.storage.identity import LINKS, Job, Words, identity_of, running_job

Input = Annotated[Path, "input"]
Output = Annotated[Path, "output"]


def run_script(rule: str, main: Callable[..., None], arguments: Sequence[str]) -> int:
    """The exit status."""
    parameters = inspect.signature(main).parameters
    words = _words(rule, list(parameters.values()), arguments)
    log, code = Path(words.pop("log")[0]), "".join(words.pop("code", []))
    inputs, outputs = (
        {
            name: list(map(_followed, own))
            for name, own in words.items()
            if _mentions(parameters[name].annotation, kind)
        }
        for kind in (Input, Output)
    )
    read = [path for own in inputs.values() for path in own]

    def work() -> None:
        given = words | {name: list(map(str, own)) for name, own in inputs.items()}
        values = {
            name: _typed(name, parameters[name].annotation, own) for name, own in given.items()
        }
        settings: Words = {n: own for n, own in words.items() if n not in inputs | outputs}
        dates = {path: path.stat().st_mtime_ns for path in read if "results" not in path.parts}
        identities = {name: list(map(identity_of, own)) for name, own in inputs.items()}
        running_job.set(Job(rule, code, settings, identities))
        main(**values)
        if changed := [path for path, date in dates.items() if path.stat().st_mtime_ns != date]:
            for path in (path for own in outputs.values() for path in own if path.is_file()):
                path.unlink()
            raise TreeprobeError(f"{changed[0]} changed while it was being read. Run again.")

    return run_job(work, log, [path for path in read if path.parts[0] == "results"])


def _words(
    rule: str, parameters: Sequence[inspect.Parameter], arguments: Sequence[str]
) -> dict[str, list[str]]:
    """Each flag's words. An optional flag with none is left out."""
    parser = argparse.ArgumentParser(prog=f"launch.py {rule}", allow_abbrev=False)
    parser.add_argument("--log", nargs=1, required=True)
    parser.add_argument("--code", nargs=1, help="the code's version, for the outputs' stamps")
    needed = {each.name for each in parameters if each.default is each.empty}
    for each in parameters:
        flag = "--" + each.name.replace("_", "-")
        parser.add_argument(flag, nargs="*", required=each.name in needed)
    given = vars(parser.parse_args(arguments))
    return {name: own for name, own in given.items() if name in needed or any(own or ())}


def _mentions(hint: object, kind: object) -> bool:
    return hint == kind or any(_mentions(part, kind) for part in get_args(hint))


def _followed(word: str) -> Path:
    path = Path(word)
    return path.readlink() if path.parent.match(str(LINKS)) else path


def _typed(name: str, hint: Any, words: list[str]) -> object:
    """Long JSON comes in several words, as the system limits the size of one."""
    try:
        value = words if get_origin(hint) is list else "".join(words)
        return TypeAdapter(hint).validate_python(value)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, [name.replace("_", "-"), *first["loc"]]))
        raise TreeprobeError(f"--{place}: {first['msg']}.") from error
