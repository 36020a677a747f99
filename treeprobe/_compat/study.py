"""A study's settings as dicts. `_project.stage_settings` gives them typed."""

from typing import Any


class ReleasedProperties:
    @property
    def reading(self: Any) -> dict[str, Any]:
        """Replaced by `reading_of`."""
        from treeprobe._internal.project.stage_settings import reading_of

        return reading_of(self).plain()

    @property
    def design(self: Any) -> dict[str, Any]:
        """Replaced by `design_of`."""
        from treeprobe._internal.project.stage_settings import design_of

        return design_of(self).plain()

    @property
    def hypotheses(self: Any) -> list[dict[str, Any]]:
        """Replaced by the `hypotheses` of `plan_of`, which are `Contrast`s."""
        keys = "pair", "condition", "baseline", "sign"
        return [
            {key: getattr(each, key) for key in (*keys, *["weights"] * each.is_interaction)}
            for each in self.contrasts
        ]

    @property
    def published(self: Any) -> dict[str, Any] | None:
        """Replaced by the `published` of `outline_of`."""
        return dict(self.published_results.model_dump()) if self.published_results else None
