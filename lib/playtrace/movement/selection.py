"""Which angles tell two classes apart: a t-test per angle, for one fit or every fold at once."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtr
from scipy.stats import false_discovery_control


class Summary(NamedTuple):
    """What a t-test needs to know of one class. The last axis of the arrays is the angle."""

    size: int
    mean: np.ndarray
    squares: np.ndarray  #: the sum of squared deviations from the mean


def _exact_if_constant(summary: Summary, low: np.ndarray, high: np.ndarray) -> Summary:
    """Rounding errors must not give a constant share a variance, or two equal ones a difference."""
    constant = low == high
    squares = np.where(constant, 0, np.maximum(summary.squares, 0))
    return Summary(summary.size, np.where(constant, low, summary.mean), squares)


def summarise(shares: np.ndarray) -> Summary:
    """The summary of a class's players x angles."""
    mean = shares.mean(axis=0)
    summary = Summary(len(shares), mean, ((shares - mean) ** 2).sum(axis=0))
    return _exact_if_constant(summary, shares.min(axis=0), shares.max(axis=0))


def summarise_without_each(shares: np.ndarray) -> Summary:
    """Row i summarises everyone but player i, by subtracting that player from the totals."""
    size, mean, squares = summarise(shares)
    deviation = shares - mean
    summary = Summary(
        size - 1, mean - deviation / (size - 1), squares - deviation**2 * (size / (size - 1))
    )
    ordered = np.sort(shares, axis=0)
    low = np.where(shares == ordered[0], ordered[1], ordered[0])
    high = np.where(shares == ordered[-1], ordered[-2], ordered[-1])
    return _exact_if_constant(summary, low, high)


def p_values(a: Summary, b: Summary, test: str = "student") -> np.ndarray:
    """Two-sided p-values. With no variance at all, p is 0 if the means differ and 1 if not."""
    if test not in ("student", "welch"):
        raise ValueError(f"test must be 'student' or 'welch', not {test!r}.")
    if min(a.size, b.size) < 2:
        raise ValueError(
            "A t-test needs two players of each class, so three for leave-one-out. "
            "Label more players, or use alpha=None."
        )
    difference = np.abs(a.mean - b.mean)
    with np.errstate(divide="ignore", invalid="ignore"):
        if test == "student":
            freedom = np.asarray(a.size + b.size - 2.0)
            variance = (a.squares + b.squares) / freedom * (1 / a.size + 1 / b.size)
        else:
            va, vb = (side.squares / (side.size - 1) / side.size for side in (a, b))
            variance = va + vb
            freedom = variance**2 / (va**2 / (a.size - 1) + vb**2 / (b.size - 1))
        p = 2 * stdtr(freedom, -difference / np.sqrt(variance))
    return np.where(variance > 0, p, difference == 0)


def corrected(p: np.ndarray, correction: str | None) -> np.ndarray:
    """P-values adjusted for the number of tests along the last axis."""
    if correction is None:
        return p
    if correction == "bonferroni":
        return np.minimum(p * p.shape[-1], 1)
    if correction == "fdr":
        return false_discovery_control(p, axis=-1)
    raise ValueError(f"correction must be None, 'bonferroni' or 'fdr', not {correction!r}.")
