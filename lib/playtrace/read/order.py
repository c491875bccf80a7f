"""Put rows in order of time, after looking at what the order that they came in shows.

Sorting alone would hide three things. An export may be *newest first*, and its rows with equal
times are then backwards too. Rows may have been *exported twice*. And a *clock may restart*, so
that sorting shuffles two rounds together.

A player's rows come in *parts*: files, named segments, or runs between the places where the clock
runs back. Rows that one part repeats from another are dropped. Parts that still overlap in time
take turns if each has a clock of its own, and are refused if that is in doubt.

A table's index holds each row's number in its file, so sorting by it restores the file's order.
"""

from collections.abc import Collection
from itertools import pairwise

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from playtrace.read.errors import Answer, ask, some
from playtrace.read.logs import COLUMNS, UNIX_FROM_S, starts
from playtrace.read.options import Options

_CHANCE_REPEATS = 3  # rows in which two parts may agree by chance, if their clocks start from 0
#: An id that names a place in a match, which anyone may take in the next.
_SEAT = (
    r"(?:\d\d?|[A-Z]|(?i:p\d\d?|(player|seat|slot|side|team|user|client|agent)[ _#-]?(\d\d?|[a-d])?"
    "|red|blue|white|black|left|right|home|away|host|guest|local|me))"
)


