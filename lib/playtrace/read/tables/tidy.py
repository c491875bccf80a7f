"""A user's table to a sorted table of moves or actions."""

import re
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pandas as pd

from playtrace.read.errors import naming, some
from playtrace.read.files import Input
from playtrace.read.logs import UNIX_SECONDS, Log, Options, is_timed, positive, starts
from playtrace.read.order import in_order
from playtrace.read.tables import doubts, times, values
from playtrace.read.tables.delimited import Raw
from playtrace.read.tables.formats import from_frame, read_table
from playtrace.read.tables.headers import SPARE, Wanted


def _wanted(options: Options) -> Wanted:
    """The columns to look for, once the options that only tables have are checked."""
    options.check("decimal", options.decimal in (".", ","), "'.' or ','")
    known = options.time_unit in times.PER_SECOND or positive(options.time_unit)
    options.check("time_unit", known, f"{some(times.PER_SECOND, 7)}, or the seconds in one unit")
    if options.kind == "actions":
        segment = ["segment"] if options.max_gap_s or "segment" in options.columns else []
        return Wanted(["action"], ["player", "time", "date", *segment], options.columns)
    others = ["player", "date", "map", "segment", "z", "event"]
    if options.columns.get("time", "") is None:
        return Wanted(["x", "y"], ["time", *others], options.columns)
    return Wanted(["x", "y", "time"], others, options.columns)


def _typed(raw: Raw, options: Options, notes: list[str]) -> tuple[pd.DataFrame, bool]:
    """The cells as names and floats, and whether the times were dates, and so are seconds."""
    table = raw.cells
    if "player" in table:
        table = values.without_totals(table.assign(player=values.ids(table.player)), notes)
    numeric = [role for role in ("time", "x", "y") if role in table]
    table = table.assign(**{r: table[r].infer_objects() for r in numeric if table[r].dtype == "O"})
    dates = times.from_dates(table, options.date_format) if "time" in table else None
    if dates is not None:
        table["time"] = dates
    texts = {r: values.text(table[r]) for r in numeric if not values.has_numbers(table[r])}
    marks = {} if options.decimal else values.decimal_marks(texts, raw.delimiter)
    for role in numeric:
        mark = marks.get(role, options.decimal or ".")
        table[role] = values.numbers(texts.get(role, table[role]), mark)
    for role in table.filter(["map", "segment", "action"]):
        table[role] = values.keywords(table[role], notes)
    return table, dates is not None


def _complete(table: pd.DataFrame, notes: list[str]) -> tuple[pd.DataFrame, int]:
    """The rows that lack nothing, and how many others were not simply empty."""
    missing, dropped = table.filter(["player", "time", "x", "y", "action"]).isna(), 0
    if missing.to_numpy().any():
        incomplete = missing.any(axis=1)
        partial = incomplete & table.filter([*missing, "map", "segment"]).notna().any(axis=1)
        if dropped := int(partial.sum()):
            row = partial.idxmax()
            lacks = missing.loc[row].idxmax()
            notes.append(f"dropped {dropped:,} incomplete row(s); row {row} has no {lacks}")
        table = table[~incomplete]
    if table.empty:
        raise ValueError(f"no complete rows{''.join(f' ({n})' for n in notes)}. Export it again.")
    return table, dropped


def _tidy(raw: Raw, options: Options, notes: list[str], timed: bool = True) -> Log:
    table, dated = _typed(raw, options, notes)
    doubts.about_missing_players(table, raw, options)
    dropped = raw.dropped + len(raw.cells) - len(table)
    table, incomplete = _complete(table, notes)
    used = {"columns", "decimal", "encoding" if raw.delimiter else ""}
    if "event" in table:
        used.add("events")
        table = table[doubts.about_events(table.pop("event"), raw, options)]
    timed &= "time" in table
    assumed = False  # whether the times are only taken to be seconds
    if "time" in table:
        used |= {"date_format", "" if dated else "time_unit"}
        times.refuse_strays(table.time)
        name, unit = raw.names["time"], options.time_unit
        seconds = table.time if dated else times.from_numbers(table.time, name, unit, notes)
        assumed = seconds is None
        table = table.assign(time=(table.time if seconds is None else seconds).astype(np.float64))
        if "date" in table and table.time.min() < UNIX_SECONDS[0]:
            table["time"] = times.with_days(table.time, table.pop("date"), options.date_format)
    else:
        doubts.about_no_time(table, raw, options, notes)
        table = table.assign(time=np.arange(len(table), dtype=np.float64))
    if "player" not in table:
        doubts.about_one_player(table, raw, options, notes)
        table = table.assign(player=pd.Categorical.from_codes(np.zeros(len(table), np.int8), [""]))
    rows = in_order(table[[role for role in table if SPARE not in role]], options, notes)
    doubts.about_the_clock(rows, raw, options, assumed, notes)
    doubts.about_the_height(rows, raw, options)
    if options.kind == "moves" and timed and not options.positions:
        doubts.about_positions(rows)
    marks = [rows[role] for role in ("map", "segment", "run") if role in rows]
    rows = rows.assign(segment=starts(*marks).cumsum() if marks else np.int8(0))
    return Log("table", rows, notes, used, dropped + incomplete + len(table) - len(rows), timed)


def read_frame(frame: pd.DataFrame, options: Options) -> Log:
    with naming("data frame"):
        return _tidy(from_frame(frame, _wanted(options)), options, [], is_timed(frame))


def read_file(file: Input, path: Path, options: Options) -> Log:
    wanted, notes = _wanted(options), list[str]()
    plain = not options.date_format
    raw = read_table(file, wanted, notes, options.encoding, options.decimal, plain)
    # A partitioned table keeps a column in the names of its folders, like player=ann/.
    parts = dict(re.findall(r"/(\w+)=([^/]*)", path.absolute().parent.as_posix()))
    if "player" not in raw.cells and (found := wanted.matches("player", list(parts))):
        raw.cells["player"] = unquote([*parts.values()][found[0]])
    return _tidy(raw, options, notes)
