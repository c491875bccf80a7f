"""Signs that a table does not mean what it seems to. Each refusal names the option that ends it."""

import re
from typing import NoReturn

import numpy as np
import pandas as pd

from playtrace.read.errors import ask, some
from playtrace.read.logs import UNIX_SECONDS, Options
from playtrace.read.tables import values
from playtrace.read.tables.delimited import Raw
from playtrace.read.tables.headers import SPARE, named_like
from playtrace.read.tables.times import GIVE_UNIT

PLAUSIBLE_GAP_S = (0.001, 15)  # the median time between one player's moves
_MOVING = re.compile("(?i)move(to)?|walk|run|click")
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{4}|\d\d?:\d\d:\d\d|1\d{9}(\d{3})*(\.|$)")


def _steps(table: pd.DataFrame, name: str) -> np.ndarray:
    """A sample of the changes in a column between a player's consecutive rows."""
    every, player = max(1, len(table) // 100_000), table.player.array.codes
    ends = table[name].array[1::every], table[name].array[:-1:every]
    if not values.has_numbers(table[name]):
        texts = (pd.Series(end).astype(str) for end in ends)
        ends = tuple(pd.to_numeric(e.str.replace(",", "."), "coerce") for e in texts)
    steps = ends[0].to_numpy(float, na_value=np.nan) - ends[1].to_numpy(float, na_value=np.nan)
    return steps[(player[1::every] == player[:-1:every]) & ~np.isnan(steps)]


def _ask(doubt: str, role: str, name: str, options: Options, other: str = "") -> NoReturn:
    """Ask whether the column `name` is that of `role`. Leaving out `other`, or `role`, says no."""
    yes, no = {**options.columns, role: name}, {**options.columns, other or role: None}
    ask(doubt, {"if so": {"columns": yes}, "if not": {"columns": no}})


def about_missing_players(table: pd.DataFrame, raw: Raw, options: Options) -> None:
    """The column that is named like the player's may be one that few rows have."""
    taken = [name for role, name in raw.names.items() if SPARE not in role]
    unused = [repr(name) for name in raw.header if name and name not in taken]
    guessed = unused and "player" in table and "player" not in options.columns
    if guessed and 2 * table.player.count() < table.count().max():
        raise ValueError(
            f"most rows have no {raw.names['player']!r}. Name it, or whichever of {some(unused)} "
            "tells players apart, with columns={'player': ...}."
        )


def _parts_paths(moves: pd.DataFrame, who: pd.Series) -> bool:
    """Whether a column often changes, and rows then lie far nearer the last one of their own."""
    places = moves[["x", "y"]].astype(float)
    to_any, to_own = (np.hypot(d.x, d.y) for d in (places.diff(), places.groupby(who).diff()))
    returns = (who != who.shift()) & to_own.notna()
    often = returns.sum() > max(2, len(who) / 10)
    return often and to_any[returns].median() > 3 * to_own[returns].median()


def _surprise(actions: pd.Series, clue: pd.Series) -> pd.Series:
    """How unlikely each action is, in nats, by the other rows that have the same `clue`."""
    rows = actions.groupby(clue).transform("size")
    alike = actions.groupby([clue, actions]).transform("size")
    return np.log(rows / (alike - 1 + 1 / actions.nunique()))


def _parts_sequences(log: pd.DataFrame, who: pd.Series) -> bool:
    """Whether, where a value returns, its own last action foretells the next one best.

    It must clearly beat the row before. It must also beat an older action of its own, which knows
    as well that a column such as the target goes with certain actions.
    """
    actions = log.action.cat.codes
    last, older = (actions.groupby(who).shift(rows) for rows in (1, 5))
    returned = actions[(who != who.shift()) & older.notna()]
    if len(returned) < 200:
        return False
    gains = (_surprise(returned, c) - _surprise(returned, last) for c in (actions.shift(), older))
    return all(gain.mean() > max(0.02, 3 * gain.sem()) for gain in gains)


def about_one_player(table: pd.DataFrame, raw: Raw, options: Options, notes: list[str]) -> None:
    """Without a player column, another may tell players apart: by its name, or by their play."""
    if "player" in options.columns or not (spare := [role for role in table if SPARE in role]):
        return
    table, repeating = table.sort_values("time", kind="stable"), []
    parts = _parts_paths if options.kind == "moves" else _parts_sequences
    for role in spare:
        name, who = raw.names[role], pd.Series(table[role].astype(str).factorize()[0], table.index)
        if 1 < who.nunique() < len(who):
            if named_like("player", name) or parts(table, who):
                _ask(f"{name!r} seems to tell players apart", "player", name, options)
            repeating.append(repr(name))
    if repeating:
        notes.append(
            f"read {len(table):,} rows as one player. If one of {some(repeating)} tells players "
            "apart, name it with columns={'player': ...}"
        )


def about_events(events: pd.Series, raw: Raw, options: Options) -> pd.Series:
    """A log of all events has coordinates for deaths and hits too, which nobody clicked."""
    events = values.names(events)
    if options.events:
        return events.isin(options.events)
    kinds = events.dropna().unique()
    moving = [kind for kind in kinds if _MOVING.fullmatch(kind)]
    if moving and len(moving) < len(kinds):
        ask(
            f"{raw.names['event']!r} holds {some(map(repr, kinds))}",
            {
                "to read only those rows": {"events": moving},
                "to read all": {"columns": {**options.columns, "event": None}},
            },
        )
    return pd.Series(True, events.index)


def about_no_time(table: pd.DataFrame, raw: Raw, options: Options, notes: list[str]) -> None:
    """Without a time column, another may hold the times: by its name, or by its first cell."""
    if "time" in options.columns:
        return
    for role in table.filter(like=SPARE):
        if named_like("time", name := raw.names[role]) or _DATE.match(str(table[role].iloc[0])):
            _ask(f"{name!r} seems to hold the times", "time", name, options)
    notes.append(f"no time column, so {len(table):,} actions are taken in the rows' order")


def about_the_clock(
    table: pd.DataFrame, raw: Raw, options: Options, assumed: bool, notes: list[str]
) -> None:
    """Times that are `assumed` to be seconds must have the gaps of seconds, or be rounded."""
    gaps, moves = _steps(table, "time"), options.kind == "moves"
    if not len(gaps):
        return
    gap = np.median(gaps[gaps > 0]) if gaps.any() else np.nan
    tied, some_times = (gaps == 0).mean(), table.time.to_numpy()[:9999]
    tick = np.gcd.reduce((some_times.clip(0, 1e15) * 1000).round().astype(np.int64)) / 1000
    rounded = tick >= 60 and some_times.min() > UNIX_SECONDS[0] and tied > 0.25
    if rounded and len(gaps) >= (4 if moves else 10) or moves and tied > 0.25 and len(gaps) >= 100:
        cause = "a coarse clock, or times that were rounded"
        notes.append(f"{tied:.0%} of {options.kind} have the time of the one before: {cause}")
    days = 35_000 < some_times.min() < 2_500_000  # as spreadsheets and SQLite count them
    odd = gap < PLAUSIBLE_GAP_S[0] and (moves or days) or gap >= PLAUSIBLE_GAP_S[1] and moves
    if assumed and odd and not (rounded and len(gaps) >= 4):
        raise ValueError(
            f"the unit of {raw.names['time']!r} is unclear: rows are typically {gap:.3g} apart, "
            f"which is unlikely to be seconds. {GIVE_UNIT}"
        )


def about_the_height(table: pd.DataFrame, raw: Raw, options: Options) -> None:
    """Unity and Minecraft keep the height in y."""
    if "z" in table and abs(_steps(table, "z")).sum() > abs(_steps(table, "y")).sum():
        y, z = raw.names["y"], raw.names["z"]
        _ask(f"{z!r} changes more than {y!r}, which may be the height", "y", z, options, "z")


def about_positions(moves: pd.DataFrame) -> None:
    """A sampled position keeps time, and mostly goes on as it was going.

    So does a held button, but less straight; and its target leaps, or pauses, when it is let go.
    A script with one length of step is no walker either, who stops or slows now and then.
    """
    gaps = _steps(moves, "time")
    tick = np.median(gaps) if len(gaps) >= 50 else 0
    if not tick or (on_time := (abs(gaps - tick) < tick / 4).mean()) < 0.9:
        return
    steps = _steps(moves[:20_000], "x") + 1j * _steps(moves[:20_000], "y")
    length, moving = abs(steps), steps[steps != 0]
    if len(moving) < 50 or length.std() < 0.02 * length.mean():
        return
    straight = np.cos(np.diff(np.angle(moving))).mean()  # 1 for a line, 0 for random turns
    beside = np.maximum(length[:-2], length[2:]).clip(np.median(abs(moving)))
    leaps = (length[1:-1] > 2 * beside).mean()
    if straight > 0.9 or straight > 0.4 and on_time > 0.99 and leaps < 0.01:
        ask(
            f"the rows seem to be positions, sampled every {tick:.2g} s, in which anyone looks "
            "like a bot. Log the targets that were clicked, if you can",
            {"to read them as they are": {"positions": True}},
        )
