"""Bots and people side by side, with their labels: the form in which filters are judged."""

import warnings
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import pandas as pd

from playtrace.datasets._download import DataUnavailable
from playtrace.datasets._heroes import heroes
from playtrace.datasets._recorded import recorded_bots
from playtrace.datasets._starcraft import starcraft
from playtrace.datasets._tap_game import tap_game
from playtrace.movement.steps import elapsed, first_seconds
from playtrace.simulate.humans import simulate_humans
from playtrace.support.aliases import Moves

#: The names under which `movement_studies` takes the public people, and whether only clicks count.
HEROES = {"heroes": False, "heroes-clicks": True}

#: Moves, labels, and groups or None.
Labelled = tuple[Moves, pd.Series, pd.Series | None]


class Study(NamedTuple):
    """A moves table, each player's class, and the words for what kind of data that is."""

    moves: Moves
    labels: pd.Series
    data: str


def combine(bots: Moves, humans: Moves, kind: str = "simulated") -> Study:
    """Join two moves tables and label their players; `kind` says what the humans are."""
    labels = dict.fromkeys(bots.player.unique(), "bot")
    if both := labels.keys() & set(humans.player.unique()):
        raise ValueError(f"Player {min(both)!r} is among both the bots and the humans. Rename one.")
    labels |= dict.fromkeys(humans.player.unique(), "human")
    return Study(
        pd.concat([bots, humans], ignore_index=True),
        pd.Series(labels, name="label").rename_axis("player").sort_index(),
        f"recorded bots, {kind} humans",
    )


def heroes_people(name: str, seconds: float | None) -> Moves:
    """Each person's first game of ten minutes or more (the paper's rule), from their first move."""
    moves = heroes(clicks_only=HEROES[name])
    moves = moves.assign(time=elapsed(moves))
    long = moves.player[moves.time >= 600].drop_duplicates()
    first = long[~long.str.partition(" game")[0].duplicated()]
    return first_seconds(moves[moves.player.isin(first)], seconds)


class Source(NamedTuple):
    """Where one of `benchmark`'s data sets comes from."""

    data: str  #: the words for its kind of data
    bots: tuple[str, ...] = ()  #: folders of recorded bots
    people: str | None = None  #: whom they meet: one of `HEROES`, or else 100 simulated people
    game: Callable[[], tuple] | None = None  #: or a public game that has both bots and people


_SIMULATED = "recorded bots, simulated humans"
_PUBLIC = "recorded bots, public humans"
BENCHMARK = {
    "2008 bots, simulated people": Source(_SIMULATED, ("openkore-2008",)),
    "2026 bots, simulated people": Source(_SIMULATED, ("openkore-2026",)),
    "tuned bots, simulated people": Source(_SIMULATED, ("tuned-2008", "tuned-2026")),
    "2008 bots, Heroes": Source(_PUBLIC, ("openkore-2008",), "heroes"),
    "2008 bots, Heroes clicks": Source(_PUBLIC, ("openkore-2008",), "heroes-clicks"),
    "tap game": Source("public (a tap game)", game=tap_game),
    "StarCraft II": Source("public (StarCraft II), model-labelled", game=starcraft),
}


@cache
def _loaded(loader: Callable, *arguments: object) -> pd.DataFrame:
    """What a loader gives, kept for as long as the program runs."""
    return loader(*arguments)


def labelled(name: str) -> Labelled:
    """The moves, labels and groups of one of `benchmark`'s data sets."""
    if name not in BENCHMARK:
        raise ValueError(f"There is no data set {name!r}: choose from {list(BENCHMARK)}.")
    _, bots, people, game = BENCHMARK[name]
    if game:
        moves, labels, *groups = (part.copy() for part in _loaded(game))
        return moves, labels, groups[0] if groups else None
    humans = _loaded(heroes_people, people, 600) if people else _loaded(simulate_humans, 100)
    moves, labels, _ = combine(_loaded(recorded_bots, *bots), humans)
    return moves, labels, None


def benchmark() -> dict[str, Labelled]:
    """Seven data sets by name, each as its moves, labels and groups (None if there are none).

    Each version of the recorded bot, and the tuned bots, meet 100 simulated people. The 2008 bots
    also meet the people of Heroes of the Storm, with and without the updates between clicks. In the
    tap game and StarCraft II both classes are real. Public data is downloaded once; what cannot be
    had is left out, and named in a warning.
    """
    found = {}
    missing = {}
    for name in BENCHMARK:
        try:
            found[name] = labelled(name)
        except DataUnavailable as error:
            missing[name] = error
    if missing:
        warnings.warn(f"Left out: {'; '.join(missing)}. {missing.popitem()[1]}", stacklevel=2)
    return found
