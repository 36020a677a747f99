"""A parsed sentence as text: for a terminal, as CoNLL-U, and as tikz-dependency."""

from collections.abc import Sequence

from treeprobe._internal.language.sentences import Sentence

_LATEX = str.maketrans(
    {
        **{character: f"\\{character}" for character in "%$#_{}"},
        "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
        "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': r"\textquotedbl{}",
        "`": r"\textasciigrave{}", "[": "{[}", "]": "{]}", "-": "{-}",
        "&": r"\ampersand{}",  # deptext takes \& for its column separator
    }
)  # fmt: skip


def as_outline(
    words: Sequence[str],
    heads: Sequence[int],
    depths: Sequence[float] | None,
    relations: Sequence[str] | None = None,
) -> str:
    """One word a line, under its head, with its position and any predicted depth and relation."""
    lines = []
    pending = [(list(heads).index(-1), "", "")]
    while pending:
        word, branch, indent = pending.pop()
        depth = "" if depths is None else f", depth {depths[word]:.1f}"
        relation = f"  {relations[word]}" if relations else ""
        lines.append(f"{branch}{words[word]}  ({word + 1}{depth}){relation}")
        children = [child for child, head in enumerate(heads) if head == word]
        for child in reversed(children):
            twig, below = ("└─ ", "   ") if child == children[-1] else ("├─ ", "│  ")
            pending.append((child, indent + twig, indent + below))
    return "\n".join(lines)


def as_conllu(
    sentence: Sentence,
    heads: Sequence[int],
    depths: Sequence[float] | None,
    relations: Sequence[str] | None = None,
    number: int = 1,
) -> str:
    """No probe gives a part of speech, and the format needs one, so it is X or PUNCT."""
    lines = [f"# sent_id = {number}", f"# text = {sentence.text}"]
    for index, (word, head) in enumerate(zip(sentence.words, heads, strict=True)):
        is_mark = sentence.punctuation[index]
        relation = "root" if head < 0 else "punct" if is_mark else "dep"
        relation = relations[index] if relations else relation
        notes = [] if depths is None else [f"Depth={depths[index]:.3f}"]
        if not [*sentence.spaced, True][index + 1]:
            notes.append("SpaceAfter=No")
        misc = "|".join(notes) or "_"
        tag = "PUNCT" if is_mark else "X"
        lines.append(f"{index + 1}\t{word}\t_\t{tag}\t_\t_\t{head + 1}\t{relation}\t_\t{misc}")
    return "\n".join(lines) + "\n"


def as_tikz(
    words: Sequence[str], heads: Sequence[int], relations: Sequence[str] | None = None
) -> str:
    r"""Needs \usepackage{tikz-dependency} and \usepackage[T1]{fontenc}."""
    labels = [name.translate(_LATEX) for name in relations or [""] * len(words)]
    edges = [
        rf"  \deproot{{{word + 1}}}{{{label}}}"
        if head < 0
        else rf"  \depedge{{{head + 1}}}{{{word + 1}}}{{{label}}}"
        for word, (head, label) in enumerate(zip(heads, labels, strict=True))
    ]
    return "\n".join(
        [
            r"\providecommand{\ampersand}{\symbol{38}}",
            r"\begin{dependency}" + "[hide label, arc edge]" * (not relations),
            r"  \begin{deptext}[column sep=0.4em]",
            "    " + r" \& ".join(word.translate(_LATEX) for word in words) + r" \\",
            r"  \end{deptext}",
            *edges,
            r"\end{dependency}",
        ]
    )
