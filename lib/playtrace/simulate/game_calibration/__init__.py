"""The paper's Table 2, and how far a simulated world lies from it. `__main__` does the tuning."""

from collections.abc import Iterable
from typing import Unpack

import pandas as pd

from playtrace.parallel import parallel_map
from playtrace.simulate import game

#: The paper's Table 2: each action's mean count per player, and the mean length of a sequence.
TABLE_2 = pd.DataFrame(
    [
        [157.79, 29.08, 0.00, 0.46, 1.96, 0.78, 0.12, 0.12, 0.06, 190],
        [223.69, 2.52, 22.09, 1.96, 1.91, 0.33, 0.11, 0.11, 0.01, 253],
        [219.27, 6.62, 19.83, 4.31, 4.09, 0.40, 0.10, 0.10, 0.00, 255],
    ],
    index=pd.Index(game.KINDS, name="kind"),
    columns=[*game.ACTIONS, "length"],
)


def mean_counts(actions: pd.DataFrame) -> pd.DataFrame:
    """One game's version of Table 2."""
    totals = actions.groupby(["kind", "action"]).size().unstack(fill_value=0)
    means = totals.div(actions.groupby("kind")["player"].nunique(), axis=0)
    means = means.reindex(list(game.KINDS), columns=list(game.ACTIONS), fill_value=0.0)
    return means.assign(length=means.sum(axis=1)).rename_axis(columns=None)


def simulated_table(seeds: Iterable[int], **settings: Unpack[game.GameSettings]) -> pd.DataFrame:
    """Table 2 as the mean of one game per seed; `settings` go to `simulate_game`."""

    def table(seed: int) -> pd.DataFrame:
        return mean_counts(game.simulate_game(seed, **settings))

    tables = parallel_map(table, seeds, description="Playing", prefer="threads")
    return pd.concat(tables).groupby("kind", sort=False).mean()


def misfit(table: pd.DataFrame) -> pd.DataFrame:
    """Each figure's distance from Table 2, in tolerances: beyond ±1 it does not fit.

    The tolerance is 15% or 0.05, whichever is larger, and 5% for a length.
    """
    tolerance = (0.15 * TABLE_2).clip(lower=0.05).assign(length=0.05 * TABLE_2["length"])
    return (table - TABLE_2) / tolerance
