"""Ways to measure how far a player's shares lie from a prototype, each as a term for every bin."""

from collections.abc import Callable

import numpy as np
from scipy.special import kl_div, rel_entr

#: From a player's shares x and a prototype p to a term for each bin.
Distance = Callable[[np.ndarray, np.ndarray], np.ndarray]


def _squared(x: np.ndarray, p: np.ndarray) -> np.ndarray:
    """The paper's equations 2 and 3."""
    return (x - p) ** 2


def _l1(x: np.ndarray, p: np.ndarray) -> np.ndarray:
    return abs(x - p)


def _chi2(x: np.ndarray, p: np.ndarray) -> np.ndarray:
    both = x + p
    return _squared(x, p) / np.where(both > 0, both, 1)


def _jensen_shannon(x: np.ndarray, p: np.ndarray) -> np.ndarray:
    mean = (x + p) / 2
    return (rel_entr(x, mean) + rel_entr(p, mean)) / 2


DISTANCES: dict[str, Distance] = {
    "squared": _squared,
    "l1": _l1,
    "chi2": _chi2,
    "jensen-shannon": _jensen_shannon,
    "likelihood": kl_div,
}
#: The likelihood's default floor. Without one, a turn that a prototype lacks is infinitely far.
FLOOR = 1e-4


def terms(
    distance: str | Distance,
    shares: np.ndarray,
    prototype: np.ndarray,
    kept: np.ndarray,
    floor: float | None = None,
) -> np.ndarray:
    """Players x bins: the terms of a `distance`; 0 in a dropped bin, and NaN without angles.

    `floor` is added to the prototype's shares; by default `FLOOR` for the likelihood, and else 0.
    A user's function gets one player at a time, so that it cannot tell a short cut from a refit.
    """
    if floor is None:
        floor = FLOOR if distance == "likelihood" else 0
    if isinstance(floor, str) or not 0 <= floor <= 1:
        raise ValueError(f"floor is a share, from 0 to 1, such as 0.001; not {floor!r}.")
    known = ~np.isnan(shares)
    prototype = prototype + floor * kept
    if isinstance(distance, str) and distance in DISTANCES:
        found = DISTANCES[distance](shares, prototype)
    elif callable(distance):
        found = np.zeros(shares.shape)
        prototypes = np.broadcast_to(prototype, shares.shape)
        for row in np.flatnonzero(known.all(axis=1)):
            with np.errstate(all="ignore"):  # a dropped bin is 0 on both sides
                answer = distance(shares[row].copy(), prototypes[row].copy())
            if np.shape(answer) != shares[row].shape:
                raise ValueError("distance must return a term for each bin, and not their sum.")
            found[row] = answer
    else:
        raise ValueError(f"distance is a function or one of {list(DISTANCES)}, not {distance!r}.")
    found = np.where(kept, found, 0)
    if (known & ~np.isfinite(found)).any():
        raise ValueError("distance gave NaN or infinity. Shares can be 0: set floor, like 1e-4.")
    return np.where(known, found, np.nan)
