"""The nearest-centroid classifier of van Kesteren et al., and its leave-one-out."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils.validation import check_array, check_is_fitted

from playtrace.movement import selection

UNDECIDED = "undecided"
Ranges = Sequence[tuple[int, int]]


class PrototypeClassifier(ClassifierMixin, BaseEstimator):
    """Give a player the class whose average angle histogram is nearest (equations 1 to 3).

    A prototype pools its class's counts. Distance is the sum of squared differences over the
    selected angles. A tie goes to the class called ``human``, or else to the first not called
    ``bot``. A player with no angle to compare is ``"undecided"``, and is left out of training.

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
        Ranges of degrees, both ends included, such as ``[(170, 180)]``. Only angles inside `keep`
        and outside `drop` are considered. Shares remain shares of all of a player's angles.
    bin_width
        Degrees per bin. Bins are rounded up as angles are, and named by their upper end.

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
    ) -> None:
        self.alpha = alpha
        self.test = test
        self.correction = correction
        self.renormalise = renormalise
        self.keep = keep
        self.drop = drop
        self.bin_width = bin_width

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from angle counts and two classes of labels; a Series is matched by player."""
        binned, totals, labels = self._prepare(X, y)
        members = [(labels == name) & (totals > 0) for name in self.classes_]
        summaries = [selection.summarise(binned[m] / totals[m, None]) for m in members]
        p, selected = self._select(*summaries)
        prototypes = [binned[m].sum(axis=0) / totals[m].sum() for m in members]
        self.prototypes_ = pd.DataFrame(prototypes, self.classes_, self._bins)
        self.p_values_ = pd.Series(p, self._bins, name="p")
        self.selected_ = pd.Series(selected, self._bins, name="selected")
        return self

    def histograms(self, X: Any) -> pd.DataFrame:
        """Players x bins: the shares that are compared with the prototypes."""
        check_is_fitted(self)
        binned, totals = self._bin(X)
        return pd.DataFrame(_ratio(binned, totals[:, None]), _players(X), self._bins)

    def distances(self, X: Any) -> pd.DataFrame:
        """Players x classes: the squared distance to each prototype; NaN without angles."""
        shares, selected = self.histograms(X).to_numpy(), self.selected_.to_numpy()
        found = [self._distance(shares, centre, selected) for centre in self.prototypes_.to_numpy()]
        return pd.DataFrame(np.transpose(found), _players(X), self.classes_)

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

    def _prepare(self, X: Any, y: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Check the settings and labels, lay out the bins, and bin the training counts."""
        if self.alpha is not None and not 0 < self.alpha <= 1:
            raise ValueError(f"alpha must be above 0 and at most 1, or None, not {self.alpha!r}.")
        if self.bin_width not in range(1, 181):
            raise ValueError(f"bin_width must be 1 to 180 whole degrees, not {self.bin_width!r}.")
        angles = self._angles = _angles(X)
        self.n_features_in_ = len(angles)
        allowed = _inside(angles, [(0, 180)] if self.keep is None else self.keep)
        allowed &= ~_inside(angles, self.drop or [])
        upper = np.minimum(np.ceil(angles / self.bin_width) * self.bin_width, 180).astype(int)
        self._bins = pd.Index(np.unique(upper), name="angle")
        self._binning = csr_array((upper[:, None] == self._bins.to_numpy()) & allowed[:, None])

        binned, totals = self._bin(X)
        labels = _labels(_players(X), y)
        if empty := (totals == 0).sum():
            warnings.warn(f"Left {empty} player(s) without angles out of training.", stacklevel=3)
        self.classes_ = np.unique(labels[totals > 0])
        if len(self.classes_) != 2:
            raise ValueError(
                f"Expected players with angles in two classes, found {self.classes_.tolist()}. "
                "Label the players with exactly two, such as human and bot."
            )
        return binned, totals, labels

    def _bin(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        counts = check_array(np.asarray(X, float), ensure_non_negative=True, input_name="counts")
        if not np.array_equal(_angles(X), self._angles):
            raise ValueError("These counts have other angles as columns than the training counts.")
        return counts @ self._binning, counts.sum(axis=1)

    def _select(self, a: selection.Summary, b: selection.Summary) -> tuple[np.ndarray, np.ndarray]:
        tested = self._binning.sum(axis=0) > 0
        p = np.full(a.mean.shape, np.nan)
        if self.alpha is not None and tested.any():
            raw = selection.p_values(a, b, self.test)
            p[..., tested] = selection.corrected(raw[..., tested], self.correction)
        selected = np.broadcast_to(tested, p.shape) if self.alpha is None else p < self.alpha
        if not selected.any(axis=-1).all():
            raise ValueError(
                f"The filter keeps no angle{' in at least one fold' if p.ndim > 1 else ''}. "
                "Raise alpha or set it to None, or widen the angle ranges."
            )
        return p, selected

    def _distance(self, shares: np.ndarray, centre: np.ndarray, selected: np.ndarray) -> np.ndarray:
        shares, centre = shares * selected, centre * selected
        if self.renormalise:
            shares = _ratio(shares, shares.sum(axis=-1, keepdims=True))
            centre = np.nan_to_num(_ratio(centre, centre.sum(axis=-1, keepdims=True)))
        return ((shares - centre) ** 2).sum(axis=-1)

    def _nearer(self, distances: np.ndarray) -> np.ndarray:
        first, second = (str(name).lower() for name in self.classes_)
        tie = np.isclose(distances[:, 0], distances[:, 1], rtol=1e-12, atol=0)
        favoured = int(second == "human" or first == "bot")
        nearer = self.classes_[np.where(tie, favoured, distances.argmin(axis=1))]
        unknown = np.isnan(distances).any(axis=1)
        return np.where(unknown, UNDECIDED, nearer.astype(object)) if unknown.any() else nearer


def leave_one_out(
    model: PrototypeClassifier, counts: pd.DataFrame, labels: Any, *, select: str = "inside"
) -> pd.DataFrame:
    """Classify each player with a model fitted to all the others.

    It equals refitting, but takes each fold's sums by subtracting one player from the totals.
    ``select="outside"`` picks the angles once, from everyone: the held-out player then leaks into
    the fold, and the option exists to show by how much.

    Returns a row per player: ``label``, ``predicted``, the number of angles ``kept``, and the
    distance ``to <class>`` for both classes.
    """
    if select not in ("inside", "outside"):
        raise ValueError(f"select must be 'inside' or 'outside', not {select!r}.")
    model = clone(model)
    binned, totals, labels = model._prepare(counts, labels)
    shares = _ratio(binned, totals[:, None])
    members = [(labels == name) & (totals > 0) for name in model.classes_]
    if min(m.sum() for m in members) < 2:
        raise ValueError("Leave-one-out needs two players with angles in each class. Label more.")
    summaries = [selection.summarise(shares[m]) for m in members]
    distances, kept = np.full((len(labels), 2), np.nan), np.zeros(len(labels), int)
    for own, other in ((0, 1), (1, 0)):
        held, rest = members[own], members[other]
        summary = summaries[own]
        if select == "inside":
            summary = selection.summarise_without_each(shares[held])
        _, selected = model._select(summary, summaries[other])
        without = (binned[held].sum(0) - binned[held]) / (totals[held].sum() - totals[held, None])
        opposite = binned[rest].sum(0) / totals[rest].sum()
        distances[held, own] = model._distance(shares[held], without, selected)
        distances[held, other] = model._distance(shares[held], opposite, selected)
        kept[held] = selected.sum(axis=-1)
    result = {"label": labels, "predicted": model._nearer(distances), "kept": kept}
    result |= {f"to {name}": distances[:, i] for i, name in enumerate(model.classes_)}
    return pd.DataFrame(result, _players(counts))


def _ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return part / np.where(whole > 0, whole, np.nan)


def _players(counts: Any) -> pd.Index:
    return counts.index if isinstance(counts, pd.DataFrame) else pd.RangeIndex(len(counts))


def _angles(counts: Any) -> np.ndarray:
    columns = getattr(counts, "columns", pd.RangeIndex(np.shape(counts)[-1]))
    angles = np.asarray(pd.to_numeric(columns, errors="coerce"))
    if not (known := np.isin(angles, range(181))).all():
        raise ValueError(
            f"Column {columns[known.argmin()]!r} is not an angle from 0 to 180. "
            "Pass the table that angle_counts returns."
        )
    return angles


def _inside(angles: np.ndarray, ranges: Ranges) -> np.ndarray:
    inside = np.zeros(len(angles), bool)
    for ends in ranges:
        if np.shape(ends) != (2,) or not 0 <= ends[0] <= ends[1] <= 180:
            raise ValueError(f"Give angle ranges as [(low, high)] within 0 to 180, not {ranges!r}.")
        inside |= (angles >= ends[0]) & (angles <= ends[1])
    return inside


def _labels(players: pd.Index, labels: Any) -> np.ndarray:
    """Labels in the order of `players`: by name if both have names, otherwise by position."""
    labels = pd.Series(labels) if isinstance(labels, Mapping) else labels
    if isinstance(labels, pd.Series) and not labels.index.equals(players):
        named = not any(pd.api.types.is_integer_dtype(i) for i in (players, labels.index))
        if named or players.isin(labels.index).all() and not isinstance(players, pd.RangeIndex):
            labels = labels.reindex(players)
    if len(labels) != len(players):
        raise ValueError(f"Got {len(labels)} labels for {len(players)} players. Give one each.")
    if (missing := np.asarray(pd.isna(labels))).any():
        raise ValueError(f"Player {players[missing.argmax()]!r} has no label. Add it or drop them.")
    return np.asarray(labels)
