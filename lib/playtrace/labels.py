"""Match labels to players: the one rule behind every ``fit``, ``score`` and leave-one-out."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

#: Names of classes that leave no doubt, in any case and with or without a plural's s.
_BOTS = {"bot", "robot", "botter", "cheat", "cheater", "hacker", "script", "macro", "ai"}
_HUMANS = {"human", "person", "people", "legit", "legitimate", "honest", "fair", "innocent"}
_YES = {"true", "1", "1.0", "yes"}
_NO = {"false", "0", "0.0", "no"}


def players_of(samples: Any) -> pd.Index:
    """The ids of a table's or a mapping's players; row numbers for an array or a list."""
    if isinstance(samples, pd.DataFrame | pd.Series):
        return samples.index
    if isinstance(samples, Mapping):
        return pd.Index(list(samples))
    return pd.RangeIndex(samples.shape[0] if hasattr(samples, "shape") else len(samples))


def per_player(values: Any, players: pd.Index, what: str = "label") -> np.ndarray:
    """One of `values` for each of `players`, in their order.

    A Series, a one-column data frame or a dictionary goes by id, where 7, 7.0 and "7" are one
    player. It may hold further players, but one that it lacks is an error. A list or an array goes
    by position, and so does a Series whose index only numbers its rows. Where our sorting has put
    "10" before "2", only an array may: that is how scikit-learn hands a fold's labels on.

    >>> per_player({10: "bot", 2: "human"}, pd.Index(["2", "10"])).tolist()
    ['human', 'bot']
    """
    if isinstance(values, pd.DataFrame):
        table = values.set_index("player") if "player" in values and values.shape[1] > 1 else values
        if table.shape[1] != 1:
            raise ValueError(f"Pass one column of {what}s, not all of {table.columns.tolist()}.")
        values = table.iloc[:, 0]
    if isinstance(values, Mapping):
        values = _by_id(pd.Series(values), players, what)
    elif isinstance(values, pd.Series) and not values.index.equals(players):
        values = _aligned(values, players, what)
    elif isinstance(values, list | tuple):
        values = _by_position(values, players, what)
    elif isinstance(values, np.ndarray) and values.shape[1:] == (1,):
        values = values[:, 0]
    if np.shape(values) != (len(players),):
        raise ValueError(
            f"Need one {what} each for {len(players)} players, got {np.shape(values)}."
        )
    plain = np.asarray(values, object)
    if (blank := np.where(pd.isna(plain), "", plain) == "").any():
        raise ValueError(f"Player {players[blank.argmax()]!r} has no {what}. Add it or drop them.")
    return plain if any(isinstance(value, str) for value in plain) else np.array(plain.tolist())


def as_text(ids: Any) -> pd.Index:
    """Ids in the one form in which they are compared: 7, 7.0 and "7" are all "7"."""
    return pd.Index([str(int(i) if isinstance(i, float) and i.is_integer() else i) for i in ids])


def _by_position(values: Any, players: pd.Index, what: str) -> Any:
    """`values` as they are, unless their order may be 1, 2, 10 where the players' is 1, 10, 2."""
    if players.name == "player" and players.is_monotonic_increasing and len(values) == len(players):
        padded = [re.sub(r"\d+", lambda number: number[0].zfill(30), str(i)) for i in players]
        listed, order = np.asarray(values, object), np.argsort(padded)
        if listed.tolist() != listed[order].tolist():
            raise out_of_order(what, players)
    return values


def out_of_order(what: str, players: pd.Index) -> ValueError:
    """The refusal of labels that could be in either of two orders."""
    return ValueError(
        f"The {what}s have no ids, and the players are sorted as text, like {list(players[:3])}, "
        f"which may not be their order. Give each {what} its id, as in dict(zip(ids, {what}s))."
    )


def _by_id(values: pd.Series, players: pd.Index, what: str) -> pd.Series:
    pairs = pd.DataFrame({"id": as_text(values.index), what: values.array}).drop_duplicates()
    if (twice := pairs.id[pairs.id.duplicated()]).size:
        raise ValueError(f"Player {twice.iloc[0]!r} has more than one {what}.")
    rows = pd.Index(pairs.id).get_indexer(as_text(players))
    if (rows < 0).any():
        raise ValueError(
            f"Player {players[rows.argmin()]!r} has no {what}: those given are for ids like "
            f"{pairs.id[:3].tolist()}. Add it, or drop the player."
        )
    return pairs[what].iloc[rows]


def _aligned(values: pd.Series, players: pd.Index, what: str) -> pd.Series:
    """Row numbers are an unnamed index of integers: 0, 1, 2, or what a fold has left of them."""

    def row_numbers(index: pd.Index, other: pd.Index) -> bool:
        if index.name is not None or index.dtype.kind not in "iu":
            return False
        return index.equals(pd.RangeIndex(len(index))) or not any(map(str.isdigit, as_text(other)))

    if row_numbers(players, values.index):
        return values
    could_be_ids = as_text(players).isin(as_text(values.index)).all()
    if not row_numbers(values.index, players):
        return _by_id(values, players, what)
    if not could_be_ids:
        return _by_position(values, players, what)
    by_id = _by_id(values, players, what)
    same_count = players.dtype.kind not in "iu" and len(values) == len(players)
    if same_count and by_id.tolist() != values.tolist():
        raise ValueError(
            f"The {what}s are numbered from 0, and so are the players, in another order. If the "
            "numbers are ids, pass .rename_axis('player'); if positions, pass .to_numpy()."
        )
    return by_id


def _side(name: Any) -> int:
    """1 for a name that plainly means a bot, -1 for a human, and 0 for any other."""
    word = str(name).strip().lower().removesuffix("s")
    return (word in _BOTS) - (word in _HUMANS)


def plain_bot(classes: Any, flag: Any = None) -> Any:
    """Which of two classes is the bots', if their names say so, or that of their `flag`; or None.

    >>> plain_bot(["cheater", "legit"]), plain_bot([False, True], "is_human"), plain_bot([0, 1])
    ('cheater', False, None)
    """
    answers = [str(name).strip().lower() for name in classes]
    sides = [_side(name) for name in classes]
    if set(answers) <= _YES | _NO:
        asked = _side(re.sub(r"(?i)^is[\W_]*", "", str(flag)))
        sides = [asked if answer in _YES else -asked for answer in answers]
    return None if sides[0] == sides[1] else classes[int(sides[1] > sides[0])]
