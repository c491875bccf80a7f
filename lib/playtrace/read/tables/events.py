"""Which rows are moves, in a log of all events: deaths and hits have coordinates too."""

import re
from collections.abc import Iterator

import pandas as pd

from playtrace.read.errors import Answer, NeedsUser, ask, some
from playtrace.read.options import Options
from playtrace.read.tables import values
from playtrace.read.tables.headers import NAMES, Raw, plain


def _columns(table: pd.DataFrame) -> Iterator[tuple[str, pd.Series, pd.Series]]:
    """Each column of events: its role, each row's kind, and the counts. An empty cell is ""."""
    for role, cells in table.filter(like="event").items():
        kinds = values.keywords(cells, []).cat.add_categories("").fillna("")
        counts = kinds.value_counts()
        yield role, kinds, counts[counts > 0]


def _listed(counts: pd.Series) -> str:
    return some((f"{kind!r} ({count:,})" for kind, count in counts.items()), 12)


def picked_rows(raw: Raw, picked: list[str], notes: list[str]) -> pd.DataFrame:
    """The rows of the `picked` kinds, less the columns that hold them."""
    cells = raw.cells
    wanted = set(map(str.casefold, picked))
    absent = set(wanted)
    contents = []
    for role, kinds, counts in _columns(cells):
        contents.append(f"{raw.name(role)!r} holds {_listed(counts)}")
        if found := [kind for kind in counts.index if kind.casefold() in wanted]:
            absent.difference_update(map(str.casefold, found))
            cells = cells.drop(columns=role)[kinds.isin(found)[cells.index]]
    if not contents:
        raise NeedsUser(
            "`events` is given, but no column of events was found. Name it with "
            "columns={'event': ...}, or leave `events` out."
        )
    if absent == wanted:
        raise ValueError(f"no event is among {picked}: {some(contents)}. Correct `events`.")
    if absent:
        notes.append(f"no event is among {sorted(absent)}")
    return cells


def about_events(table: pd.DataFrame, raw: Raw, options: Options) -> None:
    """Ask about a column that changes within a player, unless all its kinds are ways to move."""
    for role, kinds, counts in _columns(table):
        moving = [kind for kind in counts.index if re.fullmatch(NAMES["moving"], plain(kind))]
        if len(counts) in (1, len(moving)):
            continue
        # Beside one kind, empty cells are the other. Beside several, they are only gaps.
        if len(counts) > 2:
            kinds = kinds[kinds != ""]
        if not values.changes_within(kinds, table.player):
            continue
        choices = [moving, *([kind] for kind in counts.index[:4])]
        answers: dict[str, Answer] = {
            f"to read only {some(map(repr, choice))}": {"events": options.picked + choice}
            for choice in filter(None, choices)
        }
        answers["if every row is a clicked target"] = {"columns": {**options.chosen, "event": None}}
        ask(f"{raw.name(role)!r} holds several kinds of event: {_listed(counts)}", answers)
