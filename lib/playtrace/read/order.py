"""Put rows in order of time, after looking at what the order that they came in shows.

Sorting alone would hide three things. An export may be *newest first*, and its rows with equal
times are then backwards too. Rows may have been *exported twice*. And a *clock may restart*, so
that sorting shuffles two rounds together.

A player's rows come in parts: files, named segments, or runs between the places where the clock
runs back. Rows that one part repeats from another are dropped. Parts that still overlap in time
take turns if each has a clock of its own, and are refused if that is in doubt.
"""

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from playtrace.read.errors import ask, some
from playtrace.read.logs import COLUMNS, UNIX_SECONDS, Options, starts

_CHANCE_REPEATS = 3  # rows in which two parts may agree by chance, if their clocks start from 0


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
    parted = np.bincount(own[1:], on & (np.diff(place[given]) != 1))
    falls = np.bincount(own[1:], back)
    # Where late rows are common, a few come together by chance: it then takes far more.
    beyond_chance = parted.sum() > min(3 * falls.sum(), on.sum() / 2)
    odd = parted > (2 * falls + 1 if beyond_chance else 3 * falls + 20)
    if table.time.min() < UNIX_SECONDS[0]:  # a counter may wrap, and fall far
        odd |= np.bincount(own[1:], step * (back + 2.0 * on)) < 0
    return table.index[given[1:][back & odd[own[1:]]]]


def _sorted(table: pd.DataFrame, key: np.ndarray) -> tuple[pd.DataFrame, pd.Index]:
    """Sort by `key` and time, and list the `_restarts`.

    Rows that came newest first get their numbers negated, so that sorting by them undoes the rest.
    """
    time = table.time.to_numpy()
    if np.where(key[1:] == key[:-1], time[1:] >= time[:-1], key[1:] > key[:-1]).all():
        return table, table.index[:0]

    # Put each key's rows together as they came, and count how often time falls and rises.
    given = np.argsort(key, kind="stable")
    own, time = key[given], time[given]
    same = own[1:] == own[:-1]
    back, on = same & (time[1:] < time[:-1]), same & (time[1:] > time[:-1])
    falls, rises = np.count_nonzero(back), np.count_nonzero(on)

    # Newest first: time mostly falls, and more often than a restart for each key would explain.
    if falls > 3 * rises and falls > min(len(key) - same.sum(), same.sum() / 20):
        return _sorted(table.set_axis(-table.index)[::-1], key[::-1])

    # Sort only the keys that need it.
    order, unsorted = given.copy() if falls else given, pd.unique(own[1:][back])
    for a, b in zip(own.searchsorted(unsorted), own.searchsorted(unsorted, "right"), strict=True):
        within = time[a:b].argsort(kind="stable")
        order[a:b], time[a:b] = given[a:b][within], time[a:b][within]

    # A fall says something only in rows that were neither shuffled nor listed action by action.
    mostly_in_order = bool(rises > 2 * falls > 0)
    if mostly_in_order and "action" in table:
        changes = (starts(table.action.iloc[given])[1:] & same).sum()
        mostly_in_order = not falls <= changes < 2 * falls
    restarts = _restarts(table, given, order, own) if mostly_in_order else table.index[:0]
    columns = {name: time if name == "time" else table[name].values[order] for name in table}
    return pd.DataFrame(columns, table.index[order], copy=False), restarts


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


def _without_repeats(table: pd.DataFrame, part: str, notes: list[str]) -> pd.DataFrame:
    """Drop the rows that a fuller part of the same player holds too, if that is no accident.

    On Unix time it never is. Else there must be several, and they must explain every overlap.
    """
    overlap = _in_turn(table, part, as_given=False)[1]
    rows = table[table.player.isin(overlap.index)]
    rows = rows.filter(["player", part, "time", "x", "y", "action"])
    size = rows.groupby(["player", part], observed=True).time.transform("size")
    rows = rows.take(np.argsort(-size.to_numpy(), kind="stable"))
    rows["nth"] = rows.groupby(list(rows), observed=True).cumcount()  # a real repeat stays
    again = rows[rows.drop(columns=part).duplicated()]
    once = table.drop(again.index)
    several = len(again) > _CHANCE_REPEATS * len(overlap)
    if again.time.min() > UNIX_SECONDS[0] or several and not _in_turn(once, part, False)[1].any():
        notes.append(f"dropped {len(again):,} row(s) that repeat those of another export")
        return once
    return table


