"""A table that says what each player is."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import pandas as pd

from playtrace.read import values
from playtrace.read.columns import Wanted
from playtrace.read.files import opened, some
from playtrace.read.tables import Raw, from_frame, read_table


def _checked(
    raw: Raw, roles: dict[str, str], top: str, players: Iterable[str] | None, notes: list[str]
) -> pd.DataFrame:
    table = pd.DataFrame(
        {
            role: values.names(cells)
            if role in ("player", "group")
            else values.keywords(cells, notes)
            for role, cells in raw.cells.items()
        },
        dtype=object,
    ).dropna(how="all")
    table = table.drop_duplicates()
    values.refuse(table[top].rename("label"), table.player.isna(), "has no player. Name one.")
    table = table.dropna(subset=top)
    values.refuse(table.player, table.player.duplicated(), "is labelled twice. Keep one row.")
    if "group" in table:
        values.refuse(table.player, table.group.isna(), f"has no {roles['group']}. Give one.")
    if players is not None:
        known = pd.Index(pd.Series(players).unique())
        unknown = ~table.player.isin(known)
        values.refuse(
            table.player,
            unknown,
            f"is not in the logs ({unknown.sum():,} in all). Use names like {some(known, 3)}.",
        )
        if len(unlabelled := known.difference(table.player)):
            notes.append(f"{len(unlabelled):,} player(s) have no label: {some(unlabelled)}")
    if len(classes := table[top].unique()) < 2:
        raise ValueError(
            f"the labels hold {len(classes)} class ({some(classes)}). Give two or more."
        )
    return table.astype({"player": str}).set_index("player").sort_index().rename(columns=roles)


def read_labels(
    source: str | os.PathLike[str] | pd.DataFrame,
    players: Iterable[str] | None = None,
    *,
    levels: Sequence[str] | None = None,
    group: str | None = None,
    columns: Mapping[str, str | None] | None = None,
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
        column called label, class, kind or type, which comes back as `label`.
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
    wanted = Wanted(["player", *roles], chosen={**own, **(columns or {})})
    notes: list[str] = []
    top = next(iter(roles))
    if isinstance(source, pd.DataFrame):
        labels = _checked(from_frame(source, wanted), roles, top, players, notes)
    else:
        with opened(Path(source).expanduser()) as file:
            raw = read_table(file, wanted, encoding, False, notes)
            labels = _checked(raw, roles, top, players, notes)
    if notes:
        warnings.warn("Labels: " + "; ".join(notes), stacklevel=2)
    return labels
