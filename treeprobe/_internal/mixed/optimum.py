"""Finds the minimum of a smooth criterion, and checks that it is one.

Theta is left unbounded. A column of a Cholesky factor may change sign freely, so a zero
variance is an ordinary smooth minimum and not a boundary to get stuck on.
"""

from collections.abc import Callable

import numpy as np
from scipy import optimize

from treeprobe._internal.mixed.model_matrices import Matrix

Criterion = Callable[[Matrix], tuple[float, Matrix]]

STARTS = 4
NEWTON_STEPS = 8
STEP = 1e-5
REMAINING_GAIN = 1e-5  # the most that a converged criterion could still fall
FLAT = 1e-6  # curvature below this is rounding error


def derivatives(function: Callable[[Matrix], Matrix], point: Matrix) -> Matrix:
    """Central differences, with the parameter as the first axis."""
    steps = STEP * np.maximum(1, np.abs(point))
    return np.array(
        [
            (function(point + shift) - function(point - shift)) / (2 * step)
            for shift, step in zip(np.diag(steps), steps, strict=True)
        ]
    )


def positive_inverse(hessian: Matrix, flat: float = FLAT) -> Matrix:
    """The inverse within the directions that curve upwards."""
    curvatures, directions = np.linalg.eigh((hessian + hessian.T) / 2)
    upward = curvatures > flat
    return np.asarray(directions[:, upward] / curvatures[upward] @ directions[:, upward].T)


def minimise(
    criterion: Criterion, start: Matrix, iterations: int, tries: int = STARTS
) -> tuple[Matrix, bool]:
    """The best point from several seeded starts, and whether it is a minimum."""
    if not len(start):
        return start, True

    def guarded(point: Matrix) -> tuple[float, Matrix]:
        try:
            with np.errstate(invalid="raise", divide="raise", over="raise"):
                return criterion(point)
        except (np.linalg.LinAlgError, FloatingPointError):
            return np.inf, np.zeros_like(point)

    random = np.random.default_rng(0)
    starts = [start, *(random.normal(start / 2, 0.4) for _ in range(tries - 1))]
    options = {"gtol": 1e-5, "maxiter": iterations}
    runs = [optimize.minimize(guarded, s, jac=True, method="BFGS", options=options) for s in starts]
    point = min(runs, key=lambda run: run.fun).x

    for remaining in reversed(range(min(NEWTON_STEPS, iterations))):
        value, gradient = guarded(point)
        hessian = derivatives(lambda theta: guarded(theta)[1], point)
        step = positive_inverse(hessian) @ gradient
        gain = gradient @ step / 2
        if gain < 1e-12 or not remaining or not guarded(point - step)[0] < value + 1e-9:
            break
        point = point - step
    curvatures = np.linalg.eigvalsh((hessian + hessian.T) / 2)
    is_saddle = curvatures[0] < -1e-4 * max(1, curvatures[-1])
    is_level = gain < REMAINING_GAIN and np.abs(gradient - hessian @ step).max() < 1e-2
    return point, bool(np.isfinite(value) and is_level and not is_saddle)
