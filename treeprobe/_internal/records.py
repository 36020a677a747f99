"""The base of the typed values that pass between stages and into JSON."""

from collections.abc import Callable, Iterable
from typing import Any, Self, TypeVar

from pydantic import BaseModel, ConfigDict, validate_call

Function = TypeVar("Function", bound=Callable[..., Any])


class Record(BaseModel):
    """A field that was never set does not apply, and a file has no key for it."""

    model_config = ConfigDict(defer_build=True, arbitrary_types_allowed=True)

    def plain(self) -> dict[str, Any]:
        return self.model_dump(exclude_unset=True)

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)

    def given(self) -> dict[str, Any]:
        """The fields that were set, with their records still records."""
        return {name: getattr(self, name) for name in self.model_fields_set}


def plain_rows(records: Iterable[Record], **labels: object) -> list[dict[str, Any]]:
    """For a table, with the `labels` as its first columns."""
    return [labels | record.plain() for record in records]


def takes_plain(function: Function) -> Function:
    """Lets a function that was released for dicts take those in place of its records."""
    config = ConfigDict(defer_build=True, arbitrary_types_allowed=True)
    return validate_call(config=config)(function)
