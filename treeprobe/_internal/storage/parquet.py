"""Parquet tables that carry a stamp."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from treeprobe._internal.errors import DamagedFileError
from treeprobe._internal.storage.atomic import atomic_path
from treeprobe._internal.storage.stamps import STAMP_KEY, read_stamp, stamp


def write_table(path: Path, table: pa.Table, kind: str, fields: Mapping[str, Any]) -> None:
    with atomic_path(path) as partial:
        stamped = table.replace_schema_metadata({STAMP_KEY: stamp(kind, fields)})
        pq.write_table(stamped, partial, compression="zstd", write_page_checksum=True)


def read_any_table(path: Path) -> pa.Table:
    with path.open("rb") as file:
        try:
            return pq.ParquetFile(file, page_checksum_verification=True).read()
        except (pa.ArrowException, OSError) as error:
            raise DamagedFileError(path, error) from error


def read_provenance(path: Path, kind: str) -> dict[str, Any]:
    """A table's stamp, without its rows."""
    return read_stamp((pq.read_schema(path).metadata or {}).get(STAMP_KEY.encode()), kind, path)


def read_table(path: Path, kind: str) -> tuple[pa.Table, dict[str, Any]]:
    table = read_any_table(path)
    metadata = table.schema.metadata or {}
    return table, read_stamp(metadata.get(STAMP_KEY.encode()), kind, path)
