"""From moves to the table that a filter's classifier sees, and what a reader should know of it."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from playtrace.movement.kinds import kind_counts
from playtrace.movement.steps import first_seconds

SETTINGS = ("seconds", "counts", "repeats", "rounding", "split_segments", "min_step", "where")
_CUT = (
    "Some angles are never counted, so shares are of the chosen turns alone. To compare only some "
    "angles, as the paper does, use keep."
)


class Counted(NamedTuple):
    """What `count` finds."""

    table: pd.DataFrame  #: a row for every player, sorted
    known: np.ndarray  #: who has anything to be judged by
    note: str


def _own_table(function: Callable, moves: pd.DataFrame, players: pd.Index) -> pd.DataFrame:
    table = function(moves.copy())
    if not isinstance(table, pd.DataFrame | pd.Series) or not table.index.isin(players).all():
        raise ValueError("counts must be a function from moves to a table indexed by player.")
    if table.index.has_duplicates:
        raise ValueError(f"counts gave {table.index[table.index.duplicated()][0]!r} two rows.")
    table = pd.DataFrame(table).reindex(players)
    # scikit-learn refuses a mix of text and numbers as names.
    names = table.columns.map(str) if "mixed" in table.columns.inferred_type else table.columns
    return table.set_axis(names.set_names([None] * names.nlevels), axis=1)


def _are_counts(function: Callable, moves: pd.DataFrame, table: pd.DataFrame) -> bool:
    """Counts grow when everyone plays the same again, however weighted or smoothed. Means do not.

    Whole numbers need no such proof, and shares that add up to 1 will do as well.
    """
    totals = table.sum(axis=1)
    if not (table % 1).any(axis=None) or np.allclose(totals[totals != 0], 1):
        return True
    moves = moves.assign(segment=moves.get("segment", 0))
    later = {name: moves[name] + np.ptp(moves[name]) + 1 for name in ("time", "segment")}
    twice = pd.concat([moves, moves.assign(**later)], ignore_index=True)
    twice = twice.sort_values(["player", "time"], kind="stable", ignore_index=True)
    once, again = table.abs().sum(), _own_table(function, twice, table.index).abs().sum()
    return (again.reindex(once.index) > 1.1 * once)[once > 0].mean() > 0.5


def _is_cut(table: pd.DataFrame, whole: pd.DataFrame) -> bool:
    """Whether `table` holds some of the `whole` counts, and lacks kinds that are common there."""
    if not table.columns.isin(whole.columns).all():
        return False
    part = table.reindex(columns=whole.columns).fillna(0).to_numpy()
    lacking = whole.to_numpy()[:, part.sum(axis=0) == 0].sum()
    return (part <= whole.to_numpy()).all() and lacking > 0.1 * whole.to_numpy().sum()


def count(
    moves: pd.DataFrame,
    as_shares: bool,
    seconds: float | None = None,
    counts: Any = "angles",
    **options: Any,
) -> Counted:
    """Count under some `SETTINGS`. `as_shares` is whether each row will be divided by its sum."""
    seen = first_seconds(moves, seconds)
    if not callable(counts):
        table = kind_counts(seen, counts, **options)
        may_be_cut = options.pop("where", None) is not None and as_shares and counts == "angles"
        is_cut = may_be_cut and _is_cut(table, kind_counts(seen, **options))
        return Counted(table, table.to_numpy().any(axis=1), _CUT if is_cut else "")

    if options:
        raise ValueError(f"{min(options)} has no effect beside your own counts: apply it in those.")
    whole = kind_counts(seen)
    table = _own_table(counts, seen, whole.index)
    # Among other features, 0 is a value like any other, unless the player made no turn at all.
    zeros = (table == 0).all(axis=1) & (as_shares | ~whole.any(axis=1))
    known = (table.notna().any(axis=1) & ~zeros).to_numpy()
    if as_shares and known.any() and not _are_counts(counts, seen, table):
        raise ValueError(
            "This table is not of counts: it does not grow with the log. Prototypes would turn it "
            "into shares, so give the filter a model, like LinearDiscriminantAnalysis(). If they "
            "are counts after all, give it model=pt.PrototypeClassifier()."
        )
    return Counted(table, known, _CUT if as_shares and _is_cut(table, whole) else "")
