"""A fitted contrast as weights on the rows, which give the same contrast of any other column."""

from functools import lru_cache

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.linalg import SuperLU, splu

from treeprobe._internal.mixed.fit import Fit
from treeprobe._internal.mixed.likelihood import indicators
from treeprobe._internal.mixed.model_matrices import Matrix


def row_weights(fit: Fit, weights: Matrix) -> pd.Series:
    """V^-1 X (X' V^-1 X)^-1 w, by Woodbury's identity."""
    design = fit.design
    values = design.fixed @ (fit.covariance @ weights / fit.unit_variance)
    if design.blocks:
        random, solver = _factored(fit)
        values = values - random @ solver.solve(random.T @ values)
    return pd.Series(np.asarray(values), design.frame.index)


@lru_cache(maxsize=2)  # a fit's claims come one after another
def _factored(fit: Fit) -> tuple[sparse.csr_array, SuperLU]:
    loadings = [
        indicators(block)
        @ sparse.kron(
            sparse.eye_array(block.levels), fit.factors[block.group] * block.scale[:, None]
        )
        for block in fit.design.blocks
    ]
    random = sparse.hstack(loadings, format="csr")
    system = (random.T @ random + sparse.eye_array(random.shape[1])).tocsc()
    return random, splu(system, "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True})
