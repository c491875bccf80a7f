"""The nearest-centroid classifier of van Kesteren et al., and its leave-one-out."""

import warnings
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from playtrace.labels import per_player, players_of
from playtrace.movement import selection
from playtrace.validation import UNDECIDED, NoAngleKept, NothingToCompare, unchanged
from playtrace.validation import leave_one_out as leave_one_out

Ranges = Iterable[int | tuple[int, int]]


def innocent(classes: Any) -> int:
    """Which of two sorted classes wins a tie: ``human``, or else the first not called ``bot``."""
    first, second = (str(name).lower() for name in classes)
    return int(second == "human" or first == "bot")


class PrototypeClassifier(ClassifierMixin, BaseEstimator):
    """Give a player the class whose average angle histogram is nearest (equations 1 to 3).

    A prototype pools its class's counts. Distance is the sum of squared differences over the
    selected angles. A tie goes to the class called ``human``, or else to the first not called
    ``bot``. A player with no angle to compare is ``"undecided"``, and is left out of training.

    Pass the whole table of `angle_counts`, and choose angles with `keep`. Given only
    ``counts[[90, 180]]``, it takes shares of those two columns, which is another method.

    Parameters
    ----------
    alpha
        Keep the angles whose t-test gives p < `alpha`; None keeps all.
    test
        ``"student"`` or ``"welch"``.
    correction
        For the many tests: None, ``"bonferroni"`` or ``"fdr"`` (Benjamini and Hochberg).
    renormalise
        Whether the selected shares are rescaled to sum to 1.
    keep, drop
        Angles, and ranges with both ends included: ``[45, 90, (170, 180)]``. Only angles inside
        `keep` and outside `drop` are considered. Shares remain shares of all of a player's angles.
    bin_width
        Degrees per bin. Bins are rounded up as angles are, and named by their upper end.
    selector
        Takes the t-test's place, so `alpha`, `test` and `correction` go unused. Either a
        scikit-learn selector, or ``selector(shares, labels)``, which gets the training players x
        considered bins with a Series of their labels, and returns angles or a boolean mask.

    Attributes
    ----------
    prototypes_ : DataFrame, classes x bins
    p_values_ : Series by bin, after correction; NaN where no test was made
    selected_ : boolean Series by bin

    Examples
    --------
    >>> counts = pd.DataFrame([[9, 1], [8, 2], [1, 9], [3, 7]], columns=[90, 180])
    >>> model = PrototypeClassifier().fit(counts, ["human", "human", "bot", "bot"])
    >>> model.predict(pd.DataFrame([[0, 5]], columns=[90, 180])).tolist()
    ['bot']
    """

    selector: Any = None  # for a subclass whose constructor does not pass it on

    def __init__(
        self,
        alpha: float | None = 0.05,
        *,
        test: str = "student",
        correction: str | None = None,
        renormalise: bool = False,
        keep: Ranges | None = None,
        drop: Ranges | None = None,
        bin_width: int = 1,
        selector: Any = None,
    ) -> None:
        self.alpha = alpha
        self.test = test
        self.correction = correction
        self.renormalise = renormalise
        self.keep = keep
        self.drop = drop
        self.bin_width = bin_width
        self.selector = selector

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from angle counts and two classes of labels; a Series is matched by player."""
        binned, totals, labels = self._prepare(X, y)
        members = [(labels == name) & (totals > 0) for name in self.classes_]
        if self.selector is None:
            summaries = [selection.summarise(binned[m] / totals[m, None]) for m in members]
            p, selected = self._test(*summaries)
        else:
            shares = _ratio(binned, totals[:, None])
            selected = self._ask(shares, labels, players_of(X), totals > 0)
            p = np.full(len(selected), np.nan)
        if not selected.any():
            raise NoAngleKept(f"The filter keeps no angle. {NoAngleKept.REMEDY}")
        prototypes = [binned[m].sum(axis=0) / totals[m].sum() for m in members]
        self.prototypes_ = pd.DataFrame(prototypes, self.classes_, self._bins)
        self.p_values_ = pd.Series(p, self._bins, name="p")
        self.selected_ = pd.Series(selected, self._bins, name="selected")
        return self

    def histograms(self, X: Any) -> pd.DataFrame:
        """Players x bins: the shares that are compared with the prototypes."""
        check_is_fitted(self)
        binned, totals = self._bin(X)
        return pd.DataFrame(_ratio(binned, totals[:, None]), players_of(X), self._bins)

    def distances(self, X: Any) -> pd.DataFrame:
        """Players x classes: the squared distance to each prototype; NaN without angles."""
        return pd.DataFrame(self._parts(X).sum(axis=-1).T, players_of(X), self.classes_)

    def explain(self, X: Any) -> pd.DataFrame:
        """Players x bins: each angle's part of `decision_function`, to which the rows sum.

        A positive part speaks for ``classes_[1]``. An angle that the filter drops has 0.
        """
        first, second = self._parts(X)
        return pd.DataFrame(first - second, players_of(X), self._bins)

    def decision_function(self, X: Any) -> np.ndarray:
        """How much nearer each player is to ``classes_[1]`` than to ``classes_[0]``."""
        return -np.diff(self.distances(X).to_numpy())[:, 0]

    def predict(self, X: Any) -> np.ndarray:
        """The nearer class of each player."""
        distances = self.distances(X).to_numpy()
        if unknown := np.isnan(distances).any(axis=1).sum():
            warnings.warn(
                f"{unknown} player(s) have no angles to compare: undecided.", stacklevel=2
            )
        return self._nearer(distances)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of players predicted rightly; labels are matched as in `fit`."""
        players = players_of(X)
        weights = None if sample_weight is None else per_player(sample_weight, players, "weight")
        right = self.predict(X).astype(object) == per_player(y, players).astype(object)
        return float(np.average(right, weights=weights))

    def _prepare(self, X: Any, y: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Check the settings and labels, lay out the bins, and bin the training counts."""
        if self.alpha is not None and not 0 < self.alpha <= 1:
            raise ValueError(f"alpha must be above 0 and at most 1, or None, not {self.alpha!r}.")
        if self.bin_width not in range(1, 181):
            raise ValueError(f"bin_width must be 1 to 180 whole degrees, not {self.bin_width!r}.")
        for pair in (self.keep, self.drop):
            if (
                isinstance(pair, tuple)
                and len(pair) == 2
                and np.isscalar(pair[0])
                and np.isscalar(pair[1])
            ):
                raise ValueError(f"Write [{pair}] for a range, or {list(pair)} for two angles.")
        angles = self._angles = _angles(X)
        if len(angles) < 181 and isinstance(X, pd.DataFrame) and X.columns.name == "angle":
            warnings.warn(
                f"Shares are taken of these {len(angles)} column(s) alone, not of all of a "
                "player's angles. To filter as the paper does, pass all the counts and use keep=.",
                stacklevel=3,
            )
        self.n_features_in_ = len(angles)
        allowed = selection.angle_mask([(0, 180)] if self.keep is None else self.keep, "keep")
        allowed &= ~selection.angle_mask([] if self.drop is None else self.drop, "drop")
        bins, position = np.unique(self._bin_of(angles), return_inverse=True)
        self._bins = pd.Index(bins, name="angle")
        rows = np.arange(len(angles) + 1)
        self._binning = csr_array((allowed[angles], position, rows), dtype=float)
        self._considered = np.bincount(position, allowed[angles]) > 0

        binned, totals = self._bin(X)
        labels = per_player(y, players_of(X))
        if empty := (totals == 0).sum():
            warnings.warn(f"Left {empty} player(s) without angles out of training.", stacklevel=3)
        self.classes_ = np.unique(labels[totals > 0])
        if len(self.classes_) != 2:
            raise (NothingToCompare if len(set(labels)) == 2 else ValueError)(
                f"Expected players with angles in two classes, found {self.classes_.tolist()}. "
                "Label the players with exactly two, such as human and bot."
            )
        return binned, totals, labels

    def _bin_of(self, angles: np.ndarray) -> np.ndarray:
        return np.minimum(np.ceil(angles / self.bin_width) * self.bin_width, 180).astype(int)

    def _bin(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        counts = np.asarray(X, float)
        if counts.ndim != 2 or not (np.isfinite(counts) & (counts >= 0)).all():
            raise ValueError("counts must be players x angles, with no NaN and nothing negative.")
        if not np.array_equal(_angles(X), self._angles):
            raise ValueError("These counts have other angles as columns than the training counts.")
        return counts @ self._binning, counts.sum(axis=1)

    def _test(self, a: selection.Summary, b: selection.Summary) -> tuple[np.ndarray, np.ndarray]:
        """The p-values, and the bins kept: for one fit, or with a row for each fold."""
        tested, p = self._considered, np.full(a.mean.shape, np.nan)
        if self.alpha is None:
            return p, np.broadcast_to(tested, p.shape)
        if tested.any():
            raw = selection.p_values(a, b, self.test)
            p[..., tested] = selection.corrected(raw[..., tested], self.correction)
        return p, p < self.alpha

    def _ask(
        self, shares: np.ndarray, labels: np.ndarray, players: pd.Index, train: np.ndarray
    ) -> np.ndarray:
        """The bins that the selector keeps, when it sees only the players in `train`."""
        if not self._considered.any():
            return self._considered
        seen = pd.DataFrame(shares[train], players[train], self._bins).loc[:, self._considered]
        classes = pd.Series(labels[train], seen.index, name="label")
        angles = selection.chosen_by(self.selector, seen, classes)
        return self._bins.isin(self._bin_of(angles)) & self._considered

    def _parts(self, X: Any) -> np.ndarray:
        """Classes x players x bins: the terms of equations 2 and 3."""
        shares, centres = self.histograms(X).to_numpy(), self.prototypes_.to_numpy()
        return self._squares(shares, centres[:, None], self.selected_.to_numpy())

    def _squares(self, shares: np.ndarray, centre: np.ndarray, selected: np.ndarray) -> np.ndarray:
        shares, centre = shares * selected, centre * selected
        if self.renormalise:
            shares = _ratio(shares, shares.sum(axis=-1, keepdims=True))
            centre = np.nan_to_num(_ratio(centre, centre.sum(axis=-1, keepdims=True)))
        return (shares - centre) ** 2

    def _nearer(self, distances: np.ndarray) -> np.ndarray:
        tie = np.isclose(distances[:, 0], distances[:, 1], rtol=1e-12, atol=0)
        nearer = self.classes_[np.where(tie, innocent(self.classes_), distances.argmin(axis=1))]
        unknown = np.isnan(distances).any(axis=1)
        return np.where(unknown, UNDECIDED, nearer.astype(object)) if unknown.any() else nearer

    def _held_out(self, X: Any, y: Any, select: str) -> pd.DataFrame | None:
        """`leave_one_out`, taking each fold's sums by subtracting one player from the totals."""
        if not unchanged(self, PrototypeClassifier):
            return None
        binned, totals, labels = self._prepare(X, y)
        shares, players, moved = _ratio(binned, totals[:, None]), players_of(X), totals > 0
        members = [(labels == name) & moved for name in self.classes_]
        if min(m.sum() for m in members) < 2:
            raise NothingToCompare("Leave-one-out needs two players with angles in each class.")
        summaries = [selection.summarise(shares[m]) for m in members]
        distances, kept = np.full((len(labels), 2), np.nan), np.zeros(len(labels), int)
        for own, other in ((0, 1), (1, 0)):
            held, rest, summary = members[own], members[other], summaries[own]
            if self.selector is not None:
                hidden = np.flatnonzero(held) if select == "inside" else [-1]
                folds = (moved & (np.arange(len(labels)) != row) for row in hidden)
                selected = np.array([self._ask(shares, labels, players, fold) for fold in folds])
            else:
                if select == "inside":
                    summary = selection.summarise_without_each(shares[held])
                selected = self._test(summary, summaries[other])[1]
            without = (binned[held].sum(0) - binned[held]) / (
                totals[held].sum() - totals[held, None]
            )
            opposite = binned[rest].sum(0) / totals[rest].sum()
            distances[held, own] = self._squares(shares[held], without, selected).sum(axis=-1)
            distances[held, other] = self._squares(shares[held], opposite, selected).sum(axis=-1)
            kept[held] = selected.sum(axis=-1)
        distances[kept == 0] = np.nan
        result = {"label": labels, "predicted": self._nearer(distances), "kept": kept}
        result |= {f"to {name}": distances[:, i] for i, name in enumerate(self.classes_)}
        return pd.DataFrame(result, players)


def _ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return part / np.where(whole > 0, whole, np.nan)


def _angles(counts: Any) -> np.ndarray:
    columns = counts.columns if hasattr(counts, "columns") else range(np.shape(counts)[-1])
    angles = pd.to_numeric(np.asarray(columns), errors="coerce")
    if not (known := np.isin(angles, np.arange(181))).all():
        raise ValueError(
            f"Column {columns[known.argmin()]!r} is not an angle from 0 to 180. "
            "Pass the table that angle_counts returns."
        )
    return angles.astype(int)
