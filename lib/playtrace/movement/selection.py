"""Which angles tell two classes apart: a t-test per angle, or a user's selector."""

from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control, ttest_ind_from_stats
from sklearn.base import BaseEstimator, clone

from playtrace.evaluation.folds import NothingToCompare

#: A function of the shares and the labels, a scikit-learn selector, or a fit's ``selected_``.
Selector: TypeAlias = Callable[[pd.DataFrame, pd.Series], Iterable] | BaseEstimator | pd.Series


def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """`part` over `whole`; NaN where that is 0."""
    return part / np.where(whole > 0, whole, np.nan)


def chosen_by(selector: Selector, shares: pd.DataFrame, labels: pd.Series) -> Iterable:
    """The angles that a function or a scikit-learn selector picks among the columns of `shares`."""
    columns = shares.columns
    if isinstance(selector, pd.Series):
        answer = selector
    elif hasattr(selector, "get_support"):
        answer = clone(selector).fit(shares, labels).get_support()
    elif callable(selector):
        answer = selector(shares, labels)
    else:
        raise ValueError(f"selector must be a function or have get_support, not {selector!r}.")
    if isinstance(answer, pd.Series) and answer.dtype == bool:
        return answer.index[answer]
    answer = list(answer) if np.iterable(answer) else [answer]
    if len(answer) == len(columns) and all(isinstance(each, bool | np.bool_) for each in answer):
        return columns[answer]
    if len(answer) > 2 and all(np.ndim(each) == 0 and each in (0, 1) for each in answer):
        raise ValueError(f"A selector's mask needs True or False for all {len(columns)} angles.")
    return answer


class Summary(NamedTuple):
    """What a t-test needs to know of one class. The last axis of the arrays is the angle."""

    size: int | np.ndarray
    mean: np.ndarray
    squares: np.ndarray  #: the sum of squared deviations from the mean


def exact_if_constant(summary: Summary, constant: np.ndarray, value: np.ndarray) -> Summary:
    """Rounding errors must not give a constant share a variance, or two equal ones a difference."""
    squares = np.where(constant, 0, np.maximum(summary.squares, 0))
    return Summary(summary.size, np.where(constant, value, summary.mean), squares)


def summarise(shares: np.ndarray) -> Summary:
    """The summary of a class's players x angles."""
    mean = shares.mean(axis=0)
    summary = Summary(len(shares), mean, ((shares - mean) ** 2).sum(axis=0))
    return exact_if_constant(summary, (shares == shares[0]).all(axis=0), shares[0])


def p_values(a: Summary, b: Summary, test: str = "student") -> np.ndarray:
    """Two-sided p-values. With no variance at all, p is 0 if the means differ and 1 if not."""
    if test not in ("student", "welch"):
        raise ValueError(f"test must be 'student' or 'welch', not {test!r}.")
    if np.min([a.size, b.size]) < 2:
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