def _restarts(
    times: pd.Series, key: np.ndarray, grouped: np.ndarray, order: np.ndarray
) -> list[int]:
    """The numbers of the rows at which a clock was restarted or set back.

    `grouped` lists each key's rows as they came, `key` their keys, and `order` the same rows by
    time. The clock also runs back at a row that was only written late. But sorting such a row in
    parts two pairs of neighbours, while sorting a second clock into the first parts many.
    """
    time = times.to_numpy()[grouped]
    step = np.diff(time)
    owner = key[1:]
    same_key = np.diff(key) == 0
    back = same_key & (step < 0)
    forward = same_key & (step > 0)
    place = np.empty_like(order)
    place[order] = np.arange(len(order))
    parted = np.bincount(owner, forward & (np.diff(place[grouped]) != 1))
    falls = np.bincount(owner, back)

    # Where late rows are common, a few come together by chance: it then takes far more.
    beyond_chance = parted.sum() > min(3 * falls.sum(), forward.sum() / 2)
    has_two_clocks = parted > (2 * falls + 1 if beyond_chance else 3 * falls + 20)
    if time.min() < UNIX_FROM_S:  # a counter that wraps falls over twice as far as it has risen
        has_two_clocks |= np.bincount(owner, step * (back + 2.0 * forward)) < 0
        back &= has_two_clocks[owner]
    else:  # when summer time ends, local time goes through the same hour again
        hour_repeats = (step < -1800) & (np.diff(time // 3600) == 0)
        back &= has_two_clocks[owner] | hour_repeats
    return list(times.index[grouped[1:][back]])


def _sorted(table: pd.DataFrame, keys: pd.Series) -> tuple[pd.DataFrame, list[int]]:
    """Sort by the whole numbers `keys` and by time. Also lists the rows where a clock restarts.

    Rows that came newest first get their numbers negated, so that the index still gives the order
    of play.
    """
    key = keys.to_numpy()
    time = table.time.to_numpy()
    if keys.is_monotonic_increasing and not np.any((key[1:] == key[:-1]) & (time[1:] < time[:-1])):
        return table, []

    # Put each key's rows together as they came, and count how often time falls and rises.
    grouped = np.argsort(key, kind="stable")
    key = key[grouped]
    time = time[grouped]
    same_key = key[1:] == key[:-1]
    back = same_key & (time[1:] < time[:-1])
    falls = np.count_nonzero(back)
    rises = np.count_nonzero(same_key & (time[1:] > time[:-1]))

    # Newest first: time mostly falls, and more often than a restart for each key would explain.
    steps = np.count_nonzero(same_key)
    if falls > 3 * rises and falls > min(len(key) - steps, steps / 20):
        return _sorted(table.set_axis(-table.index)[::-1], keys[::-1])

    # Sort only the keys that need it.
    order = grouped.copy() if falls else grouped
    unsorted = pd.unique(key[1:][back])
    for rows in map(slice, key.searchsorted(unsorted), key.searchsorted(unsorted, "right")):
        by_time = time[rows].argsort(kind="stable")
        order[rows] = order[rows][by_time]
        time[rows] = time[rows][by_time]

    # A fall says something only in rows that were neither shuffled nor listed action by action.
    mostly_in_order = bool(rises > 2 * falls > 0)
    if mostly_in_order and "action" in table:
        changes = np.sum(starts(table.take(grouped), "action")[1:] & same_key)
        mostly_in_order = not falls <= changes < 2 * falls
    restarts = _restarts(table.time, key, grouped, order) if mostly_in_order else []
    columns = {name: time if name == "time" else table[name].values[order] for name in table}
    return pd.DataFrame(columns, table.index[order], copy=False), restarts


def _by_player(table: pd.DataFrame) -> tuple[pd.DataFrame, list[int]]:
    return _sorted(table, table.player.cat.codes)


def _spans(table: pd.DataFrame, part: str) -> pd.DataFrame:
    """A row for each of a player's files, segments or runs: its `begin`, `end` and `rows`."""
    first = np.flatnonzero(starts(table, "player", part))
    rows = np.diff(first, append=len(table))
    time = table.time.array
    player = table.player.array[first]
    return pd.DataFrame(
        {"player": player, "begin": time[first], "end": time[first + rows - 1], "rows": rows}
    )


def _overlaps(table: pd.DataFrame, part: str) -> pd.Series:
    """By player, the seconds of each overlap between parts: 0 for those that only touch."""
    spans = _spans(table, part).sort_values(["player", "begin", "end"]).set_index("player")
    overlaps = spans.groupby("player", observed=True).end.shift() - spans.begin
    return overlaps[overlaps >= 0]


def _in_turn(table: pd.DataFrame, part: str, as_given: Collection[str]) -> pd.DataFrame:
    """Move the times of each player's parts so that they follow one another.

    They go by their first times, but keep their order for the players in `as_given`.
    """
    spans = _spans(table, part)
    spans["turn"] = spans.begin.mask(spans.player.isin(as_given), spans.index)
    in_turn = spans.sort_values(["player", "turn", "end"])
    # Move each part that overlaps to a second after the end of the one before.
    shift = np.zeros(len(spans))
    for before, after in pairwise(in_turn.itertuples()):
        free_from = before.end + shift[before.Index]
        if before.player == after.player and after.begin < free_from:
            shift[after.Index] = free_from + 1 - after.begin
    places = in_turn.index.argsort().repeat(spans.rows)
    table = table.assign(time=table.time + shift.repeat(spans.rows))
    return table.take(places.argsort(kind="stable"))


def _without_repeats(table: pd.DataFrame, part: str, notes: list[str]) -> pd.DataFrame:
    """Drop the rows that a fuller part of the same player holds too, if that is no accident.

    On Unix time it never is. Else there must be several, and they must explain every overlap.
    """
    overlaps = _overlaps(table, part)
    rows = table[table.player.isin(overlaps.index)]
    rows = rows.filter(["player", part, "time", "x", "y", "action"])
    part_size = rows.groupby(["player", part], observed=True).time.transform("size")
    rows = rows.take(np.argsort(-part_size.to_numpy(), kind="stable"))
    # A row that one part holds twice is a real repeat, and stays.
    rows["occurrence"] = rows.groupby(list(rows), observed=True).cumcount()
    repeats = rows[rows.drop(columns=part).duplicated()]
    once = table.drop(repeats.index)

    several = len(repeats) > _CHANCE_REPEATS * len(overlaps)
    if repeats.time.min() > UNIX_FROM_S or (several and not _overlaps(once, part).any()):
        notes.append(f"dropped {len(repeats):,} row(s) that repeat those of another export")
        return once
    return table


def _undoubled(moves: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Two exports that were joined and then sorted hold every single move twice."""
    time = moves.time.to_numpy()
    if np.array_equal(time[::2], time[1::2]):
        alike = moves.groupby(["player", "time", "x", "y"], observed=True).time
        if alike.ngroups > _CHANCE_REPEATS and not any(alike.size() % 2):
            notes.append(f"dropped {len(time) // 2:,} row(s), since every row was there twice")
            return moves[alike.cumcount() < alike.transform("size") / 2]
    return moves


def _in_runs(table: pd.DataFrame) -> pd.DataFrame:
    """Each player's rows as they came, with a new `run` wherever the clock runs back."""
    table = table.sort_index().sort_values("player", kind="stable")
    return table.assign(run=(table.time.diff() < 0).cumsum())


def _segments_have_own_clocks(table: pd.DataFrame, restarts: list[int]) -> bool:
    """Whether sorting by time has cut up segments: they then come again, often for a single row."""
    first_rows = np.flatnonzero(starts(table, "player", "segment"))
    comes_again = table.take(first_rows).duplicated(["player", "segment"])
    sizes = np.diff(first_rows, append=len(table))
    single_rows = np.sum(sizes[comes_again] == 1)
    return comes_again.any() and (bool(restarts) or single_rows > max(1, len(sizes) / 4))


def _by_segment(table: pd.DataFrame) -> tuple[pd.DataFrame, list[int]]:
    """Start again from the file's order, sort within each segment, and have those take turns."""
    table = table.sort_index()
    numbers = pd.to_numeric(table.segment.astype(object), errors="coerce")
    numbered = numbers.notna().all()  # then they go by number, else by their first rows
    parts = ["player", numbers if numbered else "segment"]
    keys = table.groupby(parts, sort=numbered, observed=True, dropna=False).ngroup()
    table, restarts = _sorted(table, keys)
    return _in_turn(table, "segment", _overlaps(table, "segment").index), restarts


def in_order(table: pd.DataFrame, options: Options, notes: list[str]) -> pd.DataFrame:
    """Sort one file's rows by player and time."""
    table, restarts = _by_player(table)
    if options.order == "file":
        return _in_turn(_in_runs(table), "run", table.player.cat.categories)
    if restarts:
        table = _without_repeats(_in_runs(table), "run", notes)
        table, restarts = _by_player(table.drop(columns="run"))
    if not options.order:
        if "segment" in table and _segments_have_own_clocks(table, restarts):
            table, restarts = _by_segment(table)
        if restarts:
            ask(
                f"the clock runs back {len(restarts):,} time(s), as at row {abs(restarts[0])}. A "
                "column of rounds ('segment') or of players ('player') can be named in `columns`",
                {
                    "if it restarts or is set back there": {"order": "file"},
                    "if the rows are only out of order": {"order": "time"},
                },
            )
    return _undoubled(table, notes) if options.kind == "moves" else table


def _stacked(tables: list[pd.DataFrame], kind: str) -> pd.DataFrame:
    """The tables one below another, with a column that numbers their `file`."""
    columns = {"file": np.repeat(range(len(tables)), list(map(len, tables)))}
    for name in ["player", "segment", *COLUMNS[kind]]:
        pieces = [table[name] for table in tables]
        if name in ("player", "action"):
            columns[name] = union_categoricals(pieces, sort_categories=True)
        else:
            columns[name] = np.concatenate(pieces)
    return pd.DataFrame(columns)


def joined(
    tables: list[pd.DataFrame], options: Options, timed: bool, notes: list[str]
) -> pd.DataFrame:
    """One table, in which a player's files follow one another."""
    if len(tables) == 1:
        return tables[0]
    table = _stacked(tables, options.kind)
    overlaps = _overlaps(table, "file")
    if timed and len(overlaps):
        table = _without_repeats(table, "file", notes)
        overlaps = _overlaps(table, "file")
    as_given = overlaps.index if options.order == "file" or not timed else []
    ordered = _in_turn(table, "file", as_given)
    players = overlaps.index[overlaps > 0].unique()
    if players.empty or options.order == "file":
        return ordered

    theirs = table.player.isin(players)
    if options.order == "time" and timed:  # those players' files are one log
        table.loc[theirs, "file"] = 0
        return table.sort_values(["player", "time"], kind="stable")
    doubt = f"{len(players):,} player(s) are in several files at the same time ({some(players)})"
    apart: dict[str, Answer] = {"if they are different players with one id": {"by_file": True}}
    if table.time[theirs].max() > UNIX_FROM_S:
        ask(doubt, apart | {"to merge the files' rows": {"order": "time"}})
    if players.str.fullmatch(_SEAT).any():
        ask(doubt, apart | {"if each id is one player throughout": {"order": "file"}})
    if timed:
        notes.append(
            f"{doubt}; their files were put one after another. If they are different players with "
            "one id, give by_file=True"
        )
    return ordered
