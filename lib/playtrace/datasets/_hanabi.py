"""People and three AIs playing the card game Hanabi."""

import hashlib
import re
import tarfile
import zlib
from contextlib import suppress

import pandas as pd

from playtrace.datasets._download import SOURCES, DataUnavailable, fetch
from playtrace.read import read_actions


def _game_logs() -> dict[str, str]:
    """The archive's files ``log/game*.log``, by game and in order of name. Nothing is unpacked."""
    (archive,), logs = fetch("hanabi").values(), {}
    with suppress(OSError, EOFError, tarfile.TarError, zlib.error), tarfile.open(archive) as tar:
        for member in tar:
            game = re.search(r"/log/game(.*)\.log$", member.name)
            if game and (file := tar.extractfile(member)):
                logs[game[1]] = file.read()
    logs = dict(sorted(logs.items()))
    if hashlib.sha256(b"".join(logs.values())).hexdigest() != SOURCES["hanabi"]["contents"]:
        raise DataUnavailable(f"{archive} is damaged. Delete it, and it is downloaded again.")
    return {game: log.decode() for game, log in logs.items()}


def hanabi() -> tuple[pd.DataFrame, pd.DataFrame]:
    """2,040 games of Hanabi, each between a person and one of three AIs.

    From Eger, Martens and Alfaro Cordoba (2017), yawgmoth/HanabiData (CC BY 4.0). Raises
    `DataUnavailable` if they cannot be had.

    Returns
    -------
    actions : DataFrame
        A `player` for each game and seat. `time` is the turn; `action` is ``hint colour``,
        ``hint rank``, ``play``, ``misplay`` or ``discard``.
    players : DataFrame
        By player: `kind` (``human`` or ``AI``), and what both seats of a game share: the `ai`
        that played, the `person` (numbered), the `game` (numbered) and its `human_moves`.
    """
    logs = _game_logs()
    earlier = {game: old for game in logs for old in re.findall(r"Old GID: (\w+)", logs[game])[:1]}
    actions, players, people = [], [], dict[str, int]()
    for game, (first, log) in enumerate(logs.items(), 1):
        while first in earlier:
            first = earlier[first]
        person = people.setdefault(first, len(people) + 1)
        (ai,) = re.findall(r"Treatment: \('(\w+)'", log)
        moves = re.findall(r"^MOVE: (\d) (\d).*\n?(.*)", log, re.MULTILINE)
        seats = {"0": "AI", "1": "human"}
        for turn, (seat, code, outcome) in enumerate(moves):
            play = "play" if "successfully" in outcome else "misplay"
            action = ["hint colour", "hint rank", play, "discard"][int(code)]
            actions.append((f"game {game:04} {seats[seat]}", float(turn), action))
        kinds = [seats[seat] for seat, _, _ in moves]
        for kind in set(kinds):
            players.append((f"game {game:04} {kind}", kind, ai, person, game, kinds.count("human")))
    header = ["player", "kind", "ai", "person", "game", "human_moves"]
    table = read_actions(pd.DataFrame(actions, columns=["player", "time", "action"]))
    return table, pd.DataFrame(players, columns=header).set_index("player").sort_index()
