"""Judge angle filters by leave-one-out: one in detail, or many side by side."""

import warnings
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone

from playtrace.labels import per_player
from playtrace.movement.angles import angle_counts
from playtrace.movement.prototypes import NoAnglesWarning, PrototypeClassifier, innocent
from playtrace.movement.steps import first_seconds
from playtrace.validation import UNDECIDED, NothingToCompare, leave_one_out

_COUNTING = ("seconds", "repeats", "rounding", "split_segments", "min_step")
OUTCOMES = ("right", "accused", "missed", UNDECIDED)


class Trial(NamedTuple):
    """One filter on one set of players."""

    counts: pd.DataFrame
    model: Any  #: fitted to everyone; None if that cannot be done, or it has no angles to show
    result: pd.DataFrame  #: `leave_one_out`'s table, and each player's ``outcome``
    note: str  #: why players are undecided or tied, if the filter is the cause


def undecided_in_silence() -> warnings.catch_warnings:
    """Do not warn of players without angles: for callers whose table shows them as undecided."""
    return warnings.catch_warnings(action="ignore", category=NoAnglesWarning)


def _parts(filter: Any) -> tuple[Any, dict[str, Any], str]:
    """A filter's classifier, its settings for counting, and where it selects."""
    if not isinstance(filter, Mapping):
        if not hasattr(filter, "fit"):
            raise ValueError(f"{filter!r} is neither a classifier nor a dictionary of settings.")
        return filter, {}, "inside"
    settings, known = dict(filter), [*PrototypeClassifier().get_params(), *_COUNTING, "select"]
    if unknown := settings.keys() - known:
        raise ValueError(f"A filter has no setting {min(unknown)!r}: choose from {known}.")
    counting = {name: settings.pop(name) for name in _COUNTING if name in settings}
    select = settings.pop("select", "inside")
    return PrototypeClassifier(**settings), counting, select


def _count(moves: pd.DataFrame, seconds: float | None = None, **settings: Any) -> pd.DataFrame:
    return angle_counts(first_seconds(moves, seconds), **settings)


def _outcomes(labels: np.ndarray, predicted: Any, bot: Any = None) -> np.ndarray:
    if len(classes := np.unique(labels)) != 2 and bot is None:
        raise ValueError(f"Label the players with two classes, not {classes.tolist()}.")
    bot = classes[1 - innocent(classes)] if bot is None else bot
    predicted = np.asarray(predicted, object)
    cases = [predicted == labels, predicted == UNDECIDED, labels == bot]
    return np.select(cases, ["right", UNDECIDED, "missed"], "accused")


def _trial(model: Any, counts: pd.DataFrame, labels: Any, select: str, bot: Any = None) -> Trial:
    labels, fitted, note = per_player(labels, counts.index), None, ""
    if bot is not None and bot not in list(labels):
        raise ValueError(f"Nobody is labelled {bot!r}.")
    with undecided_in_silence():
        try:
            result = leave_one_out(model, counts, labels, select=select, strict=False)
        except NothingToCompare:
            result = pd.DataFrame({"label": labels, "predicted": UNDECIDED}, counts.index)
            note = "Too few players have angles."
        if isinstance(model, PrototypeClassifier):
            with suppress(NothingToCompare), warnings.catch_warnings(action="ignore"):
                fitted = clone(model).fit(counts, labels)  # the folds have given any warning
    if not note:
        kept = result.kept.to_numpy()[counts.to_numpy().any(axis=1)]
        if (kept == 0).any():
            where = "" if (kept == 0).all() else f" in {(kept == 0).sum()} of {len(kept)} folds"
            note = f"The filter keeps no angle{where}."
        elif getattr(model, "renormalise", False) and (kept == 1).any():
            note = "One bin, renormalised, is 1 for everyone, so both distances are 0: a tie."
    result["outcome"] = _outcomes(labels, result.predicted, bot)
    return Trial(counts, fitted, result, note)


def try_filter(moves: pd.DataFrame, labels: Any, settings: Mapping[str, Any]) -> Trial:
    """Leave-one-out under some of `filter_view`'s settings."""
    model, counting, select = _parts(settings)
    return _trial(model, _count(moves, **counting), labels, select)


