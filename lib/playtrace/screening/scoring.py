"""A filter that has learned from known bots and humans, and what it makes of rows of counts."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd

from playtrace.evaluation.validation import Classifier
from playtrace.filters.filter import Filter, scored
from playtrace.movement.bins import Bins
from playtrace.screening.cells import counts_cells, turning_weights

#: What a scorer can find of a stretch.
#:
#: - The *score* is the distance to the nearest group of humans, less that to the bots.
#: - The *turning* is for step kinds, where pace alone can earn a score: `turning_weights`' mean.
#: - The *strength* is the lower of score and turning, and *typical* is the known bots' own.
#: - The *novelty* is the distance to the nearest group of humans alone.
#: - The likeness to each side, from 0 to 1, is how far the shares overlap.
MEASURES = ["score", "turning", "strength", "typical", "novelty", "like_bots", "like_humans"]
Measures: TypeAlias = dict[str, np.ndarray | float]

#: Against the average human, one who holds the mouse button down looks like a bot. So humans who
#: are many enough are ranked by score and cut into groups of these sizes, the most bot-like last.
GROUP_SIZES = pd.Series([0.25, 0.25, 0.25, 0.15, 0.05, 0.03, 0.01, 0.01], range(1, 9))
GROUP_SIZES = GROUP_SIZES.add_prefix("human ")

_USUAL_STEPS = 30  # are added to a log for its novelty, or chance would make the shortest strangest


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TrainedFilter:
    """The part of a `Detector` that scores. That class describes the fields."""

    filter: Filter
    profiles: pd.DataFrame
    kept: list[bool]
    model: "ModelScorer | None" = None
    uses_gaps: bool = True
    simulated: bool = False

    def scorers(self) -> "Scorers":
        """By whether gaps count. Only step kinds have any, and are also scored without them."""
        if not counts_cells(self.filter):
            return {True: self.model or ProfileScorer(self)}
        choices = [False, True] if self.uses_gaps else [False]
        return {gaps: ProfileScorer(self, gaps) for gaps in choices}


class ModelScorer:
    """Scores by a filter's own `model`, which has no profiles and so no novelty."""

    def __init__(self, model: Classifier, known_bots: pd.DataFrame) -> None:
        self._model = model
        self.kinds = known_bots.columns
        self._typical = np.median(self._scores(known_bots))

    def _scores(self, counts: pd.DataFrame) -> np.ndarray:
        return -scored(self._model, counts)["score"]  # scikit-learn's is high for "human"

    def measure(self, counts: pd.DataFrame, fully: bool) -> Measures:
        """The `MEASURES` that a model has, for each row of `counts`."""
        score = self._scores(counts)
        return {"score": score, "strength": score, "typical": self._typical}


class ProfileScorer:
    """Scores by the filter's distance to each profile.

    Without `gaps`, step kinds that differ only in their gap are one kind.
    """

    def __init__(self, trained: TrainedFilter, gaps: bool = True) -> None:
        self._classifier = classifier = trained.filter.model
        self._has_novelty = not trained.simulated  # to be unlike simulated people says nothing
        bot = trained.profiles.loc["bot"]
        humans = trained.profiles.drop("bot")
        self._bot = bot.to_numpy()
        self._humans = humans.to_numpy()
        self.kinds = humans.columns

        # `_to_bins` is a matrix of kinds x bins, which adds up the kinds that share a bin.
        one_of_each = pd.DataFrame(np.eye(len(self.kinds)), columns=self.kinds)
        bins = Bins(one_of_each, classifier.keep, classifier.drop, classifier.bin_width)
        self._to_bins = bins.count(one_of_each)[0]
        self._bins = bins.names
        self._kept = np.array(trained.kept)
        if not gaps:
            bin_of_kind, self._bins = self.kinds.droplevel("gap").factorize()
            self._to_bins = np.eye(len(self._bins))[bin_of_kind] * self._kept[:, None]
            self._kept = self._to_bins.any(axis=0)

        # The difference of two of these distances is a mean over the steps, which is far quicker.
        # Old files' shares were rounded, and the likelihood would add the error of their sum.
        self._step_leads: np.ndarray | None = None
        if classifier.distance in ("likelihood", "squared") and not classifier.renormalise:
            rounding_error = self._humans.sum(axis=1) - self._bot.sum()
            self._step_leads = self._leads(one_of_each.to_numpy()) - rounding_error

        self._turning: np.ndarray | None = None
        if counts_cells(trained.filter):
            sizes = GROUP_SIZES.reindex(humans.index, fill_value=1)
            self._turning = turning_weights(bot, sizes @ humans / sizes.sum())
        self._typical = self._strength(self._bot[None])["strength"].item()

    def _terms(self, shares: np.ndarray, profile: np.ndarray) -> np.ndarray:
        """Rows x bins: the terms of the filter's distance to a profile."""
        return self._classifier.terms(shares @ self._to_bins, profile @ self._to_bins, self._kept)

    def _leads(self, shares: np.ndarray) -> np.ndarray:
        """Rows x groups of humans: how much nearer the bots are than that group."""
        if self._step_leads is not None:
            return shares @ self._step_leads
        to_humans = [self._terms(shares, group).sum(axis=1) for group in self._humans]
        return np.transpose(to_humans - self._terms(shares, self._bot).sum(axis=1))

    def _strength(self, shares: np.ndarray) -> dict[str, np.ndarray]:
        """The first three `MEASURES` of each row of `shares`."""
        score = self._leads(shares).min(axis=1)
        if self._turning is None:
            return {"score": score, "strength": score}
        score = score.round(4)  # as were the thresholds that are stored for step kinds
        turning = (shares @ self._turning).round(4)
        return {"score": score, "turning": turning, "strength": np.minimum(score, turning)}

    def measure(self, counts: pd.DataFrame, fully: bool) -> Measures:
        """The `MEASURES` of each row of `counts`. The last three are slow, and need `fully`."""
        table = counts.to_numpy()
        steps = table.sum(axis=1, keepdims=True)
        shares = table / steps
        found: Measures = {**self._strength(shares), "typical": self._typical}
        if fully:
            nearest = self._humans[self._leads(shares).argmin(axis=1)]
            found["like_bots"] = np.minimum(shares, self._bot).sum(axis=1)
            found["like_humans"] = np.minimum(shares, nearest).sum(axis=1)
            if self._has_novelty:
                steadied = (table + _USUAL_STEPS * nearest) / (steps + _USUAL_STEPS)
                found["novelty"] = self._terms(steadied, nearest).sum(axis=1)
        return found

    def explain(self, counts: np.ndarray) -> pd.DataFrame:
        """By bin, for a table of one row: the shares that are compared, and the distances' terms.

        The shares are the ``player``'s, the ``bot`` profile's and the nearest ``human`` profile's.
        """
        shares = counts / counts.sum()
        nearest = self._humans[self._leads(shares).argmin()]
        compared = np.vstack([shares, self._bot, nearest]) @ self._to_bins * self._kept
        terms = [self._terms(shares, self._bot), self._terms(shares, nearest)]
        columns = ["player", "bot", "human", "to_bot", "to_human"]
        return pd.DataFrame(np.vstack([compared, *terms]).T, self._bins, columns)


#: By whether gaps count, when screening; and by fold, when known people are left out in turn.
Scorers: TypeAlias = Mapping[int, ProfileScorer | ModelScorer]
