"""The nearest-centroid classifier of van Kesteren et al., in the order of their section 4."""

import warnings
from typing import Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from playtrace.evaluation.labels import per_player, plain_bot, players_of
from playtrace.evaluation.validation import (
    UNDECIDED,
    NoAngleKept,
    NothingToCompare,
    PlayerClassifier,
)
from playtrace.movement import _fast, selection
from playtrace.movement.bins import Bins, Ranges, warn_if_cut
from playtrace.movement.distances import Distance, terms
from playtrace.movement.selection import Selector, Summary, ratio
from playtrace.support.aliases import Counts, Groups, Labels


class NoAnglesWarning(UserWarning):
    """Some players have no angle, so they neither train a model nor get a verdict."""


class PrototypeClassifier(PlayerClassifier):
    """Give a player the class whose average angle histogram is nearest (equations 1 to 3).

    A prototype pools its class's counts. Distance is the sum of squared differences over the
    selected angles. A tie goes to the humans, if the classes' names say which those are, and else
    to the first class. A player with no angle is ``"undecided"``, and is left out of training.

    Pass the whole table of `angle_counts`, and choose angles with `keep`. Given only
    ``counts[[90, 180]]``, it takes shares of those two columns, which is another method.
    Counts of anything else work too; see `Bins` for which of them take `keep` and `bin_width`.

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
    distance
        ``"squared"`` as in the paper, ``"l1"``, ``"chi2"``, ``"jensen-shannon"`` or
        ``"likelihood"``; see `distances.DISTANCES`. Or ``distance(shares, prototype)``, which gets
        one player's shares and one prototype as arrays by bin, with 0 in the bins that are dropped,
        and returns a term for each bin.
    floor
        Added to each of a prototype's shares, so that a bin that it lacks is not infinitely far.
        By default 0.0001 for the likelihood, and 0 for any other distance.
    pool
        ``"turns"``, as in the paper: who moves more, weighs more in a prototype. With
        ``"players"`` each player weighs the same, or each of the groups that `fit` is given.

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
        selector: Selector | None = None,
        distance: str | Distance = "squared",
        floor: float | None = None,
        pool: str = "turns",
    ) -> None:
        self.alpha = alpha
        self.test = test
        self.correction = correction
        self.renormalise = renormalise
        self.keep = keep
        self.drop = drop
        self.bin_width = bin_width
        self.selector = selector
        self.distance = distance
        self.floor = floor
        self.pool = pool

    def fit(self, X: Counts, y: Labels, groups: Groups = None) -> Self:
        """Learn from angle counts and two classes of labels; a Series is matched by player."""
        counts, totals, labels = self._prepare(X, y, groups)
        moved = totals > 0

        # Equation 1: a prototype is its class's counts at each angle, over all of their counts.
        members = [(labels == name) & moved for name in self.classes_]
        prototypes = np.array([counts[own].sum(axis=0) / totals[own].sum() for own in members])

        # The filter: only the angles at which the classes differ are compared.
        shares = counts[moved] / totals[moved, None]
        p, selected = self.select(shares, labels[moved], players_of(X)[moved])
        if not selected.any():
            raise NoAngleKept(f"The filter keeps no angle. {NoAngleKept.REMEDY}")

        self.prototypes_ = pd.DataFrame(prototypes, self.classes_, self.bins_.names)
        self.p_values_ = pd.Series(p, self.bins_.names, name="p")
        self.selected_ = pd.Series(selected, self.bins_.names, name="selected")
        return self

    def histograms(self, X: Counts) -> pd.DataFrame:
        """Players x bins: the paper's x, which is each player's counts as shares."""
        check_is_fitted(self)
        counts, totals = self.bins_.count(X)
        return pd.DataFrame(ratio(counts, totals[:, None]), players_of(X), self.bins_.names)

    def distances(self, X: Counts) -> pd.DataFrame:
        """Players x classes: equations 2 and 3, a sum over the kept angles; NaN without angles."""
        return pd.DataFrame(self._parts(X).sum(axis=-1).T, players_of(X), self.classes_)

    def terms(self, shares: np.ndarray, prototype: np.ndarray, kept: np.ndarray) -> np.ndarray:
        """What equations 2 and 3 add up: a term for each player and bin; 0 for a dropped bin."""
        shares = shares * kept
        prototype = prototype * kept
        if self.renormalise:
            shares = ratio(shares, shares.sum(axis=-1, keepdims=True))
            prototype = np.nan_to_num(ratio(prototype, prototype.sum(axis=-1, keepdims=True)))
        return terms(self.distance, shares, prototype, kept, self.floor)  # the paper's: (x - p)²

    def predict(self, X: Counts) -> np.ndarray:
        """The nearer class of each player."""
        distances = self.distances(X).to_numpy()
        if unknown := np.isnan(distances).any(axis=1).sum():
            message = f"{unknown} player(s) have no angles to compare: undecided."
            warnings.warn(message, NoAnglesWarning, stacklevel=2)
        return self._nearer(distances)

    def _nearer(self, distances: np.ndarray) -> np.ndarray:
        """The paper's rule: human if the distance to the humans is no greater, and else bot."""
        tie = np.isclose(distances[:, 0], distances[:, 1], rtol=1e-12, atol=0)
        innocent = int(plain_bot(self.classes_) == self.classes_[0])
        nearer = self.classes_[np.where(tie, innocent, distances.argmin(axis=1))]
        unknown = np.isnan(distances).any(axis=1)
        return np.where(unknown, UNDECIDED, nearer.astype(object)) if unknown.any() else nearer

    def select(
        self, shares: np.ndarray, labels: np.ndarray, players: pd.Index
    ) -> tuple[np.ndarray, np.ndarray]:
        """The p-values and the bins kept, by the paper's t-test or by the selector."""
        bins = self.bins_
        untested = np.full(shares.shape[1], np.nan)
        if not bins.considered.any() or self.selector is None and self.alpha is None:
            return untested, bins.considered
        if self.selector is None:
            summaries = [selection.summarise(shares[labels == name]) for name in np.unique(labels)]
            return self._test(*summaries)
        seen = pd.DataFrame(shares[:, bins.considered], players, bins.names[bins.considered])
        classes = pd.Series(labels, players, name="label")
        return untested, bins.holding(selection.chosen_by(self.selector, seen, classes))

    def _test(self, a: Summary, b: Summary) -> tuple[np.ndarray, np.ndarray]:
        """A t-test of the two classes' shares in each bin: its p-value, and whether it passes."""
        tested = self.bins_.considered
        p = np.full(a.mean.shape, np.nan)
        if tested.any():
            raw = selection.p_values(a, b, self.test)
            p[..., tested] = selection.corrected(raw[..., tested], self.correction)
        return p, p < self.alpha

    # That is the paper. The rest explains a verdict, serves scikit-learn and checks the input.

    def explain(self, X: Counts) -> pd.DataFrame:
        """Players x bins: each angle's part of `decision_function`, to which the rows sum.

        A positive part speaks for ``classes_[1]``. An angle that the filter drops has 0.
        """
        first, second = self._parts(X)
        return pd.DataFrame(first - second, players_of(X), self.bins_.names)

    def decision_function(self, X: Counts) -> np.ndarray:
        """How much nearer each player is to ``classes_[1]`` than to ``classes_[0]``.

        Classes are sorted, as in scikit-learn, so of ``bot`` and ``human`` a high score is *human*.
        """
        return -np.diff(self.distances(X).to_numpy())[:, 0]

    def _parts(self, X: Counts) -> np.ndarray:
        """Classes x players x bins: the terms of the distance to each prototype."""
        shares = self.histograms(X).to_numpy()
        kept = self.selected_.to_numpy()
        return np.array([self.terms(shares, each, kept) for each in self.prototypes_.to_numpy()])

    def lay_out(self, X: Counts) -> Bins:
        """Check the settings, and make ``bins_`` of a table's columns."""
        if self.alpha is not None and not 0 < self.alpha <= 1:
            raise ValueError(f"alpha must be above 0 and at most 1, or None, not {self.alpha!r}.")
        if self.pool not in ("turns", "players"):
            raise ValueError(f"pool must be 'turns' or 'players', not {self.pool!r}.")
        self.bins_ = Bins(X, self.keep, self.drop, self.bin_width)
        self.n_features_in_ = len(self.bins_.columns)
        return self.bins_

    def _prepare(
        self, X: Counts, y: Labels, groups: Groups
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The training players' counts by bin and their totals, weighed for pooling; and labels."""
        counts, totals = self.lay_out(X).count(X)
        warn_if_cut(X)
        players = players_of(X)
        labels = per_player(y, players)
        if self.pool == "players":
            group = np.arange(len(players)) if groups is None else per_player(groups, players)
            logs = pd.Series(totals > 0).groupby([group, labels]).transform("sum").to_numpy()
            weights = np.nan_to_num(ratio(np.ones(len(logs)), logs * totals))
            counts = counts * weights[:, None]
            totals = totals * weights
        if empty := (totals == 0).sum():
            message = f"Left {empty} player(s) without angles out of training."
            warnings.warn(message, NoAnglesWarning, stacklevel=3)
        self.classes_ = np.unique(labels[totals > 0])
        if len(self.classes_) != 2:
            error = NothingToCompare if len(set(labels)) <= 2 else ValueError
            raise error(
                f"Expected players with angles in two classes, found {self.classes_.tolist()}. "
                "Label the players with exactly two, such as human and bot."
            )
        return counts, totals, labels

    def _short_cut(self, X: Counts, labels: np.ndarray, fold: np.ndarray) -> pd.DataFrame:
        distances, kept = _fast.leave_out(self, X, labels, fold, fold, X, fold)
        table = pd.DataFrame({"predicted": self._nearer(distances), "kept": kept})
        return table.join(pd.DataFrame(distances, columns=self.classes_).add_prefix("to "))
