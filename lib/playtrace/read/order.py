"""Put rows in order of time, after looking at what the order that they came in shows.

Sorting alone would hide three things. An export may be *newest first*, and its rows with equal
times are then backwards too. A *clock may restart*, and sorting then shuffles two rounds together.
And one player may be in *several files*, which may overlap or each start from 0.

`in_order` deals with the first two, in one file. `joined` deals with the third.
"""

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from playtrace.read.files import some
from playtrace.read.values import UNIX_SECONDS

_CHANCE_REPEATS = 3  # rows in which two files may agree by chance, if their clocks start from 0


def starts(*columns: pd.Series) -> np.ndarray:
    """Where any of the columns differs from the row before, and the first row."""
    new = np.zeros(len(columns[0]), bool)
    new[:1] = True
    for column in columns:
        array = (column.cat.codes if column.dtype == "category" else column).to_numpy()
        new[1:] |= array[1:] != array[:-1]
    return new


def _restarts(
    table: pd.DataFrame, given: np.ndarray, order: np.ndarray, own: np.ndarray
) -> pd.Index:
    """The rows at which a player's clock ran back, for more than a row that came late.

    `given` lists the rows player by player as they came, `own` their players, and `order` the rows
    by time. Sorting in a late row parts two pairs of neighbours; a second clock parts many.
    """
    step, same = np.diff(table.time.to_numpy()[given]), own[1:] == own[:-1]
    back, on, place = same & (step < 0), same & (step > 0), np.empty_like(order)
    place[order] = np.arange(len(order))
    odd = np.bincount(own[1:], (on & (np.diff(place[given]) != 1)) - 2.0 * back) > 1
    if table.time.min() < UNIX_SECONDS[0]:  # a counter may wrap, and fall far
        odd |= np.bincount(own[1:], step * (back + 2.0 * on)) < 0
    return table.index[given[1:][back & odd[own[1:]]]]


def _sorted(table: pd.DataFrame, key: np.ndarray, notes: list[str]) -> pd.DataFrame:
    """Sort by `key` and time. Rows that came newest first get their numbers negated."""
    time = table.time.to_numpy()
    if np.where(key[1:] == key[:-1], time[1:] >= time[:-1], key[1:] > key[:-1]).all():
        return table

    # Put each key's rows together as they came, and count how often time falls and rises.
    given = np.argsort(key, kind="stable")
    own, time = key[given], time[given]
    same = own[1:] == own[:-1]
    back, on = same & (time[1:] < time[:-1]), same & (time[1:] > time[:-1])
    falls, rises = np.count_nonzero(back), np.count_nonzero(on)

    # Newest first: time mostly falls, and more often than a restart for each key would explain.
    if falls > 3 * rises and falls > min(len(key) - same.sum(), same.sum() / 20):
        return _sorted(table.set_axis(-table.index)[::-1], key[::-1], notes)

    # Sort only the keys that need it.
    order, unsorted = given.copy() if falls else given, pd.unique(own[1:][back])
    for a, b in zip(own.searchsorted(unsorted), own.searchsorted(unsorted, "right"), strict=True):
        within = time[a:b].argsort(kind="stable")
        order[a:b], time[a:b] = given[a:b][within], time[a:b][within]

    # A fall says something only in rows that were neither shuffled nor listed action by action.
    kinds = starts(table.action.iloc[given])[1:] & same if falls and "action" in table else same[:0]
    mostly_in_order = rises > 2 * falls > 0 and not falls <= kinds.sum() < 2 * falls
    if mostly_in_order and len(rows := _restarts(table, given, order, own)):
        notes.append(
            f"the clock runs back {len(rows):,} time(s), as at row {abs(rows[0])}, so sorting may "
            "have mixed up the rows. Name a column of rounds with columns={'segment': ...}, keep "
            "the rows' order with columns={'time': None}, or remove rows that were exported twice"
        )
    columns = {name: time if name == "time" else table[name].values[order] for name in table}
    return pd.DataFrame(columns, table.index[order] if "segment" in table else None, copy=False)


