"""Each player's scores from hidden Markov models that were trained on all the other players."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from playtrace.actions.base import check_whole, labelled
from playtrace.actions.hmm import HMMClassifier
from playtrace.actions.parameters import SCORINGS
from playtrace.actions.sequences import Sequences
from playtrace.evaluation.validation import Classifier, has_short_cut, held_out
from playtrace.support.aliases import Labels


def _log_scores(fitted: Classifier, held: pd.Series) -> dict[int, np.ndarray]:
    """By the position of each class, in sorted order."""
    scores = pd.DataFrame(fitted.log_scores(held)).sort_index(axis=1)
    return dict(enumerate(scores.to_numpy().T))


def leave_one_out_scores(model: Classifier, sequences: Sequences, labels: Labels) -> pd.DataFrame:
    """Each player's scores from `model` fitted afresh to all the other players.

    Row ``i`` equals ``clone(model).fit(<all but i>).log_scores(<i>)``, with the same smoothing and
    with the stopping rule applied to each fold. It is quickest when the starting emissions have
    many zeros, like Table 1. A model without starting emissions, or of a subclass, is refitted for
    every player. Folds run on every core, unless ``joblib.parallel_config`` says otherwise.

    Parameters
    ----------
    model
        An `HMMClassifier`, or another classifier with ``log_scores``. It is not changed, and
        whatever it has learned is ignored.
    sequences, labels
        A sequence of actions and a class per player. Every class needs at least two players.

    Returns
    -------
    pandas.DataFrame
        Natural log-probabilities, with a row per player and a column per class.

    Examples
    --------
    >>> from playtrace import ZEREAL_EMISSIONS, HMMClassifier
    >>> plays = [["attack"] * 2, ["attack"] * 3, ["chat"] * 2, ["chat"] * 3]
    >>> scores = leave_one_out_scores(HMMClassifier(ZEREAL_EMISSIONS), plays, list("KKMM"))
    >>> scores.idxmax(axis=1).tolist()
    ['K', 'K', 'M', 'M']
    """
    if not hasattr(model, "log_scores"):
        raise ValueError(f"{type(model).__name__} has no log_scores. Use pt.leave_one_out.")
    sequences, classes, target = labelled(sequences, labels, smallest_class=2)
    scores = held_out(model, sequences, classes[target], ask=_log_scores)
    return scores[list(range(len(classes)))].set_axis(classes, axis=1)


def scores_by_iteration(
    model: HMMClassifier, sequences: Sequences, labels: Labels, iterations: Iterable[int]
) -> pd.DataFrame:
    """`leave_one_out_scores` under both scorings, with each of `iterations` as ``max_iter``.

    Rows are indexed by scoring, iterations and player. The cost is that of the longest training.
    The `model` is a plain `HMMClassifier` with a table of emissions.
    """
    if not has_short_cut(model) or model.emissions is None:
        raise ValueError("This needs an HMMClassifier with emissions. Use leave_one_out_scores.")
    sequences, classes, target = labelled(sequences, labels, smallest_class=2)
    caps = sorted(set(iterations))
    if not caps:
        raise ValueError("Give at least one number of iterations.")
    for cap in caps:
        check_whole("Each number of iterations", cap, 0)
    scores = model._held_out_scores(sequences, target, SCORINGS, caps)
    frames = {
        (scoring, cap): pd.DataFrame(scores[row, column], sequences.index, classes)
        for column, scoring in enumerate(SCORINGS)
        for row, cap in enumerate(caps)
    }
    return pd.concat(frames, names=["scoring", "iterations"])
