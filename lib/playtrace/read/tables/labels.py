"""A table that says what each player is."""

import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from playtrace.evaluation.labels import plain_bot
from playtrace.read.columns import Columns, as_mapping
from playtrace.read.errors import some
from playtrace.read.files import opened
from playtrace.read.tables import values
from playtrace.read.tables.formats import from_frame, read_table
from playtrace.read.tables.headers import Raw, Wanted
from playtrace.read.tables.rivals import about_rivals
from playtrace.support.aliases import FilePath

_YES = "(?i)^(1|true|t|yes|y)$"
_NO = "(?i)^(0|false|f|no|n)$"
#: A player who is marked so has no label. As a class beside "bot", they would pass for people.
# "NA" is how R writes a missing value.
_NULLS = values.NULLS + r"|NA|\?+|(?i:unknown|unsure|unlabell?ed|undecided)"


def _bots_and_humans(cells: pd.Series, name: str) -> pd.Series:
    """Yes and no as ``bot`` and ``human``, if a name like is_bot or human says which is which."""
    bots_say = plain_bot(["yes", "no"], name.partition("(")[0])
    if bots_say is None:
        return cells
    answers = [_YES, _NO] if bots_say == "yes" else [_NO, _YES]
    return values.names(cells).astype(object).replace(answers, ["bot", "human"], regex=True)


def _typed(raw: Raw, roles: list[str], notes: list[str]) -> pd.DataFrame:
    """A column of names for each role."""
    table = raw.cells.copy()
    if "label" in roles:
        table["label"] = _bots_and_humans(table.label, str(raw.name("label")))
    for role in roles:
        if role in ("player", "group"):
            table[role] = values.ids(table[role])
        else:
            table[role] = values.keywords(table[role], notes, _NULLS)
    return table


def _checked(
    raw: Raw, wanted: Wanted, players: Iterable[str] | None, notes: list[str]
) -> pd.DataFrame:
    """A row for each labelled player, with a column for each role."""
    table = _typed(raw, wanted.required, notes)
    top = wanted.required[1]  # the label, or the coarsest level
    if players is None:
        # In a row of totals, the label is a number that no other row has.
        is_class = table[top].duplicated(keep=False) | table[top].str.match(r"\D", na=False)
        table = values.without_totals(table, table.player[~is_class], notes)
        players = table.player
    about_rivals("player|label", table, raw, wanted.chosen)
    table = table[wanted.required].astype(object).dropna(how="all").drop_duplicates()
    values.refuse(table[top].rename("label"), table.player.isna(), "has no player. Name one.")

    table = table.dropna(subset=top)
    labelled = table.player
    values.refuse(labelled, labelled.duplicated(), "is labelled twice. Keep one row.")
    if "group" in table:
        values.refuse(labelled, table.group.isna(), f"has no {raw.name('group')}. Give one.")
    known = values.names(pd.Series(list(players))).cat.categories
    unknown = ~labelled.isin(known)
    problem = f"is not in the logs ({unknown.sum():,} in all). Use names like {some(known, 3)}."
    values.refuse(labelled, unknown, problem)

    unlabelled = known.difference(labelled)
    if len(unlabelled):
        notes.append(f"{len(unlabelled):,} player(s) have no label: {some(unlabelled)}")
    classes = list(table[top].unique())
    if len(classes) < 2:
        raise ValueError(f"found {len(classes)} class(es) {classes}. Give two or more.")
    return table.astype({"player": str}).set_index("player").sort_index()


def read_labels(
    source: FilePath | pd.DataFrame,
    players: Iterable[str] | None = None,
    *,
    levels: Sequence[str] | str | None = None,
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
        The columns of a hierarchy, coarsest first; finer ones may be empty. By default there is
        one, `label`, from the column of that name. Failing that, it is read from class, kind, type
        or is_bot; if two of those disagree, `Ambiguous` asks which is meant. The yes and no of a
        flag like is_bot, cheater or is_human come back as ``bot`` and ``human``.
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
    if isinstance(levels, str):
        levels = [levels]
    named = {f"level {number}": name for number, name in enumerate(levels or [], 1)}
    if group:
        named["group"] = group
    roles = ["player", *named] if levels else ["player", "label", *named]
    wanted = Wanted(roles, [], {**named, **as_mapping(columns)})

    notes: list[str] = []
    if isinstance(source, pd.DataFrame):
        labels = _checked(from_frame(source, wanted), wanted, players, notes)
    else:
        with opened(Path(source).expanduser()) as file:
            labels = _checked(read_table(file, wanted, notes, encoding), wanted, players, notes)
    if notes:
        warnings.warn("Labels: " + "; ".join(notes), stacklevel=2)
    return labels.rename(columns=named)
