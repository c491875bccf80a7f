"""From an actions table to one sequence per player, and from names to the codes models use."""

import warnings
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain
from typing import Any, Self, SupportsIndex, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from playtrace.support.aliases import Actions

#: The paper's nine actions, in Table 1's order, and their letters.
ACTIONS = (
    "walk",
    "attack",
    "chat",
    "pickuppotion",
    "pickupfood",
    "pickupkey",
    "enterworld",
    "leaveworld",
    "removed",
)
LETTERS = "wacpfkelr"
#: The most cells in a table of players by actions: 400 MB.
MAX_CELLS = 50_000_000

NOT_IN_ALPHABET = "That is not in the alphabet. Add it there, or rename it in the log."

#: These have a length, but are not actions in order.
_NO_ORDER = (str, set, dict)

#: One player's actions, in order.
Played: TypeAlias = Sequence[Hashable] | np.ndarray
#: The actions of each player: by id, or in a list.
Sequences: TypeAlias = pd.Series | Iterable[Played]
#: The kinds of action.
Alphabet: TypeAlias = Collection[Hashable]


class UnseenActionWarning(UserWarning):
    """Actions that no training player used were given no weight."""


class Sessions(tuple):
    """A tuple of actions with breaks in it: `segments` numbers each action's session.

    Slices keep their breaks. No model learns or scores a transition across one.

    >>> Sessions(["loot", "logout", "login"], [0, 0, 1])[1:].segments.tolist()
    [0, 1]
    """

    segments: np.ndarray

    def __new__(cls, actions: Iterable[Hashable], segments: ArrayLike = ()) -> Self:
        self = super().__new__(cls, actions)
        self.segments = np.asarray(segments)  # pickle gives none here, and sets them afterwards
        return self

    def __getitem__(self, key: SupportsIndex | slice) -> Any:
        found = super().__getitem__(key)
        return Sessions(found, self.segments[key]) if isinstance(key, slice) else found


def action_sequences(actions: Actions) -> pd.Series:
    """Each player's actions in order of time.

    Parameters
    ----------
    actions
        A table with the columns ``player``, ``time`` (numbers or dates) and ``action``. Its rows
        may be in any order; rows with equal times keep theirs. An optional ``segment`` numbers
        each player's sessions, which then follow each other in that order.

    Returns
    -------
    pandas.Series
        A tuple of action names per player, sorted by player; a `Sessions` if it has breaks.

    Examples
    --------
    >>> log = pd.DataFrame({"player": "ann", "time": [10, 2], "action": ["chat", "walk"]})
    >>> action_sequences(log)["ann"]
    ('walk', 'chat')
    """
    order = ["segment", "time"] if "segment" in actions else ["time"]
    for column in ("player", *order, "action"):
        if column not in actions:
            raise ValueError(f"The actions table has no column {column!r}: use read_actions.")
        blank = actions[column].isna()
        if blank.any():
            raise ValueError(f"Row {blank.idxmax()} of the actions table has no {column}.")
    if actions.empty:
        raise ValueError("The actions table has no rows.")
    if actions["time"].dtype.kind not in "iufmM":
        raise ValueError("The column 'time' must hold numbers or dates: text puts 10 before 2.")
    actions = actions[["player", *order, "action"]].reset_index(drop=True)
    actions = actions.sort_values(order, kind="stable")
    # Through their codes, equal actions share one string, which saves time and memory.
    code, names = pd.factorize(actions["action"])
    played = np.asarray(names, dtype=object)[code]
    segments = np.asarray(actions.get("segment", np.zeros(len(played))))

    def sequence(rows: np.ndarray) -> Played:
        if segments[rows[0]] == segments[rows[-1]]:
            return tuple(played[rows])
        return Sessions(played[rows], pd.factorize(segments[rows])[0])

    rows_of = actions.groupby("player", observed=True).indices
    return pd.Series(rows_of, name="actions").map(sequence).rename_axis("player")


def spell(sequence: Iterable[str]) -> str:
    """A sequence of the paper's actions in Table 1's letters.

    >>> spell(["walk", "walk", "attack"])
    'wwa'
    """
    return "".join(LETTERS[ACTIONS.index(action)] for action in sequence)


def as_series(sequences: Sequences) -> pd.Series:
    """`sequences` as a Series with a non-empty sequence in every row.

    A column of shape (n, 1), as hmmlearn takes it, is n actions.
    """
    if isinstance(sequences, pd.DataFrame):
        raise ValueError("Got a table, not a sequence per player: call action_sequences on it.")
    if not isinstance(sequences, pd.Series):
        sequences = pd.Series(sequences if isinstance(sequences, dict) else list(sequences))
    if sequences.empty:
        raise ValueError("There are no sequences.")
    for player, sequence in sequences.items():
        if isinstance(sequence, _NO_ORDER) or not hasattr(sequence, "__len__") or not len(sequence):
            raise ValueError(
                f"Player {player!r} has {sequence!r:.40}, not a list of one or more actions."
            )
    return sequences.map(_flat)


