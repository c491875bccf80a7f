"""The movement study: recorded bots against draws of simulated humans, or against real ones."""

import warnings
from collections.abc import Iterable, Mapping
from functools import partial
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from playtrace import datasets
from playtrace.datasets.labelled import HEROES, Study, combine, heroes_people
from playtrace.evaluation.validation import leave_one_out
from playtrace.intervals import share
from playtrace.movement.prototypes import NoAnglesWarning, PrototypeClassifier
from playtrace.movement.steps import first_seconds
from playtrace.parallel import parallel_map
from playtrace.simulate.humans import simulate_humans

_VERSIONS = {"openkore-2008", "openkore-2026"}
_FRESH_SEED = 1_000_003  # far from the seeds of the draws


def kind_of_people(humans: str | None) -> str:
    """Whether the `humans` of `movement_studies` are simulated, public or recorded."""
    return "simulated" if humans is None else "public" if humans in HEROES else "recorded"


def movement_studies(
    bots: str, humans: str | None = None, *, seconds: Any = 600, seed: int = 0, draws: int = 1
) -> list[Study]:
    """One folder of recorded `bots` against each of several `draws` of 25 humans.

    The draws have the seeds `seed`, `seed` + 1, and so on. Without `humans` they are simulated.
    ``"heroes"`` and ``"heroes-clicks"`` draw real people from `datasets.heroes`. Any other name is
    a folder of people's recordings, and gives only one study. With `seconds` None, everyone is
    watched for as long as the longest bot.
    """
    if draws < 1:
        raise ValueError(f"draws must be 1 or more, not {draws!r}.")
    recorded, seeds = datasets.recorded_bots(bots, seconds=seconds), range(seed, seed + draws)
    seconds = recorded.time.max() if seconds is None else seconds
    if humans is None:
        return [combine(recorded, simulate_humans(25, seconds=seconds, seed=s)) for s in seeds]
    if humans not in HEROES:
        return [combine(recorded, datasets.recorded_humans(humans, seconds=seconds), "recorded")]
    logs = [log for _, log in heroes_people(humans, seconds).groupby("player")]
    drawn = (np.sort(np.random.default_rng(s).permutation(len(logs))[:25]) for s in seeds)
    return [combine(recorded, pd.concat([logs[i] for i in rows]), "public") for rows in drawn]


def fresh_players(moves: pd.DataFrame, humans: str | None = None) -> Study | None:
    """Players who are not in the study that has these `moves`; None if it is not one of ours.

    They are the other version's bots, watched for as long, and either the public people who were
    not drawn or 200 new simulated humans. `humans` is as in `movement_studies`.
    """
    players, seconds = moves.player.unique(), float(np.ceil(moves.time.max()))
    others = [v for v in _VERSIONS if not datasets.bot_manifest(v).index.isin(players).any()]
    if len(others) != 1:
        return None
    if humans in HEROES:
        people, words = heroes_people(str(humans), seconds), "public people who were not drawn"
        people = people[~people.player.isin(players)]
    else:
        people = simulate_humans(200, seconds=seconds, seed=_FRESH_SEED)
        words = "new simulated humans"
    study = combine(datasets.recorded_bots(*others, seconds=seconds), people)
    return study._replace(data=f"recorded bots of the other version, {others[0]}, and {words}")


def held_out_draws(
    model: PrototypeClassifier,
    counts: list[pd.DataFrame],
    labels: pd.Series,
    *,
    without: Iterable[str] = (),
    select: str = "inside",
) -> pd.DataFrame:
    """Leave-one-out on each draw's angle `counts`, `without` some players; by draw and player.

    A player is undecided if they have no angles, or their fold keeps none. ``attrs["redrawn"]``
    says whether each draw has new humans under the same names.
    """
    if without := list(without):
        counts = [draw.drop(without) for draw in counts]
    with warnings.catch_warnings(action="ignore", category=NoAnglesWarning):
        judge = partial(leave_one_out, model, labels=labels, select=select, strict=False)
        results = parallel_map(judge, counts, description="Draws", n_jobs=1)
    table = pd.concat(dict(enumerate(results)), names=["draw", "player"])
    # A player who recurs brings the same counts. Simulated people share only their names.
    logs = pd.concat(counts).reset_index().drop_duplicates()
    table.attrs["redrawn"] = len(logs) > table.index.levshape[1]
    return table


def summarise_draws(results: pd.DataFrame) -> dict[str, str]:
    """`held_out_draws` in words. Bots and real people recur in the draws, so each counts once.

    A bot is caught if it always is, and a person is accused if they ever are. Humans who were
    drawn anew each time, as ``results.attrs["redrawn"]`` says, count once for each draw.
    """
    right = results.predicted == results.label
    perfect = right.groupby("draw").all()
    bots = right[results.label == "bot"].groupby("player").all()
    accused = results.predicted[results.label == "human"] == "bot"
    if not results.attrs.get("redrawn"):
        accused = accused.groupby("player").any()
    return {
        "first draw": share(right.loc[0].sum(), len(right.loc[0])),
        "perfect draws": f"{perfect.sum()} of {len(perfect)}",
        "bots caught": share(bots.sum(), len(bots)),
        "false positives": share(accused.sum(), len(accused)),
    }