def _undoubled(moves: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Two exports that were joined and then sorted hold every single move twice."""
    time = moves.time.to_numpy()
    if len(time) > 2 * _CHANCE_REPEATS and np.array_equal(time[::2], time[1::2]):
        alike = moves.groupby(["player", "time", "x", "y"], observed=True).time
        if alike.ngroups > _CHANCE_REPEATS and not (alike.size() % 2).any():
            notes.append(f"dropped {len(time) // 2:,} row(s), since every row was there twice")
            return moves[alike.cumcount() < alike.transform("size") / 2]
    return moves


def _in_runs(table: pd.DataFrame) -> pd.DataFrame:
    """Each player's rows as they came, with a new `run` wherever the clock runs back."""
    table = table.sort_index().sort_values("player", kind="stable")
    return table.assign(run=(table.time.diff() < 0).cumsum())


def _by_segment(table: pd.DataFrame) -> tuple[pd.DataFrame, pd.Index]:
    """Start again from the file's order, sort within each segment, and have those take turns."""
    table = table.sort_index()
    numbers = pd.to_numeric(table.segment.astype(object), errors="coerce")
    numbered = numbers.notna().all()  # then they go by number, else by their first rows
    parts = ["player", numbers if numbered else "segment"]
    key = table.groupby(parts, sort=numbered, observed=True, dropna=False).ngroup()
    table, restarts = _sorted(table, key.to_numpy())
    return _in_turn(table, "segment", as_given=True)[0], restarts


def in_order(table: pd.DataFrame, options: Options, notes: list[str]) -> pd.DataFrame:
    """Sort one file's rows by player and time."""
    table, restarts = _sorted(table, table.player.cat.codes.to_numpy())
    if options.order == "file":  # each run begins a second after the one before
        table = _in_runs(table)
        shifts = (1 - table.time.diff()).where(starts(table.run) & ~starts(table.player), 0)
        return table.assign(time=table.time + shifts.groupby(table.player, observed=True).cumsum())
    if len(restarts):
        table = _without_repeats(_in_runs(table), "run", notes).drop(columns="run")
        table, restarts = _sorted(table, table.player.cat.codes.to_numpy())
    if "segment" in table and not options.order:
        # Once sorted, a segment that comes again may have had its own clock.
        first = np.flatnonzero(starts(table.player, table.segment))
        again = table.iloc[first].duplicated(["player", "segment"]).to_numpy()
        brief = (np.diff(first, append=len(table))[again] == 1).sum()  # as where two interleave
        if again.any() and (len(restarts) or brief > max(1, len(first) / 4)):
            table, restarts = _by_segment(table)
    if len(restarts) and not options.order:
        ask(
            f"the clock runs back {len(restarts):,} time(s), as at row {abs(restarts[0])}",
            {"if it restarts there": {"order": "file"}, "to sort the rows": {"order": "time"}},
        )
    return _undoubled(table, notes) if options.kind == "moves" else table


def joined(
    tables: list[pd.DataFrame], options: Options, timed: bool, notes: list[str]
) -> pd.DataFrame:
    """One table, in which a player's files follow one another."""
    columns = ["player", "segment", *COLUMNS[options.kind]]
    coded = [name for name in ("player", "action") if name in columns]
    table = pd.concat([one[columns].drop(columns=coded) for one in tables], ignore_index=True)
    for name in coded:
        table[name] = union_categoricals([one[name] for one in tables], sort_categories=True)
    table["file"] = np.repeat(np.arange(len(tables)), [len(one) for one in tables])
    ordered, overlap = _in_turn(table, "file", as_given=not timed)
    if timed and len(overlap):
        table = _without_repeats(table, "file", notes)
        ordered, overlap = _in_turn(table, "file", as_given=options.order == "file")
    names = overlap.index[overlap > 0].unique()
    if not timed or names.empty or options.order == "file":
        return ordered
    if options.order == "time":  # those players' files are one log
        table.loc[table.player.isin(names), "file"] = 0
        return table.sort_values(["player", "time"], kind="stable")
    overlaps = f"{len(names):,} player(s) are in several files at the same time ({some(names)})"
    remedy = "If they are different players with one id, give by_file=True"
    if table.time[table.player.isin(names)].max() > UNIX_SECONDS[0]:
        ask(overlaps, {"if they differ": {"by_file": True}, "to merge them": {"order": "time"}})
    notes.append(f"{overlaps}; their files were put one after another. {remedy}")
    return ordered
