"""Reads a script's command line of an earlier release, which had a flag for each setting."""

import inspect
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, get_origin

from pydantic_core import to_jsonable_python

from treeprobe._internal.design.columns import WHOLE_SENTENCE
from treeprobe._internal.findings.scores import SweepLabel
from treeprobe._internal.measures.distance import MEASURE as DISTANCE
from treeprobe._internal.measures.surprisal import MEASURE as SURPRISAL
from treeprobe._internal.workflow.script_flags import FLAG, SETTINGS


def with_settings(rule: str, main: Callable[..., None], arguments: Sequence[str]) -> list[str]:
    """The same command, with those flags gathered into --settings."""
    fields = inspect.signature(main).parameters[SETTINGS].annotation.model_fields
    flags: dict[str, list[str]] = {}
    for word in arguments:
        if match := FLAG.fullmatch(word):
            flags[match[1].replace("-", "_")] = own = [] if match[2] is None else [match[2]]
        elif flags:
            own.append(word)
    settings = {
        name: _value(fields[name].annotation if name in fields else dict, flags.pop(name))
        for name in [*fields, "plan", "surprisal_plan", *["surprisal"] * (rule == "check_design")]
        if name in flags
    }
    settings = {name: value for name, value in settings.items() if value is not None}
    if rule == "check_design":
        design, surprisal = settings.get("design", {}), settings.pop("surprisal", None)
        if design.pop("has_only_surprisal", False):
            design["columns"] = SURPRISAL.columns
        settings["measures"] = [_surprisal_plan(surprisal)] if surprisal else []
    elif rule == "fit_models":
        plan, surprisal = _plan(settings.pop("plan", {})), settings.pop("surprisal_plan", None)
        distance = {"measure": DISTANCE, "analysis": plan, "usual_sites": plan["sites"]}
        settings["measures"] = [distance] if any(flags.get("distances", ())) else []
        settings["measures"] += [_surprisal_plan(surprisal)] if surprisal else []
    elif rule == "report_study":
        tables = {"distances": DISTANCE, "surprisal": SURPRISAL}
        settings["measures"] = [own for name, own in tables.items() if any(flags.get(name, ()))]
    elif rule == "report_summary":  # it was of surprisal alone
        folders = [Path(fits).parent for fits in flags["fits"]]
        flags["designs"] = [str(folder / "design.json") for folder in folders]
        credit = " ".join(_value(list[str], flags.pop("credits", [])) or ())
        settings["studies"] = [
            {"name": f.name, "conditions": {}, "credit": credit} for f in folders
        ]
        settings["measures"] = [[SURPRISAL]] * len(folders)
    elif rule == "report_sweep":  # a label had the whole of its probe's name
        known = SweepLabel.model_fields
        settings["labels"] = [{k: own[k] for k in own if k in known} for own in settings["labels"]]
    words = [f"--{SETTINGS}", json.dumps(to_jsonable_python(settings), ensure_ascii=False)]
    for name, own in flags.items():
        flag = "--" + name.replace("_", "-")
        words += [f"{flag}={own[0]}"] if len(own) == 1 else [flag, *own]
    return words


def _value(hint: object, words: list[str]) -> Any:
    text = "".join(words)
    if hint is str:
        return text
    if text.startswith(("[", "{")) or text == "null":
        return json.loads(text)
    return words if get_origin(hint) is list else text or None


def _plan(plan: dict[str, Any]) -> dict[str, Any]:
    plan.pop("beside", None)
    plan["sites"] = plan.pop("pairs", plan.get("sites", []))
    return plan


def _surprisal_plan(plan: dict[str, Any]) -> dict[str, Any]:
    return {
        "measure": SURPRISAL,
        "analysis": _plan(plan["analysis"]) | {"sites": []},
        "usual_sites": list(dict.fromkeys([plan.get("region", WHOLE_SENTENCE), WHOLE_SENTENCE])),
        "sources": plan.get("models", []),
        "decoder": plan.get("decoder", ""),
        "options": {"covariate": plan.get("is_covariate", False)},
    }
