"""Reads config.yaml with the study files' safe reader, in place of Snakemake's own."""

from pathlib import Path
from typing import Any

from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.inputs.yaml_files import YamlReader

MOST_BYTES = 300_000
MOST_VALUES = 100_000
_NULLS = ("", "~", "null", "Null", "NULL")


def read_config_file(path: Path) -> dict[str, Any]:
    """Values are text, as typed, since they may be paths. YAML's nulls are None."""
    if path.stat().st_size > MOST_BYTES:
        raise TreeprobeError(
            f"{path}: a config may have {MOST_BYTES:,} bytes. Word lists belong in a study."
        )

    def value(node: Any) -> str | None:
        return None if node.style is None and node.value in _NULLS else str(node.value)

    return YamlReader(path, value, MOST_VALUES).read(may_be_empty=True)
