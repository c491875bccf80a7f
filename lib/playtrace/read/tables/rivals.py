"""Questions about which column has a role.

If two columns give the same result, either will do; if not, the user chooses. Where no column is
named like the player or the time, the user is asked about those that could be.
"""

import re
from contextlib import suppress

import pandas as pd

from playtrace.read.columns import Columns
from playtrace.read.errors import ask_columns, some
from playtrace.read.tables import times, values
from playtrace.read.tables.headers import NAMES, Raw, fits, unit_in

_SAMPLE_ROWS = 100_000
#: How a date, a time of day or a Unix time begins.
_A_TIME = r"\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{4}|\d\d?:\d\d[:.]\d|1\d{9}(\d{3})*(\.|$)"


def _times_differ(table: pd.DataFrame, rival: str, name: str) -> bool:
    """Two clocks agree if, for each player, one keeps the same lead to within a second.

    A column that holds no times, or only days, is no second clock.
    """
    with suppress(ValueError):
        seconds = times.from_dates(table[rival].to_frame("time"), None)
        if seconds is None:
            seconds, _ = times.from_numbers(values.any_numbers(table[rival]), name, None, [])
        leads = (seconds - table.time).groupby(table.player, observed=True)
        return (seconds % 86_400).nunique() > 1 and any(leads.max() - leads.min() > 1)
    return False


def _differ(table: pd.DataFrame, role: str, rival: str, raw: Raw) -> bool:
    """Whether the column `rival` says anything else than the role's."""
    sample = table[:: len(table) // _SAMPLE_ROWS + 1]
    if role == "time":
        return _times_differ(sample, rival, str(raw.name(rival)))
    if role in ("x", "y"):
        return any(abs(values.any_numbers(sample[rival]) - sample[role]) > 0)
    ours = table[role]
    theirs = values.names(table[rival])
    if theirs[ours.isna()].count() > 2:  # more than a footer has
        return True
    if theirs.nunique() == 1 and fits(".*id", str(raw.name(role))):  # a server's name, say
        return False
    # An id and its name split the rows alike.
    filled = ours.notna() & theirs.notna()
    ours, theirs = ours[filled], theirs[filled]
    return values.changes_within(ours, theirs) or values.changes_within(theirs, ours)


def _names(raw: Raw, role: str) -> list[str | int]:
    """The names of the role's column and of its rivals."""
    return [raw.name(column) for column in raw.positions if column.partition(":")[0] == role]


def about_rivals(roles: str, table: pd.DataFrame, raw: Raw, chosen: Columns) -> None:
    """Ask if one of the `roles`, like ``"x|y"``, has two columns with different results."""
    for rival in table.filter(regex=f"^({roles}):"):
        role = rival.partition(":")[0]
        if _differ(table, role, rival, raw):
            names = _names(raw, role)
            answers = [{role: name} for name in names]
            xs = _names(raw, "x")
            ys = _names(raw, "y")
            if role in ("x", "y") and len(xs) == len(ys):  # they are chosen as a pair
                answers = [{"x": x, "y": y} for x, y in zip(xs, ys, strict=True)]
            ask_columns(
                f"columns {some(map(repr, names))} could each be the {role}, and they differ",
                chosen,
                {f"to use {answer[role]!r}": answer for answer in answers},
            )


def about_empty_players(table: pd.DataFrame, raw: Raw, chosen: Columns) -> None:
    """A column that is empty in most rows may not be the player's."""
    is_guessed = "player" in raw.positions and "player" not in chosen
    has_others = len(raw.header) > sum(":" not in role for role in raw.positions)
    if is_guessed and has_others and 2 * table.player.count() < table.count().max():
        name = raw.name("player")
        ask_columns(
            f"most rows have no {name!r}. If another column is the player, name it in `columns`",
            chosen,
            {"to drop those rows": {"player": name}, "if all are one player's": {"player": None}},
        )


def about_other_players(table: pd.DataFrame, raw: Raw, chosen: Columns) -> None:
    """A spare column whose values repeat, and split what seems one player, may be the real one."""
    names = []
    for role, cells in table.filter(like="who:").items():
        sample = cells.head(_SAMPLE_ROWS).astype(str)
        repeats = sample.nunique() < 0.9 * len(sample)
        if repeats and values.changes_within(values.names(cells).dropna(), table.player):
            names.append(raw.name(role))
    if names:
        names.sort(key=lambda name: not fits(NAMES["like_a_player"], str(name)))
        answers: dict[str, Columns] = {f"to use {name!r}": {"player": name} for name in names[:5]}
        answers["if not"] = {"player": raw.name("player") if "player" in raw.positions else None}
        ask_columns(f"{some(map(repr, names))} may tell players apart", chosen, answers)


def about_other_times(table: pd.DataFrame, raw: Raw, chosen: Columns) -> None:
    """Without a time column, another may hold the times: by its name, or by its first cell."""
    for role, cells in table.filter(like="when:").items():
        name = str(raw.name(role))
        if (
            fits(NAMES["like_a_time"], name)
            or unit_in(name)
            or re.match(_A_TIME, str(cells.iloc[0]))
        ):
            ask_columns(
                f"{name!r} seems to hold the times",
                chosen,
                {"if so": {"time": name}, "to keep the rows' order": {"time": None}},
            )
