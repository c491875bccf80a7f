"""The counts that a filter can ask for by name. Each files every turn under one kind.

==================  ===============================================================================
``"angles"``        The paper's 181 whole degrees.
``"strides"``       The class of the angle, and how much longer the second step is than the first.
                    It needs no unit of length or time.
``"angle pairs"``   The classes of two angles in a row.
``"step kinds"``    The second step's length in map cells, its time in seconds, and the angle.
==================  ===============================================================================
"""

from typing import Any

import numpy as np
import pandas as pd

from playtrace.movement.angles import ANGLES, table_of, tally, turns
from playtrace.movement.conditions import Where, holds
from playtrace.movement.steps import Steps, steps_of

COUNTS = ("angles", "strides", "angle pairs", "step kinds")

# Each class by its name and its upper end. The angles that a grid favours have one to themselves.
_ANGLES = {"0°": 0, "1-30°": 30, "31-60°": 60, "61-89°": 89, "90°": 90, "91-134°": 134}
_ANGLES |= {"135°": 135, "136-160°": 160, "161-179°": 179, "180°": 180}
#: Of log2(after / before). A step that is within 3.5% of the last is the same.
_GROWTH = {"far shorter": -2, "shorter": -0.7, "a bit shorter": -0.05, "same length": 0.05}
_GROWTH |= {"a bit longer": 0.7, "longer": 2, "far longer": np.inf}

_STEPS = {"1 cell": 1.5, "2-3 cells": 3.5, "4-6 cells": 6.5, "7-12 cells": 12.5}
_STEPS |= {"13-25 cells": 25.5, "over 25 cells": np.inf}
_GAPS = {"under 0.1 s": 0.1, "0.1-0.3 s": 0.3, "0.3-0.6 s": 0.6, "0.6-1.2 s": 1.2}
_GAPS |= {"over 1.2 s": np.inf}
_TURNS = {"0-89°": 89, "90°": 90, "91-134°": 134, "135°": 135, "136-179°": 179, "180°": 180}
_SLACK = 5e-6  # so that 0.3 s is in one class on any clock, and a ratio of 4 in any unit


def _crossed(**measures: tuple[np.ndarray, dict[str, Any]]) -> tuple[np.ndarray, pd.Index]:
    """Each turn's kind, and the kinds' names, from some measures' values and classes."""
    kind: Any = np.int16(0)
    for values, classes in measures.values():
        passed = (values > end + _SLACK for end in list(classes.values())[:-1])
        kind = kind * len(classes) + sum(passed, np.zeros(len(values), np.uint8))
    levels = [list(classes) for _, classes in measures.values()]
    return kind, pd.MultiIndex.from_product(levels, names=list(measures))


def turn_kinds(
    steps: Steps, counts: str = "angles", where: Where | None = None, **options: Any
) -> tuple[np.ndarray, np.ndarray, pd.Index]:
    """For each turn that is counted, its position in `steps` and its kind; and the kinds' names.

    `counts` is one of `COUNTS`. `where` and the `options` are as for `angle_counts`. A pair of
    angles is counted if its second turn meets `where`.
    """
    angles = turns(steps, **options)
    at = np.flatnonzero(angles >= 0)
    if where is not None:
        at = at[holds(where, table_of(steps, angles))]
    if counts == "angles":
        return at, angles[at], ANGLES
    if counts == "angle pairs":
        at = at[angles[steps.last_moved(at)] >= 0]
        last = angles[steps.last_moved(at)]
        return at, *_crossed(last=(last, _ANGLES), turn=(angles[at], _ANGLES))
    length = np.sqrt(steps.dx**2 + steps.dy**2)
    if counts == "strides":
        growth = np.log2(length[at] / length[steps.last_moved(at)])
        return at, *_crossed(turn=(angles[at], _ANGLES), stride=(growth, _GROWTH))
    if counts == "step kinds":
        step, gap = (length[at], _STEPS), (steps.gaps()[at], _GAPS)
        return at, *_crossed(step=step, gap=gap, turn=(angles[at], _TURNS))
    raise ValueError(f"counts is a function or one of {list(COUNTS)}, not {counts!r}.")


def kind_counts(
    moves: pd.DataFrame, counts: str = "angles", *, split_segments: bool = True, **options: Any
) -> pd.DataFrame:
    """Players x kinds: `angle_counts`, for any of `COUNTS`.

    >>> moves = pd.DataFrame({"player": "ann", "time": range(3), "x": [0, 1, 1], "y": [0, 0, 3]})
    >>> kind_counts(moves, "strides").loc["ann"].idxmax()
    ('90°', 'longer')
    """
    steps = steps_of(moves, split_segments=split_segments)
    at, kind, names = turn_kinds(steps, counts, **options)
    table = np.zeros((len(steps.players), len(names)), np.int64)
    return pd.DataFrame(tally(steps.player[at], kind, table), steps.players, names)
