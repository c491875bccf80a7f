"""Ways to measure how far a player's shares lie from a prototype, each as a term for every bin."""

from collections.abc import Callable

import numpy as np
from scipy.special import kl_div, rel_entr

#: From a player's shares x and a prototype p to a term for each bin.
Distance = Callable[[np.ndarray, np.ndarray], np.ndarray]

#: The first is the paper's equations 2 and 3.
DISTANCES: dict[str, Distance] = {
    "squared": lambda x, p: (x - p) ** 2,
    "l1": lambda x, p: abs(x - p),
    "chi2": lambda x, p: (x - p) ** 2 / np.where(x + p > 0, x + p, 1),
    "jensen-shannon": lambda x, p: (rel_entr(x, (x + p) / 2) + rel_entr(p, (x + p) / 2)) / 2,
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
