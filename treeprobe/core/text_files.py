"""Reads text and YAML files as people save them."""

import codecs
import re
from pathlib import Path
from typing import Any

import yaml

from treeprobe.core.errors import TreeprobeError
from treeprobe.core.words import clean_text

MOST_YAML_VALUES = 5_000_000
# What Cyrillic, Greek or Mac Roman text looks like when it is read as Windows-1252.
_OTHER_CODE_PAGE = re.compile("[\xc0-\xff]{5}|[a-z][Žˆ˜‡]|[Žˆ˜‡][a-z]|[\ufffd\0]")


def decode(data: bytes, name: object) -> str:
    """Text from UTF-8, UTF-16, UTF-32 or Windows-1252."""
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        encoding = "utf-32"
    elif data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    elif b"\0" in data[:2]:
        encoding = "utf-16-le" if data[0] else "utf-16-be"
    else:
        encoding = "utf-8-sig"
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        text = data.decode("cp1252", errors="replace")
        has_utf8 = not data.decode("utf-8", errors="ignore").isascii()
        if has_utf8 or _OTHER_CODE_PAGE.search(text):
            line = data.count(b"\n", 0, error.start) + 1
            raise TreeprobeError(
                f"{name}, line {line}: the text is not in UTF-8, UTF-16 or Windows-1252, or "
                "mixes them. Save the file as UTF-8."
            ) from error
        return text


def read_yaml(path: Path) -> dict[str, Any]:
    """A YAML mapping in which every value is text, so `no`, `null` and `007` stay words."""
    try:
        text = re.sub("[\u00a0\u202f]", " ", decode(path.read_bytes(), path))
        # Nodes only: no tag in the file can construct an object.
        root = yaml.compose(text, Loader=yaml.BaseLoader)
        if not isinstance(root, yaml.MappingNode):
            raise TreeprobeError(f"{path}: expected lines of the form 'key: value'.")
        return dict(_plain(root, path, [MOST_YAML_VALUES], {}))
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise TreeprobeError(
            f"{path}{f', line {mark.line + 1}' if mark else ''}: not valid YAML "
            f"({getattr(error, 'problem', error)}). Indent with spaces, and put quotes round "
            "text that has a colon or starts with [ or {."
        ) from error
    except RecursionError as error:
        raise TreeprobeError(f"{path}: the YAML refers to itself or nests too deeply.") from error


def _plain(node: yaml.Node, path: Path, budget: list[int], seen: dict[int, tuple[Any, int]]) -> Any:
    """Lists, dicts and text. An alias costs its full size, so a small file cannot be huge."""
    before = budget[0]
    value: Any
    if id(node) in seen:
        value, size = seen[id(node)]
        budget[0] -= size
    elif isinstance(node, yaml.ScalarNode):
        value = clean_text(node.value)
    elif isinstance(node, yaml.SequenceNode):
        value = [_plain(item, path, budget, seen) for item in node.value]
    else:
        value = {}
        for key_node, item in node.value:
            key, place = key_node.value, f"{path}, line {key_node.start_mark.line + 1}"
            if not isinstance(key, str):
                raise TreeprobeError(f"{place}: put quotes round text that starts with [ or {{.")
            if clean_text(key) in value:
                raise TreeprobeError(f"{place}: '{key}' appears twice. Remove or rename one.")
            value[clean_text(key)] = _plain(item, path, budget, seen)
    budget[0] -= 1
    if budget[0] < 0:
        raise TreeprobeError(f"{path}: the file holds over {MOST_YAML_VALUES:,} values.")
    seen[id(node)] = (value, before - budget[0])
    return value
