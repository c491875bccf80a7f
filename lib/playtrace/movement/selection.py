"""Which angles tell two classes apart: ranges, a user's selector, or a t-test per angle."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control, ttest_ind_from_stats
from sklearn.base import clone

from playtrace.validation import NothingToCompare


def angle_mask(ranges: Any, what: str) -> np.ndarray:
    """Which of 0 to 180 degrees are among some angles and ranges, like ``[90, (170, 180)]``."""
    inside = np.zeros(181, bool)
    for item in ranges if np.iterable(ranges) and not isinstance(ranges, str) else [ranges]:
        ends = np.repeat(item, 2) if np.ndim(item) == 0 else np.asarray(item)
        valid = ends.shape == (2,) and ends.dtype.kind in "iuf" and 0 <= ends[0] <= ends[1] <= 180
        if not valid or np.ndim(item) == 0 and ends[0] % 1:
            raise ValueError(
                f"{what} must be whole angles and (low, high) ranges within 0 to 180, like "
                f"[90, (170, 180)], not {item!r}."
            )
        inside[int(np.ceil(ends[0])) : int(ends[1]) + 1] = True
    return inside


def chosen_by(selector: Any, shares: pd.DataFrame, labels: pd.Series) -> np.ndarray:
    """The angles that a function or a scikit-learn selector picks among the columns of `shares`."""
    columns = shares.columns
    if hasattr(selector, "get_support"):
        answer = clone(selector).fit(shares, labels).get_support()
    elif callable(selector):
        answer = selector(shares, labels)
    else:
        raise ValueError(f"selector must be a function or have get_support, not {selector!r}.")
    if isinstance(answer, pd.Series) and answer.dtype == bool:
        answer = answer.index[answer]
    elif isinstance(answer, pd.Series) and answer.index.name == "angle":
        raise ValueError("The selector returned scores, not angles. Return their .index.")
    answer = list(answer) if np.iterable(answer) else [answer]
    if len(answer) == len(columns) and all(isinstance(each, bool | np.bool_) for each in answer):
        answer = columns[answer]
    elif len(answer) > 2 and all(np.ndim(each) == 0 and each in (0, 1) for each in answer):
        raise ValueError(f"A selector's mask needs True or False for all {len(columns)} angles.")
    return np.flatnonzero(angle_mask(answer, "The selector's answer"))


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
        raise NothingToCompare(
            "A t-test needs two players of each class, so three for leave-one-out. "
            "Label more players, or use alpha=None."
        )
    first, second = (
        (side.mean, np.sqrt(side.squares / (side.size - 1)), side.size) for side in (a, b)
    )
    p = ttest_ind_from_stats(*first, *second, equal_var=test == "student").pvalue
    return np.where(a.squares + b.squares > 0, p, a.mean == b.mean)


def corrected(p: np.ndarray, correction: str | None) -> np.ndarray:
    """P-values adjusted for the number of tests along the last axis."""
    if correction is None:
        return p
    if correction == "bonferroni":
        return np.minimum(p * p.shape[-1], 1)
    if correction == "fdr":
        return false_discovery_control(p, axis=-1)
    raise ValueError(f"correction must be None, 'bonferroni' or 'fdr', not {correction!r}.")
