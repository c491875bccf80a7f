"""A filter, with thresholds that were calibrated on known humans."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import pandas as pd

from playtrace import datasets
from playtrace.filters.filter import FilterLike
from playtrace.screening import calibration, files
from playtrace.screening.cells import in_cells
from playtrace.screening.scoring import TrainedFilter
from playtrace.screening.timeline import Timeline
from playtrace.screening.training import MANY, Training, people_of
from playtrace.support.aliases import FilePath, Groups, Moves

BUNDLED = Path(__file__).with_name("bundled.json")
DEFAULT_BOTS = ("openkore-2008", "openkore-2026")


def _known_bots(bots: Moves | None, cell_size: float | None) -> Moves:
    return datasets.recorded_bots(*DEFAULT_BOTS) if bots is None else in_cells(bots, cell_size)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Detector(TrainedFilter):
    """What `screen` judges by. Get one from `learn`, `load` or `bundled`.

    Parameters
    ----------
    filter : Filter
        How it counts and compares. Of a list of filters, the one that was chosen.
    profiles, kept
        The share of each kind of step among the bots and in each group of humans, and which of the
        filter's bins are compared. A filter's own `model` takes their place.
    trained_on, rests_on : str
        Who the profiles were learned from, and who the false-positive rate was calibrated on.
    fingerprints : list of str
        A hash of the first steps of each human log that trained it, so that none can calibrate it.
    rate : float
        The false-positive rate that `screen` uses unless it is given another.
    calibrations : list of dict
        For each length in `seconds`: how many known `humans` reached it, how many of those are
        `standing_out`, the `usual` score of the others, and everyone's highest values of `score`
        and `novelty`. Step kinds have each also without `gaps`.
    evidence : list
        The most evidence in any stretch of a known human's log: without gaps, then with them.
    peak : float
        The highest score in any window of a known human who does not stand out. Step kinds do not
        use it.
    needs_cells, uses_gaps : bool
        For step kinds, whether the training logs were in whole cells, and on fine clocks.
    cell_size, long_step : float
        The `cell_size` that it was given, and the step that a log of clicks exceeds now and then.
    simulated : bool
        Whether nobody but our simulated humans vouches for it, so that it never says ``bot``.
    standing_out : tuple
        The known humans' logs that stand far out from the rest. Their names are not saved.
    set_aside : tuple
        Those of them that were not used.
    prototypes : dict or None
        The angle histograms that a file of versions 1 to 3 holds. Nothing is scored by them.

    Examples
    --------
    >>> Detector.bundled().rests_on
    '20,000 simulated humans'
    """

    trained_on: str
    fingerprints: list[str]
    needs_cells: bool
    long_step: float
    cell_size: float | None
    rests_on: str = "nobody yet"
    rate: float = 0.001
    calibrations: list[calibration.Calibration] = field(default_factory=list)
    evidence: list[float] = field(default_factory=lambda: [0.0, 0.0])
    peak: float = 0.0
    standing_out: tuple[str, ...] = ()
    set_aside: tuple[str, ...] = ()
    prototypes: dict[str, list[float]] | None = None

    def __repr__(self) -> str:
        return f"<Detector: {self.filter}, trained on {self.trained_on}; rests on {self.rests_on}>"

    @classmethod
    def bundled(cls) -> Self:
        """Trained on the recorded default-settings bots, and calibrated on *simulated* humans."""
        return cls.load(BUNDLED)

    @classmethod
    def learn(
        cls,
        people: Moves,
        *,
        bots: Moves | None = None,
        filter: "FilterLike | None" = None,
        rate: float = 0.05,
        groups: Groups = None,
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
            Anything that `compare_filters` takes as one; by default `RECOMMENDED_FILTER`. Unless it
            has a `pool`, it gets ``pool="players"``, so that a busy person weighs as a quiet one.
        rate
            The share of such people that may be called ``bot``, and as many may be ``suspect``.
            0.05 needs 19 people, and 0.01 needs 99.
        groups
            By player's id, the person, as a dictionary or a Series. The rate is a share of persons.
            Without it each log is taken for another person, and if that is false so is the rate.
        cell_size
            The units of ``x`` and ``y`` in one map cell, to round them to cells. It is remembered.
        set_aside
            Known people who stand far out from the others are named in a warning, and kept: players
            like them are then neither flagged beyond the rate nor cleared. True drops them, which
            is right if they are bots. If too few are left for the `rate`, the detector gets the
            lowest for which they can vouch.
        seed
            Deals the people into 20 folds, if they are more.
        """
        bots = _known_bots(bots, cell_size)
        people = in_cells(people, cell_size)
        training = Training(bots, people, filter, groups)
        known = training.people.nunique()
        calibration.check_enough(known, rate)
        # Bots among many people would make a group of their own, and pass for humans. So we look
        # for those who stand out before there are groups, and later take them out of theirs.
        looks = training.held_out(seed, ungrouped=None)
        standing_out = calibration.standing_out(looks, set_aside)
        drops_some = set_aside and standing_out
        if drops_some:
            training = Training(bots, people[~people.player.isin(standing_out)], filter, groups)
        if drops_some or known >= MANY:
            looks = training.held_out(seed, ungrouped=standing_out)
        detector = cls(**training.fields(standing_out), cell_size=cell_size)
        return detector.calibrated(looks, rate, "known humans", standing_out, set_aside)

    @classmethod
    def train(
        cls,
        bots: Moves | None,
        humans: Moves,
        *,
        filter: "FilterLike | None" = None,
        groups: Groups = None,
        trained_on: str = "",
        cell_size: float | None = None,
    ) -> Self:
        """The first half of `learn`. Then `calibrate` it on other humans than these."""
        bots = _known_bots(bots, cell_size)
        training = Training(bots, in_cells(humans, cell_size), filter, groups)
        detector = cls(**training.fields(), cell_size=cell_size)
        return replace(detector, trained_on=trained_on or detector.trained_on)

    def calibrate(
        self,
        humans: Moves,
        *,
        rate: float = 0.001,
        rests_on: str = "known humans",
        groups: Groups = None,
        cell_size: float | None = None,
        set_aside: bool = False,
    ) -> Self:
        """A copy whose thresholds come from the moves of `humans` whom it was not trained on.

        The options are `learn`'s. If they are unlike the humans of its training, it keeps to the
        rate and leaves most of them undecided: `learn` from them in that case.
        """
        cell_size = self.cell_size if cell_size is None else cell_size
        timeline = Timeline(in_cells(humans, cell_size), self.filter)
        if self.needs_cells and timeline.scored.off_scale.mean() > 0.5:
            raise ValueError("Most of these logs are not in whole cells: set cell_size.")
        met = timeline.fingerprints().isin(self.fingerprints)
        if met.any():
            raise ValueError(
                f"The detector was trained on {met.sum():,} of these logs, such as "
                f"{met.idxmax()!r}, so they would set its thresholds too low. Calibrate it on "
                "other people, or use Detector.learn (playtrace train --rate), which lets the same "
                "people do both."
            )
        detector = replace(self, cell_size=cell_size, simulated=False)
        people = people_of(timeline.scored.index, groups)
        looks = calibration.observe(timeline, people, [detector.scorers()])
        standing_out = calibration.standing_out(looks, set_aside)
        return detector.calibrated(looks, rate, rests_on, standing_out, set_aside)

    def calibrated(
        self,
        looks: pd.DataFrame,
        rate: float,
        rests_on: str,
        standing_out: tuple[str, ...] = (),
        set_aside: bool = False,
    ) -> Self:
        """A copy whose thresholds come from the `looks` that `calibration.observe` took."""
        dropped = standing_out if set_aside else ()
        looks = looks.drop(list(dropped), errors="ignore")
        looks["stands_out"] = looks.index.isin(standing_out)
        calibrations = calibration.summarise(looks)
        humans = max((each["humans"] for each in calibrations), default=0)
        calibration.check_enough(humans + len(dropped), rate)
        evidence = looks.groupby("gaps").evidence.max().reindex([False, True]).fillna(0)
        return replace(
            self,
            rate=max(rate, calibration.lowest_rate(humans)) if dropped else rate,
            rests_on=f"{humans:,} {rests_on}",
            calibrations=calibrations,
            evidence=evidence.tolist(),
            peak=looks.peak[~looks.stands_out].max(),
            standing_out=standing_out,
            set_aside=dropped,
        )

    def limits(self, rate: float | None = None) -> pd.DataFrame:
        """By ``gaps`` and ``seconds``: what it takes to be flagged, and to be cleared.

        Above ``threshold`` or ``novelty_threshold`` a player can be flagged, and above
        ``score_to_clear`` or ``novelty_to_clear`` they cannot be cleared. The two pairs differ only
        if known humans stand out. Step kinds clear only up to the ``usual`` score.
        """
        if not self.calibrations:
            raise ValueError("The detector is not calibrated yet. Calibrate it, or use learn.")
        return calibration.limits(self.calibrations, self.rate if rate is None else rate)

    def thresholds(self, rate: float | None = None) -> dict[int, float]:
        """The score to beat on a fine clock, for each length with enough humans behind it."""
        by_gaps = self.limits(rate).threshold.unstack()
        return by_gaps.iloc[-1].dropna().to_dict()

    def save(self, path: FilePath) -> None:
        """Write the detector as JSON, which cannot hold a function or a model of your own."""
        files.write(vars(self), path)

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Read a detector that `save` wrote, in this version of playtrace or an earlier one."""
        return cls(**files.read(path))
