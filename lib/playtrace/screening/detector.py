"""A score of how bot-like steps are, with thresholds calibrated on known humans."""

import json
import math
import os
import warnings
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from playtrace import workspace
from playtrace.datasets import recorded_bots
from playtrace.movement.angles import ANGLES, angle_counts, prototype
from playtrace.movement.features import STEP_KINDS
from playtrace.movement.likelihood import LikelihoodRatio
from playtrace.screening.logs import LENGTHS_S, Logs, in_cells, reached
from playtrace.screening.scoring import MIN_LIKENESS, MIN_STEPS, Scorer

BUNDLED = Path(__file__).with_name("bundled.json")
FORMAT, VERSION = "playtrace detector", 2
BUNDLED_TRAINED_ON = "recorded OpenKore bots, and simulated humans"
DEFAULT_BOTS = ("openkore-2008", "openkore-2026")
LEARN = "pt.Detector.learn(people), or playtrace train --humans people/ --rate 0.05"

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


def _remedy(humans: int) -> str:
    lowest = math.ceil(1e6 / (humans + 1)) / 1e6
    return "Calibrate on more" + f", or ask for a rate of {lowest:g} or higher" * (humans > 0) + "."


class UnlikeWarning(UserWarning):
    """Most players are unlike the humans that a detector was trained on."""


