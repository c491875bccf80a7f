"""Filters side by side, with how far each result can be trusted."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from playtrace.intervals import balanced, sign_flip_test
from playtrace.labels import per_player
from playtrace.study import trials


def measures(result: pd.DataFrame, first: pd.DataFrame | None = None) -> dict[str, float]:
    """`compare_filters`' figures for a trial's `result`, and against that of the `first` filter."""
    right, label, group = result.outcome.to_numpy() == "right", result.label, result.group
    found = dict(zip(["accuracy", "low", "high"], balanced(right, label, group), strict=True))
    # The area under the ROC curve is the share of pairs in which the bot has the higher score.
    scored = result.score.notna().to_numpy()
    ranks = rankdata(result.score.to_numpy()[scored])[result.is_bot.to_numpy()[scored]]
    pairs = len(ranks) * (scored.sum() - len(ranks)) or np.nan
    found["auc"] = (ranks.sum() - len(ranks) * (len(ranks) + 1) / 2) / pairs
    if first is not None:
        gain = 1 * right - (first.outcome.to_numpy() == "right")
        found["p"] = sign_flip_test(gain, label, group)
        found |= zip(["lead", "lead_low", "lead_high"], balanced(gain, label, group), strict=True)
    return found


def compare_filters(
    filters: Mapping[str, Any],
    moves: pd.DataFrame,
    labels: Any,
    seconds: Iterable[float | None] | float | None = None,
    *,
    bot: Any = None,
    groups: Any = None,
    return_predictions: bool = False,
) -> Any:
    """Leave-one-out under several filters, and several lengths of observation.

    All filters are judged on the same players, so the best of many is flattered, and its ``p`` too.

    Parameters
    ----------
    filters
        By name: a classifier of angle counts, or a dictionary of settings. Those are the keywords
        of `angle_counts` and `PrototypeClassifier`, ``seconds`` and ``select``, and two more.
        ``counts`` is a function from moves to a table by player, with any columns; a player
        without a row is undecided. ``model`` is any scikit-learn classifier of that table.
    moves, labels
        A moves table, and each of its players' class: two in all.
    seconds
        How much of each log to use, from the player's first move; None is all of it.
    bot
        The class that is an accusation. By default ``"bot"``, the one that is not ``"human"``, or
        else the later in sorted order, such as True.
    groups
        The person or bot program behind each player. A group is left out whole, and counts once.
    return_predictions
        Also return a row per ``filter``, ``seconds`` and ``player``, with its ``group``, ``label``,
        ``predicted`` class, ``outcome`` and held-out ``score``, on which higher is more like a bot.

    Returns
    -------
    DataFrame
        A row per ``filter`` and ``seconds``.

        - ``players`` is the sum of ``right``, ``accused`` (humans called bots), ``missed`` (bots
          called human) and ``undecided``.
        - ``kept`` counts the bins that the filter keeps when fitted to everyone, and ``angles``
          names the angles in them. ``note`` says so if it keeps none, or too few players have any.
        - ``accuracy`` is the mean of the two classes' shares right, from ``low`` to ``high`` at
          95%. An undecided player is not right.
        - ``auc`` is the chance that a bot's score is above a human's, among players who have one.
        - ``p`` tests whether the accuracy differs from the first filter's, on the same players.
          ``lead`` is that difference, from ``lead_low`` to ``lead_high``. The first has none.

    Examples
    --------
    >>> from playtrace.study import movement_studies
    >>> moves, labels, _ = movement_studies("openkore-2008")[0]
    >>> table = compare_filters({"paper": {}, "two": {"keep": [90, 180]}}, moves, labels)
    >>> table[["filter", "right", "accuracy", "low", "p"]].round(2)
      filter  right  accuracy   low    p
    0  paper     48      0.96  0.84  NaN
    1    two     49      0.98  0.87  1.0
    """
    lengths: Any = list(seconds) if isinstance(seconds, Iterable) else [seconds]
    counted, firsts, rows, results = {}, dict[Any, pd.DataFrame](), [], []
    for name, filter in filters.items():
        model, counting, select = trials.parts(filter)
        for length in lengths:
            settings = counting if length is None else counting | {"seconds": length}
            if (key := repr(sorted(settings.items()))) not in counted:
                counted[key] = trials.count(moves, **settings)
            _, fitted, result, note = trials.trial(model, counted[key], labels, select, groups, bot)
            row = {"filter": name, "seconds": settings.get("seconds"), "players": len(result)}
            row |= {each: (result.outcome.to_numpy() == each).sum() for each in trials.OUTCOMES}
            if fitted is not None:
                selected = fitted.selected_.to_numpy()
                row |= {"kept": selected.sum(), "angles": fitted.bins_.spans(selected)}
            else:  # as for a Pipeline: the usual fold
                row |= {"kept": 0 if note else result.kept.dropna().median(), "angles": ""}
            rows.append(row | {"note": note} | measures(result, firsts.get(length)))
            firsts.setdefault(length, result)
            results.append(result)
    columns = ["filter", "seconds", "players", *trials.OUTCOMES, "kept", "angles", "note"]
    columns += ["accuracy", "low", "high", "auc", "p", "lead", "lead_low", "lead_high"]
    table = pd.DataFrame(rows, columns=columns)
    table["seconds"] = pd.Series([row["seconds"] for row in rows], dtype=object)
    if not return_predictions:
        return table
    held = pd.concat(results, keys=table.index).reset_index("player")
    players = results[0].index
    held["group"] = np.resize(players if groups is None else per_player(groups, players), len(held))
    held = held[["player", "group", "label", "predicted", "outcome", "score"]]
    return table, table[["filter", "seconds"]].join(held).reset_index(drop=True)
