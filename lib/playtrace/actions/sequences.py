"""From an actions table to one sequence per player, and from names to the codes models use."""

import warnings
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

#: The paper's nine actions, in Table 1's order, each with its letter.
LETTERS = {
    "walk": "w",
    "attack": "a",
    "chat": "c",
    "pickuppotion": "p",
    "pickupfood": "f",
    "pickupkey": "k",
    "enterworld": "e",
    "leaveworld": "l",
    "removed": "r",
}
ACTIONS = tuple(LETTERS)

Sequences: TypeAlias = pd.Series | Iterable[Sequence[Hashable]]


class UnseenActionWarning(UserWarning):
    """Actions that no training player used were given no weight."""


def action_sequences(actions: pd.DataFrame) -> pd.Series:
    """Each player's actions in order of time.

    Parameters
    ----------
    actions
        A table with the columns ``player``, ``time`` (numbers or dates) and ``action``. Its rows
        may be in any order; rows with equal times keep theirs.

    Returns
    -------
    pandas.Series
        A tuple of action names per player, sorted by player.

    Examples
    --------
    >>> log = pd.DataFrame({"player": "ann", "time": [10, 2], "action": ["chat", "walk"]})
    >>> action_sequences(log)["ann"]
    ('walk', 'chat')
    """
    for column in ("player", "time", "action"):
        if column not in actions:
            raise ValueError(f"The actions table has no column {column!r}: use read_actions.")
        if (blank := actions[column].isna()).any():
            raise ValueError(f"Row {blank.idxmax()} of the actions table has no {column}.")
    if actions.empty:
        raise ValueError("The actions table has no rows.")
    if actions["time"].dtype.kind not in "iufmM":
        raise ValueError("The column 'time' must hold numbers or dates: text puts 10 before 2.")
    actions = actions.sort_values("time", kind="stable")
    player, players = pd.factorize(actions["player"], sort=True)
    code, names = pd.factorize(actions["action"])
    ordered = np.asarray(names, dtype=object)[code[np.argsort(player, kind="stable")]]
    parts = np.split(ordered, np.cumsum(np.bincount(player))[:-1])
    index = pd.Index(np.asarray(players), name="player")
    return pd.Series([tuple(part) for part in parts], index=index, name="actions")


def spell(sequence: Iterable[str]) -> str:
    """A sequence of the paper's actions in Table 1's letters.

    >>> spell(["walk", "walk", "attack"])
    'wwa'
    """
    return "".join(LETTERS[action] for action in sequence)


def from_letters(letters: str) -> tuple[str, ...]:
    """The actions that Table 1's `letters` stand for; the reverse of `spell`."""
    action_of = {letter: action for action, letter in LETTERS.items()}
    return tuple(action_of[letter] for letter in letters)


def as_series(sequences: Sequences) -> pd.Series:
    """`sequences` as a Series with a non-empty sequence in every row."""
    if isinstance(sequences, pd.DataFrame):
        raise ValueError("Got a table, not a sequence per player: call action_sequences on it.")
    if not isinstance(sequences, pd.Series):
        sequences = pd.Series(sequences if isinstance(sequences, dict) else list(sequences))
    if sequences.empty:
        raise ValueError("There are no sequences.")
    for player, sequence in sequences.items():
        if isinstance(sequence, str) or not hasattr(sequence, "__len__") or not len(sequence):
            raise ValueError(
                f"Player {player!r} has {sequence!r:.40}, not a list of one or more actions."
            )
    return sequences


