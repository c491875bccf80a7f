"""A user's table to a sorted table of moves or actions."""

import re
from urllib.parse import unquote

import numpy as np
import pandas as pd

from playtrace.read.errors import naming
from playtrace.read.files import Input
from playtrace.read.logs import UNIX_FROM_S, Log, is_timed, starts
from playtrace.read.options import Options
from playtrace.read.order import in_order
from playtrace.read.tables import doubts, events, rivals, times, values
from playtrace.read.tables.formats import from_frame, read_table
from playtrace.read.tables.headers import Raw, Wanted


def _wanted(options: Options) -> Wanted:
    chosen = options.chosen
    if options.kind == "actions":
        segment = ["segment"] if options.max_gap_s or "segment" in chosen else []
        return Wanted(["action"], ["player", "time", "date", *segment], chosen)
    others = ["player", "date", "map", "segment", "z", "event"]
    if chosen.get("time", "") is None:
        return Wanted(["x", "y"], ["time", *others], chosen)
    return Wanted(["x", "y", "time"], others, chosen)


def _typed(
    table: pd.DataFrame, delimiter: str, options: Options, notes: list[str]
) -> tuple[pd.DataFrame, bool]:
    """The cells as names and floats, and whether the times were dates, and so are seconds."""
    if "player" in table:
        table = table.assign(player=values.ids(table.player))
        table = values.without_totals(table, table.player, notes)
    numeric = list(table.filter(["time", "x", "y"]))
    table = table.assign(**table[numeric].infer_objects())
    dates = times.from_dates(table, options.date_format) if "time" in table else None
    if dates is not None:
        table["time"] = dates

    texts = {
        role: values.text(table[role]) for role in numeric if not values.has_numbers(table[role])
    }
    marks = {} if options.decimal else values.decimal_marks(texts, delimiter)
    for role in numeric:
        mark = marks.get(role, options.decimal or ".")
        table[role] = values.numbers(texts.get(role, table[role]), mark)
    for role in table.filter(["map", "segment", "action"]):
        table[role] = values.keywords(table[role], notes)
    return table, dates is not None


def _complete(table: pd.DataFrame, notes: list[str]) -> tuple[pd.DataFrame, int]:
    """The rows that lack nothing, and how many others were simply empty."""
    missing = table.filter(["player", "time", "x", "y", "action"]).isna()
    empty = 0
    if missing.to_numpy().any():
        incomplete = missing.any(axis=1)
        is_empty = table.filter([*missing, "map", "segment"]).isna().all(axis=1)
        empty = is_empty.sum()
        partial = missing[incomplete & ~is_empty]
        if len(partial):
            first = partial.iloc[0]
            notes.append(
                f"dropped {len(partial):,} incomplete row(s); row {first.name} has no "
                f"{first.idxmax()}"
            )
        table = table[~incomplete]
    if table.empty:
        raise ValueError(f"{'; '.join(['no complete rows', *notes])}. Export it again.")
    return table, empty


def _in_seconds(
    table: pd.DataFrame, raw: Raw, dated: bool, options: Options, notes: list[str]
) -> tuple[pd.Series, bool]:
    """The times, and whether they are only assumed to be seconds. Row numbers if there are none."""
    if "time" not in table:
        if "time" not in options.chosen:
            rivals.about_other_times(table, raw, options.chosen)
            notes.append(f"no time column, so {len(table):,} actions are taken in the rows' order")
        return pd.Series(np.arange(len(table)), table.index), False
    times.refuse_strays(table.time)
    unit = "s" if dated else options.time_unit
    seconds, assumed = times.from_numbers(table.time, str(raw.name("time")), unit, notes)
    if "date" in table and seconds.min() < UNIX_FROM_S:
        seconds = times.with_days(seconds, table.date, options.date_format)
    return seconds, assumed


def _tidy(raw: Raw, options: Options, notes: list[str], timed: bool = True) -> Log:
    """Take the steps from cells to a log, asking wherever they have two readings."""
    chosen = options.chosen
    of_moves = options.kind == "moves"
    cells = events.picked_rows(raw, options.picked, notes) if options.picked else raw.cells

    table, dated = _typed(cells, raw.delimiter, options, notes)
    rivals.about_rivals("player|action|x|y", table, raw, chosen)
    rivals.about_empty_players(table, raw, chosen)
    table, empty = _complete(table, notes)
    timed &= "time" in table
    seconds, assumed = _in_seconds(table, raw, dated, options, notes)
    table = table.assign(time=seconds.astype(float))
    if "player" not in table:
        table["player"] = pd.Categorical.from_codes(np.zeros(len(table), np.int8), [""])

    rivals.about_rivals("time", table, raw, chosen)
    rivals.about_other_players(table, raw, chosen)
    events.about_events(table, raw, options)
    table = table.filter(["player", "time", "x", "y", "z", "action", "map", "segment"])
    table = in_order(table, options, notes)

    doubts.about_the_clock(table, raw, of_moves, assumed, notes)
    doubts.about_the_height(table, raw, chosen)
    if of_moves and timed and not options.positions:
        doubts.about_positions(table)
    marks = list(table.filter(["map", "segment", "run"]))
    table = table.assign(segment=starts(table, *marks).cumsum() if marks else np.int8(0))
    return Log("table", table, notes, raw.dropped + len(cells) - empty - len(table), timed)


def read_frame(frame: pd.DataFrame, options: Options) -> Log:
    with naming("data frame"):
        return _tidy(from_frame(frame, _wanted(options)), options, [], is_timed(frame))


def read_file(file: Input, folders: str, options: Options) -> Log:
    """Read a table. A partitioned one keeps a column in its `folders`, like ``player=ann``."""
    wanted = _wanted(options)
    notes: list[str] = []
    raw = read_table(
        file, wanted, notes, options.encoding, options.decimal, not options.date_format
    )
    partitions = dict(re.findall(r"(?:^|/)(\w+)=([^/]*)", folders))
    found = wanted.matches("player", list(partitions))
    if found and "player" not in raw.cells:
        player = unquote(list(partitions.values())[found[0]])
        raw = raw._replace(cells=raw.cells.filter(regex="^(?!who:)").assign(player=player))
    return _tidy(raw, options, notes)
