"""A trained structural probe, its geometry and its file."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from treeprobe._internal.design.objectives import Task
from treeprobe._internal.errors import DamagedFileError
from treeprobe._internal.probes.kinds import KINDS
from treeprobe._internal.probes.kinds.base import ProbeKind
from treeprobe._internal.storage.atomic import atomic_path
from treeprobe._internal.storage.encoding import Encoding
from treeprobe._internal.storage.own_files import require_own
from treeprobe._internal.storage.stamps import STAMP_KEY, read_stamp, stamp


@dataclass
class Probe:
    projection: NDArray[np.float32]  # (width, rank), applied as `vectors @ projection`
    task: Task
    encoding: Encoding
    provenance: dict[str, Any] = field(default_factory=dict)

    @property
    def kind(self) -> ProbeKind:
        return KINDS[self.task]

    def predict(self, vectors: NDArray[np.float32]) -> NDArray[np.float64]:
        """Squared distances (words, words), depths (words,) or logits (words, relations)."""
        return self.measure(vectors @ self.projection)

    def measure(self, projected: NDArray[np.float32]) -> NDArray[np.float64]:
        """The same from projected vectors (..., words, rank)."""
        return self.kind.predict(projected.astype(np.float64))

    def save(self, path: Path) -> None:
        require_own([path])
        record = {"task": self.task, "encoding": self.encoding.plain(), **self.provenance}
        tensors = {"projection": np.ascontiguousarray(self.projection)}
        with atomic_path(path) as partial:
            partial.write_bytes(save(tensors, {STAMP_KEY: stamp("probe", record)}))

    @classmethod
    def load(cls, path: Path) -> "Probe":
        try:
            with safe_open(path, framework="numpy") as file:
                record = read_stamp((file.metadata() or {}).get(STAMP_KEY), "probe", path)
                projection = file.get_tensor("projection")
        except SafetensorError as error:
            raise DamagedFileError(path, error) from error
        return cls(projection, record.pop("task"), Encoding(**record.pop("encoding")), record)
