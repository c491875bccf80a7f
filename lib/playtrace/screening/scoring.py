"""A filter's scores for rows of counts."""

from typing import Any

import numpy as np
import pandas as pd

from playtrace.evaluation import validation
from playtrace.filters.filter import Filter, scored
from playtrace.movement.bins import Bins
from playtrace.screening.cells import turning_weights
from playtrace.screening.logs import counts_cells

_USUAL_STEPS = 30  # are added to a log for its novelty, or chance would make the shortest strangest
_NO_MODEL: Any = None, np.nan

#: Against the average human, one who holds the mouse button down looks like a bot. So humans who
#: are many enough are ranked by score and cut into groups of these sizes, the most bot-like last.
_GROUPS = pd.Series([0.25, 0.25, 0.25, 0.15, 0.05, 0.03, 0.01, 0.01], range(1, 9))
_GROUPS, _MANY = _GROUPS.add_prefix("human "), 200


def learned(filter: Filter, counts: pd.DataFrame, people: np.ndarray) -> dict[str, Any]:
    """Fit a filter to some logs' `counts`, and give the arguments of its `Scorer`.

    `people` numbers each log's person, and is below 0 for bots. A profile is the mean of its
    people's shares, so a busy one weighs no more than a quiet one.
    """
    labels = np.where(people < 0, "bot", "human").astype(object)
    model = validation.fit(filter.model, counts, labels, people)
    if not filter.as_shares:
        typical = -np.median(scored(model, counts[people < 0])["score"])
        return {"profiles": counts[:0], "kept": [], "model": (model, typical)}
    shares = counts.div(counts.sum(axis=1), axis=0).groupby([labels, people]).mean()
    found = {"profiles": shares.groupby(level=0).mean(), "kept": model.selected_.tolist()}
    if len(humans := shares.loc["human"]) >= _MANY:
        ranks = pd.Series(Scorer(filter, **found).describe(humans.to_numpy())["score"]).rank(
            pct=True
        )
        groups = _GROUPS.index[np.searchsorted(_GROUPS.cumsum().round(2), ranks)]
        found["profiles"] = pd.concat([found["profiles"][:1], humans.groupby(groups).mean()])
    return found


class Scorer:
    """Scores counts by what `learned` found: the distances to profiles, or the filter's own model.

    - The *score* is the distance to the nearest group of humans, less that to the bots.
    - The *novelty* is the distance to the nearest group of humans alone. A model has none.
    - The *turning* is for step kinds, where pace alone can earn a score: `turning_weights`' mean.
    - The *strength* is the lower of score and turning; `typical` is the known bots' own.

    Without `gaps`, step kinds that differ only in their gap are one kind.
    """

    def __init__(self, filter: Filter, *, gaps: bool = True, **learned: Any) -> None:
        profiles, self._settings = learned["profiles"], filter.model
        self.columns, self._weights, self._turning = profiles.columns, None, None
        self._model, self.typical = learned.get("model") or _NO_MODEL
        self._has_novelty = not learned.get("simulated")  # to be unlike such people says nothing
        if self._model is not None:
            return
        self._profiles, self._kept = profiles.sort_index().to_numpy(), np.array(learned["kept"])
        one_each = pd.DataFrame(np.eye(len(self.columns)), columns=self.columns)
        bins = Bins(one_each, filter.model.keep, filter.model.drop, filter.model.bin_width)
        self._merge, self._bins = bins.count(one_each)[0], bins.names
        if not gaps:
            shape, self._bins = self.columns.droplevel("gap").factorize()
            self._merge = np.eye(len(self._bins))[shape] * self._kept[:, None]
            self._kept = self._merge.any(axis=0)
        if filter.model.distance in ("likelihood", "squared") and not filter.model.renormalise:
            # The difference of two such distances is a mean over the steps, which is far quicker.
            # Old files' shares were rounded, and the likelihood would add the error of their sum.
            totals = self._profiles.sum(axis=1)
            self._weights = self._leads(one_each.to_numpy()) + totals[0] - totals[1:]
        if counts_cells(filter):
            sizes = _GROUPS.reindex(profiles.index.drop("bot"), fill_value=1)
            human = sizes @ profiles.drop("bot") / sizes.sum()
            self._turning = turning_weights(profiles.loc["bot"], human)
        self.typical = self.describe(self._profiles[:1])["strength"].item()

    def _terms(self, shares: np.ndarray, profile: np.ndarray) -> np.ndarray:
        return self._settings.terms(shares @ self._merge, profile @ self._merge, self._kept)

    def _leads(self, counts: np.ndarray) -> np.ndarray:
        """Rows x groups of humans: how much nearer the bots are."""
        totals = counts.sum(axis=1, keepdims=True)
        if self._model is not None:
            return -scored(self._model, pd.DataFrame(counts, columns=self.columns))["score"][
                :, None
            ]
        if self._weights is not None:
            return counts @ self._weights / totals
        bots, *humans = (self._terms(counts / totals, each).sum(axis=1) for each in self._profiles)
        return np.transpose(humans) - bots[:, None]

    def describe(self, counts: np.ndarray, fully: bool = False) -> dict[str, Any]:
        """For each row of `counts`, the measures above. The novelty comes only if `fully`.

        So does the likeness to each side, from 0 to 1, which is how far the shares overlap.
        """
        leads = self._leads(counts)
        score, turning = leads.min(axis=1), np.nan
        if self._turning is not None:
            score, turning = score.round(4), (counts @ self._turning / counts.sum(axis=1)).round(4)
        found = {"score": score, "turning": turning, "strength": np.fmin(score, turning)}
        if fully and self._model is None:
            totals, humans = counts.sum(axis=1)[:, None], self._profiles[leads.argmin(axis=1) + 1]
            found["like_bots"] = np.minimum(shares := counts / totals, self._profiles[0]).sum(
                axis=1
            )
            found["like_humans"] = np.minimum(shares, humans).sum(axis=1)
            if self._has_novelty:
                steadied = (counts + _USUAL_STEPS * humans) / (totals + _USUAL_STEPS)
                found["novelty"] = self._terms(steadied, humans).sum(axis=1)
        return found | {"typical": self.typical}

    def explain(self, counts: np.ndarray, novelty: bool) -> pd.Series:
        """Each bin's part of the score of one row of `counts`, or of its distance to the humans."""
        if self._model is not None or not len(counts):
            return pd.Series(dtype=float)
        shares, nearest = counts / counts.sum(), self._leads(counts).argmin() + 1
        human, bot = (self._terms(shares, self._profiles[side])[0] for side in (nearest, 0))
        return pd.Series(human if novelty else human - bot, self._bins)
