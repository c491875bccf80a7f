"""From what known humans scored to thresholds with a stated false-positive rate."""

import math
import warnings
from collections.abc import Sequence
from typing import TypedDict

import numpy as np
import pandas as pd

from playtrace.screening.scoring import Scorers
from playtrace.screening.stretches import measure, scan
from playtrace.screening.timeline import Timeline, reached

#: The lengths of a first look that get thresholds of their own, in seconds of moving.
LENGTHS_S = (10, 15, 20, 30, 45, 60, 90, 120, 200, 300, 450, 600)
_USUAL = 0.85  # a score is usual for a human up to this quantile of the known ones
_KEPT = 1000  # scores per length; a rate that needs a lower one gets the lowest kept, which is safe


class Calibration(TypedDict):
    """What the known humans scored in their first `seconds` of moving, with `gaps` or without."""

    gaps: bool
    seconds: int
    humans: int  #: who moved for that long
    standing_out: int  #: of those
    usual: float  #: the `_USUAL` quantile of the scores of those who do not stand out
    score: list[float]  #: the highest, in falling order
    novelty: list[float]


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
    needed = math.ceil(round(1 / rate, 6)) - 1
    if humans < needed:
        remedy = f", or ask for a rate of {lowest_rate(humans):g} or higher" if humans else ""
        raise ValueError(
            f"Too few known humans: a false-positive rate of {rate:g} needs {needed:,} with "
            f"enough play, and there are {humans:,}. Give more{remedy}."
        )


def observe(
    timeline: Timeline, people: pd.Series, fits: Sequence[Scorers], fit: np.ndarray | int = 0
) -> pd.DataFrame:
    """A measured *look* for each known player and each length that they reached.

    `people` gives each player's person, and `fit` says which of the `fits` judges them. Step kinds
    get each look with `gaps` and without. A look also has its player's `evidence`, which is their
    strongest run's, and their `peak`, which is their highest window's score.
    """
    judged_by = people.to_frame("person").assign(scorer=fit)
    players = timeline.scored.join(judged_by, how="inner")
    looks = pd.concat(
        players.assign(seconds=seconds, stop=timeline.stop_after(seconds)[players.index])
        for seconds in LENGTHS_S
    )
    looks = looks[reached(looks.moving_s, looks.seconds)]
    found = []
    for gaps in fits[0]:
        scorers = dict(enumerate(each[gaps] for each in fits))
        # The gaps on a coarse clock are only estimates, and set no threshold.
        windows, runs = scan(timeline, players[~(players.coarse & gaps)], scorers)
        measured = measure(timeline, looks[~(looks.coarse & gaps)], scorers)
        highest = pd.concat([runs[["evidence"]], windows.score.to_frame("peak")])
        found.append(measured.assign(gaps=gaps).join(highest.groupby("player").max()))
    return pd.concat(found)


def standing_out(looks: pd.DataFrame, set_aside: bool) -> tuple[str, ...]:
    """The known players who, in most of their looks, are far out from the others of that length.

    Either their score is a third of the known bots' typical one, and four median deviations above
    the median. Or they are like no known bot, at three times the median novelty. Up to 1% of real
    people stand out so, and that few are no cause for a warning unless they are `set_aside`.
    """
    looks = looks.dropna(subset="score")
    same_length = [looks.gaps, looks.seconds]
    above_median = looks.score - looks.score.groupby(same_length).transform("median")
    deviation = above_median.abs().groupby(same_length).transform("median")
    like_a_bot = (above_median > 4 * deviation) & (looks.score > looks.typical / 3)
    usual_novelty = looks.novelty.groupby(same_length).transform("median")
    like_nobody = (looks.novelty > 3 * usual_novelty) & (looks.score < 0)
    stands_out = (like_a_bot | like_nobody).groupby("player").mean() > 0.5
    names = tuple(stands_out.index[stands_out])
    if stands_out.mean() > (0 if set_aside else 0.01):
        outcome = (
            "They are set aside. If they are people, others like them are flagged beyond the rate."
            if set_aside
            else "They are kept, so players like them may stay undecided. If they are bots, give "
            "set_aside=True (--set-aside)."
        )
        warnings.warn(
            f"{len(names):,} known human(s) stand out from the rest: {str(list(names))[1:-1]}. "
            f"{outcome}",
            stacklevel=3,
        )
    return names


def summarise(looks: pd.DataFrame) -> list[Calibration]:
    """The looks by length. A person with several logs counts once, with their highest."""
    calibrations: list[Calibration] = []
    for (gaps, seconds), alike in looks.groupby(["gaps", "seconds"]):
        # One without a score still counts, as a human who could not have been flagged.
        people = alike.groupby("person")[["score", "novelty", "stands_out"]].max()
        ordinary_scores = people.score[~people.stands_out]
        if ordinary_scores.count():
            calibration: Calibration = {
                "gaps": bool(gaps),
                "seconds": int(seconds),
                "humans": len(people),
                "standing_out": int(people.stands_out.sum()),
                "usual": ordinary_scores.quantile(_USUAL, interpolation="lower"),
                "score": people.score.dropna().nlargest(_KEPT).tolist(),
                "novelty": people.novelty.dropna().nlargest(_KEPT).tolist(),
            }
            calibrations.append(calibration)
    return calibrations


def limits(calibrations: list[Calibration], rate: float) -> pd.DataFrame:
    """By `gaps` and `seconds`, where enough humans reached them: `Detector.limits`.

    This is conformal prediction. A new human beats the k-th highest of n with chance k / (n + 1).
    Those who stand out may be bots, so the limit for clearing lies one place lower for each.
    """
    known = pd.DataFrame(calibrations).set_index(["gaps", "seconds"]).sort_index()
    check_enough(known.humans.max(), rate)
    rank = np.floor((rate * (known.humans + 1)).round(6)).astype(int)
    rank_to_clear = rank + known.standing_out
    found = known[["usual"]].assign(
        threshold=known.score.combine(rank, _kth_highest),
        novelty_threshold=known.novelty.combine(rank, _kth_highest),
        score_to_clear=known.score.combine(rank_to_clear, _kth_highest),
        novelty_to_clear=known.novelty.combine(rank_to_clear, _kth_highest),
    )
    return found[rank > 0].astype(float)


def _kth_highest(highest: list[float], k: int) -> float:
    return min(highest[:k], default=np.nan)
