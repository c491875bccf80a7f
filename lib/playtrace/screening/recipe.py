"""How the bundled detector is made. ``python -m playtrace.screening.recipe`` rewrites it."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import pandas as pd

from playtrace.datasets import recorded_bots
from playtrace.parallel import parallel_map
from playtrace.screening.detector import BUNDLED, BUNDLED_TRAINED_ON, DEFAULT_BOTS, Detector
from playtrace.screening.logs import Logs
from playtrace.simulate.humans import simulate_humans

#: Separate seeds, so that nobody who trains or calibrates a detector also tests it.
TRAINING_SEED, CALIBRATION_SEED, TEST_SEED = 1000, 2000, 3000
_BATCH = 500


def training_humans(n: int = 2000) -> pd.DataFrame:
    """The simulated humans whose profiles the bots are compared with."""
    return simulate_humans(n, seed=TRAINING_SEED)


def _batch(detectors: dict[Any, Detector], humans: int, start: int) -> dict[Any, pd.DataFrame]:
    seed, size = CALIBRATION_SEED + start // _BATCH, min(_BATCH, humans - start)
    logs = Logs.of(simulate_humans(size, seconds=1800, seed=seed))
    return {name: detector._observe(logs) for name, detector in detectors.items()}


def build(bots: Mapping[Any, pd.DataFrame], humans: int = 20_000) -> dict[Any, Detector]:
    """A detector for each table of recorded `bots`, all calibrated on the same simulated `humans`.

    These play for half an hour, so that nearly all of them fill the longest window.
    """
    train = partial(Detector.train, humans=training_humans(), trained_on=BUNDLED_TRAINED_ON)
    detectors, starts = (
        {name: train(moves) for name, moves in bots.items()},
        range(0, humans, _BATCH),
    )
    batches = parallel_map(partial(_batch, detectors, humans), starts, description="Calibrating")
    rate = max(0.001, 1 / humans)
    return {
        name: detector._calibrate(pd.concat(b[name] for b in batches), rate, "simulated humans")
        for name, detector in detectors.items()
    }


def rebuild() -> Detector:
    """The bundled detector: the default-settings bots of both versions, from their captures."""
    return build({"all": recorded_bots(*DEFAULT_BOTS)})["all"]


if __name__ == "__main__":
    rebuild().save(BUNDLED)
