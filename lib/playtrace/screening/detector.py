"""A score of how bot-like steps are, with thresholds calibrated on known humans."""

import json
import math
import os
import warnings
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from playtrace import workspace
from playtrace.movement.angles import ANGLES, angle_counts, prototype
from playtrace.movement.features import STEP_KINDS, step_counts
from playtrace.movement.likelihood import LikelihoodRatio, advantage, log_profiles, shares_of
from playtrace.screening.windows import LENGTHS_S, window_counts

BUNDLED = Path(__file__).with_name("bundled.json")
FORMAT, VERSION = "playtrace detector", 1

MIN_STEPS = 30  #: a window with fewer accuses nobody
USUAL_HUMANS = 0.85  #: a score is usual for a human up to this quantile of the known ones
_KEPT_SCORES = 1000  # per length; a rate that needs a lower one gets the lowest kept, which is safe
_MAX_FILE_BYTES = 10_000_000


def humans_needed(rate: float) -> int:
    """The fewest known humans who can vouch for a false-positive rate.

    >>> humans_needed(0.001), humans_needed(0.05)
    (999, 19)
    """
    if not 0 < rate < 1:
        raise ValueError(f"The rate must be between 0 and 1 (0.001 is 0.1%), not {rate!r}.")
    return math.ceil(round(1 / rate, 6)) - 1


@dataclass(frozen=True)
class Calibration:
    """What known humans scored at one length of observation."""

    humans: int
    highest: list[float]  #: their highest scores, highest first
    usual: float

    @classmethod
    def of(cls, scores: np.ndarray) -> Self:
        """From every human's score; NaN for one who could not have been accused."""
        scored = np.sort(scores[~np.isnan(scores)])[::-1]
        usual = float(np.quantile(scored, USUAL_HUMANS, method="lower"))
        return cls(len(scores), scored[:_KEPT_SCORES].tolist(), usual)

    def threshold(self, rate: float) -> float:
        """Split conformal: a new human beats the k-th highest of n with chance k / (n + 1)."""
        rank = math.floor(round(rate * (self.humans + 1), 6))
        return self.highest[min(rank, len(self.highest)) - 1] if rank else math.inf


