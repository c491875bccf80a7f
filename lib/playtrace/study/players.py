"""Who takes part in the movement study: one folder of recorded bots, and a draw of humans."""

import numpy as np

from playtrace import datasets
from playtrace.datasets.labelled import HEROES, combine
from playtrace.datasets.labelled import Study as Study
from playtrace.datasets.labelled import heroes_people as heroes_people
from playtrace.simulate.humans import simulate_humans
from playtrace.support.aliases import Moves

_VERSIONS = ("openkore-2008", "openkore-2026")
_HUMANS_PER_DRAW = 25  # as in the paper
_FRESH_HUMANS = 200
_FRESH_SEED = 1_000_003  # far from the seeds of the draws


def kind_of_people(humans: str | None) -> str:
    """Whether the `humans` of `movement_studies` are simulated, public or recorded."""
    if humans is None:
        return "simulated"
    return "public" if humans in HEROES else "recorded"


def _draw_from(people: Moves, seed: int) -> Moves:
    """The moves of some of the `people`, chosen at random."""
    names = np.sort(people.player.unique())
    chosen = np.random.default_rng(seed).permutation(names)[:_HUMANS_PER_DRAW]
    return people[people.player.isin(chosen)]


def movement_studies(
    bots: str,
    humans: str | None = None,
    *,
    seconds: float | None = 600,
    seed: int = 0,
    draws: int = 1,
) -> list[Study]:
    """One folder of recorded `bots` against each of several `draws` of 25 humans.

    The draws have the seeds `seed`, `seed` + 1, and so on. Without `humans` they are simulated.
    ``"heroes"`` and ``"heroes-clicks"`` draw real people from `datasets.heroes`. Any other name is
    a folder of people's recordings, and gives only one study. With `seconds` None, everyone is
    watched for as long as the longest bot.
    """
    if draws < 1:
        raise ValueError(f"draws must be 1 or more, not {draws!r}.")
    bot_moves = datasets.recorded_bots(bots, seconds=seconds)
    if seconds is None:
        seconds = bot_moves.time.max()
    seeds = range(seed, seed + draws)
    if humans is None:
        drawn = [simulate_humans(_HUMANS_PER_DRAW, seconds=seconds, seed=each) for each in seeds]
    elif humans in HEROES:
        everyone = heroes_people(humans, seconds)
        drawn = [_draw_from(everyone, each) for each in seeds]
    else:
        drawn = [datasets.recorded_humans(humans, seconds)]
    return [combine(bot_moves, people, kind_of_people(humans)) for people in drawn]


def fresh_players(moves: Moves, humans: str | None = None) -> Study | None:
    """Players who are not in the study that has these `moves`; None if it is not one of ours.

    They are the other version's bots, watched for as long, and either the public people who were
    not drawn or 200 new simulated humans. `humans` is as in `movement_studies`.
    """
    players = moves.player.unique()
    unused = [
        version
        for version in _VERSIONS
        if not datasets.bot_manifest(version).index.isin(players).any()
    ]
    if len(unused) != 1:
        return None
    version = unused[0]
    seconds = np.ceil(moves.time.max())
    if humans in HEROES:
        everyone = heroes_people(humans, seconds)
        people = everyone[~everyone.player.isin(players)]
        who = "public people who were not drawn"
    else:
        people = simulate_humans(_FRESH_HUMANS, seconds=seconds, seed=_FRESH_SEED)
        who = "new simulated humans"
    study = combine(datasets.recorded_bots(version, seconds=seconds), people)
    return study._replace(data=f"recorded bots of the other version, {version}, and {who}")
