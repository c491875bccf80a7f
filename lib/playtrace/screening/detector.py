"""A filter, with thresholds that were calibrated on known humans."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import pandas as pd

from playtrace import datasets
from playtrace.filters.filter import Filter
from playtrace.screening import calibration, files
from playtrace.screening.cells import in_cells
from playtrace.screening.logs import Logs
from playtrace.screening.scoring import Scorer
from playtrace.screening.training import Training, people_of, ways

BUNDLED = Path(__file__).with_name("bundled.json")
DEFAULT_BOTS = ("openkore-2008", "openkore-2026")


@dataclass(frozen=True, eq=False, repr=False)
class Detector:
    """What `screen` judges by. Get one from `learn`, `load` or `bundled`.

    Parameters
    ----------
    filter : Filter
        How it counts and compares. Of a list of filters, the one that was chosen.
    profiles, kept
        The share of each kind of step among the bots and in each group of humans, and which of the
        filter's bins are compared. A filter's own `model` takes their place.
    prototypes : DataFrame
        The angle histograms of the bots and humans that it was trained on, for drawing.
    trained_on, rests_on : str
        Who the profiles were learned from, and who the false-positive rate was calibrated on.
    rate : float
        The false-positive rate that `screen` uses unless it is given another.
    calibrations : list of dict
        For each length in `seconds`: how many known `humans` reached it, their `usual` score, and
        their highest values of `score` and `novelty`. Step kinds have each also without `gaps`.
    evidence : list
        The most evidence in any stretch of a known human's log: without gaps, then with them.
    peak : float
        The highest score in any window of a known human's log. Step kinds do not use it.
    needs_cells, uses_gaps : bool
        For step kinds, whether the training logs were in whole cells, and on fine clocks.
    cell_size, long_step : float
        The `cell_size` that it was given, and the step that a log of clicks exceeds now and then.
    simulated : bool
        Whether nobody but our simulated humans vouches for it, so that it never says ``bot``.
    set_aside : tuple
        The known humans' logs that stood out from the rest, and were not used. They are not saved.

    Examples
    --------
    >>> Detector.bundled().rests_on
    '20,000 simulated humans'
    """

    filter: Filter
    profiles: pd.DataFrame
    kept: list[bool]
    prototypes: pd.DataFrame
    trained_on: str
    rests_on: str = "nobody yet"
    rate: float = 0.001
    calibrations: list[dict[str, Any]] = field(default_factory=list)
    evidence: list[float] = field(default_factory=lambda: [0.0, 0.0])
    peak: float = 0.0
    needs_cells: bool = False
    uses_gaps: bool = True
    cell_size: float | None = None
    long_step: float = 0.0
    simulated: bool = False
    standing_out: tuple = ()
    set_aside: tuple = ()
    model: Any = None

    def __repr__(self) -> str:
        return f"<Detector: {self.filter}, trained on {self.trained_on}; rests on {self.rests_on}>"

    @classmethod
    def bundled(cls) -> Self:
        """Trained on the recorded default-settings bots, and calibrated on *simulated* humans."""
        return cls.load(BUNDLED)

    @classmethod
    def learn(
        cls,
        people: pd.DataFrame,
        *,
        bots: pd.DataFrame | None = None,
        filter: Any = None,
        rate: float = 0.05,
        groups: Any = None,
        cell_size: float | None = None,
        set_aside: bool = False,
        seed: int = 0,
    ) -> Self:
        """A detector for your own game, from people whom you know.

        Everyone trains it, and everyone calibrates it, scored by a fit that left them out.

        Parameters
        ----------
        people, bots
            The moves of known humans, and of known bots. Without any, the recorded OpenKore bots
            stand in, and other kinds are found by being unlike the people.
        filter
            Anything that `compare_filters` takes as one; by default `RECOMMENDED_FILTER`.
        rate
            The share of such people that may be called ``bot``, and as many may be ``suspect``.
            0.05 needs 19 people, and 0.01 needs 99.
        groups
            By player, the person, if one has several logs. The rate is then a share of persons.
        cell_size
            The units of ``x`` and ``y`` in one map cell, to round them to cells. It is remembered.
        set_aside
            Whether to leave out, and name in a warning, those who stand far out from the other
            people. A bot among them would raise the thresholds, and hide its like. If too few
            are left for the `rate`, the detector gets the lowest for which they can vouch.
        seed
            Deals the people into 20 folds, if they are more.
        """
        bots = datasets.recorded_bots(*DEFAULT_BOTS) if bots is None else in_cells(bots, cell_size)
        people = in_cells(people, cell_size)
        known = Training(bots, people, filter, groups)
        calibration.check_enough(known.people.nunique(), rate)
        observed = known.held_out(seed)
        odd = calibration.standing_out(observed, set_aside)
        aside = odd if set_aside else ()
        if aside:
            known = Training(bots, people[~people.player.isin(odd)], filter, known.people)
            observed = known.held_out(seed)
        detector = cls(**known.fields, cell_size=cell_size, standing_out=odd, set_aside=aside)
        return detector.calibrated(observed, known.people, rate, "known humans")

    @classmethod
    def train(
        cls,
        bots: pd.DataFrame,
        humans: pd.DataFrame,
        *,
        filter: Any = None,
        trained_on: str = "",
        cell_size: float | None = None,
    ) -> Self:
        """The first half of `learn`. Then `calibrate` it on other humans than these."""
        known = Training(in_cells(bots, cell_size), in_cells(humans, cell_size), filter, None)
        detector = cls(**known.fields, cell_size=cell_size)
        return replace(detector, trained_on=trained_on or detector.trained_on)

    def calibrate(
        self,
        humans: pd.DataFrame,
        *,
        rate: float = 0.001,
        rests_on: str = "known humans",
        groups: Any = None,
        cell_size: float | None = None,
        set_aside: bool = False,
    ) -> Self:
        """A copy whose thresholds come from the moves of `humans` whom it was not trained on.

        The options are `learn`'s. If they are unlike the humans of its training, it keeps to the
        rate and leaves most of them undecided: `learn` from them in that case.
        """
        cell_size = self.cell_size if cell_size is None else cell_size
        logs = Logs(in_cells(humans, cell_size), self.filter)
        if self.needs_cells and logs.scored.off_scale.mean() > 0.5:
            raise ValueError("Most of these logs are not in whole cells: set cell_size.")
        mine = replace(self, cell_size=cell_size, simulated=False)
        observed, people = mine.observe(logs), people_of(logs.scored.index, groups)
        odd = calibration.standing_out(observed, set_aside)
        aside = odd if set_aside else ()
        mine = replace(mine, standing_out=odd, set_aside=aside)
        return mine.calibrated(observed.drop(list(aside)), people, rate, rests_on)

    def scorers(self) -> dict[Any, Scorer]:
        """Its ways of scoring: with gaps (True), and for step kinds also without."""
        return {gaps: Scorer(gaps=gaps, **vars(self)) for gaps in ways(self.filter, self.uses_gaps)}

    def observe(self, logs: Logs) -> pd.DataFrame:
        """What some known humans score at each length, in each of its ways."""
        return calibration.observe(logs, {way: {0: each} for way, each in self.scorers().items()})

    def calibrated(self, observed: pd.DataFrame, people: Any, rate: float, rests_on: str) -> Self:
        """A copy whose thresholds come from `observe`'s rows, and the `people` behind them."""
        rows = calibration.summarise(observed, people)
        most = max((row["humans"] for row in rows), default=0)
        calibration.check_enough(most + len(self.set_aside), rate)
        rate = max(rate, calibration.lowest_rate(most)) if self.set_aside else rate
        evidence = observed.groupby("gaps").evidence.max().reindex([False, True]).fillna(0)
        found = {"calibrations": rows, "evidence": evidence.tolist(), "peak": observed.peak.max()}
        return replace(self, rate=rate, rests_on=f"{most:,} {rests_on}", **found)

    def limits(self, rate: float | None = None) -> pd.DataFrame:
        """By ``gaps`` and ``seconds``: the thresholds of score and novelty, and the usual score."""
        if not self.calibrations:
            raise ValueError("The detector is not calibrated yet. Calibrate it, or use learn.")
        return calibration.limits(self.calibrations, self.rate if rate is None else rate)

    def thresholds(self, rate: float | None = None) -> dict[int, float]:
        """The score to beat on a fine clock, for each length with enough humans behind it."""
        thresholds = self.limits(rate).threshold
        return thresholds.loc[thresholds.index.max()[0]].to_dict()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the detector as JSON, which cannot hold a function or a model of your own."""
        files.write(vars(self), path)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a detector that `save` wrote, in this version of playtrace or an earlier one."""
        return cls(**files.read(path))
