"""From the columns of a table of counts to the bins that a classifier compares."""

import re
import warnings
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array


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


def _columns(counts: Any) -> pd.Index:
    """A table's columns, or an array's positions. Angles become numbers, even if they were text."""
    columns = getattr(counts, "columns", pd.RangeIndex(np.shape(counts)[-1]))
    if columns.nlevels > 1:
        return columns
    numbers = pd.to_numeric(np.asarray(columns), errors="coerce")
    if np.isin(numbers, np.arange(181)).all():
        return pd.Index(numbers.astype(int), name="angle")
    if "player" in columns.tolist():
        raise ValueError("Column 'player' is not an angle or a count. Make it the table's index.")
    return columns


def warn_if_cut(counts: Any) -> None:
    """What a scikit-learn selector leaves is an array, or has columns like ``x90``."""
    columns = getattr(counts, "columns", None)
    cut = columns is None or columns.name == "angle" or re.fullmatch(r"x\d+", str(columns[0]))
    if cut and np.shape(counts)[1] < 181:
        warnings.warn(
            f"Shares are taken of these {np.shape(counts)[1]} column(s) alone, not of all of a "
            "player's angles. To filter as the paper does, pass all the counts and use keep= or "
            "selector=.",
            stacklevel=4,
        )


class Bins:
    """The bins of some `counts`, under a classifier's `keep`, `drop` and bin `width`.

    Columns that are not the angles 0 to 180 are a bin each, and take none of those settings.

    Attributes
    ----------
    names : Index
        A bin of angles is named by its upper end.
    considered : array of bool
        Which bins hold an angle that is inside `keep` and outside `drop`.
    """

    def __init__(self, counts: Any, keep: Any = None, drop: Any = None, width: int = 1) -> None:
        if width not in range(1, 181):
            raise ValueError(f"bin_width must be 1 to 180 whole degrees, not {width!r}.")
        for pair in (keep, drop):
            if isinstance(pair, tuple) and len(pair) == 2 and all(map(np.isscalar, pair)):
                raise ValueError(f"Write [{pair}] for a range, or {list(pair)} for two angles.")
        self.names = self.columns = _columns(counts)
        self.are_angles = self.columns.name == "angle" and self.columns.isin(range(181)).all()
        self.allowed, self.position = np.ones(len(self.columns), bool), np.arange(len(self.columns))
        if self.are_angles:
            angles = self.columns.to_numpy()
            inside = angle_mask([(0, 180)] if keep is None else keep, "keep")
            self.allowed = (inside & ~angle_mask([] if drop is None else drop, "drop"))[angles]
            self.upper = np.minimum(np.ceil(np.arange(181) / width) * width, 180).astype(int)
            names, self.position = np.unique(self.upper[angles], return_inverse=True)
            self.names = pd.Index(names, name="angle")
        elif keep is not None or drop is not None or width != 1:
            raise ValueError(
                "keep, drop and bin_width need columns that are the angles 0 to 180, and these run "
                f"from '{self.columns[0]}' to '{self.columns[-1]}'. Leave those settings out."
            )
        self.considered = np.bincount(self.position, self.allowed) > 0
        rows = np.arange(len(self.columns) + 1)
        self._merging = csr_array((self.allowed, self.position, rows), dtype=float)

    def count(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """Players x bins, and each player's total, to which dropped angles still belong."""
        counts = np.asarray(X, float)
        if counts.ndim != 2 or not (np.isfinite(counts) & (counts >= 0)).all():
            raise ValueError("counts must be players x angles, with no NaN and nothing negative.")
        if not _columns(X).equals(self.columns):
            raise ValueError("These counts have other angles as columns than the training counts.")
        return counts @ self._merging, counts.sum(axis=1)

    def holding(self, chosen: Any) -> np.ndarray:
        """Which considered bins hold any of the `chosen` angles and ranges, or columns."""
        if self.are_angles:
            chosen = self.upper[angle_mask(chosen, "The selector's answer")]
        elif unknown := [each for each in chosen if each not in self.names]:
            raise ValueError(f"The selector's answer {unknown[0]!r} is not one of the columns.")
        return self.names.isin(chosen) & self.considered

    def spans(self, selected: np.ndarray) -> str:
        """The angles that the `selected` bins really count, in words; "" for other columns.

        >>> bins = Bins(np.ones((1, 181)), drop=[90], width=10)
        >>> bins.spans(bins.names >= 90)
        '81-89, 91-180'
        """
        used = self.columns[selected[self.position] & self.allowed] if self.are_angles else []
        edges = np.flatnonzero(np.diff(np.isin(range(181), used), prepend=False, append=False))
        runs = zip(edges[::2], edges[1::2] - 1, strict=True)
        return ", ".join(f"{low}" if low == high else f"{low}-{high}" for low, high in runs)