def warn_if_unlike(looks: pd.DataFrame, usual: pd.Series | float, consequence: str) -> None:
    """Warn if most of ten or more scored logs are unlike the humans, or score above `usual`."""
    unlike = ((looks.score > usual) | (looks.like_humans < MIN_LIKENESS))[looks.score.notna()]
    if len(unlike) >= 10 and unlike.mean() > 0.5:
        message = f"Most of these players are unlike the detector's humans, so {consequence}. "
        warnings.warn(f"{message}Train on known people: {LEARN}.", UnlikeWarning, stacklevel=3)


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
    """What `screen` judges by. Get one from `bundled`, `load` or `learn`.

    Parameters
    ----------
    profiles : DataFrame
        The share of each kind of step among the bots, and in each group of humans.
    prototypes : DataFrame
        The angle histograms of the bots and humans that it was trained on, for drawing.
    trained_on, rests_on : str
        Who the profiles were learned from, and who the false-positive rate was calibrated on.
    rate : float
        The false-positive rate that `screen` uses unless it is given another.
    calibrations, gapless : dict
        By length of observation, what the known humans scored with their gaps and without.
    evidence : list
        The most evidence in any stretch of a known human's log: without gaps, then with them.
    needs_cells, uses_gaps : bool
        Whether the logs that it was trained on were in whole cells, and on fine clocks.

    Examples
    --------
    >>> Detector.bundled().rests_on
    '20,000 simulated humans'
    """

    profiles: pd.DataFrame = field(repr=False)
    prototypes: pd.DataFrame = field(repr=False)
    trained_on: str
    rests_on: str = "nobody yet"
    rate: float = 0.001
    calibrations: dict[int, Calibration] = field(default_factory=dict, repr=False)
    gapless: dict[int, Calibration] = field(default_factory=dict, repr=False)
    evidence: list[float] = field(default_factory=lambda: [0.0, 0.0], repr=False)
    needs_cells: bool = field(default=False, repr=False)
    uses_gaps: bool = field(default=True, repr=False)

    @classmethod
    def bundled(cls) -> Self:
        """Trained on the recorded default-settings bots, and calibrated on *simulated* humans."""
        return cls.load(BUNDLED)

    @classmethod
    def train(
        cls,
        bots: pd.DataFrame,
        humans: pd.DataFrame,
        *,
        trained_on: str = "",
        cell_size: float | None = None,
    ) -> Self:
        """Learn the profiles from two moves tables. Calibrate on other humans than these.

        If most of either side are on a coarse clock, the detector scores everyone without gaps.
        """
        sides = {"bot": in_cells(bots, cell_size), "human": in_cells(humans, cell_size)}
        logs = {name: Logs.of(moves) for name, moves in sides.items()}
        players = pd.concat({name: side.players for name, side in logs.items()})
        rows = [side.counts(side.players[["start", "stop"]].to_numpy()) for side in logs.values()]
        counts = pd.DataFrame(np.vstack(rows), players.index, STEP_KINDS)
        counts = counts[counts.sum(axis=1) >= MIN_STEPS]
        labels = counts.index.get_level_values(0)
        if absent := sides.keys() - set(labels):
            raise ValueError(f"No {min(absent)} has the {MIN_STEPS} steps that training needs.")
        profiles = LikelihoodRatio().fit(counts, labels).profiles_
        prototypes = pd.DataFrame({name: prototype(angle_counts(m)) for name, m in sides.items()})
        sizes = f"{(labels == 'bot').sum():,} bots and {(labels == 'human').sum():,} humans"
        usual = players.loc[counts.index, ["off_scale", "coarse"]].groupby(labels).mean().max()
        return cls(
            profiles.round(7),
            prototypes.T.round(7),
            trained_on or sizes,
            needs_cells=bool(usual.off_scale == 0),
            uses_gaps=bool(usual.coarse <= 0.5),
        )

    @classmethod
    def learn(
        cls,
        people: pd.DataFrame,
        *,
        rate: float = 0.05,
        bots: pd.DataFrame | None = None,
        cell_size: float | None = None,
        seed: int = 0,
    ) -> Self:
        """A detector for your own game: `train` on some known people, `calibrate` on the rest.

        Parameters
        ----------
        people
            The moves of known humans, one person to a player. A quarter of them train, and
            the others calibrate it.
        rate
            The share of such people that may be called bots. 0.05 needs 26 people, and 0.01 132.
        bots
            The moves of known bots; by default the recorded ones at default settings.
        cell_size, seed
            The units of ``x`` and ``y`` in one map cell, and the seed that divides the people.
        """
        steps = angle_counts(people := in_cells(people, cell_size)).sum(axis=1)
        known = np.random.default_rng(seed).permutation(steps.index[steps >= MIN_STEPS])
        if (most := len(known) * 3 // 4) < humans_needed(rate):
            raise ValueError(
                f"{len(known):,} people with enough play are too few for a rate of {rate:g}, since "
                f"a quarter must train the detector. {_remedy(most)}"
            )
        apart = people.player.isin(known[:most])
        bots = recorded_bots(*DEFAULT_BOTS) if bots is None else in_cells(bots, cell_size)
        return cls.train(bots, people[~apart]).calibrate(people[apart], rate=rate)

    def scores(self, counts: pd.DataFrame) -> np.ndarray:
        """The score of each row of step counts; NaN with fewer than `MIN_STEPS`."""
        return Scorer(self.profiles).describe(counts[STEP_KINDS].to_numpy(float)).score.to_numpy()

    def calibrate(
        self,
        humans: pd.DataFrame,
        *,
        rate: float = 0.001,
        rests_on: str = "known humans",
        cell_size: float | None = None,
    ) -> Self:
        """A copy whose thresholds come from the moves of `humans`, one person to a player.

        A false-positive `rate` needs at least ``1 / rate - 1`` of them, or this is an error that
        says so. Lengths of observation that too few of them reached are left out, with a warning.
        Calibrating cannot make up for people unlike those in training: it warns, and `learn` can.
        """
        logs = Logs.of(humans, cell_size)
        odd = logs.players.eval(f"off_scale and stop - start >= {MIN_STEPS}").sum()
        if odd and self.needs_cells:
            warnings.warn(
                f"The logs of {odd:,} humans are not in cells: set cell_size.", stacklevel=2
            )
        if (observed := self._observe(logs)).score.isna().all():
            raise ValueError(f"Too few known humans: none has {MIN_STEPS} steps. {_remedy(0)}")
        whole_logs = Scorer(self.profiles, self.uses_gaps).measure(logs, logs.players)
        warn_if_unlike(whole_logs, 0, "it will clear few of them and may miss bots")
        return self._calibrate(observed, rate, rests_on)

    def _observe(self, logs: Logs) -> pd.DataFrame:
        """A row for each human and length that they reached, with `gaps` and without."""
        stops = pd.concat({s: logs.stop_after(s) for s in LENGTHS_S}, names=["seconds"])
        looks = stops.reset_index(name="stop").join(logs.players.drop(columns="stop"), "player")
        looks, rows = looks[reached(looks.moving_s, looks.seconds)], []
        for gaps in (False, True)[: 1 + self.uses_gaps]:
            scorer, taken = Scorer(self.profiles, gaps), looks[~(looks.coarse & gaps)]
            _, stretches = scorer.scan(logs, logs.players[~(logs.players.coarse & gaps)])
            most = np.max(stretches.evidence.to_numpy(), initial=0)
            scores = scorer.measure(logs, taken).score
            rows.append(taken[["seconds"]].assign(score=scores, gaps=gaps, most=most))
        return pd.concat(rows)

    def _calibrate(self, observed: pd.DataFrame, rate: float, rests_on: str) -> Self:
        found: dict[bool, dict[int, Calibration]] = {False: {}, True: {}}
        for (gaps, seconds), scores in observed.groupby(["gaps", "seconds"]).score:
            if scores.notna().any():
                found[gaps][int(seconds)] = Calibration.of(scores.to_numpy())
        evidence = observed.groupby("gaps").most.max().reindex([False, True], fill_value=0)
        most = max((calibration.humans for calibration in found[False].values()), default=0)
        detector = replace(
            self,
            calibrations=found[True],
            gapless=found[False],
            evidence=(np.ceil(evidence * 100) / 100).tolist(),
            rate=rate,
            rests_on=f"{most:,} {rests_on}",
        )
        if (longest := max(detector.thresholds())) < max(found[False]):
            warnings.warn(
                f"Fewer than {humans_needed(rate):,} of the humans moved for longer than "
                f"{longest} s, so players will be judged on their first {longest} s, and beyond "
                "that by episodes alone.",
                stacklevel=3,
            )
        return detector

    def supported(self, rate: float | None = None) -> dict[bool, dict[int, Calibration]]:
        """With gaps (True) and without: the lengths with enough humans behind them, if any."""
        rate = self.rate if rate is None else rate
        needed, both = humans_needed(rate), {True: self.calibrations, False: self.gapless}
        most = max((c.humans for each in both.values() for c in each.values()), default=0)
        if not most:
            raise ValueError(f"The detector is not calibrated yet. Calibrate it, or use {LEARN}.")
        if most < needed:
            raise ValueError(
                f"Too few known humans: a false-positive rate of {rate:g} needs {needed:,} with "
                f"enough play, and there are {most:,}. {_remedy(most)}"
            )
        enough = {
            g: {s: c for s, c in each.items() if c.humans >= needed} for g, each in both.items()
        }
        return {gaps: lengths for gaps, lengths in enough.items() if lengths}

    def thresholds(self, rate: float | None = None) -> dict[int, float]:
        """The score to beat on a fine clock, for each length with enough humans behind it."""
        supported, rate = self.supported(rate), self.rate if rate is None else rate
        return {s: c.threshold(rate) for s, c in supported[max(supported)].items()}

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
            if stored["version"] == 1:
                stored = _from_version_1(stored)
            elif stored["version"] != VERSION:
                raise ValueError(f"it has version {stored['version']!r}: upgrade playtrace")
            detector = cls(
                pd.DataFrame(stored["profiles"], STEP_KINDS, dtype=float).T,
                pd.DataFrame(stored["prototypes"], ANGLES, dtype=float).T,
                str(stored["trained_on"]),
                str(stored["rests_on"]),
                float(stored["rate"]),
                _calibrations(stored["calibrations"]),
                _calibrations(stored["gapless"]),
                list(map(float, stored["evidence"])),
                stored["needs_cells"],
                stored["uses_gaps"],
            )
            if not detector._is_whole():
                raise ValueError("its numbers are damaged")
        except (
            ValueError,
            LookupError,
            TypeError,
            AttributeError,
            OverflowError,
            RecursionError,
        ) as error:
            cause = f"it has no {error}" if isinstance(error, KeyError) else error
            raise ValueError(f"{path} cannot be read as a detector: {cause}.") from error
        return detector

    def _is_whole(self) -> bool:
        shares = [self.profiles.to_numpy(), self.prototypes.to_numpy()]
        return bool(
            "bot" in self.profiles.index
            and len(self.profiles) > 1
            and set(self.prototypes.index) == {"bot", "human"}
            and all((rows >= 0).all() and np.allclose(rows.sum(1), 1, atol=1e-4) for rows in shares)
            and 0 < self.rate < 1
            and np.isfinite(self.evidence).tolist() == [True, True]
            and {type(self.needs_cells), type(self.uses_gaps)} == {bool}
            and all(
                seconds in LENGTHS_S
                and 0 < len(c.highest) <= c.humans
                and np.isfinite([*c.highest, c.usual]).all()
                and c.highest == sorted(c.highest, reverse=True)
                for seconds, c in [*self.calibrations.items(), *self.gapless.items()]
            )
        )


def _calibrations(stored: dict[str, Any]) -> dict[int, Calibration]:
    return {
        int(seconds): Calibration(
            int(c["humans"]), list(map(float, c["highest"])), float(c["usual"])
        )
        for seconds, c in stored.items()
    }


def _from_version_1(stored: dict[str, Any]) -> dict[str, Any]:
    """Version 1 knew nothing of its humans beyond their first scores, nor of its logs' scale."""
    bundled = stored["trained_on"] == BUNDLED_TRAINED_ON
    return stored | {"gapless": {}, "evidence": [0, 0], "needs_cells": bundled, "uses_gaps": True}
