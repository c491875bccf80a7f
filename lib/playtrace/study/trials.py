"""One filter on one set of players: from its settings to each player's held-out verdict."""

import warnings
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone

from playtrace import validation
from playtrace.labels import per_player
from playtrace.movement.angles import angle_counts
from playtrace.movement.prototypes import NoAnglesWarning, PrototypeClassifier, innocent
from playtrace.movement.steps import first_seconds
from playtrace.validation import UNDECIDED, NothingToCompare

_COUNTING = ("seconds", "counts", "repeats", "rounding", "split_segments", "min_step", "where")
OUTCOMES = ("right", "accused", "missed", UNDECIDED)


class Trial(NamedTuple):
    """What `trial` finds."""

    counts: pd.DataFrame  #: of the players who have a row
    model: Any  #: fitted to everyone; None if that cannot be done, or it has no angles to show
    #: `leave_one_out`'s table, with ``score``, ``group`` (numbered), ``is_bot`` and ``outcome``
    result: pd.DataFrame
    note: str  #: why players are undecided or tied, if the filter is the cause


def undecided_in_silence() -> warnings.catch_warnings:
    """Do not warn of players without angles: for callers whose table shows them as undecided."""
    return warnings.catch_warnings(action="ignore", category=NoAnglesWarning)


def parts(filter: Any) -> tuple[Any, dict[str, Any], str]:
    """A filter's classifier, its settings for counting, and where it selects."""
    settings = dict(filter) if isinstance(filter, Mapping) else {"model": filter}
    known = [*PrototypeClassifier().get_params(), *_COUNTING, "select", "model"]
    if unknown := settings.keys() - known:
        raise ValueError(f"A filter has no setting {min(unknown)!r}: choose from {known}.")
    counting = {name: settings.pop(name) for name in _COUNTING if name in settings}
    select, own = settings.pop("select", "inside"), settings.pop("model", None)
    if own is not None and not (hasattr(own, "fit") and hasattr(own, "predict")):
        raise ValueError(f"{own!r} is neither a classifier nor a dictionary of settings.")
    if own is not None and settings:
        raise ValueError(f"{min(settings)} has no effect beside a model of your own: remove it.")
    return PrototypeClassifier(**settings) if own is None else own, counting, select


def count(
    moves: pd.DataFrame,
    seconds: float | None = None,
    counts: Callable | None = None,
    **options: Any,
) -> tuple[pd.DataFrame, pd.Index]:
    """The angle counts, or the table of a filter's own `counts`; and all the players."""
    seen = first_seconds(moves, seconds)
    if counts is None:
        return (table := angle_counts(seen, **options)), table.index
    if options:
        raise ValueError(f"{min(options)} has no effect beside your own counts: apply it in those.")
    players = pd.Index(seen.player.drop_duplicates().tolist(), name="player").sort_values()
    table = counts(seen.copy()) if callable(counts) else None
    if not isinstance(table, pd.DataFrame | pd.Series) or not table.index.isin(players).all():
        raise ValueError("counts must be a function from moves to a table indexed by player.")
    table = pd.DataFrame(table).reindex(players).dropna(how="all")
    # scikit-learn refuses a mix of text and numbers as names. No column was cut from these.
    names = table.columns.map(str) if "mixed" in table.columns.inferred_type else table.columns
    return table.set_axis(names.rename(None), axis=1), players


def _scored(fitted: Any, held: Any) -> dict[str, Any]:
    """`validation.verdicts`, and a ``score`` that is higher for the second class."""
    found = validation.verdicts(fitted, held)
    if hasattr(fitted, "decision_function"):
        return found | {"score": np.reshape(fitted.decision_function(held), (len(held), -1))[:, -1]}
    if hasattr(fitted, "predict_proba"):
        return found | {"score": fitted.predict_proba(held)[:, 1] - 0.5}
    return found | {"score": (found["predicted"] == fitted.classes_[1]) - 0.5}


def _reads_no_names(model: Any) -> bool:
    """One of scikit-learn's, with none inside it. An array makes these three times as quick."""
    plain = type(model).__module__.startswith("sklearn.")
    return plain and model.get_params().keys() == model.get_params(deep=False).keys()