def _in_turn(table: pd.DataFrame, part: str, as_given: bool) -> tuple[pd.DataFrame, pd.Series]:
    """Move the times of a player's files or segments so that they follow one another.

    They go by their first times, or `as_given` where they overlap. Also returns, by player, the
    seconds of each overlap: 0 for parts that only touch.
    """
    # Find where each part begins and ends, and by how much it overlaps the one before.
    first = np.flatnonzero(starts(table.player, table[part]))
    sizes = np.diff(first, append=len(table))
    time, player = table.time.to_numpy(), table.player.cat.codes.to_numpy()[first]
    begin, end, shift = time[first], time[first + sizes - 1], np.zeros(len(first))
    order = np.lexsort((end, begin, player))
    overlap = pd.Series(end[order[:-1]] - begin[order[1:]], player[order[1:]])
    overlap = overlap[(np.diff(player[order]) == 0) & (overlap >= 0)]

    # Move each part that overlaps to a second after the end of the one before.
    if as_given:
        order = np.lexsort((np.where(np.isin(player, overlap.index), first, begin), player))
    for before, after in zip(order, order[1:], strict=False) if len(overlap) else ():
        if player[before] == player[after] and begin[after] < end[before] + shift[before]:
            shift[after] = end[before] + shift[before] + 1 - begin[after]
    rows = np.argsort(np.repeat(np.argsort(order), sizes), kind="stable")
    table = table.assign(time=time + np.repeat(shift, sizes)).take(rows)
    return table, overlap.set_axis(table.player.cat.categories[overlap.index])


def in_order(table: pd.DataFrame, notes: list[str], segments_named: bool) -> pd.DataFrame:
    """Sort one file's rows by player and time. Segments on clocks of their own take turns."""
    found: list[str] = []
    table = _sorted(table, table.player.cat.codes.to_numpy(), found)
    if "segment" in table:  # once sorted, a segment that comes again may have had its own clock
        first = np.flatnonzero(starts(table.player, table.segment))
        again = table.iloc[first].duplicated(["player", "segment"]).to_numpy()
        brief = (np.diff(first, append=len(table))[again] == 1).sum()  # as where two interleave
        if again.any() and (found or brief > max(1, len(first) / 4)):
            if not segments_named:
                raise ValueError(
                    f"segment {table.segment.iloc[first[again][0]]} overlaps another in time. If "
                    "each has its own clock, name the column: columns={'segment': ...}."
                )
            # Start again from the file's order, and sort within each segment.
            table, found = table.sort_index(), []
            numbers = pd.to_numeric(table.segment.astype(object), errors="coerce")
            numbered = numbers.notna().all()  # then they go by number, else by their first rows
            parts = ["player", numbers if numbered else "segment"]
            key = table.groupby(parts, sort=numbered, observed=True, dropna=False).ngroup()
            table, _ = _in_turn(_sorted(table, key.to_numpy(), found), "segment", as_given=True)
    notes += found
    return table


def _repeats(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows that a fuller file of the same player holds too."""
    size = rows.groupby(["player", "file"], observed=True).time.transform("size")
    rows = rows.drop(columns="segment").take(np.argsort(-size.to_numpy(), kind="stable"))
    rows["nth"] = rows.groupby(list(rows), observed=True).cumcount()  # a real repeat stays
    return rows[rows.drop(columns="file").duplicated()]


def joined(tables: list[pd.DataFrame], timed: bool, notes: list[str]) -> pd.DataFrame:
    """One table, in which a player's files follow one another and never interleave."""
    if len(tables) == 1:
        return tables[0]
    coded = [name for name in ("player", "action") if name in tables[0]]
    table = pd.concat([one.drop(columns=coded) for one in tables], ignore_index=True)
    for name in coded:
        table[name] = union_categoricals([one[name] for one in tables], sort_categories=True)
    table["file"] = np.repeat(np.arange(len(tables)), [len(one) for one in tables])
    ordered, overlap = _in_turn(table, "file", as_given=not timed)
    if timed and len(overlap):
        again = _repeats(table[table.player.isin(overlap.index)])
        once, left = _in_turn(table.drop(again.index), "file", as_given=False)
        # On Unix time a repeat is no accident. Else there must be several, that explain it all.
        proven = len(again) > _CHANCE_REPEATS * len(overlap) and not left.any()
        if proven or again.time.min() > UNIX_SECONDS[0]:
            notes.append(f"dropped {len(again):,} row(s) that repeat those of another file")
            ordered, overlap = once, left
    if timed and len(names := overlap.index[overlap > 0].unique()):
        notes.append(
            f"{len(names):,} player(s) are in several files at the same time ({some(names)}); "
            "their files were put one after another. If they are different players with one id, "
            "give by_file=True"
        )
    return ordered
