"""The base of the typed values that pass between stages and into JSON."""

import dataclasses
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from pydantic import AliasChoices, BaseModel, ConfigDict, Field


class Record(BaseModel):
    """A field that was never set does not apply, and a file has no key for it.

    An unknown field, or a value of the wrong type, is an error.
    """

    model_config = ConfigDict(
        extra="forbid",
        validate_assignment=True,
        serialize_by_alias=True,
        arbitrary_types_allowed=True,
        defer_build=True,
    )

    def plain(self) -> dict[str, Any]:
        return self.model_dump(exclude_unset=True)

    def given(self, base: "type[Record] | None" = None) -> dict[str, Any]:
        """The fields that were set, with their records still records; or only those of a `base`."""
        names = self.model_fields_set & (base or type(self)).model_fields.keys()
        return {name: getattr(self, name) for name in names}


def stored_as(name: str, key: str) -> Any:
    """For a field whose key in the result files is another than its name."""
    return Field(validation_alias=AliasChoices(name, key), serialization_alias=key)


def plain_rows(records: Iterable[Record], **labels: object) -> list[dict[str, Any]]:
    """For a table, with the `labels` as its first columns."""
    return [labels | record.plain() for record in records]


if TYPE_CHECKING:  # mypy checks the names and types that this one function is given
    from dataclasses import replace as replace
else:

    def replace(record, /, **changes):
        """A copy of a record or a dataclass, with some fields changed."""
        if not isinstance(record, BaseModel):
            return dataclasses.replace(record, **changes)
        copy = record.model_copy()
        for name, value in changes.items():
            setattr(copy, name, value)
        return copy