def per_player(values: Any, sequences: pd.Series, what: str = "label") -> np.ndarray:
    """One value per sequence: matched by player if both name their players, else by position."""
    if isinstance(values, dict):
        values = pd.Series(values).reindex(sequences.index)
    if isinstance(values, pd.Series) and not values.index.equals(sequences.index):
        named = "iu" if values.index.name is None or sequences.index.name is None else ""
        if values.index.dtype.kind not in named and sequences.index.dtype.kind not in named:
            if not values.index.is_unique:
                twice = values.index[values.index.duplicated()][0]
                raise ValueError(f"Player {twice!r} has more than one {what}.")
            values = values.reindex(sequences.index)
    if np.shape(values) != (len(sequences),):
        raise ValueError(f"Need one {what} each for {len(sequences)}, got {np.shape(values)}.")
    values = pd.Series(values).to_numpy()
    if (blank := pd.isna(values)).any():
        raise ValueError(f"Player {sequences.index[blank.argmax()]!r} has no {what}.")
    return values


@dataclass(frozen=True)
class Coded:
    """Sequences end to end as positions in `alphabet`; one past its end is an unseen action."""

    codes: np.ndarray
    lengths: np.ndarray
    alphabet: pd.Index

    @property
    def owners(self) -> np.ndarray:
        """The number of the sequence that each code belongs to."""
        return np.repeat(np.arange(len(self.lengths)), self.lengths)

    @property
    def bounds(self) -> np.ndarray:
        """Sequence ``i`` is ``codes[bounds[i]:bounds[i + 1]]``."""
        return np.append(0, np.cumsum(self.lengths))

    def select(self, keep: np.ndarray) -> "Coded":
        """The sequences where the mask `keep` is true."""
        return Coded(self.codes[np.repeat(keep, self.lengths)], self.lengths[keep], self.alphabet)

    def counts(self) -> np.ndarray:
        """How often each player (row) did each action of the alphabet (column)."""
        shape = len(self.lengths), len(self.alphabet) + 1
        cells = np.bincount(self.owners * shape[1] + self.codes, minlength=shape[0] * shape[1])
        return cells.reshape(shape)[:, :-1]


def encode(sequences: pd.Series, alphabet: Any = None, *, declared: bool = False) -> Coded:
    """Code `sequences` in `alphabet`, by default their own actions in sorted order.

    An action outside the alphabet is an error if that was `declared`, and otherwise a warning.
    """
    lengths = np.fromiter(map(len, sequences), np.int64, len(sequences))
    flat = np.fromiter(chain.from_iterable(sequences), object, lengths.sum())
    codes, used = pd.factorize(flat, sort=alphabet is None)
    alphabet = pd.Index(list(used if alphabet is None else alphabet), name="action")
    if not alphabet.is_unique:
        raise ValueError(f"The alphabet has {alphabet[alphabet.duplicated()][0]!r} twice.")
    blank = codes < 0
    codes = np.append(alphabet.get_indexer(list(used)), -1).astype(np.int32)[codes]
    if (outside := codes < 0).any():
        first = (blank if blank.any() else outside).argmax()
        player = sequences.index[np.searchsorted(np.cumsum(lengths), first, side="right")]
        if declared or blank.any():
            raise ValueError(
                f"Player {player!r} has the action {flat[first]!r}, which is not one of "
                f"{alphabet.tolist()}. Rename or remove it, or give the model another alphabet."
            )
        message = f"Actions unseen in training, like {flat[first]!r}, given no weight: "
        warnings.warn(f"{message}{outside.sum():,}.", UnseenActionWarning, stacklevel=3)
        codes[outside] = len(alphabet)
    return Coded(codes, lengths, alphabet)


def action_counts(sequences: Sequences, alphabet: Any = None) -> pd.DataFrame:
    """How often each player (row) did each action (column)."""
    sequences = as_series(sequences)
    coded = encode(sequences, alphabet, declared=True)
    return pd.DataFrame(coded.counts(), sequences.index, coded.alphabet)


def shuffle_actions(sequences: Sequences, seed: int = 0) -> pd.Series:
    """Each player's actions in a random order: the same frequencies, with the order destroyed."""
    rng = np.random.default_rng(seed)
    return as_series(sequences).map(lambda s: tuple(rng.permutation(np.fromiter(s, object))))
