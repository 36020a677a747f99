"""Validates settings against a Pydantic model, in words that a user can act on."""

import reprlib
from collections.abc import Mapping
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from treeprobe._internal.errors import TreeprobeError, suggest

Item = TypeVar("Item")
Model = TypeVar("Model", bound=BaseModel)

OneOrMore = Annotated[
    list[Item], BeforeValidator(lambda value: value if isinstance(value, list) else [value])
]


class Settings(BaseModel):
    """Refuses unknown keys, and names the nearest known one."""

    model_config = ConfigDict(coerce_numbers_to_str=True, frozen=True, defer_build=True)

    @model_validator(mode="wrap")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any, handler: Any) -> Any:
        known = [field.alias or name for name, field in cls.model_fields.items()]
        errors: list[Any] = [
            {
                "type": "value_error",
                "loc": (str(key),),
                "input": key,
                "ctx": {"error": ValueError(f"unknown key. {suggest(str(key), known)}")},
            }
            for key in (data if isinstance(data, Mapping) else ())
            if key not in known
        ]
        try:
            result = handler(data)
        except ValidationError as error:
            errors += error.errors()
        if errors:
            raise ValidationError.from_exception_data(cls.__name__, errors)
        return result


def validate(model: type[Model], data: object, source: object) -> Model:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        # A default that depends on another key is not itself at fault.
        faults = (each for each in error.errors() if each["type"] != "default_factory_not_called")
        problems = (_describe(source, each) for each in faults)
        raise TreeprobeError(*dict.fromkeys(problems)) from error


def _describe(source: object, error: Mapping[str, Any]) -> str:
    place = "".join(f"[{p + 1}]" if isinstance(p, int) else f".{p}" for p in error["loc"])
    found = reprlib.repr(error["input"])  # a value made of YAML aliases can be vast
    if error["type"] == "missing":
        cause = "this key is required."
    elif error["type"] == "value_error":
        cause = str(error["ctx"]["error"])
    elif error["type"] in ("model_type", "dict_type"):
        cause = f"expected lines of the form 'key: value', found {found}."
    else:
        cause = f"{error['msg'][0].lower()}{error['msg'][1:]}, found {found}."
    return f"{source}, key {place.lstrip('.')}: {cause}" if place else f"{source}: {cause}"


Count = Annotated[int, Field(gt=0)]
