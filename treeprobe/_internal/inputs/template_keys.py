"""The keys of a condition file that is written as templates."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from treeprobe._internal.settings import OneOrMore, Settings

# A plain word is an entry with one unnamed form.
Entry = Annotated[
    dict[str, str],
    BeforeValidator(lambda entry: {"": entry} if isinstance(entry, str) else entry),
    Field(min_length=1),
]


def _as_groups(value: Any) -> Any:
    return [value] if isinstance(value, list) and value and isinstance(value[0], str) else value


Groups = Annotated[list[list[str]], BeforeValidator(_as_groups)]


class Sample(Settings):
    size: int | None = Field(default=None, gt=0)
    balance: OneOrMore[str] = []
    complete: OneOrMore[str] = []
    seed: int = 0


class Rules(Settings):
    """What a file may set for all its templates, and a template for itself."""

    text: str = ""
    context: str = ""  # what the model reads first
    slots: dict[str, Annotated[list[Entry], Field(min_length=1)]] = {}
    link: Groups = []
    distinct: Groups = []
    exclude: OneOrMore[dict[str, OneOrMore[str]]] = []
    length: int | None = Field(default=None, gt=0)
    covariates: dict[str, str] = {}
    sample: Sample | None = None


Template = Annotated[
    Rules, BeforeValidator(lambda value: {"text": value} if isinstance(value, str) else value)
]


class TemplateFile(Rules):
    templates: OneOrMore[Template] = []

    def merged(self) -> list[Rules]:
        """Each template with the file's rules added to its own."""
        return [self._merge(template) for template in self.templates or [Rules()]]

    def _merge(self, own: Rules) -> Rules:
        sample = own.sample or self.sample
        if own.sample and self.sample:
            sample = self.sample.model_copy(update=own.sample.model_dump(exclude_unset=True))
        return Rules.model_construct(
            text=own.text or self.text,
            context=own.context if "context" in own.model_fields_set else self.context,
            slots=self.slots | own.slots,
            link=self.link + own.link,
            distinct=self.distinct + own.distinct,
            exclude=self.exclude + own.exclude,
            length=own.length or self.length,
            covariates=self.covariates | own.covariates,
            sample=sample,
        )
