"""Reads YAML files as people save them."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import yaml

from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.inputs.decoding import decode
from treeprobe._internal.language.words import clean_text

MOST_YAML_VALUES = 5_000_000


def read_yaml(path: Path) -> dict[str, Any]:
    """A YAML mapping in which every value is text, so `no`, `null` and `007` stay words."""
    return YamlReader(path, lambda node: clean_text(node.value), MOST_YAML_VALUES).read()


class YamlReader:
    """Gives lists, dicts and scalars. An alias costs its full size, so a small file stays small."""

    def __init__(self, path: Path, scalar: Callable[[Any], Any], most_values: int) -> None:
        self._path, self._scalar, self._most_values = path, scalar, most_values
        self._values = 0
        self._seen: dict[int, tuple[Any, int]] = {}

    def read(self, may_be_empty: bool = False) -> dict[str, Any]:
        path = self._path
        try:
            text = re.sub("[\u00a0\u202f]", " ", decode(path.read_bytes(), path))
            # Nodes only: no tag in the file can construct an object.
            root = yaml.compose(text, Loader=yaml.BaseLoader)
            if root is None and may_be_empty:
                return {}
            if not isinstance(root, yaml.MappingNode):
                raise TreeprobeError(f"{path}: expected lines of the form 'key: value'.")
            return dict(self._plain(root))
        except yaml.reader.ReaderError as error:
            line = text.count("\n", 0, error.position) + 1
            raise TreeprobeError(
                f"{path}, line {line}: remove the control character {chr(error.character)!a}."
            ) from error
        except yaml.YAMLError as error:
            mark = getattr(error, "problem_mark", None)
            raise TreeprobeError(
                f"{path}{f', line {mark.line + 1}' if mark else ''}: not valid YAML "
                f"({getattr(error, 'problem', error)}). Indent with spaces, and put 'single "
                "quotes' round text that has a colon or starts with [, {, ` or a double quote."
            ) from error
        except RecursionError as error:
            cause = "the YAML refers to itself or nests too deeply"
            raise TreeprobeError(f"{path}: {cause}.") from error

    def _plain(self, node: yaml.Node) -> Any:
        before = self._values
        if id(node) in self._seen:
            value, size = self._seen[id(node)]
            self._values += size
        elif isinstance(node, yaml.ScalarNode):
            value = self._scalar(node)
        elif isinstance(node, yaml.SequenceNode):
            value = [self._plain(item) for item in node.value]
        else:
            value = self._mapping(node)
        self._values += 1
        if self._values > self._most_values:
            raise TreeprobeError(
                f"{self._path}, line {node.start_mark.line + 1}: with its aliases written out, the "
                f"file holds over {self._most_values:,} values. Shorten it."
            )
        self._seen[id(node)] = (value, self._values - before)
        return value

    def _mapping(self, node: yaml.Node) -> dict[str, Any]:
        own: dict[str, Any] = {}
        for key_node, item in node.value:
            key, place = key_node.value, f"{self._path}, line {key_node.start_mark.line + 1}"
            if not isinstance(key, str):
                raise TreeprobeError(f"{place}: put quotes round text that starts with [ or {{.")
            if clean_text(key) in own:
                raise TreeprobeError(f"{place}: '{key}' appears twice. Remove or rename one.")
            own[clean_text(key)] = self._plain(item)
        merged = own.get("<<")  # YAML's way to inherit keys
        bases = merged if isinstance(merged, list) else [merged]
        if not all(isinstance(base, dict) for base in bases):
            return own
        del own["<<"]
        return {key: value for base in [*reversed(bases), own] for key, value in base.items()}
