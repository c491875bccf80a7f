"""How the bundled detector is made. ``python -m playtrace.screening.recipe`` rewrites it."""

from dataclasses import replace
from functools import partial

import pandas as pd

from playtrace.datasets import recorded_bots
from playtrace.parallel import parallel_map
from playtrace.screening.calibration import observe
from playtrace.screening.detector import BUNDLED, DEFAULT_BOTS, Detector
from playtrace.screening.files import BUNDLED_TRAINED_ON, STEP_FILTER
from playtrace.screening.timeline import Timeline
from playtrace.simulate.humans import simulate_humans
from playtrace.support.aliases import Moves

#: Separate seeds, so that nobody who trains or calibrates a detector also tests it.
TRAINING_SEED = 1000
CALIBRATION_SEED = 2000
TEST_SEED = 3000
_BATCH = 500


def training_humans(n: int = 2000) -> Moves:
    """The simulated humans whose profiles the bots are compared with."""
    return simulate_humans(n, seed=TRAINING_SEED)


def _looks(detector: Detector, humans: int, start: int) -> pd.DataFrame:
    """Observe the batch that begins with human number `start`, of so many `humans` in all."""
    seed = CALIBRATION_SEED + start // _BATCH
    moves = simulate_humans(min(_BATCH, humans - start), seconds=1800, seed=seed)
    timeline = Timeline(moves, detector.filter)
    people = f"{seed} " + timeline.scored.index.to_series()  # each batch has the same names
    return observe(timeline, people, [detector.scorers()])


def build(bots: Moves, humans: int = 20_000) -> Detector:
    """A detector of these recorded `bots`, calibrated on so many simulated `humans`.

    These play for half an hour, so that nearly all of them fill the longest look. To be unlike
    them says nothing about a real person, so their novelty sets no threshold.
    """
    trained = Detector.train(bots, training_humans(), filter=STEP_FILTER)
    trained = replace(trained, trained_on=BUNDLED_TRAINED_ON, simulated=True)
    batches = parallel_map(partial(_looks, trained, humans), range(0, humans, _BATCH))
    return trained.calibrated(pd.concat(batches), max(0.001, 1 / humans), "simulated humans")


if __name__ == "__main__":
    build(recorded_bots(*DEFAULT_BOTS)).save(BUNDLED)
