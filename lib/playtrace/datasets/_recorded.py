"""The bots recorded for this project, and a folder of people's own recordings."""

from pathlib import Path

import pandas as pd

from playtrace.read import Ambiguous, read_moves
from playtrace.read.captures import read_capture
from playtrace.read.files import opened
from playtrace.read.versions import candidates
from playtrace.support import workspace
from playtrace.support.aliases import FilePath, Moves

#: Bots that stopped moving for most of their recording. They are kept.
_STUCK = {"openkore-2008/bot09", "openkore-2008/bot17", "openkore-2008/bot24", "tuned-2008/bot02"}


def bot_manifest(*folders: str) -> pd.DataFrame:
    """A row for each recorded bot: the columns of ``manifest.csv``, and whether it got `stuck`.

    `folders` are those under ``data/recordings``; by default the paper's ``openkore-2008``.

    >>> manifest = bot_manifest("openkore-2008")
    >>> list(manifest.index[manifest.stuck])
    ['openkore-2008/bot09', 'openkore-2008/bot17', 'openkore-2008/bot24']
    """
    known = {path.parent.name: path for path in workspace.recordings().glob("*/manifest.csv")}
    tables = []
    for folder in dict.fromkeys(folders or ["openkore-2008"]):
        if folder not in known:
            choices = ", ".join(sorted(known))
            raise ValueError(f"No recordings called {folder!r}: choose from {choices}.")
        table = pd.read_csv(known[folder], dtype={"char_id": str})
        tables.append(table.set_index((folder + "/" + table.bot).rename("player")))
    manifest = pd.concat(tables).sort_index()
    return manifest.assign(stuck=manifest.index.isin(_STUCK))


def capture_path(player: str) -> Path:
    """The raw capture of a recorded bot, such as ``openkore-2008/bot01``."""
    return workspace.recordings() / f"{player}.pcap.gz"


def _decoded(player: str) -> tuple[Moves, float]:
    """A bot's moves, and the Unix time from which they count: when its first map had loaded."""
    notes: list[str] = []
    with opened(capture_path(player)) as file:
        events = read_capture(file, candidates(), notes)
        if notes:
            raise ValueError(f"{'; '.join(notes)}. Restore the file.")
    start = events.time[events.action == "maploaded"].iloc[0]
    moves = events[events.action == "walk"].drop(columns="action")
    segment = pd.factorize(moves.segment)[0]
    return moves.assign(player=player, segment=segment, time=moves.time - start), start


def _first(moves: Moves, seconds: float | None) -> Moves:
    if seconds is not None:
        moves = moves[moves.time <= seconds]
    return moves.reset_index(drop=True)


def recorded_bots(*folders: str, seconds: float | None = None) -> Moves:
    """The moves of the recorded bots, decoded from their raw captures.

    Players are named as in `bot_manifest`. Time runs from the moment a bot's first map had
    loaded, and is cut to its first `seconds`. A new segment starts at each map change or
    teleport. Repeated targets are kept.
    """
    tables = [_decoded(player)[0] for player in bot_manifest(*folders).index]
    return _first(pd.concat(tables), seconds)


def server_log(player: str) -> pd.DataFrame:
    """A recorded bot's moves as the server logged them, on the clock of `recorded_bots`.

    Row for row the bot's moves table, plus `map` and where the character stood: `cur_x`, `cur_y`.
    """
    moves, start = _decoded(player)
    folder = capture_path(player).with_name("server-log")
    log = pd.read_csv(folder / f"{Path(player).name}.moves.csv.gz")
    log = log.assign(player=player, segment=moves.segment.array, time=log.unix_time - start)
    return log[["player", "segment", "time", "x", "y", "cur_x", "cur_y", "map"]]


def recorded_humans(folder: FilePath, seconds: float | None = None) -> Moves:
    """The moves in a folder of people's replays, captures or tables, one person to a file.

    `folder` is relative to the one that holds ``notebooks/``. Players are named after their
    files. Time runs from each one's first move, and is cut to the first `seconds`.
    """
    path = workspace.root() / Path(folder).expanduser()
    try:
        moves = read_moves(path, by_file=True)
    except Ambiguous as question:  # whether a table holds several people, which it does not
        if {"columns": {"player": None}} not in question.options:
            raise
        moves = read_moves(path, by_file=True, columns={"player": None})
    file = moves.player.str.partition("/")[0]
    alone = moves.player.groupby(file).transform("nunique") == 1
    time = moves.time - moves.groupby("player").time.transform("min")
    moves = moves.assign(player=file.where(alone, moves.player), time=time)
    return _first(moves.sort_values("player", kind="stable"), seconds)
