"""Match labels to players: the one rule behind every ``fit``, ``score`` and leave-one-out."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd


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
    by position, and so does a Series whose index only numbers its rows.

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


def _text(ids: pd.Index) -> pd.Index:
    return pd.Index([str(int(i) if isinstance(i, float) and i.is_integer() else i) for i in ids])


def _by_id(values: pd.Series, players: pd.Index, what: str) -> pd.Series:
    pairs = pd.DataFrame({"id": _text(values.index), what: values.array}).drop_duplicates()
    if (twice := pairs.id[pairs.id.duplicated()]).size:
        raise ValueError(f"Player {twice.iloc[0]!r} has more than one {what}.")
    rows = pd.Index(pairs.id).get_indexer(_text(players))
    if (rows < 0).any():
        raise ValueError(
            f"Player {players[rows.argmin()]!r} has no {what}: those given are for ids like "
            f"{pairs.id[:3].tolist()}. Add it or drop them; to go by position, pass a list."
        )
    return pairs[what].iloc[rows]


def _aligned(values: pd.Series, players: pd.Index, what: str) -> pd.Series:
    """Row numbers are an unnamed index of integers: 0, 1, 2, or what a fold has left of them."""

    def row_numbers(index: pd.Index, other: pd.Index) -> bool:
        if index.name is not None or index.dtype.kind not in "iu":
            return False
        return index.equals(pd.RangeIndex(len(index))) or not any(map(str.isdigit, _text(other)))

    if row_numbers(players, values.index):
        return values
    could_be_ids = _text(players).isin(_text(values.index)).all()
    if not row_numbers(values.index, players):
        return _by_id(values, players, what)
    if not could_be_ids:
        return values
    by_id = _by_id(values, players, what)
    same_count = players.dtype.kind not in "iu" and len(values) == len(players)
    if same_count and by_id.tolist() != values.tolist():
        raise ValueError(
            f"The {what}s are numbered from 0, and so are the players, in another order. If the "
            "numbers are ids, pass .rename_axis('player'); if they are positions, pass a list."
        )
    return by_id
