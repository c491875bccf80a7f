"""From the columns of a table of counts to the bins that a classifier compares."""

import re
import warnings
from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from playtrace.support.aliases import Counts

#: Angles, and ranges with both ends included: ``[90, (170, 180)]``.
Ranges = Iterable[int | tuple[int, int]]


def angle_mask(ranges: Ranges, what: str) -> np.ndarray:
    """Which of 0 to 180 degrees are among the `ranges`. `what` names them in an error."""
    inside = np.zeros(181, bool)
    for item in ranges if np.iterable(ranges) and not isinstance(ranges, str) else [ranges]:
        is_single = np.isscalar(item)
        ends = np.array([item, item] if is_single else item)
        is_pair = ends.shape == (2,) and ends.dtype.kind in "iuf"
        valid = is_pair and 0 <= ends[0] <= ends[1] <= 180
        if not valid or is_single and ends[0] % 1:
            raise ValueError(
                f"{what} must be whole angles and (low, high) ranges within 0 to 180, like "
                f"[90, (170, 180)], not {item!r}."
            )
        inside[int(np.ceil(ends[0])) : int(ends[1]) + 1] = True
    return inside


def allowed_angles(keep: Ranges | None, drop: Ranges | None) -> np.ndarray:
    """Which of 0 to 180 degrees are inside `keep` and outside `drop`."""
    for pair in (keep, drop):
        if isinstance(pair, tuple) and len(pair) == 2 and all(map(np.isscalar, pair)):
            raise ValueError(f"Write [{pair}] for a range, or {list(pair)} for two angles.")
    kept = angle_mask([(0, 180)] if keep is None else keep, "keep")
    return kept & ~angle_mask([] if drop is None else drop, "drop")


def upper_ends(width: int) -> np.ndarray:
    """For each of 0 to 180 degrees, the upper end of its bin. Bins are rounded up as angles are."""
    if width not in range(1, 181):
        raise ValueError(f"bin_width must be 1 to 180 whole degrees, not {width!r}.")
    return np.minimum(np.ceil(np.arange(181) / width) * width, 180).astype(int)


def _columns(counts: Counts) -> pd.Index:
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


def _allowed_class(name: str, allowed: np.ndarray) -> bool:
    """Whether a class of angles, named like ``91-134°``, is among the `allowed` ones."""
    ends = [int(end) for end in re.findall(r"\d+", name)]
    inside = allowed[ends[0] : ends[-1] + 1]
    if inside.any() != inside.all():
        raise ValueError(f"keep and drop split the class {name}. Give them to a pt.Filter.")
    return bool(inside[0])


def warn_if_cut(counts: Counts) -> None:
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

    Those settings need columns that are angles, with or without a sign. Columns that are classes
    of angles, as strides are, take `keep` and `drop`. Any other column is a bin of its own.

    Attributes
    ----------
    names : Index
        A bin of angles is named by its upper end.
    position, allowed : array
        For each column: its bin, and whether it is inside `keep` and outside `drop`.
    considered : array of bool
        Which bins hold an allowed column.
    """

    def __init__(
        self, counts: Counts, keep: Ranges | None = None, drop: Ranges | None = None, width: int = 1
    ) -> None:
        allowed = allowed_angles(keep, drop)
        self.upper = upper_ends(width)
        self.names = self.columns = columns = _columns(counts)
        self.are_angles = columns.name == "angle" and columns.isin(range(181)).all()
        self.position = np.arange(len(columns))
        self.allowed = np.ones(len(columns), bool)
        class_levels = {"last", "turn"} & set(columns.names)
        if self.are_angles or columns.name == "signed angle":
            angles = columns.to_numpy()
            self.allowed = allowed[abs(angles)]
            ends = np.sign(angles) * self.upper[abs(angles)]
            names, self.position = np.unique(ends, return_inverse=True)
            self.names = pd.Index(names, name=columns.name)
        elif width != 1 or not (class_levels or allowed.all()):
            raise ValueError(
                "keep, drop and bin_width need columns that are the angles 0 to 180, and these run "
                f"from '{columns[0]}' to '{columns[-1]}'. Leave those settings out."
            )
        elif not allowed.all():
            for level in class_levels:
                classes = columns.get_level_values(level)
                self.allowed &= [_allowed_class(name, allowed) for name in classes]
        self.considered = np.bincount(self.position, self.allowed) > 0
        rows = np.arange(len(columns) + 1)
        self._merging = csr_array((self.allowed, self.position, rows), dtype=float)

    def merge(self, X: Counts) -> np.ndarray:
        """Players x bins: the sum of each bin's allowed columns."""
        if not _columns(X).equals(self.columns):
            raise ValueError("These counts have other angles as columns than the training counts.")
        return np.asarray(X, float) @ self._merging

    def count(self, X: Counts) -> tuple[np.ndarray, np.ndarray]:
        """`merge`, and each player's total, to which dropped angles still belong."""
        counts = np.asarray(X, float)
        if counts.ndim != 2 or not (np.isfinite(counts) & (counts >= 0)).all():
            raise ValueError("counts must be players x angles, with no NaN and nothing negative.")
        return self.merge(X), counts.sum(axis=1)

    def holding(self, chosen: Iterable) -> np.ndarray:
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
        lows = np.setdiff1d(used, np.add(used, 1))  # the angle below is not used
        highs = np.setdiff1d(used, np.add(used, -1))
        runs = zip(lows, highs, strict=True)
        return ", ".join(f"{low}" if low == high else f"{low}-{high}" for low, high in runs)
