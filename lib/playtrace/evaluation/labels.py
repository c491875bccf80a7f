"""Match labels to players: the one rule behind every ``fit``, ``score`` and leave-one-out.

Labels and groups go by id. A list or an array has no ids, so it goes by position, and only beside
a table that has a row for each player.
"""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from playtrace.support.aliases import Label, Labels

#: Names of classes that leave no doubt, in any case and with or without a plural's s.
_BOTS = ("bot", "robot", "botter", "cheat", "cheater", "hacker", "script", "macro", "ai")
_HUMANS = ("human", "person", "people", "legit", "legitimate", "honest", "fair", "innocent")
_YES = ("true", "1", "1.0", "yes")
_NO = ("false", "0", "0.0", "no")


def players_of(samples: Collection | pd.DataFrame) -> pd.Index:
    """The ids of a table's or a mapping's players; row numbers for an array or a list."""
    if isinstance(samples, pd.DataFrame | pd.Series):
        return samples.index
    if isinstance(samples, Mapping):
        return pd.Index(list(samples))
    return pd.RangeIndex(samples.shape[0] if hasattr(samples, "shape") else len(samples))


def as_text(ids: Iterable) -> pd.Index:
    """Ids in the one form in which they are compared: 7, 7.0 and "7" are all "7"."""
    return pd.Index([str(int(i) if isinstance(i, float) and i.is_integer() else i) for i in ids])


def _only_numbers_rows(index: pd.Index) -> bool:
    """Whether this is the index that pandas gives to a table without one: 0, 1, 2 and no name."""
    return index.name is None and index.equals(pd.RangeIndex(len(index)))


def one_column(values: Labels, what: str = "label") -> Labels:
    """A data frame's only column, by its ``player`` if it has one; anything else as it is."""
    if not isinstance(values, pd.DataFrame):
        return values
    table = values.set_index("player") if "player" in values and values.shape[1] > 1 else values
    if table.shape[1] != 1:
        raise ValueError(f"Pass one column of {what}s, not all of {table.columns.tolist()}.")
    return table.iloc[:, 0]


def per_player(values: Labels, players: pd.Index, what: str = "label") -> np.ndarray:
    """One of `values` for each row of a table, whose index is `players`.

    A list or an array goes by position, and so does a Series if the table has no ids. Anything
    else goes `by_id`.

    >>> per_player({10: "bot", 2: "human"}, pd.Index(["2", "10"])).tolist()
    ['human', 'bot']
    """
    values = one_column(values, what)
    if isinstance(values, Mapping):
        return by_id(values, players, what)
    if isinstance(values, pd.Series):
        if not (values.index.equals(players) or _only_numbers_rows(players)):
            return by_id(values, players, what)
    elif np.shape(values)[1:] == (1,):
        values = np.ravel(values)
    if np.shape(values) != (len(players),):
        raise ValueError(
            f"Need one {what} each for {len(players)} players, got {np.shape(values)}."
        )
    return _without_blanks(values, players, what)


def by_id(values: Labels, players: pd.Index, what: str = "label") -> np.ndarray:
    """One of `values` for each of `players`, from a Series, a data frame or a dictionary.

    7, 7.0 and "7" are one id. `values` may hold further players, but one that it lacks is an error.
    """
    values = one_column(values, what)
    remedy = (
        f"Give each {what} its player's id: pt.read_labels(file), or "
        f"table.set_index('player')['{what}'], or dict(zip(ids, {what}s))."
    )
    if isinstance(values, Mapping):
        values = pd.Series(values)
    elif not isinstance(values, pd.Series) or _only_numbers_rows(values.index):
        raise ValueError(f"The {what}s have no ids, so they could be in any order. {remedy}")
    pairs = pd.DataFrame({"id": as_text(values.index), "value": values.array}).drop_duplicates()
    twice = pairs.id[pairs.id.duplicated()]
    if len(twice):
        raise ValueError(f"Player {twice.iloc[0]!r} has more than one {what}.")
    rows = pd.Index(pairs.id).get_indexer(as_text(players))
    if (rows < 0).any():
        raise ValueError(
            f"Player {players[rows.argmin()]!r} has no {what}: those given are for ids like "
            f"{pairs.id[:3].tolist()}. Add it, or drop the player. {remedy}"
        )
    return _without_blanks(pairs.value.iloc[rows], players, what)


def _without_blanks(values: Labels, players: pd.Index, what: str) -> np.ndarray:
    """`values` as an array of text, numbers or flags. A blank among them is an error."""
    plain = np.asarray(values, object)
    blank = np.where(pd.isna(plain), "", plain) == ""
    if blank.any():
        raise ValueError(f"Player {players[blank.argmax()]!r} has no {what}. Add it or drop them.")
    has_text = any(isinstance(value, str) for value in plain)
    return plain if has_text else np.array(plain.tolist())


def _side(name: Label) -> int:
    """1 for a name that plainly means a bot, -1 for a human, and 0 for any other."""
    word = str(name).strip().lower().removesuffix("s")
    return (word in _BOTS) - (word in _HUMANS)


def plain_bot(classes: Sequence[Label] | np.ndarray, flag: Label = None) -> Label:
    """Which of two classes is the bots', if their names say so, or that of their `flag`; or None.

    >>> plain_bot(["cheater", "legit"]), plain_bot([False, True], "is_human"), plain_bot([0, 1])
    ('cheater', False, None)
    """
    answers = [str(name).strip().lower() for name in classes]
    sides = [_side(name) for name in classes]
    if set(answers).issubset(_YES + _NO):
        asked = _side(re.sub(r"(?i)^is[\W_]*", "", str(flag)))
        sides = [asked if answer in _YES else -asked for answer in answers]
    return None if sides[0] == sides[1] else classes[int(sides[1] > sides[0])]
