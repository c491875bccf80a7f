"""Which column of a user's table is which."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from playtrace.read.files import some

#: The names that each column goes by, without case, spaces or punctuation. An earlier group wins.
SYNONYMS = {
    "player": [
        "player",
        "playerid charid characterid avatarid",
        "playername char charname character charactername avatar",
        "user userid uid username account accountid",
        "name",
    ],
    "time": ["time", "timestamp unixtime unixtimestamp epoch datetime", "ts t seconds ms", "date"],
    "date": ["date"],
    "x": ["x", "targetx destx tox", "posx xpos positionx xposition coordx xcoord xcoordinate"],
    "y": ["y", "targety desty toy", "posy ypos positiony yposition coordy ycoord ycoordinate"],
    "map": ["map", "mapname mapid", "zone zoneid zonename"],
    "segment": ["segment"],
    "action": ["action", "actionname actiontype", "event eventname eventtype"],
    "label": ["label", "class kind type"],
}

_UNIT_WORDS = {
    "s": "s sec secs seconds",
    "ms": "ms msec millis milliseconds",
    "us": "us μs usec micros microseconds",
    "ns": "ns nanos nanoseconds",
}


def _words(name: object) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name)).casefold())


def _plain(name: object) -> str:
    return "".join(_words(name))


def unit_in(name: object) -> str | None:
    """The unit of time that a column's name ends in.

    >>> [unit_in(name) for name in ["Time (ms)", "timestampMs", "time_s", "ts"]]
    ['ms', 'ms', 's', None]
    """
    last = "".join(_words(name)[-1:])
    return next((unit for unit, words in _UNIT_WORDS.items() if last in words.split()), None)


@dataclass(frozen=True)
class Wanted:
    """The columns to look for. `chosen` holds the user's own names; None leaves a column out."""

    required: Sequence[str]
    optional: Sequence[str] = ()
    chosen: Mapping[str, str | None] = field(default_factory=dict)

    def __post_init__(self) -> None:
        roles = [*self.required, *self.optional]
        if unknown := [role for role in self.chosen if role not in roles]:
            raise ValueError(
                f"`columns` maps our names ({', '.join(roles)}) to the table's, as in "
                f"{{'player': 'who'}}; {some(unknown)} is not one of ours."
            )

    def matches(self, role: str, names: Sequence[str]) -> list[int]:
        """The positions of the names that fit `role` best."""
        if role in self.chosen:
            own = self.chosen[role]
            exact = [i for i, name in enumerate(names) if name == own]
            loose = [i for i, name in enumerate(names) if _plain(name) == _plain(own)]
            return [] if own is None else exact or loose
        taken = {_plain(name) for name in self.chosen.values() if name is not None}
        spellings = [  # as it is, without "(cells)" or the like, and without "_ms" or the like
            {_plain(name), _plain(re.sub(r"[(\[].*", "", name))}
            | ({"".join(_words(name)[:-1])} if unit_in(name) else set())
            for name in names
        ]
        for group in SYNONYMS[role]:
            fitting = set(group.split()) - taken
            if found := [i for i, forms in enumerate(spellings) if forms & fitting]:
                return found
        return []

    def count(self, names: Sequence[str]) -> int:
        """How many of the required columns are among `names`."""
        return sum(bool(self.matches(role, names)) for role in self.required)

    def find(self, names: Sequence[str]) -> dict[str, int]:
        """The position of each wanted column that is there."""
        positions = {}
        for role in [*self.required, *self.optional]:
            found = self.matches(role, names)
            remedy = f"Name the right one with columns={{{role!r}: ...}}."
            if len(found) > 1:
                rivals = some(repr(names[i]) for i in found)
                raise ValueError(f"columns {rivals} could each be the {role}. {remedy}")
            if found:
                positions[role] = found[0]
            elif role in self.required or self.chosen.get(role):
                shown = some((repr(name[:30]) for name in names), 12)
                sought = self.chosen.get(role) or role
                raise ValueError(f"no column {sought!r} in the header ({shown}). {remedy}")
        return positions
