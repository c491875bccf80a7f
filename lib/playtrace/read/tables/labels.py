"""A table that says what each player is."""

import os
import re
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from playtrace.read.columns import Columns, as_mapping
from playtrace.read.errors import some
from playtrace.read.files import opened
from playtrace.read.tables import values
from playtrace.read.tables.delimited import Raw
from playtrace.read.tables.formats import from_frame, read_table
from playtrace.read.tables.headers import Wanted

_IS_BOT = {"(?i)^(1|true|t|yes|y)$": "bot", "(?i)^(0|false|f|no|n)$": "human"}


def _checked(
    raw: Raw, roles: dict[str, str], named: bool, players: Iterable[str] | None, notes: list[str]
) -> pd.DataFrame:
    top = next(iter(roles))
    if not named and re.search("(?i)bot", raw.names[top]):
        raw.cells[top] = values.names(raw.cells[top]).astype(object).replace(_IS_BOT, regex=True)
    table, nulls = raw.cells.copy(), values.NULLS + "|NA"  # as R writes "missing"
    for role, cells in raw.cells.items():
        is_id = role in ("player", "group")
        table[role] = values.ids(cells) if is_id else values.keywords(cells, notes, nulls)
    table = values.without_totals(table, notes) if players is None else table
    table = table.astype(object).dropna(how="all").drop_duplicates()
    values.refuse(table[top].rename("label"), table.player.isna(), "has no player. Name one.")
    everyone = table.player if players is None else pd.Series(list(players))
    known, table = values.names(everyone).cat.categories, table.dropna(subset=top)
    values.refuse(table.player, table.player.duplicated(), "is labelled twice. Keep one row.")
    if "group" in table:
        values.refuse(table.player, table.group.isna(), f"has no {roles['group']}. Give one.")
    unknown = ~table.player.isin(known)
    problem = f"is not in the logs ({unknown.sum():,} in all). Use names like {some(known, 3)}."
    values.refuse(table.player, unknown, problem)
    if len(unlabelled := known.difference(table.player)):
        notes.append(f"{len(unlabelled):,} player(s) have no label: {some(unlabelled)}")
    if len(classes := table[top].unique()) < 2:
        raise ValueError(f"found {len(classes)} class(es) {list(classes)}. Give two or more.")
    return table.astype({"player": str}).set_index("player").sort_index().rename(columns=roles)


def read_labels(
    source: str | os.PathLike[str] | pd.DataFrame,
    players: Iterable[str] | None = None,
    *,
    levels: Sequence[str] | None = None,
    group: str | None = None,
    columns: Columns | str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read what each player is, from a table with a row per player.

    Parameters
    ----------
    source : path or DataFrame
    players : iterable of str, optional
        The players in the logs. A label for anyone else is an error; a player without a label
        gives a warning.
    levels : list of str, optional
        The columns of a hierarchy, coarsest first; finer ones may be empty. By default the one
        column called label, class, kind or type, which comes back as `label`; or else a flag
        called is_bot, whose yes and no come back as ``bot`` and ``human``.
    group : str, optional
        A column that says which players are one person.
    columns, encoding : optional
        As for `read_moves`.

    Returns
    -------
    DataFrame
        Indexed by player, with `levels` and then `group` as columns of text.

    Examples
    --------
    >>> table = pd.DataFrame({"Name": ["007", "NA"], "Class": ["bot", "human"]})
    >>> read_labels(table).label.to_dict()
    {'007': 'bot', 'NA': 'human'}
    """
    levels = [levels] if isinstance(levels, str) else levels
    own = {f"level {n}": name for n, name in enumerate(levels or [], 1)}
    roles = dict(own or {"label": "label"})
    if group:
        own["group"] = roles["group"] = group
    wanted = Wanted(["player", *roles], chosen={**own, **as_mapping(columns)})
    notes: list[str] = []
    named = bool(levels) or "label" in wanted.chosen
    if isinstance(source, pd.DataFrame):
        labels = _checked(from_frame(source, wanted), roles, named, players, notes)
    else:
        with opened(Path(source).expanduser()) as file:
            raw = read_table(file, wanted, notes, encoding, None, False)
            labels = _checked(raw, roles, named, players, notes)
    if notes:
        warnings.warn("Labels: " + "; ".join(notes), stacklevel=2)
    return labels
