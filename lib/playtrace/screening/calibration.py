"""From what known humans scored to thresholds with a stated false-positive rate."""

import math
import warnings
from typing import Any

import numpy as np
import pandas as pd

from playtrace.screening.logs import LENGTHS_S, Logs, reached
from playtrace.screening.stretches import Scorers, measure, scan

_USUAL = 0.85  # a score is usual for a human up to this quantile of the known ones
_KEPT = 1000  # scores per length; a rate that needs a lower one gets the lowest kept, which is safe


def lowest_rate(humans: int) -> float:
    """The lowest false-positive rate for which so many known `humans` can vouch.

    >>> lowest_rate(999), lowest_rate(19)
    (0.001, 0.05)
    """
    return math.ceil(1e6 / (humans + 1)) / 1e6


def check_enough(humans: int, rate: float) -> None:
    """Refuse a rate for which so many `humans` cannot vouch, and name one for which they can."""
    if not 0 < rate < 1:
        raise ValueError(f"The rate must be between 0 and 1 (0.001 is 0.1%), not {rate!r}.")
    if humans < (needed := math.ceil(round(1 / rate, 6)) - 1):
        remedy = f", or ask for a rate of {lowest_rate(humans):g} or higher" if humans else ""
        raise ValueError(
            f"Too few known humans: a false-positive rate of {rate:g} needs {needed:,} with "
            f"enough play, and there are {humans:,}. Give more{remedy}."
        )


def observe(logs: Logs, scorers: dict[bool, Scorers], way: Any = 0) -> pd.DataFrame:
    """A row for each known player and each length that they reached, with `gaps` or without.

    `way` says by player which of the `scorers` judges them. `evidence` is their strongest run's,
    and `peak` their highest window's score.
    """
    players, rows = logs.scored.assign(way=way).dropna(), []
    stops = {seconds: logs.stop_after(seconds)[players.index] for seconds in LENGTHS_S}
    looks = pd.concat(players.assign(seconds=s, stop=stop) for s, stop in stops.items())
    looks = looks[reached(looks.moving_s, looks.seconds)]
    for gaps, each in scorers.items():
        windows, runs = scan(logs, players[~(players.coarse & gaps)], each)
        found = measure(logs, looks[~(looks.coarse & gaps)], each).assign(gaps=gaps)
        most = pd.concat([runs[["evidence"]], windows.score.to_frame("peak")]).groupby("player")
        rows.append(found.join(most.max()))
    return pd.concat(rows)


def summarise(observed: pd.DataFrame, people: pd.Series) -> list[dict[str, Any]]:
    """`Detector.calibrations`. A person with several logs counts once, with their highest."""
    rows = []
    for (gaps, seconds), looks in observed.groupby(["gaps", "seconds"]):
        own = looks[["score", "novelty"]].groupby(people[looks.index]).max()
        if own.score.notna().any():  # one without a score still counts: they could not be flagged
            row = {"gaps": bool(gaps), "seconds": int(seconds), "humans": len(own)}
            row["usual"] = own.score.quantile(_USUAL, interpolation="lower")
            rows.append(row | {name: own[name].dropna().nlargest(_KEPT).tolist() for name in own})
    return rows


def limits(calibrations: list[dict[str, Any]], rate: float) -> pd.DataFrame:
    """By `gaps` and `seconds`, where enough humans reached them: what it takes to be flagged.

    This is conformal prediction. A new human beats the k-th highest of n with chance k / (n + 1).
    """
    known = pd.DataFrame(calibrations).set_index(["gaps", "seconds"]).sort_index()
    check_enough(known.humans.max(), rate)
    ranks = np.floor((rate * (known.humans + 1)).round(6)).astype(int)
    for name, column in {"score": "threshold", "novelty": "novelty_threshold"}.items():
        known[column] = [
            min(top[:k], default=np.nan) for top, k in zip(known[name], ranks, strict=True)
        ]
    return known.loc[ranks > 0, ["usual", "threshold", "novelty_threshold"]]


def standing_out(observed: pd.DataFrame, set_aside: bool) -> tuple:
    """The known players who, in most of their looks, are far out from the others of that length.

    Either their score is a third of the known bots' typical one, and four median deviations above
    the median. Or they are like no known bot, at three times the median novelty. Up to 1% of real
    people stand out so. That few are not reported, since to drop them would spoil a low rate.
    """
    looks = observed.dropna(subset="score")
    alike = [looks.gaps, looks.seconds]
    above = looks.score - looks.score.groupby(alike).transform("median")
    far = above > 4 * above.abs().groupby(alike).transform("median")
    strange = looks.novelty > 3 * looks.novelty.groupby(alike).transform("median")
    odd = (far & (looks.score > looks.typical / 3)) | (strange & (looks.score < 0))
    odd = odd.groupby("player").mean() > 0.5
    if odd.sum() <= 0.01 * len(odd):
        return ()
    warnings.warn(
        f"{odd.sum():,} known human(s) stand out from the rest, and are "
        f"{'set aside' if set_aside else 'kept'}: {', '.join(map(repr, odd.index[odd]))}.",
        stacklevel=3,
    )
    return tuple(odd.index[odd])
