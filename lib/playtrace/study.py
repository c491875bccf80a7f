"""The participants of the movement study: recorded bots, and simulated or recorded humans."""

from typing import NamedTuple

import pandas as pd

from playtrace.datasets import recorded_bots, recorded_humans
from playtrace.simulate.humans import simulate_humans


class Study(NamedTuple):
    """A moves table, each player's class, and the words for what kind of data that is."""

    moves: pd.DataFrame
    labels: pd.Series
    data: str


def combine(bots: pd.DataFrame, humans: pd.DataFrame, kind: str = "simulated") -> Study:
    """Join two moves tables and label their players; `kind` says what the humans are."""
    labels = {player: "bot" for player in bots.player.unique()}
    if both := labels.keys() & set(humans.player.unique()):
        raise ValueError(f"Player {min(both)!r} is among both the bots and the humans. Rename one.")
    labels |= {player: "human" for player in humans.player.unique()}
    return Study(
        pd.concat([bots, humans], ignore_index=True),
        pd.Series(labels, name="label").rename_axis("player").sort_index(),
        f"recorded bots, {kind} humans",
    )


def movement_studies(
    bots: str, humans: str | None = None, *, seconds: float = 600, seed: int = 0, draws: int = 1
) -> list[Study]:
    """One folder of recorded `bots` against each of several `draws` of 25 simulated humans.

    The draws have the seeds `seed`, `seed` + 1, and so on. If `humans` names a folder of real
    people's recordings, they take the simulation's place and there is only one study.
    """
    recorded = recorded_bots(bots, seconds=seconds)
    if humans is not None:
        return [combine(recorded, recorded_humans(humans, seconds=seconds), "recorded")]
    return [
        combine(recorded, simulate_humans(25, seconds=seconds, seed=seed + draw))
        for draw in range(draws)
    ]
