"""How the bundled detector is made. ``python -m playtrace.screening.recipe`` rewrites it."""

from functools import partial

import pandas as pd

from playtrace.datasets import recorded_bots
from playtrace.parallel import parallel_map
from playtrace.screening.detector import BUNDLED, Detector
from playtrace.screening.windows import LENGTHS_S, window_counts
from playtrace.simulate.humans import simulate_humans

#: Separate seeds, so that nobody who trains or calibrates a detector also tests it.
TRAINING_SEED, CALIBRATION_SEED, TEST_SEED = 1000, 2000, 3000
_BATCH = 500


def training_humans() -> pd.DataFrame:
    """The 2,000 simulated humans whose profiles the bots are compared with."""
    return simulate_humans(2000, seed=TRAINING_SEED)


def _batch(humans: int, start: int) -> dict[int, pd.DataFrame]:
    seed, size = CALIBRATION_SEED + start // _BATCH, min(_BATCH, humans - start)
    return window_counts(simulate_humans(size, seconds=1800, seed=seed))


def calibration_windows(humans: int = 20_000) -> dict[int, pd.DataFrame]:
    """The step counts of simulated humans who play for long enough to fill every window."""
    starts = range(0, humans, _BATCH)
    batches = parallel_map(partial(_batch, humans), starts, description="Simulating humans")
    return {s: pd.concat([batch[s] for batch in batches], ignore_index=True) for s in LENGTHS_S}


def build(bots: pd.DataFrame, windows: dict[int, pd.DataFrame], rate: float = 0.001) -> Detector:
    """A detector trained on these recorded `bots`, and calibrated on `calibration_windows`."""
    trained_on = "recorded OpenKore bots at default settings, and simulated humans"
    detector = Detector.train(bots, training_humans(), trained_on=trained_on)
    return detector._calibrate(windows, rate, "simulated humans")


def rebuild() -> Detector:
    """The bundled detector, from the raw captures and the simulator."""
    return build(recorded_bots("openkore-2008", "openkore-2026"), calibration_windows())


if __name__ == "__main__":
    rebuild().save(BUNDLED)
