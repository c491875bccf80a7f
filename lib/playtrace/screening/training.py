"""From known bots and humans to the parameters of a detector, with any of the humans left out."""

from typing import Any

import numpy as np
import pandas as pd

from playtrace.evaluation.folds import group_numbers
from playtrace.evaluation.labels import by_id
from playtrace.filters.filter import RECOMMENDED_FILTER, Filter
from playtrace.movement.angles import angle_counts, prototype
from playtrace.screening.calibration import observe
from playtrace.screening.cells import LONG_STEP
from playtrace.screening.logs import MIN_STEPS, Logs, counts_cells
from playtrace.screening.scoring import Scorer, learned

_FOLDS = 20  # so up to this many known people are left out one at a time


def people_of(players: pd.Index, groups: Any) -> pd.Series:
    """By player: their person's number, from 0."""
    names = None if groups is None else by_id(groups, players, "group")
    return pd.Series(group_numbers(names, np.full(len(players), "human"), players), players)


def ways(filter: Filter, uses_gaps: bool) -> list[bool]:
    """Whether a detector scores with gaps. Step kinds are also scored without, or only so."""
    return [False, True][: 1 + uses_gaps] if counts_cells(filter) else [True]


class Training:
    """Counts everyone once. `fields` are the arguments of a `Detector` that has met them all."""

    def __init__(self, bots: pd.DataFrame, humans: pd.DataFrame, filter: Any, groups: Any) -> None:
        sides = {"bot": bots, "human": humans}
        filter = Filter.of(RECOMMENDED_FILTER if filter is None else filter)
        if filter.candidates:
            both = pd.concat(sides, names=["side"]).reset_index("side").reset_index(drop=True)
            both["player"] = both.side + both.player.astype(str)  # the sides may share names
            filter = filter.fit(both, both.groupby("player").side.first()).chosen_
        logs, columns = {side: Logs(moves, filter) for side, moves in sides.items()}, []
        for side, moves in sides.items():
            if logs[side].scored.empty:
                raise ValueError(f"No {side} has the {MIN_STEPS} steps that training needs.")
            columns.append(filter.count(moves).columns)
        kinds = columns[0].union(columns[1], sort=False)  # a function's may depend on who is there
        tables = {side: each.counts(each.scored.sort_index(), kinds) for side, each in logs.items()}
        self._counts, self._logs = pd.concat(tables.values(), ignore_index=True), logs["human"]
        self.people = people_of(tables["human"].index, groups)
        self._who = np.concatenate([np.arange(-len(tables["bot"]), 0), self.people])

        cells = counts_cells(filter)
        long_step = LONG_STEP if cells else 0.4 * float(np.median(self._logs.length))
        if logs["bot"].positions(long_step, not cells)[tables["bot"].index].mean() > 0.1:
            long_step = 0.0  # the known bots look like positions, so that is no ground to refuse
        self.fields: dict[str, Any] = learned(filter, self._counts, self._who) | {
            "filter": filter,
            "prototypes": pd.DataFrame({n: prototype(angle_counts(m)) for n, m in sides.items()}).T,
            "trained_on": f"{len(tables['bot']):,} bot(s) and {self.people.nunique():,} human(s)",
            "needs_cells": cells and not any(each.scored.off_scale.any() for each in logs.values()),
            "uses_gaps": all(each.scored.coarse.mean() <= 0.5 for each in logs.values()),
            "long_step": long_step,
        }

    def held_out(self, seed: int) -> pd.DataFrame:
        """`observe` each person with a fit that has not met them."""
        dealt = np.random.default_rng(seed).permutation(self.people.nunique()) % _FOLDS
        filter, fits = self.fields["filter"], {}
        for fold in np.unique(dealt):
            rest = ~np.isin(self._who, np.flatnonzero(dealt == fold))
            fits[fold] = learned(filter, self._counts[rest], self._who[rest])
        scorers = {
            gaps: {fold: Scorer(filter, gaps=gaps, **fit) for fold, fit in fits.items()}
            for gaps in ways(filter, self.fields["uses_gaps"])
        }
        return observe(self._logs, scorers, self.people.map(dealt.item))
