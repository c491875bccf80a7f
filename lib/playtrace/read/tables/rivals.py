"""Two columns for one role. If they give the same result, either will do; if not, the user says."""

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


def _times_differ(table: pd.DataFrame, rival: pd.Series, name: str) -> bool:
    """Two clocks agree if, for each player, one keeps the same lead to within a second.

    A column that holds no times, or only days, is no second clock.
    """
    with suppress(ValueError):
        seconds = times.from_dates(rival.to_frame("time"), None)
        if seconds is None:
            seconds, _ = times.from_numbers(values.any_numbers(rival), name, None, [])
        leads = (seconds - table.time).groupby(table.player, observed=True)
        return (seconds % 86_400).nunique() > 1 and any(leads.max() - leads.min() > 1)
    return False


def _differ(table: pd.DataFrame, role: str, rival: pd.Series, name: str) -> bool:
    """Whether the `rival` says anything else than the role's column, wherever both are filled."""
    if role == "time":
        return _times_differ(table, rival, name)
    if role in ("x", "y"):
        return abs(values.any_numbers(rival) - table[role]).max() > 0
    # An id and its name split the rows alike.
    both = pd.DataFrame({"ours": table[role], "theirs": values.names(rival)}).dropna()
    return values.changes_within(both.ours, both.theirs) or values.changes_within(
        both.theirs, both.ours
    )


def about_rivals(table: pd.DataFrame, raw: Raw, chosen: Columns) -> None:
    """Ask about the first role that has two columns with different results."""
    names: dict[str, list[str | int]] = {}
    in_doubt = []
    for column in table.filter(regex="^(player|time|x|y|action|label):"):
        role = column.partition(":")[0]
        name = raw.name(column)
        names.setdefault(role, [raw.name(role)]).append(name)
        if _differ(table, role, table[column], str(name)):
            in_doubt.append(role)
    for role in in_doubt:
        answers = [{role: name} for name in names[role]]
        if role in ("x", "y") and len(names.get("x", "")) == len(names.get("y", "")):
            answers = [{"x": x, "y": y} for x, y in zip(names["x"], names["y"], strict=True)]
        ask_columns(
            f"columns {some(map(repr, names[role]))} could each be the {role}, and they differ",
            chosen,
            {f"to use {answer[role]!r}": answer for answer in answers},
        )


def about_empty_players(table: pd.DataFrame, raw: Raw, chosen: Columns) -> None:
    """The column that is named like the player's may be one that few rows have."""
    if "player" in chosen or "player" not in raw.positions:
        return
    used = [raw.name(role) for role in raw.positions if ":" not in role]
    unused = [name for name in raw.header if name and name not in used]
    if unused and 2 * table.player.count() < table.count().max():
        name = raw.name("player")
        answers = {f"to use {each!r}": {"player": each} for each in [*unused[:5], name]}
        ask_columns(f"most rows have no {name!r}, so another may be the player", chosen, answers)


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
