"""Filters side by side, at several lengths of play."""

from collections.abc import Hashable, Iterable, Mapping
from itertools import product
from typing import TypeAlias

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from playtrace.filters.filter import Filter
from playtrace.filters.players import Players
from playtrace.filters.sweeps import Filters, by_name, differences
from playtrace.filters.trial import Trial, measures
from playtrace.support.aliases import Groups, Label, Labels, Moves

#: A number of seconds, None for the whole log, or several of these.
Lengths: TypeAlias = Iterable[float | None] | float | None
#: How much of each log is used, and how much of that is judged at a time.
Length: TypeAlias = tuple[float | None, float | None]

MEASURES = ["accuracy", "low", "high", "auc", "p", "lead", "lead_low", "lead_high"]
_UNMEASURED = "Half of these players are too few for this filter, so its intervals are wide."


def each_length(seconds: Lengths, stretch: Lengths) -> list[Length]:
    """Each of the `seconds` with each `stretch`."""
    lists: list = [each if is_list_like(each) else [each] for each in (seconds, stretch)]
    return list(product(lists[0], lists[1]))


def undecided_note(row: pd.Series) -> str:
    """For a lead that could be chance: how large a one would have been found."""
    if not row.p >= 0.05:
        return ""
    reach = max(row.lead - row.lead_low, row.lead_high - row.lead)
    shown = f"only a lead over {reach:.2f}" if reach < 1 else "no lead at all"
    return f"The lead could be chance: these data could have shown {shown}."


def _rows(trials: list[Trial], intervals: bool) -> pd.DataFrame:
    """A row of `compare_filters`' table for each of some trials on the same players."""
    lengths = [(trial.filter.settings.get("seconds"), trial.players.stretch) for trial in trials]
    table = pd.DataFrame(lengths, columns=["seconds", "stretch"], dtype=object)  # None stays None
    table = table.join(pd.DataFrame([trial.summary() for trial in trials]))
    if not intervals:
        return table.assign(**dict.fromkeys(MEASURES[1:], np.nan))
    found = measures(trials)
    table[MEASURES] = found[MEASURES]
    # A filter that decided nothing on everyone has its own note, and more players would not help.
    is_explained = found.measured | np.array([trial.is_undecided for trial in trials])
    unmeasured = np.where(is_explained, "", _UNMEASURED)
    notes = zip(table.note, unmeasured, table.apply(undecided_note, axis=1), strict=True)
    return table.assign(note=[" ".join(filter(None, parts)) for parts in notes])


def compare(
    filters: Mapping[Hashable, Filter], players: Players, lengths: list[Length], intervals: bool
) -> tuple[pd.DataFrame, list[Trial]]:
    """`compare_filters`' table, and the trial behind each of its rows."""
    if not (filters and lengths):
        raise ValueError("Give at least one filter and one length, as in {'paper': {}}.")
    cuts = [players.cut(stretch) for _, stretch in lengths]
    names = pd.DataFrame({"filter": list(filters)}).join(differences(filters))
    tables = []
    for (seconds, _), cut in zip(lengths, cuts, strict=True):
        trials = [Trial(each.within(seconds), cut) for each in filters.values()]
        tables.append(names.join(_rows(trials, intervals)).assign(trial=trials))
    table = pd.concat(tables).sort_index(kind="stable", ignore_index=True)
    trials = table.pop("trial").tolist()
    return table, trials


def compare_filters(
    filters: Filters,
    moves: Moves,
    labels: Labels,
    seconds: Lengths = None,
    *,
    stretch: Lengths = None,
    bot: Label = None,
    groups: Groups = None,
    intervals: bool = True,
    return_predictions: bool = False,
) -> pd.DataFrame | tuple[pd.DataFrame, pd.DataFrame]:
    """Leave-one-out under several filters, and several lengths of observation.

    All filters are judged on the same players, so the best of many is flattered, and its ``p`` too.
    To avoid that, give them as one list: the choice among them is then made inside each fold.

    Parameters
    ----------
    filters
        By name: a dictionary of `Filter`'s settings, a classifier of angle counts, or a list of
        these to choose from. Or scikit-learn's ``ParameterGrid`` of settings.
    moves, labels
        A moves table, and each of its players' class by id: two classes in all.
    seconds
        How much of each log to use, from the player's first move; None is all of it. A filter with
        its own ``seconds`` gets the shorter of the two.
    stretch
        Cut each log into stretches of so many seconds, and judge each alone; the last may be
        shorter. A model still learns from all the play of the other players. None cuts nothing.
    bot
        The class that is an accusation. It is needed unless the names are plain, like ``bot`` and
        ``human``, ``cheater`` and ``legit``, or True and False in a Series called ``is_bot``.
    groups
        The person or bot program behind each player. A group is left out whole, and counts once.
    intervals
        False leaves the columns after ``accuracy`` empty, and takes a tenth of the time.
    return_predictions
        Also return a row for each verdict, with its ``player``, the ``start`` of its stretch,
        ``group``, ``label``, ``predicted`` class, ``outcome`` and held-out ``score``, on which
        higher is more like a bot. Each is from another fold's model, so do not pool them.

    Returns
    -------
    DataFrame
        A row per ``filter``, ``seconds`` and ``stretch``, and a column for each setting in which
        the filters differ.

        - ``stretches`` were judged, and ``empty`` ones were left out for having no turn.
        - ``players`` is the sum of ``right``, ``accused`` (humans called bots), ``missed`` (bots
          called human) and ``undecided``. Each log counts as 1, shared among its stretches.
        - ``kept`` counts the bins that the filter keeps when fitted to everyone, and ``angles``
          names the angles in them. ``note`` says what to know before you believe the row.
        - ``accuracy`` is the mean of the two classes' shares right, from ``low`` to ``high`` at
          95%. An undecided verdict counts half, as a coin's would.
        - ``auc`` is the chance that a bot's score is above a human's, under one model.
        - ``lead`` is the gain in accuracy over the first filter, from ``lead_low`` to
          ``lead_high``. ``p`` is below 0.05 exactly when that interval leaves out 0.

    Examples
    --------
    >>> from playtrace.study import movement_studies
    >>> moves, labels, _ = movement_studies("openkore-2008")[0]
    >>> table = compare_filters({"paper": {}, "two": {"keep": [90, 180]}}, moves, labels)
    >>> table[["filter", "right", "accuracy", "low", "high"]].round(2)
      filter  right  accuracy   low  high
    0  paper     48      0.96  0.84   1.0
    1    two     49      0.98  0.87   1.0
    """
    players = Players(moves, labels, groups, bot)
    table, trials = compare(by_name(filters), players, each_length(seconds, stretch), intervals)
    if not return_predictions:
        return table
    held = pd.concat([trial.result for trial in trials], keys=table.index).droplevel(1)
    held["group"] = np.asarray(players.group_names)[held.log]
    held = held[["player", "start", "group", "label", "predicted", "outcome", "score"]]
    return table, table[["filter", "seconds", "stretch"]].join(held).reset_index(drop=True)
