"""Real bots and real people in 29 public replays of StarCraft II."""

import pandas as pd

from playtrace.datasets._blizzard import POINTS_PER_UNIT, orders_of
from playtrace.datasets._download import SOURCES
from playtrace.support.aliases import Moves

_LOOPS_PER_S = 22.4
_SECONDS = 600
_LEAST_ORDERS = 100


def starcraft(every_order: bool = False) -> tuple[Moves, pd.Series, pd.Series]:
    """14 logs of 7 bot programs and 34 logs of 31 people, all playing StarCraft II.

    A log is one user's orders to a point on the ground in a game's first 600 s, if there are 100.
    A move is the first such order of a tick, 1/22.4 s. A player steers many units, so a path leaps
    between them. The labels are model-labelled: a language model marked each seat bot or human,
    from the seats' names and the purpose of the five repositories that data/README.md credits.

    The first call downloads 2.4 MB, and needs the extra ``playtrace[starcraft]``. Raises
    `DataUnavailable` if the replays or the decoder cannot be had.

    Parameters
    ----------
    every_order
        Keep all the orders of a tick, in the same 48 logs. A bot often orders many units at once,
        and their targets then look like a path that nobody walked.

    Returns
    -------
    moves : DataFrame
        Players are named like ``person 07 game 12`` and ``program 3 game 02``. Targets are in map
        units and unrounded, since the game has no grid. Time runs from the start of the game.
    labels, groups : Series
        By player: ``bot`` or ``human``, and the person or program, like ``person 07``.
    """
    source = SOURCES["starcraft"]
    replays = [name for name in source["files"] if name.endswith(".SC2Replay")]
    orders = orders_of("starcraft", "s2protocol")
    orders = orders[orders.loop <= _SECONDS * _LOOPS_PER_S]
    people: dict[int, int] = {}
    logs = []
    for (game, user, person), log in orders.groupby(["game", "user", "person"]):
        if len(log) < _LEAST_ORDERS:
            continue
        programs = source["programs"].get(replays[game - 1])
        if not programs:  # a game of people
            label = "human"
            group = f"person {people.setdefault(person, len(people) + 1):02}"
        elif str(user) in programs:
            label = "bot"
            group = f"program {programs[str(user)]}"
        else:
            continue
        logs.append(log.assign(player=f"{group} game {game:02}", label=label, group=group))

    rows = pd.concat(logs).sort_values("player", kind="stable", ignore_index=True)
    if not every_order:
        rows = rows.drop_duplicates(["player", "loop"], ignore_index=True)
    moves = rows[["player"]].assign(segment=0, time=rows.loop / _LOOPS_PER_S)
    moves = moves.join(rows[["x", "y"]] / POINTS_PER_UNIT)
    players = rows.groupby("player").first()
    return moves, players.label, players.group
