"""How the bundled detector is made. ``python -m playtrace.screening.recipe`` rewrites it."""

from dataclasses import replace
from functools import partial

import pandas as pd

from playtrace.datasets import recorded_bots
from playtrace.parallel import parallel_map
from playtrace.screening.detector import BUNDLED, DEFAULT_BOTS, Detector
from playtrace.screening.files import BUNDLED_TRAINED_ON, STEP_FILTER
from playtrace.screening.logs import Logs
from playtrace.simulate.humans import simulate_humans

#: Separate seeds, so that nobody who trains or calibrates a detector also tests it.
TRAINING_SEED, CALIBRATION_SEED, TEST_SEED = 1000, 2000, 3000
_BATCH = 500


def training_humans(n: int = 2000) -> pd.DataFrame:
    """The simulated humans whose profiles the bots are compared with."""
    return simulate_humans(n, seed=TRAINING_SEED)


def _batch(detector: Detector, humans: int, start: int) -> pd.DataFrame:
    seed, size = CALIBRATION_SEED + start // _BATCH, min(_BATCH, humans - start)
    logs = Logs(simulate_humans(size, seconds=1800, seed=seed), detector.filter)
    return detector.observe(logs).rename(lambda name: f"{seed} {name}")


def build(bots: pd.DataFrame, humans: int = 20_000) -> Detector:
    """A detector of these recorded `bots`, calibrated on so many simulated `humans`.

    These play for half an hour, so that nearly all of them fill the longest look. To be unlike
    them says nothing about a real person, so their novelty sets no threshold.
    """
    found = Detector.train(bots, training_humans(), filter=STEP_FILTER)
    found = replace(found, trained_on=BUNDLED_TRAINED_ON, simulated=True)
    batches = parallel_map(partial(_batch, found, humans), range(0, humans, _BATCH))
    observed = pd.concat(batches)
    people = observed.index.unique().to_series()
    return found.calibrated(observed, people, max(0.001, 1 / humans), "simulated humans")


if __name__ == "__main__":
    build(recorded_bots(*DEFAULT_BOTS)).save(BUNDLED)
