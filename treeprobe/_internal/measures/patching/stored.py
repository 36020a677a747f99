"""The file in which the patching job keeps its effects, with what each one was computed from."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from treeprobe._internal.measures.patching.results import PatchOrigin
from treeprobe._internal.storage.parquet import read_table, write_table

KIND = "patch effects"
UNPATCHED, TOTAL = -2, -1  # the last two columns of the values, after one for each cell

Values = NDArray[np.float64]  # (item swaps, cells + 2), with NaN for what is not known


@dataclass
class StoredEffects:
    values: Values
    rows: list[str]  # for each, a hash of what it depends on
    columns: list[str]
    origin: PatchOrigin

    def save(self, path: Path) -> None:
        values = pa.FixedSizeListArray.from_arrays(self.values.ravel(), len(self.columns))
        stamp = {"origin": self.origin.plain(), "columns": self.columns}
        write_table(path, pa.table({"key": self.rows, "values": values}), KIND, stamp)

    @classmethod
    def load(cls, path: Path) -> Self:
        table, stamp = read_table(path, KIND)
        values = np.array(table["values"].combine_chunks().flatten()).reshape(len(table), -1)
        origin = PatchOrigin(**stamp["origin"])
        return cls(values, table["key"].to_pylist(), stamp["columns"], origin)

    def take_from(self, earlier: "StoredEffects") -> None:
        here, there = [], []
        for keys, known in ((self.rows, earlier.rows), (self.columns, earlier.columns)):
            places = {key: at for at, key in enumerate(known)}
            here.append([at for at, key in enumerate(keys) if key in places])
            there.append([places[key] for key in keys if key in places])
        self.values[np.ix_(*here)] = earlier.values[np.ix_(*there)]
        self.origin.made_with = earlier.origin.made_with
