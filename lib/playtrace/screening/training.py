"""From known bots and humans to a trained filter, with any of the humans left out."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from playtrace.evaluation import validation
from playtrace.evaluation.folds import deal, each_fold, group_numbers
from playtrace.evaluation.labels import by_id
from playtrace.filters.filter import RECOMMENDED_FILTER, Filter, FilterLike
from playtrace.movement.prototypes import PrototypeClassifier
from playtrace.screening.calibration import observe
from playtrace.screening.cells import LONG_STEP, counts_cells
from playtrace.screening.scoring import GROUP_SIZES, ModelScorer, ProfileScorer, TrainedFilter
from playtrace.screening.timeline import MIN_STEPS, Timeline
from playtrace.support.aliases import Groups, Moves

_FOLDS = 20  # so up to this many known people are left out one at a time
MANY = 200  #: known people are enough to be cut into groups


def people_of(players: pd.Index, groups: Groups) -> pd.Series:
    """By player: their person's number, from 0."""
    names = None if groups is None else by_id(groups, players, "group")
    return pd.Series(group_numbers(names, np.full(len(players), "human"), players), players)


def _one_filter(filter: "FilterLike | None", sides: dict[str, Moves]) -> Filter:
    """The best of a list of filters. Unless it says otherwise, it weighs each person alike."""
    chosen = Filter.of(RECOMMENDED_FILTER if filter is None else filter)
    if chosen.candidates:
        both = pd.concat(sides, names=["side"]).reset_index("side").reset_index(drop=True)
        both["player"] = both.side + both.player.astype(str)  # the sides may share names
        chosen = chosen.fit(both, both.groupby("player").side.first()).chosen_
    return Filter.of({"pool": "players"} | chosen.settings) if chosen.as_shares else chosen


class Training:
    """The known bots and humans, counted once, so that a filter can be fitted to any of them.

    Attributes
    ----------
    people : Series
        By human log, in order of their names: the person's number.
    """

    def __init__(
        self, bot_moves: Moves, human_moves: Moves, filter: "FilterLike | None", groups: Groups
    ) -> None:
        sides = {"bot": bot_moves, "human": human_moves}
        self._filter = chosen = _one_filter(filter, sides)
        bots = Timeline(bot_moves, chosen)
        self._humans = humans = Timeline(human_moves, chosen)
        if bots.scored.empty or humans.scored.empty:
            side = "bot" if bots.scored.empty else "human"
            raise ValueError(f"No {side} has the {MIN_STEPS} steps that training needs.")

        # The columns of a user's function may depend on who is there, as those of pd.crosstab do.
        kinds = chosen.count(bot_moves).columns.union(chosen.count(human_moves).columns, sort=False)
        bot_counts = bots.counts(bots.scored.sort_index(), kinds)
        human_counts = humans.counts(humans.scored.sort_index(), kinds)
        self.people = people_of(human_counts.index, groups)
        self._counts = pd.concat([bot_counts, human_counts], ignore_index=True)
        self._person = np.append(np.arange(-len(bot_counts), 0), self.people)  # bots are below 0
        self._labels = np.where(self._person < 0, "bot", "human").astype(object)
        self._uses_gaps = all(each.scored.coarse.mean() <= 0.5 for each in (bots, humans))

        in_cells = counts_cells(chosen)
        long_step = LONG_STEP if in_cells else 0.4 * float(np.median(humans.length))
        if bots.like_positions(long_step, any_unit=not in_cells)[bot_counts.index].mean() > 0.1:
            long_step = 0.0  # the known bots look like positions, so that is no ground to refuse
        off_scale = bots.scored.off_scale.any() or humans.scored.off_scale.any()
        self._facts = {
            "trained_on": f"{len(bot_counts):,} bot(s) and {self.people.nunique():,} human(s)",
            "fingerprints": sorted(humans.fingerprints()),
            "needs_cells": in_cells and not off_scale,
            "long_step": long_step,
        }

    def _fit(self, model: validation.Classifier, rows: np.ndarray) -> validation.Classifier:
        return validation.fit(model, self._counts[rows], self._labels[rows], self._person[rows])

    def _profiles(self, rows: np.ndarray) -> pd.DataFrame:
        """The filter's two prototypes of these `rows`, before any kind is merged or dropped."""
        return self._fit(PrototypeClassifier(None, pool=self._filter.model.pool), rows).prototypes_

    def _without(self, held: np.ndarray | bool, ungrouped: Collection[str] | None) -> TrainedFilter:
        """The filter, fitted to all but the `held` rows.

        `MANY` people are cut into groups, from which those behind the `ungrouped` logs are then
        taken out. With None there are no groups.
        """
        is_bot = self._person < 0
        is_human = ~(is_bot | held)
        fitted = self._fit(self._filter.model, is_bot | is_human)
        if not self._filter.as_shares:
            model = ModelScorer(fitted, self._counts[is_bot])
            return TrainedFilter(filter=self._filter, profiles=pd.DataFrame(), kept=[], model=model)

        profiles = self._profiles(is_bot | is_human)
        kept = fitted.selected_.tolist()
        trained = TrainedFilter(
            filter=self._filter, profiles=profiles, kept=kept, uses_gaps=self._uses_gaps
        )
        people = self._person[is_human]
        if ungrouped is None or len(set(people)) < MANY:
            return trained
        scores = ProfileScorer(trained).measure(self._counts[is_human], fully=False)["score"]
        ranks = pd.Series(scores).groupby(people).mean().rank(pct=True)
        ranks = ranks.drop(self.people.filter(ungrouped), errors="ignore")
        group_of_person = GROUP_SIZES.index[np.searchsorted(GROUP_SIZES.cumsum().round(2), ranks)]
        grouped = profiles.drop("human")
        for name, members in ranks.groupby(group_of_person):
            rows = is_bot | np.isin(self._person, members.index)
            grouped.loc[name] = self._profiles(rows).loc["human"]
        return replace(trained, profiles=grouped)

    def fields(self, ungrouped: Collection[str] = ()) -> dict[str, Any]:
        """The fields of a `Detector` that has met everyone."""
        return vars(self._without(False, ungrouped)) | self._facts

    def held_out(self, seed: int, ungrouped: Collection[str] | None) -> pd.DataFrame:
        """`observe` each person with a fit that has not met them."""
        is_human = self._person >= 0
        fold = np.full(len(is_human), -1)  # no bot is left out
        fold[is_human] = deal(self._labels[is_human], self.people, _FOLDS, seed)
        fits = each_fold(
            lambda held: self._without(held, ungrouped).scorers(), fold, only=range(fold.max() + 1)
        )
        return observe(self._humans, self.people, fits, fold[is_human])
