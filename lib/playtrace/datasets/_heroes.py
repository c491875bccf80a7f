"""People's mouse clicks in 17 public replays of Heroes of the Storm."""

import numpy as np
import pandas as pd

from playtrace.datasets._blizzard import POINTS_PER_UNIT, orders_of
from playtrace.support.aliases import Moves

_LOOPS_PER_S = 16


def heroes(clicks_only: bool = False) -> Moves:
    """The moves of 132 people in 17 games of Heroes of the Storm. None of them is a bot.

    A player is one person in one game, named like ``person 007 game 01``, so
    ``player.str[:10]`` is the person and ``player.str[-2:]`` the game. Targets are rounded to
    whole map units, and time runs from the start of the game, in sixteenths of a second.

    From HeroesToolChest/Heroes.StormReplayParser (MIT, Kevin Oliva). The first call downloads
    15 MB and decodes it for about a minute, which needs the extra ``playtrace[heroes]``. Raises
    `DataUnavailable` if the replays or the decoder cannot be had.

    Parameters
    ----------
    clicks_only
        Leave out the updates that follow a click while the button is held down: 60% of the moves.
    """
    orders = orders_of("heroes", "heroprotocol").query("walk == 1")
    orders = orders.assign(person=pd.factorize(orders.person)[0] + 1)  # as they first move
    if clicks_only:
        orders = orders.query("click == 1")
    orders = orders.sort_values(["person", "game"], ignore_index=True)
    sizes = orders.groupby(["person", "game"]).size()
    names = pd.Index([f"person {person:03} game {game:02}" for person, game in sizes.index])
    place = (orders[["x", "y"]] / POINTS_PER_UNIT).round().astype(np.int64)
    time = orders.loop / _LOOPS_PER_S
    return pd.DataFrame({"player": names.repeat(sizes), "segment": 0, "time": time, **place})
