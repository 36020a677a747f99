"""A sentence as the probes see it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from treeprobe._internal.language.dependency_trees import Edge, directed_heads, spanning_edges
from treeprobe._internal.language.labels import LabelScores
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.report import tree_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_DRAWN = 20


@dataclass(eq=False)
class Parse:
    """One sentence's tree, as `Prober.parse` gives it. A notebook draws it.

    Attributes:
        sentence: The sentence that was parsed. Its `text` is what the model read.
        distances: The squared distance between each two words, as a square array.
        depths: Each word's predicted depth in the tree, or None without a depth probe.

    Example:
        >>> [tree] = treeprobe.Prober("pythia-70m").parse(["The old chef left."])
        >>> tree.distances.shape
        (5, 5)
        >>> tree.relations[2]
        'nsubj'
    """

    sentence: Sentence
    distances: NDArray[np.float64]  # squared, (words, words)
    depths: NDArray[np.float64] | None = None  # (words,); None without a depth probe
    _labels: LabelScores | None = None
    _number: int = 1  # in its call, for CoNLL-U

    @property
    def words(self) -> list[str]:
        """The words, with each punctuation mark as one."""
        return self.sentence.words

    @property
    def edges(self) -> list[Edge]:
        """The minimum spanning tree, as pairs of 0-based positions, without punctuation."""
        return spanning_edges(self.distances, self.sentence.punctuation)

    @property
    def heads(self) -> list[int]:
        """Each word's head, with -1 for the root.

        That is the depth probe's choice, or else the label probe's, or else the most central word.
        """
        marks = self.sentence.punctuation
        if self.depths is None and self._labels:
            return self._labels.tree(self.distances, marks)
        depths = self.distances @ np.logical_not(marks) if self.depths is None else self.depths
        return directed_heads(self.distances, depths, marks)

    @property
    def relations(self) -> list[str] | None:
        """Each word's relation to its head; None without a label probe."""
        return self._labels.labels(self.heads) if self._labels else None

    @property
    def _depths(self) -> list[float] | None:
        return None if self.depths is None else list(self.depths.tolist())

    def __repr__(self) -> str:
        return tree_text.as_outline(self.words, self.heads, self._depths, self.relations)

    def _repr_svg_(self) -> str:
        from treeprobe._internal.report import page, style

        with style.figure_style():
            return page.svg_of(self._tree()).decode()

    def to_dict(self) -> dict[str, Any]:
        """The words, the tree and the distances, as lists that JSON can hold."""
        measures = {"distances": self.distances.tolist(), "depths": self._depths}
        measures["relations"] = self.relations
        return {"words": self.words, "edges": self.edges, "heads": self.heads, **measures}

    def to_conllu(self) -> str:
        """The tree in CoNLL-U, the format of Universal Dependencies."""
        return tree_text.as_conllu(
            self.sentence, self.heads, self._depths, self.relations, self._number
        )

    def to_latex(self) -> str:
        """The tree for LaTeX's tikz-dependency package."""
        return tree_text.as_tikz(self.words, self.heads, self.relations)

    def figures(self) -> dict[str, "Figure"]:
        """Matplotlib figures named `tree`, `distances` and, with a depth probe, `depths`."""
        from treeprobe._internal.report import style, tree_figures

        with style.figure_style():
            figures = {"tree": self._tree()}
            if self.depths is not None:
                figures["depths"] = tree_figures.depth_plot(self.words, {"Predicted": self.depths})
            matrices = {"Squared distance": self.distances}
            return figures | {"distances": tree_figures.heat_maps(self.words, matrices)}

    def _tree(self) -> "Figure":
        from treeprobe._internal.report.tree_figures import arc_diagram

        heads, targets = self.heads, list(self.sentence.targets.values())
        arcs = [(a, b) if heads[b] == a else (b, a) for a, b in self.edges]
        directed = self.depths is not None or self._labels is not None
        return arc_diagram(self.words, arcs, (), targets, directed, self.relations)


class Parses(list[Parse]):
    """A list that draws its trees in a notebook."""

    def __getitem__(self, at: Any) -> Any:
        found = super().__getitem__(at)
        return Parses(found) if isinstance(at, slice) else found

    def _repr_html_(self) -> str:
        from treeprobe._internal.report import page, rendering, style

        with style.figure_style():
            trees = [(p.sentence.text, page.address_of(p._tree())) for p in self[:MOST_DRAWN]]
        return rendering.render("notebook_parses.html", trees=trees, more=len(self) - len(trees))
