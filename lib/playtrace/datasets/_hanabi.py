"""People and three AIs playing the card game Hanabi."""

import re
from collections import Counter

import pandas as pd

from playtrace.datasets._download import fetch, game_logs
from playtrace.read import read_actions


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
    (archive,) = fetch("hanabi").values()
    logs = {game: log.decode() for game, log in game_logs(archive).items()}
    earlier = {
        game: link[1] for game, log in logs.items() if (link := re.search(r"Old GID: (\w+)", log))
    }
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
        turns = Counter(seats[seat] for seat, _, _ in moves)
        players += [
            (f"game {game:04} {kind}", kind, ai, person, game, turns["human"]) for kind in turns
        ]
    header = ["player", "kind", "ai", "person", "game", "human_moves"]
    return (
        read_actions(pd.DataFrame(actions, columns=["player", "time", "action"])),
        pd.DataFrame(players, columns=header).set_index("player").sort_index(),
    )
