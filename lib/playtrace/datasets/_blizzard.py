"""Orders to a point on the ground, from the replays of two games that share Blizzard's format."""

import runpy
import warnings
import zlib
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import pandas as pd

from playtrace.datasets._download import DataUnavailable, cache_folder, fetch
from playtrace.parallel import parallel_map
from playtrace.support.workspace import replacing

POINTS_PER_UNIT = 4096
_DECODED = "decoded-3.npz"  # the number goes up whenever decoding changes
_PRESSED = 2  # the state of a command whose button has gone down
_COLUMNS = ["user", "loop", "x", "y", "click", "walk", "person", "game"]


def _protocols(decoder: str) -> dict[int, str]:
    """The decoder's file for each build. Its own index of them may need Python 3.11 or older."""
    package = find_spec(decoder)
    if package is None or package.origin is None or find_spec("mpyq") is None:
        raise DataUnavailable(f"These replays need a decoder: pip install {decoder} mpyq")
    files = Path(package.origin).parent.glob("versions/protocol*.py")
    return {int(file.stem.removeprefix("protocol")): str(file) for file in files}


def _orders(events: Iterator[dict]) -> list[list[int]]:
    """User, loop, x and y; whether it is a click or an update of one; and whether it is to walk."""
    orders = []
    latest: dict[tuple[int, int], list[int]] = {}  # the last order, by user and loop
    walking: dict[int, bool] = {}  # whether each user's last command was to walk
    for event in events:
        kind = event["_event"]
        user = event["_userid"]["m_userId"]
        loop = event["_gameloop"]
        point = None
        is_click = kind == "NNet.Game.SCmdEvent"
        if is_click:
            point = event["m_data"].get("TargetPoint")
            walking[user] = event["m_abil"] is None and point is not None
        elif kind == "NNet.Game.SCmdUpdateTargetPointEvent":
            point = event["m_target"]
        elif kind == "NNet.Game.SCommandManagerStateEvent" and (user, loop) in latest:
            # Old builds write a click that repeats a command as an update, and then this event.
            latest[user, loop][_COLUMNS.index("click")] |= event["m_state"] == _PRESSED
        if point is not None:
            order = [user, loop, point["x"], point["y"], is_click, walking.get(user, False)]
            orders.append(order)
            latest[user, loop] = order
    return orders


def _decode(protocols: dict[int, str], replay: Path) -> pd.DataFrame:
    from mpyq import MPQArchive

    with replay.open("rb") as file:
        archive = MPQArchive(file, listfile=False)
        header = archive.header["user_data_header"]["content"]
        # The newest protocol reads any header. The rest needs that of the nearest build.
        newest = runpy.run_path(protocols[max(protocols)])
        build = newest["decode_replay_header"](header)["m_version"]["m_baseBuild"]
        nearest = min(protocols, key=lambda known: abs(known - build))
        protocol = runpy.run_path(protocols[nearest])
        lobby = protocol["decode_replay_initdata"](archive.read_file("replay.initData"))
        events = protocol["decode_replay_game_events"](archive.read_file("replay.game.events"))
        orders = pd.DataFrame(_orders(events), columns=_COLUMNS[:-2])
    slots = lobby["m_syncLobbyState"]["m_lobbyState"]["m_slots"]
    people = {slot["m_userId"]: slot["m_toonHandle"] for slot in slots if not slot["m_observe"]}
    return orders.assign(person=orders.user.map(people)).dropna()


def orders_of(dataset: str, decoder: str) -> pd.DataFrame:
    """A data set's `_COLUMNS`, kept beside its replays. Games count from 1; no name is kept."""
    kept = cache_folder() / dataset / _DECODED
    try:
        with kept.open("rb") as file:
            return pd.DataFrame(np.load(file)["orders"], columns=_COLUMNS, dtype=np.int64)
    except (OSError, EOFError, ValueError, KeyError, BadZipFile, zlib.error):
        decode = partial(_decode, _protocols(decoder))  # before anything is downloaded in vain
    replays = [path for path in fetch(dataset).values() if path.name != "LICENSE"]
    games = parallel_map(decode, replays, description="Decoding replays")
    numbered = [orders.assign(game=game) for game, orders in enumerate(games, 1)]
    table = pd.concat(numbered, ignore_index=True)
    table = table.assign(person=pd.factorize(table.person)[0]).astype(np.int64)
    try:
        with replacing(kept) as scratch:
            np.savez_compressed(scratch, orders=table.to_numpy(np.int32))
    except OSError as error:
        warnings.warn(f"The decoded replays were not kept: {error.strerror}.", stacklevel=3)
    return table