@dataclass(frozen=True, eq=False)
class Detector:
    """What `screen` judges by. Start from `bundled`, `load` or `train`, then `calibrate`.

    Attributes
    ----------
    profiles : DataFrame
        The share of each kind of step among the bots, and in each group of humans.
    prototypes : DataFrame
        The angle histograms of the bots and humans that it was trained on, for drawing.
    trained_on, rests_on : str
        Who the profiles were learned from, and who the false-positive rate was calibrated on.
    rate : float
        The false-positive rate that `screen` uses unless it is given another.
    """

    profiles: pd.DataFrame = field(repr=False)
    prototypes: pd.DataFrame = field(repr=False)
    trained_on: str
    rests_on: str = "nobody yet"
    rate: float = 0.001
    calibrations: dict[int, Calibration] = field(default_factory=dict, repr=False)

    @classmethod
    def bundled(cls) -> Self:
        """Trained on the recorded default-settings bots, and calibrated on *simulated* humans."""
        return cls.load(BUNDLED)

    @classmethod
    def train(cls, bots: pd.DataFrame, humans: pd.DataFrame, *, trained_on: str = "") -> Self:
        """Learn the profiles from two moves tables. Calibrate on other humans than these."""
        sides = {"bot": bots, "human": humans}
        counts = pd.concat({name: step_counts(moves) for name, moves in sides.items()})
        counts = counts[counts.sum(axis=1) >= MIN_STEPS]
        labels = counts.index.get_level_values(0)
        if absent := sides.keys() - set(labels):
            raise ValueError(f"No {min(absent)} has the {MIN_STEPS} steps that training needs.")
        profiles = LikelihoodRatio().fit(counts, labels).profiles_
        prototypes = pd.DataFrame({name: prototype(angle_counts(m)) for name, m in sides.items()})
        sizes = f"{(labels == 'bot').sum():,} bots and {(labels == 'human').sum():,} humans"
        return cls(profiles.round(7), prototypes.T.round(7), trained_on or sizes)

    def scores(self, counts: pd.DataFrame) -> np.ndarray:
        """The score of each row of step counts; NaN with fewer than `MIN_STEPS`."""
        scores = advantage(shares_of(counts) @ log_profiles(self.profiles).T)
        return np.where(counts.sum(axis=1) >= MIN_STEPS, scores.round(4), np.nan)

    def calibrate(
        self, humans: pd.DataFrame, *, rate: float = 0.001, rests_on: str = "known humans"
    ) -> Self:
        """A copy whose thresholds come from the moves of `humans`, one person to a player.

        A false-positive `rate` needs at least ``1 / rate - 1`` of them, or this is an error that
        says so. Lengths of observation that too few of them reached are left out, with a warning.
        """
        return self._calibrate(window_counts(humans), rate, rests_on)

    def _calibrate(self, windows: dict[int, pd.DataFrame], rate: float, rests_on: str) -> Self:
        scores = {seconds: self.scores(counts) for seconds, counts in windows.items()}
        found = {s: Calibration.of(v) for s, v in scores.items() if not np.isnan(v).all()}
        most = max((calibration.humans for calibration in found.values()), default=0)
        detector = replace(self, calibrations=found, rate=rate, rests_on=f"{most:,} {rests_on}")
        if (longest := max(detector.thresholds())) < max(found):
            warnings.warn(
                f"Fewer than {humans_needed(rate):,} of the humans moved for longer than "
                f"{longest} s, so players will be judged on their first {longest} s at most.",
                stacklevel=3,
            )
        return detector

    def thresholds(self, rate: float | None = None) -> dict[int, float]:
        """The score to beat, for each length of observation with enough humans behind it."""
        rate = self.rate if rate is None else rate
        needed = humans_needed(rate)
        found = {s: c.threshold(rate) for s, c in self.calibrations.items() if c.humans >= needed}
        if not found:
            most = max((c.humans for c in self.calibrations.values()), default=0)
            lowest = math.ceil(1e6 / (most + 1)) / 1e6
            raise ValueError(
                f"Too few known humans: a false-positive rate of {rate:g} needs {needed:,} with "
                f"enough play, and there are {most:,}. Calibrate on more"
                + (f", or ask for a rate of {lowest:g} or higher." if most else ".")
            )
        return found

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the detector as JSON."""
        stored = {"format": FORMAT, "version": VERSION, **asdict(self)}
        for name in ("profiles", "prototypes"):
            stored[name] = {row: shares.tolist() for row, shares in getattr(self, name).iterrows()}
        lines = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in stored.items()]
        with workspace.replacing(path) as scratch:
            scratch.write_text("{\n" + ",\n".join(lines) + "\n}\n")

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a detector that `save` wrote."""
        try:
            if Path(path).stat().st_size > _MAX_FILE_BYTES:
                raise ValueError(f"it is larger than {_MAX_FILE_BYTES:,} bytes")
            stored = json.loads(Path(path).read_bytes())
            if stored["format"] != FORMAT:
                raise ValueError("its format is another")
            if stored["version"] != VERSION:
                raise ValueError(f"it has version {stored['version']}: upgrade playtrace")
            calibrations = {
                int(s): Calibration(int(c["humans"]), list(map(float, c["highest"])), c["usual"])
                for s, c in stored["calibrations"].items()
            }
            detector = cls(
                pd.DataFrame(stored["profiles"], STEP_KINDS, dtype=float).T,
                pd.DataFrame(stored["prototypes"], ANGLES, dtype=float).T,
                str(stored["trained_on"]),
                str(stored["rests_on"]),
                float(stored["rate"]),
                calibrations,
            )
            if not detector._is_whole():
                raise ValueError("its numbers are damaged")
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            cause = f"it has no {error}" if isinstance(error, KeyError) else error
            raise ValueError(f"{path} cannot be read as a detector: {cause}.") from error
        return detector

    def _is_whole(self) -> bool:
        shares = self.profiles.to_numpy()
        return bool(
            "bot" in self.profiles.index
            and len(shares) > 1
            and (shares >= 0).all()
            and np.allclose(shares.sum(axis=1), 1, atol=1e-4)
            and self.calibrations.keys() <= set(LENGTHS_S)
            and all(
                c.highest
                and np.isfinite([*c.highest, c.usual]).all()
                and c.highest == sorted(c.highest, reverse=True)
                for c in self.calibrations.values()
            )
        )