def unfiltered(trial: Trial) -> PrototypeClassifier:
    """`trial`'s bins and players, with no filter: what a view shows in grey."""
    counts = trial.counts[trial.counts.any(axis=1)]
    return PrototypeClassifier(None, bin_width=trial.model.bin_width).fit(
        counts, trial.result.label
    )


def deciding_angles(trial: Trial, player: Any, select: str = "inside") -> pd.Series:
    """`PrototypeClassifier.explain` for one player, from the fold that judged them."""
    model, counts = clone(trial.model), trial.counts[trial.counts.any(axis=1)]
    if select == "outside":
        model.set_params(selector=lambda *_: trial.model.selected_)
    model.fit(counts.drop(player), trial.result.label)
    return model.explain(counts.loc[[player]]).iloc[0]


def on_others(
    trial: Trial, settings: Mapping[str, Any], moves: pd.DataFrame, labels: Any
) -> pd.DataFrame:
    """The ``label`` and ``outcome`` of players who had no part in `trial`, under its model."""
    counts, classes = _count(moves, **_parts(settings)[1]), trial.model.classes_
    with undecided_in_silence():
        predicted = trial.model.predict(counts)
    labels = per_player(labels, counts.index)
    outcome = _outcomes(labels, predicted, classes[1 - innocent(classes)])
    return pd.DataFrame({"label": labels, "outcome": outcome}, counts.index)


def compare_filters(
    filters: Mapping[str, Any],
    moves: pd.DataFrame,
    labels: Any,
    seconds: Iterable[float | None] | float | None = None,
    *,
    bot: Any = None,
) -> pd.DataFrame:
    """Leave-one-out under several filters, and several lengths of observation.

    All filters are judged on the same players, so the best of many is flattered.

    Parameters
    ----------
    filters
        By name: a classifier of angle counts, or a dictionary of `filter_view`'s settings.
    moves, labels
        A moves table, and each of its players' class: two in all.
    seconds
        How much of each log to use, from the player's first move; None is all of it.
    bot
        The class that is an accusation. By default ``"bot"``, the one that is not ``"human"``, or
        else the later in sorted order, such as True.

    Returns
    -------
    DataFrame
        A row per ``filter`` and ``seconds``. ``players`` is always the sum of ``right``,
        ``accused`` (humans called bots), ``missed`` (bots called human) and ``undecided``. ``kept``
        counts the bins that the filter keeps when fitted to everyone, and ``angles`` names them.
        ``note`` says so if the filter keeps no angle, or too few players have any.

    Examples
    --------
    >>> from playtrace.study import movement_studies
    >>> moves, labels, _ = movement_studies("openkore-2008")[0]
    >>> compare_filters({"paper": {}, "two": {"keep": [90, 180]}}, moves, labels).right.tolist()
    [48, 49]
    """
    counted: dict[str, pd.DataFrame] = {}
    lengths: Any = list(seconds) if isinstance(seconds, Iterable) else [seconds]
    rows = []
    for name, filter in filters.items():
        model, counting, select = _parts(filter)
        for length in lengths:
            settings = counting if length is None else counting | {"seconds": length}
            if (key := repr(sorted(settings.items()))) not in counted:
                counted[key] = _count(moves, **settings)
            _, fitted, result, note = _trial(model, counted[key], labels, select, bot)
            outcomes, kept, angles = result.outcome.to_numpy(), 0 if note else np.nan, ""
            if fitted is not None:
                kept, angles = (
                    fitted.selected_.sum(),
                    fitted.bins_.spans(fitted.selected_.to_numpy()),
                )
            elif "kept" in result and result.kept.notna().all():  # a Pipeline: the usual fold
                kept = result.kept.median()
            tally = [(outcomes == outcome).sum() for outcome in OUTCOMES]
            rows.append([name, settings.get("seconds"), len(result), *tally, kept, angles, note])
    columns = ["filter", "seconds", "players", *OUTCOMES, "kept", "angles", "note"]
    table = pd.DataFrame(rows, columns=columns)
    return table.assign(seconds=pd.Series([row[1] for row in rows], dtype=object))
