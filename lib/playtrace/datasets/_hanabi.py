"""People and three AIs playing the card game Hanabi."""

import re

import pandas as pd

from playtrace.datasets._download import fetch, game_logs
from playtrace.read import read_actions
from playtrace.support.aliases import Actions

_MOVE = r"(?m)^MOVE: (\d) (\d).*\n?(.*)"  # the seat, the action, and the next line: its outcome
_SEATS = {"0": "AI", "1": "human"}
_ACTIONS = {"0": "hint colour", "1": "hint rank", "2": "play", "3": "discard"}


def hanabi() -> tuple[Actions, pd.DataFrame]:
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
    (archive,) = fetch("hanabi").values()
    logs = {name: log.decode() for name, log in game_logs(archive).items()}
    # A person who plays again starts a log that names the game before.
    earlier = {name: old for name in logs for old in re.findall(r"Old GID: (\w+)", logs[name])[:1]}
    people: dict[str, int] = {}
    actions = []
    players = {}
    for game, (name, log) in enumerate(logs.items(), 1):
        first_game = name
        while first_game in earlier:
            first_game = earlier[first_game]
        person = people.setdefault(first_game, len(people) + 1)
        (ai,) = re.findall(r"Treatment: \('(\w+)'", log)
        human_moves = len(re.findall("(?m)^MOVE: 1", log))
        for turn, (seat, code, outcome) in enumerate(re.findall(_MOVE, log)):
            kind = _SEATS[seat]
            player = f"game {game:04} {kind}"
            failed = code == "2" and "successfully" not in outcome
            actions.append((player, turn, "misplay" if failed else _ACTIONS[code]))
            players[player] = (player, kind, ai, person, game, human_moves)
    table = read_actions(pd.DataFrame(actions, columns=["player", "time", "action"]))
    header = ["player", "kind", "ai", "person", "game", "human_moves"]
    return table, pd.DataFrame(players.values(), columns=header).set_index("player").sort_index()
