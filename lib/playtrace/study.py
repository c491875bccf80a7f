"""The movement study: recorded bots against draws of simulated humans, or against real ones."""

from collections.abc import Iterable
from typing import NamedTuple

import pandas as pd

from playtrace.datasets import recorded_bots, recorded_humans
from playtrace.movement.prototypes import PrototypeClassifier, leave_one_out
from playtrace.results import share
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


def held_out_draws(
    model: PrototypeClassifier,
    counts: list[pd.DataFrame],
    labels: pd.Series,
    *,
    without: Iterable[str] = (),
    select: str = "inside",
) -> pd.DataFrame:
    """Leave-one-out on each draw's angle `counts`, `without` some players; by draw and player."""
    results = [leave_one_out(model, c.drop(list(without)), labels, select=select) for c in counts]
    return pd.concat(dict(enumerate(results)), names=["draw"])


def summarise_draws(results: pd.DataFrame) -> dict[str, str]:
    """`held_out_draws` in words. The bots recur in every draw, so each counts only once."""
    right = results.predicted == results.label
    perfect = right.groupby("draw").all()
    bots = right[results.label == "bot"].groupby("player").all()
    accused = results.predicted[results.label == "human"] == "bot"
    return {
        "first draw": share(right.loc[0].sum(), len(right.loc[0])),
        "perfect draws": f"{perfect.sum()} of {len(perfect)}",
        "bots caught": share(bots.sum(), len(bots)),
        "false positives": share(accused.sum(), len(accused)),
    }