def _flat(sequence: Played) -> Played:
    nested = isinstance(sequence, (list, tuple)) and isinstance(sequence[0], list)
    if not nested and getattr(sequence, "ndim", 1) < 2:
        return sequence
    column = np.asarray(sequence)
    if column.shape[1:] != (1,):
        raise ValueError(f"A sequence has one column of actions, not shape {column.shape}.")
    return tuple(column.ravel().tolist())


@dataclass(frozen=True)
class Coded:
    """Sequences end to end as positions in `alphabet`; one past its end is an unseen action."""

    codes: np.ndarray
    lengths: np.ndarray
    alphabet: pd.Index
    opens: np.ndarray  # whether a code is the first of its player, or the first after a break

    @property
    def owners(self) -> np.ndarray:
        """The number of the player that each code belongs to."""
        return np.repeat(np.arange(len(self.lengths)), self.lengths)

    @cached_property
    def runs(self) -> np.ndarray:
        """Unbroken run ``i`` is ``codes[runs[i]:runs[i + 1]]``."""
        return np.append(np.flatnonzero(self.opens), len(self.codes))

    @cached_property
    def run_owners(self) -> np.ndarray:
        """The number of the player that each run belongs to."""
        return self.owners[self.opens]

    @property
    def previous(self) -> np.ndarray:
        """The code before each code; -1 at the start of a run."""
        return np.where(self.opens, -1, np.roll(self.codes, 1)).astype(np.int64)

    def select(self, keep: np.ndarray) -> "Coded":
        """The players where the mask `keep` is true."""
        kept = np.repeat(keep, self.lengths)
        return Coded(self.codes[kept], self.lengths[keep], self.alphabet, self.opens[kept])

    def each_player(self) -> list["Coded"]:
        """What `select` would give for each player alone."""
        cuts = self.lengths.cumsum()[:-1]
        parts = np.split(self.codes, cuts), self.lengths[:, None], np.split(self.opens, cuts)
        return [
            Coded(codes, n, self.alphabet, opens) for codes, n, opens in zip(*parts, strict=True)
        ]

    def counts(self) -> np.ndarray:
        """How often each player (row) did each action of the alphabet (column)."""
        players = len(self.lengths)
        columns = len(self.alphabet) + 1  # the last is for unseen actions
        if players * columns > MAX_CELLS:
            raise ValueError(
                f"{players:,} players by {columns - 1:,} kinds of action is past the limit of "
                f"{MAX_CELLS:,} counts. Merge the rare actions into one."
            )
        cells = np.bincount(self.owners * columns + self.codes, minlength=players * columns)
        return cells.reshape(players, columns)[:, :-1]


def encode(sequences: pd.Series, alphabet: Alphabet | None = None, refusal: str = "") -> Coded:
    """Code `sequences` in `alphabet`, by default their own actions in sorted order.

    An action outside the alphabet gives a warning; or, given the words of a `refusal`, an error.
    """
    lengths = np.fromiter(map(len, sequences), np.int64, len(sequences))
    actions = np.fromiter(chain.from_iterable(sequences), object, lengths.sum())
    codes, used = pd.factorize(actions, sort=alphabet is None)
    as_index = partial(pd.Index, name="action", tupleize_cols=False)
    known = as_index(list(used if alphabet is None else alphabet))
    if not known.is_unique:
        raise ValueError(f"The alphabet has {known[known.duplicated()][0]!r} twice.")

    def first_of(among: np.ndarray) -> str:
        player = sequences.index.astype(object).repeat(lengths)[among.argmax()]
        return f"Player {player!r} has the action {actions[among.argmax()]!r}"

    if (codes < 0).any():
        raise ValueError(f"{first_of(codes < 0)}: a missing value.")
    codes = known.get_indexer(as_index(list(used))).astype(np.int32)[codes]
    outside = codes < 0
    if outside.any():
        if refusal:
            raise ValueError(f"{first_of(outside)}. {refusal} These are known: {known.tolist()}.")
        message = f"Actions unseen in training, like {actions[outside][0]!r}, given no weight"
        warnings.warn(f"{message}: {outside.sum():,}.", UnseenActionWarning, stacklevel=3)
        codes[outside] = len(known)
    opens = np.zeros(len(codes), bool)
    for start, sequence in zip(np.cumsum(lengths) - lengths, sequences, strict=True):
        opens[start] = True
        if isinstance(sequence, Sessions):
            opens[start + 1 + np.flatnonzero(np.diff(sequence.segments))] = True
    return Coded(codes, lengths, known, opens)


def action_counts(sequences: Sequences, alphabet: Alphabet | None = None) -> pd.DataFrame:
    """How often each player (row) did each action (column)."""
    sequences = as_series(sequences)
    coded = encode(sequences, alphabet, NOT_IN_ALPHABET)
    return pd.DataFrame(coded.counts(), sequences.index, coded.alphabet)


def shuffle_actions(sequences: Sequences, seed: int = 0) -> pd.Series:
    """Each player's actions in a random order: the same frequencies and breaks, and no order."""
    rng = np.random.default_rng(seed)

    def shuffled(sequence: Played) -> Played:
        actions = tuple(rng.permutation(np.fromiter(sequence, object)))
        return Sessions(actions, sequence.segments) if isinstance(sequence, Sessions) else actions

    return as_series(sequences).map(shuffled)
