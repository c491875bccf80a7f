"""For speed only: `PrototypeClassifier`'s leave-one-out, with every fold at once.

A class's prototype and its t-tests need only sums over its players, so a fold's are the class's
sums less those of the players in the fold. The tests hold the result equal to refitting.
"""

import numpy as np
import pandas as pd
from scipy.sparse import csc_array

from playtrace.evaluation.folds import NothingToCompare
from playtrace.evaluation.labels import players_of
from playtrace.evaluation.validation import Classifier
from playtrace.movement.selection import Summary, exact_if_constant, ratio, summarise
from playtrace.support.aliases import Counts


def _membership(fold: np.ndarray, n_folds: int) -> csc_array:
    """Folds x players: 1 where the player is in the fold."""
    return csc_array((np.ones(len(fold)), fold, np.arange(len(fold) + 1)), (n_folds, len(fold)))


def _without(inside: csc_array, values: np.ndarray) -> np.ndarray:
    """By fold: the sum of `values` over the players who are not `inside` it."""
    return values.sum(axis=0) - inside @ values


def _summaries(shares: np.ndarray, inside: csc_array, fold: np.ndarray) -> Summary:
    """Row i summarises one class's players x bins, less the players of fold i."""
    mean = summarise(shares).mean
    size = _without(inside, np.ones((len(shares), 1)))
    deviation = shares - mean
    shift = _without(inside, deviation) / size
    summary = Summary(size, mean + shift, _without(inside, deviation**2) - size * shift**2)
    # Those who remain are all alike if they equal one of them: the first player or, in that
    # player's own fold, the first of another.
    like = np.tile(shares[0], (len(size), 1))
    differing = _without(inside, 1.0 * (shares != shares[0]))
    others = shares[fold != fold[0]]
    like[fold[0]] = others[0]
    differing[fold[0]] = (others != others[0]).sum(axis=0)
    return exact_if_constant(summary, differing == 0, like)


def leave_out(
    model: Classifier,
    X: Counts,
    labels: np.ndarray,
    groups: np.ndarray,
    fold: np.ndarray,
    judged: Counts,
    judged_fold: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Each `judged` row's two distances and number of kept bins, by a fit without its fold.

    The `model` learns from the players of `X`, who have `labels`, `groups` and a `fold` each.
    """
    counts, totals, labels = model._prepare(X, labels, groups)
    shares = ratio(counts, totals[:, None])
    moved = totals > 0
    n_folds = max(fold.max(), judged_fold.max()) + 1
    members = [np.flatnonzero((labels == name) & moved) for name in model.classes_]
    if min(np.ptp(fold[own]) for own in members) == 0:
        raise NothingToCompare("Leave-one-out needs two players with angles in each class.")
    inside = [_membership(fold[own], n_folds) for own in members]

    if model.selector is None and model.alpha is not None:
        sides = zip(members, inside, strict=True)
        summaries = [_summaries(shares[own], folds, fold[own]) for own, folds in sides]
        _, selected = model._test(*summaries)
    else:  # without a selector to call, every fold keeps the same bins
        same = model.selector is None or isinstance(model.selector, pd.Series)
        trains = [moved] if same else (moved & (fold != n) for n in range(n_folds))
        players = players_of(X)
        chosen = [model.select(shares[rows], labels[rows], players[rows])[1] for rows in trains]
        selected = np.broadcast_to(chosen, (n_folds, counts.shape[1]))

    theirs, their_totals = model.bins_.count(judged)
    their_shares = ratio(theirs, their_totals[:, None])
    selected = selected[judged_fold]
    distances = np.empty((len(judged_fold), 2))
    for side, own in enumerate(members):
        rest = _without(inside[side], counts[own]).clip(0)
        prototypes = rest / _without(inside[side], totals[own, None])
        terms = model.terms(their_shares, prototypes[judged_fold], selected)
        distances[:, side] = terms.sum(axis=1)
    kept = selected.sum(axis=1) * (their_totals > 0)
    distances[kept == 0] = np.nan
    return distances, kept
