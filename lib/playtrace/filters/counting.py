"""From moves to the table that a filter's classifier sees, and what a reader should know of it."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from playtrace.movement.kinds import kind_counts
from playtrace.movement.steps import elapsed, first_seconds, steps_of
from playtrace.support.aliases import Moves

NO_TURN = "No turn meets the condition."
_CUT = (
    "Some angles are never counted, so shares are of the chosen turns alone. To compare only some "
    "angles, as the paper does, use keep."
)


class Counted(NamedTuple):
    """The rows that a filter learns from or judges: one for each log, or for each stretch."""

    table: pd.DataFrame  #: indexed by player, sorted; every player has a row
    known: np.ndarray  #: which rows have anything to be judged by
    log: np.ndarray  #: each row's player, as a position among the sorted players
    start: np.ndarray  #: the seconds from the log's first move to the start of the row's stretch
    note: str = ""
    empty: int = 0  #: how many stretches had no turn


def _own_table(function: Callable, moves: Moves, players: pd.Index) -> pd.DataFrame:
    """What a user's `function` makes of the moves, with a row for each of the `players`."""
    # It gets a copy, with each log in order of time, so that `diff` and `shift` give steps.
    table = function(moves.take(steps_of(moves).row))
    is_table = isinstance(table, pd.DataFrame | pd.Series)
    if not (is_table and table.index.is_unique and table.index.isin(players).all()):
        raise ValueError(
            "counts must be a function from moves to a table indexed by player, with one row each."
        )
    table = pd.DataFrame(table).reindex(players)
    # scikit-learn refuses a mix of text and numbers as names.
    names = table.columns.map(str) if "mixed" in table.columns.inferred_type else table.columns
    return table.set_axis(names.set_names([None] * names.nlevels), axis=1)


def _are_counts(function: Callable, moves: Moves, table: pd.DataFrame) -> bool:
    """Counts grow when everyone plays the same again, however weighted or smoothed. Means do not.

    Whole numbers need no such proof, and shares that add up to 1 will do as well.
    """
    totals = table.sum(axis=1)
    if not (table % 1).any(axis=None) or np.allclose(totals[totals != 0], 1):
        return True
    moves = moves.assign(segment=moves.get("segment", 0))
    later = {name: moves[name] + np.ptp(moves[name]) + 1 for name in ("time", "segment")}
    twice = pd.concat([moves, moves.assign(**later)], ignore_index=True)
    once = table.abs().sum()
    doubled = _own_table(function, twice, table.index).abs().sum()
    has_grown = doubled.reindex(once.index) > 1.1 * once
    return has_grown[once > 0].mean() > 0.5


def _is_cut(table: pd.DataFrame, whole: pd.DataFrame) -> bool:
    """Whether `table` holds some of the `whole` counts, and lacks kinds that are common there."""
    if not table.columns.isin(whole.columns).all():
        return False
    total = whole.sum()
    part = table.sum().reindex(total.index, fill_value=0)
    return (part <= total).all() and total[part == 0].sum() > 0.1 * total.sum()


def _has_values(table: pd.DataFrame, zeros_are_nothing: bool | pd.Series) -> np.ndarray:
    """Which rows can be judged. Among features that are not counts, 0 is a value like any other."""
    nothing = table.isna().all(axis=1) | ((table == 0).all(axis=1) & zeros_are_nothing)
    return ~nothing.to_numpy()


def count(
    moves: Moves,
    as_shares: bool,
    seconds: float | None = None,
    counts: str | Callable = "angles",
    **options: Any,
) -> Counted:
    """A row for each log. `as_shares` is whether each row will be divided by its sum."""
    seen = first_seconds(moves, seconds)
    if callable(counts):
        if options:
            raise ValueError(
                f"{min(options)} has no effect beside your own counts: apply it there."
            )
        angles = kind_counts(seen)
        table = _own_table(counts, seen, angles.index)
        known = _has_values(table, as_shares | ~angles.any(axis=1))
        if as_shares and known.any() and not _are_counts(counts, seen, table):
            raise ValueError(
                "This table is not of counts: it does not grow with the log. Prototypes would turn "
                "it into shares, so give the filter a model, like LinearDiscriminantAnalysis(). If "
                "they are counts after all, give it model=pt.PrototypeClassifier()."
            )
        note = _CUT if as_shares and _is_cut(table, angles) else ""
    else:
        table = kind_counts(seen, counts, **options)
        known = table.to_numpy().any(axis=1)
        note = ""
        if options.pop("where", None) is not None:
            if not known.any():
                note = NO_TURN
            elif as_shares and counts == "angles" and _is_cut(table, kind_counts(seen, **options)):
                note = _CUT
    return Counted(table, known, np.arange(len(table)), np.zeros(len(table)), note)


def stretch_numbers(moves: Moves, stretch: float) -> np.ndarray:
    """For each move, which `stretch` seconds of its log it is in, from 0. Each includes its end."""
    return (np.ceil(elapsed(moves).to_numpy() / stretch) - 1).clip(0)


def count_stretches(
    moves: Moves,
    whole: Counted,
    as_shares: bool,
    stretch: float,
    seconds: float | None = None,
    counts: str | Callable = "angles",
    **options: Any,
) -> Counted:
    """A row for each `stretch` seconds with a turn, in the columns of the `whole` logs' counts.

    Each stretch is counted as if it were all of the log. A log without any turn keeps one row, so
    that its player does not vanish from the results.
    """
    seen = first_seconds(moves, seconds)
    number = stretch_numbers(seen, stretch)
    owner = whole.table.index.get_indexer(seen.player)
    # Each stretch that has a move gets a row, in order of the logs and then of time.
    _, first_move, row = np.unique(
        owner * (number.max() + 1) + number, return_index=True, return_inverse=True
    )
    log = owner[first_move]
    numbers = number[first_move]
    has_turn = kind_counts(seen, stretch=row).to_numpy().any(axis=1)

    if callable(counts):
        # The function knows only players, so it is given everyone's first stretch, then everyone's
        # second, and so on.
        table = pd.DataFrame(np.nan, range(len(log)), whole.table.columns)
        rows = pd.Series(row)[has_turn[row]]
        for _, part in rows.groupby(number[rows.index]):
            own = np.unique(part)
            found = _own_table(counts, seen.iloc[part.index], whole.table.index[log[own]])
            found = found.set_axis(own).dropna(how="all")
            found = found.reindex(columns=table.columns, fill_value=0)
            table.iloc[found.index] = found.to_numpy(float)
    else:
        table = kind_counts(seen, counts, stretch=row, **options)
    known = has_turn & _has_values(table, as_shares or not callable(counts))

    is_last = np.diff(log, append=-1) != 0  # of its log
    never_turns = np.bincount(log, has_turn) == 0
    kept = has_turn | (is_last & never_turns[log])
    spanned = (numbers[is_last] + 1).sum()  # which includes stretches without any move
    empty = int(spanned - has_turn.sum())
    table = table.set_axis(whole.table.index[log])[kept]
    return Counted(table, known[kept], log[kept], numbers[kept] * stretch, whole.note, empty)
