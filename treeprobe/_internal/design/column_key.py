"""A key of a study file whose value names a column."""

from typing import Annotated

from pydantic import AfterValidator

from treeprobe._internal.design.columns import column_name

ColumnName = Annotated[str, AfterValidator(column_name)]