def _outcomes(labels: Any, predicted: Any, bot: Any) -> np.ndarray:
    labels, predicted = np.asarray(labels, object), np.asarray(predicted, object)
    cases = [predicted == labels, predicted == UNDECIDED, labels == bot]
    return np.select(cases, ["right", UNDECIDED, "missed"], "accused")


def _bot(classes: np.ndarray, bot: Any = None) -> Any:
    """The class that is an accusation."""
    if bot is not None and bot not in classes.tolist():
        raise ValueError(f"Nobody is labelled {bot!r}.")
    if bot is None and len(classes) != 2:
        raise ValueError(f"Label the players with two classes, not {classes.tolist()}.")
    return classes[1 - innocent(classes)] if bot is None else bot


def _note(model: Any, kept: np.ndarray) -> str:
    """What is amiss, from the bins `kept` in the fold of each player who has angles."""
    if (none := kept == 0).any():
        where = "" if none.all() else f" in {none.sum()} of {len(kept)} folds"
        return f"The filter keeps no angle{where}."
    if getattr(model, "renormalise", False) and (kept == 1).any():
        return "One bin, renormalised, is 1 for everyone, so both distances are 0: a tie."
    return ""


def trial(
    model: Any,
    counted: tuple[pd.DataFrame, pd.Index],
    labels: Any,
    select: str = "inside",
    groups: Any = None,
    bot: Any = None,
) -> Trial:
    """Leave each player or group out in turn. Whoever has no row of counts is undecided."""
    (counts, players), fitted = counted, None
    labels = per_player(labels, players)
    classes, fold = np.unique(labels), validation.folds_of(groups, labels, players)
    bot, has = _bot(classes, bot), players.isin(counts.index)
    with undecided_in_silence():
        try:
            if len(set(labels[has])) < 2:
                raise NothingToCompare
            judge = validation.selected_outside(model, counts, labels[has], select)
            samples = counts.to_numpy() if _reads_no_names(model) else counts
            held = validation.held_out(judge, samples, labels[has], fold[has], _scored)
            held.index = counts.index
            note = _note(model, held.kept[counts.to_numpy().any(axis=1)]) if "kept" in held else ""
        except NothingToCompare:
            held, note = pd.DataFrame(), "Too few players have angles."
    if isinstance(model, PrototypeClassifier) and len(held):
        with suppress(NothingToCompare), warnings.catch_warnings(action="ignore"):
            fitted = clone(model).fit(counts, labels[has])  # the folds have given any warning
    columns = ["label", "predicted", "kept", *(f"to {name}" for name in classes), "score"]
    result = held.reindex(players, columns=columns).assign(label=labels, group=fold)
    result["predicted"] = result.predicted.astype(object).where(result.predicted.notna(), UNDECIDED)
    result["score"] *= np.nan if len(classes) > 2 else 1 if bot == classes[1] else -1
    result["is_bot"], result["outcome"] = labels == bot, _outcomes(labels, result.predicted, bot)
    return Trial(counts, fitted, result, note)


def try_filter(moves: pd.DataFrame, labels: Any, settings: Mapping[str, Any], groups: Any) -> Trial:
    """`trial` under some of `filter_view`'s settings."""
    model, counting, select = parts(settings)
    return trial(model, count(moves, **counting), labels, select, groups)


def deciding_angles(trial: Trial, player: Any, select: str = "inside") -> pd.Series:
    """`PrototypeClassifier.explain` for one player, from the fold that judged them."""
    counts, (labels, group) = trial.counts, (trial.result.label, trial.result.group)
    with undecided_in_silence():
        model = clone(validation.selected_outside(trial.model, counts, labels, select))
        model.fit(counts[group[counts.index] != group[player]], labels)
    return model.explain(counts.loc[[player]]).iloc[0]


def on_others(trial: Trial, settings: Mapping[str, Any], moves: pd.DataFrame, labels: Any) -> Any:
    """The ``label`` and ``outcome`` of players who had no part in `trial`, under its model."""
    counts, players = count(moves, **parts(settings)[1])
    with undecided_in_silence():
        predicted = trial.model.predict(counts)
    labels = per_player(labels, players)
    outcome = _outcomes(labels, predicted, _bot(trial.model.classes_))
    return pd.DataFrame({"label": labels, "outcome": outcome}, players)
