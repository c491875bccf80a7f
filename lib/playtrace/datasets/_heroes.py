"""People's mouse clicks in 17 public replays of Heroes of the Storm."""

import runpy
import warnings
import zlib
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import pandas as pd

from playtrace.parallel import parallel_map
from playtrace.read.download import DataUnavailable, cache_folder, fetch
from playtrace.workspace import replacing

_LOOPS_PER_S, _POINTS_PER_UNIT = 16, 4096
_DECODED = "decoded-1.npz"  # the number goes up whenever decoding changes
_COLUMNS = ["game", "person", "loop", "x", "y", "click"]


def _protocols() -> dict[int, Path]:
    """The decoder's file for each build. Its own index of them needs Python 3.11 or older."""
    package = find_spec("heroprotocol")
    if package is None or package.origin is None or find_spec("mpyq") is None:
        raise DataUnavailable(
            "The Heroes of the Storm replays need a decoder: pip install heroprotocol mpyq "
            "(the extra playtrace[heroes])."
        )
    files = Path(package.origin).parent.glob("versions/protocol*.py")
    return {int(file.stem.removeprefix("protocol")): file for file in files}


def _orders(events: Iterator[dict]) -> Iterator[tuple[int, int, int, int, bool]]:
    """The orders to walk among a game's events: user, loop, x, y, and whether it is a click."""
    walking: dict[int, bool] = {}
    for event in events:
        kind, user = event["_event"].removeprefix("NNet.Game."), event["_userid"]["m_userId"]
        if click := kind == "SCmdEvent":
            point = event["m_data"].get("TargetPoint")
            walking[user] = event["m_abil"] is None and point is not None
        elif kind == "SCmdUpdateTargetPointEvent":
            point = event["m_target"]
        else:
            continue
        if walking.get(user):
            yield user, event["_gameloop"], point["x"], point["y"], click


def _decode(replay: Path) -> pd.DataFrame:
    from mpyq import MPQArchive

    protocols = _protocols()
    with replay.open("rb") as file:
        archive = MPQArchive(file)
        header = archive.header["user_data_header"]["content"]
        version = runpy.run_path(str(protocols[max(protocols)]))["decode_replay_header"](header)
        build = min(protocols, key=lambda known: abs(known - version["m_version"]["m_baseBuild"]))
        protocol = runpy.run_path(str(protocols[build]))
        lobby = protocol["decode_replay_initdata"](archive.read_file("replay.initData"))
        events = protocol["decode_replay_game_events"](archive.read_file("replay.game.events"))
        orders = pd.DataFrame(_orders(events), columns=_COLUMNS[1:])
    slots = lobby["m_syncLobbyState"]["m_lobbyState"]["m_slots"]
    people = {slot["m_userId"]: slot["m_toonHandle"] for slot in slots if not slot["m_observe"]}
    return orders.assign(person=orders.person.map(people)).dropna()


def _decoded() -> np.ndarray:
    """Rows of `_COLUMNS`, kept beside the replays. People are numbered as they first move."""
    kept = cache_folder() / "heroes" / _DECODED
    try:
        with kept.open("rb") as file:
            return np.load(file)["orders"]
    except (OSError, EOFError, ValueError, KeyError, BadZipFile, zlib.error):
        _protocols()  # before 15 MB are downloaded in vain
    replays = [path for path in fetch("heroes").values() if path.suffix == ".StormR"]
    games = parallel_map(_decode, replays, description="Decoding replays")
    table = pd.concat(game.assign(game=number) for number, game in enumerate(games, 1))
    orders = table.assign(person=pd.factorize(table.person)[0] + 1)[_COLUMNS].to_numpy(np.int32)
    try:
        with replacing(kept) as scratch:
            np.savez_compressed(scratch, orders=orders)
    except OSError as error:
        warnings.warn(f"The decoded replays were not kept: {error.strerror}.", stacklevel=3)
    return orders


def heroes(clicks_only: bool = False) -> pd.DataFrame:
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
        Leave out the updates that follow a click while the order is repeated or the button is
        held down. They are most of the moves.
    """
    orders = pd.DataFrame(_decoded().astype(np.int64), columns=_COLUMNS)
    orders = orders[orders.click >= clicks_only].sort_values(["person", "game"], ignore_index=True)
    logs = orders.groupby(["person", "game"]).size()
    names = pd.Index([f"person {person:03} game {game:02}" for person, game in logs.index])
    place = (orders[["x", "y"]] / _POINTS_PER_UNIT).round().astype(np.int64)
    time = orders.loop / _LOOPS_PER_S
    return pd.DataFrame({"player": names.repeat(logs), "segment": 0, "time": time, **place})
