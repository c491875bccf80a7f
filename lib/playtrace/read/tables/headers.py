"""Which column of a user's table is which.

A *role* is what a column is to us, such as ``player``. Some columns are only looked at, to see
whether the user must be asked. Their roles end in a colon and their position: ``player:4`` is
named like a player too, ``who:5`` may tell players apart, and ``when:6`` may hold the times.
"""

import re
import tomllib
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, NoReturn

import pandas as pd

from playtrace.read.columns import Columns
from playtrace.read.errors import NeedsUser, NoColumn, ask_columns, some

NAMES = tomllib.loads(Path(__file__).with_name("names.toml").read_text("utf-8"))


class Raw(NamedTuple):
    """The wanted columns of a table, as they were written."""

    cells: pd.DataFrame  # a column for each role, indexed by the row's number in the file
    header: list[str]
    positions: dict[str, int]  # of each role in the header
    delimiter: str = ""  # of a format that is text
    dropped: int = 0  # lines without data

    def name(self, role: str) -> str | int:
        """What `columns` calls a role's column: its name, or its position if two have that name."""
        position = self.positions[role]
        name = self.header[position]
        return name if self.header.count(name) == 1 else position


@lru_cache(4096)
def _words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return re.findall(r"[^\W_]+", spaced.casefold())


def plain(name: str | int | None) -> str:
    """A name in lower case, without spaces or punctuation."""
    return "".join(_words(str(name)))


@lru_cache(4096)
def unit_in(name: str) -> str:
    """The unit of time in a column's name, if any. It is "?" if its length is not known.

    >>> [unit_in(name) for name in ["Time (ms)", "minutesSinceStart", "time (0.1 s)", "ts"]]
    ['ms', 'min', '?', '']
    """
    name = re.split("(?i)since|from|utc|gmt", name)[0]
    if re.search(r"[(\[].*\d", name):
        return "?"
    last_word = "".join(_words(name)[-1:])
    return next((unit for unit, words in NAMES["units"].items() if last_word in words.split()), "")


@lru_cache(4096)
def fits(pattern: str, name: str) -> bool:
    """Whether a name fits as it is, or without a unit such as "(cells)" or "_ms"."""
    spellings = [plain(name), plain(re.sub(r"[(\[].*", "", name))]
    if unit_in(name).endswith("s"):
        spellings.append("".join(_words(name)[:-1]))
    return any(re.fullmatch(pattern, spelling) for spelling in spellings)


def _third_axis(y: str, header: Sequence[str]) -> list[int]:
    """The positions of `y` and what is named like it: ``pos_z``, or JSON's ``pos.2``."""
    as_y = [plain(name.replace(".2", ".1")).replace("z", "y") for name in header]
    return [position for position, name in enumerate(as_y) if name == plain(y)]


class Wanted:
    """The roles to find columns for, and the columns that the user has `chosen`."""

    def __init__(self, required: list[str], optional: list[str], chosen: Columns) -> None:
        self.required = required
        self.optional = optional
        self.roles = required + optional
        self.chosen = chosen
        for role, name in chosen.items():
            if role not in self.roles:
                raise NeedsUser(
                    f"`columns` maps our names ({', '.join(self.roles)}) to the table's, as in "
                    f"{{'player': 'who'}}; {role} is not one of ours."
                )
            if name is None and role in required:
                raise NeedsUser(f"`columns` cannot leave out {role}.")

    def matches(self, role: str, header: Sequence[str]) -> list[int]:
        """The positions of the columns that could have this role, the likeliest first."""
        columns = list(enumerate(header))
        if role in self.chosen:
            if self.chosen[role] is None:
                return []
            chosen = str(self.chosen[role])
            return (
                [position for position, name in columns if name == chosen]
                or [position for position, name in columns if plain(name) == plain(chosen)]
                or [position for position, _ in columns if str(position) == chosen]
            )
        taken = set(map(plain, self.chosen.values()))
        found: list[int] = []
        for pattern in NAMES["columns"][role]:
            for position, name in columns:
                if fits(pattern, name) and plain(name) not in taken and position not in found:
                    found.append(position)
            # A role's own name settles it. But `x` is as often the position as the target.
            if found and pattern == role and role not in ("x", "y"):
                break
        return found

    def count(self, header: Sequence[str]) -> int:
        """How many of the required columns are in `header`."""
        return sum(bool(self.matches(role, header)) for role in self.required)

    def find(self, header: Sequence[str]) -> dict[str, int]:
        """The position of each role that is there, and of the columns that are only looked at."""
        positions: dict[str, int] = {}
        rivals: dict[str, int] = {}
        for role in self.roles:
            found = self.matches(role, header)
            if role == "z" and role not in self.chosen:
                found = _third_axis(header[positions["y"]], header)
            if role in ("date", "z", "event"):  # these may already be the time, y or the player
                found = [position for position in found if position not in positions.values()]
            if found:
                positions[role] = found[0]
                rivals |= {f"{role}:{position}": position for position in found[1:]}
            elif role in self.required or self.chosen.get(role) is not None:
                self._miss(role, header)
        return positions | rivals | self._spare(header, positions)

    def _spare(self, header: Sequence[str], positions: dict[str, int]) -> dict[str, int]:
        """The unused columns that may be the player or the time, where those are in doubt."""
        guessed = set(self.optional).difference(self.chosen)
        spare = {}
        for position, name in enumerate(header):
            if not name or position in positions.values():
                continue
            if "player" in positions:
                is_sure = fits("player|.*id", header[positions["player"]])
                may_be_player = fits(NAMES["like_a_player"], name) and not is_sure
            else:
                may_be_player = not fits(NAMES["not_a_player"], name)
            if "player" in guessed and may_be_player:
                spare[f"who:{position}"] = position
            if "time" in guessed and "time" not in positions:
                spare[f"when:{position}"] = position
        return spare

    def _miss(self, role: str, header: Sequence[str]) -> NoReturn:
        """Say that no column has this role, and suggest some where that is possible."""
        found = {each: self.matches(each, header) for each in self.roles}
        used = set().union(*found.values())
        spare = [name for position, name in enumerate(header) if name and position not in used]
        missing = [each for each in dict.fromkeys([*self.required, role]) if not found[each]]
        # Names like WorldX and WorldY are likelier than the rest.
        likely = [name for name in spare if "".join(_words(name)[-1:]) in missing] or spare

        answers: dict[str, Columns] = {}
        if not used:
            usual = [each for each in NAMES["usual_order"] if each in found]
            places = {each: place for place, each in enumerate(usual[-len(header) :])}
            answers["if there is no header"] = places
        if len(missing) == 1:
            answers |= {f"to use {name!r}": {role: name} for name in likely[:5]}
        elif len(missing) == len(likely):
            answers["if those are right"] = dict(zip(missing, likely, strict=True))
        if missing == ["time"]:
            answers["to keep the rows' order"] = {"time": None}

        shown = some((repr(name[:30]) for name in header), 12)
        problem = f"no column {self.chosen.get(role, role)!r} in the header ({shown})"
        if answers:
            ask_columns(problem, self.chosen, answers, NoColumn)
        raise ValueError(f"{problem}. Name the right one with columns={{{role!r}: ...}}.")
