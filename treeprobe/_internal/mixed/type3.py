"""The type III hypothesis of each fixed term, which does not depend on how factors are coded.

As in SAS and lmerTest: a term's estimable functions, written over one column per level, are
made orthogonal to those of the terms that contain it. That also covers empty cells.
"""

import numpy as np

from treeprobe._internal.design.formula import Coding, Term
from treeprobe._internal.mixed.model_matrices import Design, Matrix, independent_columns


def type3_weights(design: Design) -> dict[str, Matrix]:
    """By term, the rows of weights on the coefficients that the hypothesis sets to zero."""
    terms = design.formula.fixed
    columns = list({column for term in terms for variable in term for column in variable.columns})
    if not columns:
        return {}
    cells = design.frame.drop_duplicates(columns)

    def coded(coding: Coding | None) -> tuple[list[Term], Matrix]:
        by_term = design.columns_by_term(terms, cells, coding)
        owners = [term for term, parts in by_term.items() for _ in parts]
        return owners, np.array([v for parts in by_term.values() for v in parts.values()]).T

    owners, basis = coded("treatment")
    kept = independent_columns(basis)
    owners, basis = [owners[index] for index in kept], basis[:, kept]
    sizes = np.linalg.norm(basis, axis=0)
    functions, to_coefficients = (
        np.linalg.lstsq(basis / sizes, matrix)[0] / sizes[:, None]
        for matrix in (coded(None)[1], coded(design.coding)[1][:, design.kept])
    )

    def contains(outer: Term, inner: Term) -> bool:
        return set(inner) < set(outer) and all(v in design.levels for v in {*outer} - {*inner})

    weights = {}
    for term in filter(None, dict.fromkeys(owners)):
        own = [index for index, owner in enumerate(owners) if owner == term]
        above = [index for index, owner in enumerate(owners) if contains(owner, term)]
        overlap = np.linalg.lstsq(functions[above].T, functions[own].T)[0].T
        weights[":".join(map(str, term))] = to_coefficients[own] - overlap @ to_coefficients[above]
    return weights
