"""Parses the lines of a text in one call. `Prober` keeps the model loaded between calls."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, cast

import pandas as pd

from treeprobe._internal.api.parses import Parse, Parses
from treeprobe._internal.api.prober import Prober
from treeprobe._internal.api.stimuli import read_texts, texts_of
from treeprobe._internal.design import defaults
from treeprobe._internal.storage.encoding import Device

DEFAULT_MODEL = defaults.MODEL


def parse(
    sentences: str | Iterable[str],
    model: str | None = None,
    *,
    distance_probe: str | Path | None = None,
    depth_probe: str | Path | None = None,
    label_probe: str | Path | None = None,
    device: str = "auto",
    config: Mapping[str, Any] | None = None,
    source: str = "The input",
) -> list[Parse]:
    """Parse each sentence, or each line of a text. Blank lines are skipped, and brackets are text.

    The probes are the shipped ones for `model`, unless their files are given. `config` is
    needed only to define a model that the catalog lacks; `source` names the text in errors.
    """
    if isinstance(sentences, pd.Series | pd.DataFrame):  # whose rows must not shift
        texts = texts_of(sentences)
    else:
        lines = sentences.splitlines() if isinstance(sentences, str) else sentences
        numbered = enumerate(lines, start=1)
        texts = [(f"{source}, line {n}", line) for n, line in numbered if str(line).strip()]
    if not (corpus := read_texts(texts, marks=False)):
        return Parses()
    prober = Prober(
        model,
        distance_probe,
        depth_probe=depth_probe,
        label_probe=label_probe,
        device=cast(Device, device),
        config=config,
    )
    return prober.parse_sentences(corpus)
