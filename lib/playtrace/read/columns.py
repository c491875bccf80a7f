"""Which column of a user's table is which."""

import re
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from playtrace.read.files import some

Columns = Mapping[str, str | int | None]

#: The names that each column goes by, without case, spaces or punctuation. An earlier group wins.
SYNONYMS = {
    "player": [
        "player",
        "playerid charid characterid avatarid",
        "playername char charname character charactername avatar",
        "user userid uid username account accountid",
        "name",
    ],
    "time": [
        "time",
        "timestamp unixtime unixtimestamp epoch datetime",
        "ts t seconds ms",
        "timemin timemins timeminutes minutes timeh timehrs timehours timedays timeticks",
        "date",
        "eventtimestamp eventtime",
    ],
    "date": ["date"],
    "x": ["x", "targetx destx tox", "posx xpos positionx xposition coordx xcoord xcoordinate"],
    "y": ["y", "targety desty toy", "posy ypos positiony yposition coordy ycoord ycoordinate"],
    "z": [],  # whichever is named like y
    "map": ["map", "mapname mapid", "zone zoneid zonename"],
    "segment": ["segment"],
    "action": ["action", "actionname actiontype", "event eventname eventtype"],
    "label": ["label", "class kind type", "isbot"],
}

_UNIT_WORDS = {
    "s": "s sec secs seconds",
    "ms": "ms msec millis milliseconds",
    "us": "us μs usec micros microseconds",
    "ns": "ns nanos nanoseconds",
    "min": "min mins minute minutes",
    "h": "h hr hrs hour hours",
    "d": "d days",
    "?": "tick ticks frame frames cs ds centiseconds tenths m",
}


@lru_cache(4096)
def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def _plain(name: object) -> str:
    return "".join(_words(str(name)))


@lru_cache(4096)
def unit_in(name: str) -> str | None:
    """The unit of time in a column's name, or "?" for one whose length is not known.

    >>> [unit_in(name) for name in ["Time (ms)", "minutesSinceStart", "time (0.1 s)", "ts"]]
    ['ms', 'min', '?', None]
    """
    name = re.split("(?i)since|from|utc|gmt", name)[0]
    last = "tenths" if re.search(r"[(\[].*\d", name) else "".join(_words(name)[-1:])
    return next((unit for unit, words in _UNIT_WORDS.items() if last in words.split()), None)


def as_mapping(columns: Columns | str | None) -> Columns:
    """The `columns` option, which may be written as on the command line.

    >>> as_mapping("player=who, x=2, time=none, map=")
    {'player': 'who', 'x': '2', 'time': None, 'map': None}
    """
    if not isinstance(columns, str):
        return columns or {}
    pairs = [[side.strip() for side in pair.split("=", 1)] for pair in columns.split(",")]
    if any(len(pair) < 2 for pair in pairs):
        raise ValueError(f"columns must be like 'player=who,x=east', not {columns!r}.")
    return {ours: None if own.lower() in ("", "none") else own for ours, own in pairs}


@dataclass(frozen=True)
class Wanted:
    """The columns to look for. `chosen` holds the user's names or positions, or None for none."""

    required: Sequence[str]
    optional: Sequence[str] = ()
    chosen: Columns = field(default_factory=dict)

    def __post_init__(self) -> None:
        roles = [*self.required, *self.optional]
        if unknown := [role for role in self.chosen if role not in roles]:
            raise ValueError(
                f"`columns` maps our names ({', '.join(roles)}) to the table's, as in "
                f"{{'player': 'who'}}; {some(unknown)} is not one of ours."
            )
        if needed := [role for role in self.required if self.chosen.get(role, role) is None]:
            raise ValueError(f"`columns` cannot leave out {some(needed)}.")

    def matches(self, role: str, names: Sequence[str]) -> list[int]:
        """The positions of the names that fit `role` best."""
        if role in self.chosen:
            if (own := self.chosen[role]) is None:
                return []
            exact = [i for i, name in enumerate(names) if name == str(own)]
            loose = [i for i, name in enumerate(names) if _plain(name) == _plain(own)]
            return exact or loose or [i for i in range(len(names)) if str(i) == str(own)]
        taken = {_plain(name) for name in self.chosen.values() if name is not None}
        spellings = [  # as it is, without "(cells)" or the like, and without "_ms" or the like
            {_plain(name), _plain(re.sub(r"[(\[].*", "", name))}
            | ({"".join(_words(name)[:-1])} if str(unit_in(name))[-1] == "s" else set())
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

    def find(self, names: Sequence[str], nested: Container[str] = ()) -> dict[str, int]:
        """The position of each wanted column that is there. `nested` ones must be chosen."""
        seen = [n if n not in nested or n in self.chosen.values() else "" for n in names]
        positions: dict[str, int] = {}
        for role in [*self.required, *self.optional]:
            found = self.matches(role, seen)
            if role == "z" and role not in self.chosen:
                y = _plain(names[positions["y"]])
                like_y = {y[:i] + "z" + y[i + 1 :] for i in range(len(y)) if y[i] == "y"}
                found = [i for i, name in enumerate(names) if _plain(name) in like_y][:1]
            if len(found) > 1:
                rivals = some(repr(names[i]) for i in found)
                remedy = f"Name the right one with columns={{{role!r}: ...}}."
                raise ValueError(f"columns {rivals} could each be the {role}. {remedy}")
            if found and not (role in ("date", "z") and found[0] in positions.values()):
                positions[role] = found[0]
            elif self.chosen.get(role, role if role in self.required else None) is not None:
                shown = some((repr(name[:30]) for name in names), 12)
                sought, remedy = self.chosen.get(role, role), self._remedy(role, seen, names)
                raise ValueError(f"no column {sought!r} in the header ({shown}). {remedy}")
        return positions

    def _remedy(self, role: str, seen: Sequence[str], names: Sequence[str]) -> str:
        roles = [r for r in SYNONYMS if r in ("player", "time") or r in self.required]
        roles = [r for r in roles if r in (*self.required, *self.optional)]
        missing = [r for r in roles if not self.matches(r, seen)]
        guess = {r: n for r in missing for n in names[::-1] if _words(n)[-1:] == [r]}
        if role in guess:
            return f"Name the right ones, as in columns={ {**self.chosen, **guess} }."
        remedy = f"Name the right one with columns={{{role!r}: ...}}"
        if missing == roles:
            places = {r: i for i, r in enumerate(roles[-len(names) :])}
            return f"{remedy}. If there is no header, give positions from 0: columns={places}."
        untimed = ", or keep the rows' order with columns={'time': None}."
        return remedy + (untimed if role == "time" else ".")
