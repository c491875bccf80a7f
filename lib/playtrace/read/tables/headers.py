"""Which column of a user's table is which."""

import re
import tomllib
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from playtrace.read.columns import Columns
from playtrace.read.errors import NeedsUser, some

_NAMES = tomllib.loads(Path(__file__).with_name("names.toml").read_text("utf-8"))
SYNONYMS = _NAMES["columns"]
SPARE = "spare"  # begins the role of a column that is only looked at, in place of a missing one


@lru_cache(4096)
def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def _plain(name: object) -> str:
    return "".join(_words(str(name)))


def named_like(role: str, name: str) -> bool:
    """Whether a name that is none of the `SYNONYMS` still suggests the player or the time."""
    return bool(re.fullmatch(_NAMES[f"like_a_{role}"], _plain(name)))


@lru_cache(4096)
def unit_in(name: str) -> str | None:
    """The unit of time in a column's name, or "?" for one whose length is not known.

    >>> [unit_in(name) for name in ["Time (ms)", "minutesSinceStart", "time (0.1 s)", "ts"]]
    ['ms', 'min', '?', None]
    """
    name = re.split("(?i)since|from|utc|gmt", name)[0]
    last = "tenths" if re.search(r"[(\[].*\d", name) else "".join(_words(name)[-1:])
    return next((unit for unit, words in _NAMES["units"].items() if last in words.split()), None)


@dataclass(frozen=True)
class Wanted:
    """The columns to look for. `chosen` holds the user's names or positions, or None for none."""

    required: Sequence[str]
    optional: Sequence[str] = ()
    chosen: Columns = field(default_factory=dict)

    def __post_init__(self) -> None:
        roles = [*self.required, *self.optional]
        if unknown := [role for role in self.chosen if role not in roles]:
            raise NeedsUser(
                f"`columns` maps our names ({', '.join(roles)}) to the table's, as in "
                f"{{'player': 'who'}}; {some(unknown)} is not one of ours."
            )
        if needed := [role for role in self.required if self.chosen.get(role, role) is None]:
            raise NeedsUser(f"`columns` cannot leave out {some(needed)}.")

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
        """The position of each wanted column that is there. `nested` ones must be chosen.

        If the player or the time is neither there nor left out, the `SPARE` columns come too.
        """
        seen = [n if n not in nested or n in self.chosen.values() else "" for n in names]
        positions: dict[str, int] = {}
        for role in [*self.required, *self.optional]:
            found = self.matches(role, seen)
            if role == "z" and role not in self.chosen:
                y = _plain(names[positions["y"]])
                like_y = {y[:i] + "z" + y[i + 1 :] for i in range(len(y)) if y[i] == "y"}
                if names[positions["y"]].endswith(".1"):  # the second of a list in JSON
                    like_y = {y[:-1] + "2"}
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
        if {"player", "time"} & {*self.optional} - {*positions, *self.chosen}:
            spare = [i for i, name in enumerate(names) if name and i not in positions.values()]
            positions |= {f"{SPARE} {i}": i for i in spare[:30]}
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
