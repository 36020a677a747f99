"""Gives a rule's script its command line: each parameter of its `main` is a flag of that type.

`settings` is the job's record, as JSON. With the inputs, it decides the result. Any other flag
says only where or how the job runs, or where its results go.
"""

import argparse
import inspect
import json
import re
from collections.abc import Callable, Mapping, Sequence
from inspect import Parameter
from pathlib import Path
from typing import Annotated, Any, get_args, get_origin

from pydantic import TypeAdapter, ValidationError

from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.running.job_log import run_job
from treeprobe._internal.storage.identity import LINKS, Job, identity_of, running_job

Input = Annotated[Path, "input"]
Output = Annotated[Path, "output"]
SETTINGS = "settings"
FLAG = re.compile(r"--([a-z][\w-]*)(?:=(.*))?", re.DOTALL)


def run_script(rule: str, main: Callable[..., None], arguments: Sequence[str]) -> int:
    """The exit status."""
    parameters = parameters_of(main, arguments)
    words = _words(rule, parameters, arguments)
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
        settings = json.loads("".join(words.get(SETTINGS, "{}")))
        dates = {path: path.stat().st_mtime_ns for path in read if "results" not in path.parts}
        identities = {name: list(map(identity_of, own)) for name, own in inputs.items()}
        running_job.set(Job(rule, code, settings, identities))
        main(**values)
        if changed := [path for path, date in dates.items() if path.stat().st_mtime_ns != date]:
            for path in (path for own in outputs.values() for path in own if path.is_file()):
                path.unlink()
            raise TreeprobeError(f"{changed[0]} changed while it was being read. Run again.")

    return run_job(work, log, [path for path in read if path.parts[0] == "results"])


def parameters_of(main: Callable[..., None], arguments: Sequence[str]) -> dict[str, Parameter]:
    """A script with `**files` takes any further flag, as each measure names its own inputs."""
    parameters = dict(inspect.signature(main).parameters)
    if files := parameters.pop("files", None):
        for name in (flag[1].replace("-", "_") for flag in map(FLAG.fullmatch, arguments) if flag):
            if name not in (*parameters, "log", "code", "help"):
                parameters[name] = files.replace(name=name, kind=files.KEYWORD_ONLY, default=[])
    return parameters


def _words(
    rule: str, parameters: Mapping[str, Parameter], arguments: Sequence[str]
) -> dict[str, list[str]]:
    """Each flag's words. An optional flag with none is left out."""
    parser = argparse.ArgumentParser(prog=f"launch.py {rule}", allow_abbrev=False)
    parser.add_argument("--log", nargs=1, required=True)
    parser.add_argument("--code", nargs=1, help="the code's version, for the outputs' stamps")
    needed = {name for name, each in parameters.items() if each.default is each.empty}
    for name, each in parameters.items():
        keys = ", ".join(each.annotation.model_fields) if name == SETTINGS else ""
        flag, described = "--" + name.replace("_", "-"), keys and f"JSON with the keys {keys}"
        parser.add_argument(flag, nargs="*", required=name in needed, help=described)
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
        adapter = TypeAdapter(hint)
        return (
            adapter.validate_json("".join(words))
            if name == SETTINGS
            else adapter.validate_python(value)
        )
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, [name.replace("_", "-"), *first["loc"]]))
        raise TreeprobeError(f"--{place}: {first['msg']}.") from error
