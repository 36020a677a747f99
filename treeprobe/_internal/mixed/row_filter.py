"""Which rows a `--where` condition keeps."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from treeprobe._internal.design.expressions import Call, Column, Constant, Node, walk
from treeprobe._internal.errors import TreeprobeError, suggest
from treeprobe._internal.inputs.numbers import MISSING
from treeprobe._internal.mixed.column_values import Evaluator, NoValueError, is_text, level_named


def kept_rows(node: Node, frame: pd.DataFrame, place: str) -> NDArray[np.bool_]:
    """As in R's subset(), a row for which the condition is unknown is left out."""
    for column, text in _matched_texts(node):
        if is_text(frame[column]):
            levels = frame[column].dropna().astype(str).unique().tolist()
            if level_named(text, levels) not in levels:
                missing = f"Missing values are found by is.na({column})."
                mend = missing if text.value in MISSING else suggest(str(text.value), levels)
                raise TreeprobeError(f"{place}: no row has '{text.value}' as its {column}. {mend}")
    # By way of its digits, so that a float32's 0.3 is the 0.3 that was typed.
    narrow = frame.select_dtypes("float32")
    frame = frame.assign(**{name: narrow[name].astype(str).astype(float) for name in narrow})
    try:
        kept = Evaluator(frame).truths(node, frame).fillna(False).to_numpy(dtype=bool)
    except NoValueError as error:
        raise TreeprobeError(f"{place} {error}.") from error
    if not kept.any():
        raise TreeprobeError(f"{place} leaves no row.")
    return np.asarray(kept)


def _matched_texts(node: Node) -> list[tuple[str, Constant]]:
    """Each column with each text that it is matched against."""
    return [
        (column.name, each)
        for call in walk(node)
        if isinstance(call, Call) and call.function in ("==", "!=", "%in%")
        for column in call.arguments
        if isinstance(column, Column)
        for each in walk(call)
        if isinstance(each, Constant) and isinstance(each.value, str)
    ]
