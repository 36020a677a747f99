"""Constituency trees in labelled brackets, with their target words marked."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

MOST_LEVELS = 100
_TOKEN = re.compile(
    r"\[\s*(\w+)\s*:\s*([^\[\]\s]+)\s*\]|([\[(])\s*([^\[\]()\s]*)|[\])]|[^\[\]()\s]+"
)


@dataclass(eq=False)
class Node:
    label: str
    children: list["Node"] = field(default_factory=list)
    target: str = ""

    def paths(self) -> Iterator[list["Node"]]:
        """The nodes from here down to each leaf."""
        if not self.children:
            yield [self]
        for child in self.children:
            yield from ([self, *path] for path in child.paths())

    def between(self, first: str, second: str) -> list["Node"]:
        """The labelled nodes on the path from one target word to another."""
        ends = []
        for target in (first, second):
            found = [path[:-1] for path in self.paths() if path[-1].target == target]
            if len(found) != 1:
                raise ValueError(f"the tree must mark one word as [{target}: word].")
            ends += found
        shared = sum(a is b for a, b in zip(*ends, strict=False))
        return ends[0][shared - 1 :][::-1] + ends[1][shared:]


def parse_brackets(text: str) -> Node:
    """Read '[S [NP [subject: dogs]] [VP bark]]'. Round brackets work too."""
    stack = [Node("")]
    for match in _TOKEN.finditer(text):
        if match[1]:
            stack[-1].children.append(Node(match[2], target=match[1].lower()))
        elif match[3]:
            stack[-1].children.append(Node(match[4]))
            stack.append(stack[-1].children[-1])
        elif match[0] not in "])":
            stack[-1].children.append(Node(match[0]))
        elif len(stack) == 1:
            raise ValueError(f"the bracket at character {match.end()} closes nothing.")
        else:
            stack.pop()
        if len(stack) > MOST_LEVELS:
            raise ValueError(f"the tree has over {MOST_LEVELS} levels.")
    if len(stack) > 1:
        raise ValueError(f"the bracket of '{stack[-1].label}' is never closed.")
    if len(stack[0].children) != 1 or not stack[0].children[0].children:
        raise ValueError("one pair of brackets must hold the whole tree.")
    return stack[0].children[0]
