"""The counts that a filter can ask for by name. Each files every turn under one kind.

===================  ==============================================================================
``"angles"``         The paper's 181 whole degrees.
``"signed angles"``  The same, but below 0 for a turn to the right. 0° and 180° have no side.
``"strides"``        The class of the angle, and how much longer the second step is than the first.
                     It needs no unit of length or time.
``"angle pairs"``    The classes of two angles in a row.
``"step kinds"``     The second step's length in map cells, its time in seconds, and the angle.
===================  ==============================================================================
"""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any, Unpack

import numpy as np
import pandas as pd

from playtrace.movement.angles import ANGLES, TurnOptions, counted_turns, table_of, turns
from playtrace.movement.angles import tally as tally
from playtrace.movement.conditions import Where
from playtrace.movement.steps import Steps, steps_of
from playtrace.support.aliases import Moves

#: The counts that put angles into classes, and the upper end of each class. The angles that a grid
#: favours have a class to themselves.
_TEN_CLASSES = (0, 30, 60, 89, 90, 134, 135, 160, 179, 180)
ANGLE_CLASSES = {
    "strides": _TEN_CLASSES,
    "angle pairs": _TEN_CLASSES,
    "step kinds": (89, 90, 134, 135, 179, 180),
}
COUNTS = ("angles", "signed angles", *ANGLE_CLASSES)
SIGNED_ANGLES = pd.RangeIndex(-179, 181, name="signed angle")

#: Classes of some measure: each one's name, and its upper end.
Classes = dict[str, float]
#: Of log2(after / before). A step that is within 3.5% of the last is the same.
_GROWTH: Classes = {
    "far shorter": -2,
    "shorter": -0.7,
    "a bit shorter": -0.05,
    "same length": 0.05,
    "a bit longer": 0.7,
    "longer": 2,
    "far longer": np.inf,
}
_STEPS: Classes = {
    "1 cell": 1.5,
    "2-3 cells": 3.5,
    "4-6 cells": 6.5,
    "7-12 cells": 12.5,
    "13-25 cells": 25.5,
    "over 25 cells": np.inf,
}
_GAPS: Classes = {
    "under 0.1 s": 0.1,
    "0.1-0.3 s": 0.3,
    "0.3-0.6 s": 0.6,
    "0.6-1.2 s": 1.2,
    "over 1.2 s": np.inf,
}
_SLACK = 5e-6  # so that 0.3 s is in one class on any clock, and a ratio of 4 in any unit


def _named(ends: Iterable[int]) -> Classes:
    """Classes of angles from their upper ends.

    >>> _named([0, 90, 180])
    {'0°': 0, '1-90°': 90, '91-180°': 180}
    """
    return {
        f"{end}°" if end == below + 1 else f"{below + 1}-{end}°": end
        for below, end in pairwise([-1, *ends])
    }


def _crossed(**measures: tuple[np.ndarray, Classes]) -> tuple[np.ndarray, pd.Index]:
    """Each turn's kind, and the kinds' names, from some measures' values and classes."""
    kind = np.zeros(1, np.int32)
    for values, classes in measures.values():
        passed = (values > end + _SLACK for end in list(classes.values())[:-1])
        kind = kind * len(classes) + sum(passed, np.zeros(len(values), np.uint8))
    levels = [list(classes) for _, classes in measures.values()]
    return kind, pd.MultiIndex.from_product(levels, names=list(measures))


def turn_kinds(
    steps: Steps,
    counts: str = "angles",
    where: Where | None = None,
    angle_ends: Iterable[int] = (),
    **options: Unpack[TurnOptions],
) -> tuple[np.ndarray, np.ndarray, pd.Index]:
    """For each turn that is counted, its position in `steps` and its kind; and the kinds' names.

    `counts` is one of `COUNTS`, and `angle_ends` replaces its `ANGLE_CLASSES`. `where` and the
    `options` are as for `angle_counts`. A pair of angles is counted if its second meets `where`.
    """
    if counts not in COUNTS:
        raise ValueError(f"counts is a function or one of {list(COUNTS)}, not {counts!r}.")
    angles = turns(steps, **options)
    at = counted_turns(steps, angles, where)
    if counts == "angles":
        return at, angles[at], ANGLES
    if counts == "signed angles":
        table = table_of(steps, at, angles)
        signed = np.where((table.side < 0) & (table.angle < 180), -table.angle, table.angle)
        return at, signed - SIGNED_ANGLES[0], SIGNED_ANGLES

    classes = _named(angle_ends or ANGLE_CLASSES[counts])
    if counts == "angle pairs":
        at = at[angles[steps.last_moved(at)] >= 0]
        last = angles[steps.last_moved(at)]
        return at, *_crossed(last=(last, classes), turn=(angles[at], classes))
    turn = angles[at], classes
    length = np.sqrt(steps.dx**2 + steps.dy**2)
    if counts == "strides":
        growth = np.log2(length[at] / length[steps.last_moved(at)])
        return at, *_crossed(turn=turn, stride=(growth, _GROWTH))
    return at, *_crossed(step=(length[at], _STEPS), gap=(steps.gaps()[at], _GAPS), turn=turn)


def kind_counts(
    moves: Moves,
    counts: str = "angles",
    *,
    split_segments: bool = True,
    stretch: np.ndarray | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Players x kinds: `angle_counts`, for any of `COUNTS`. The `options` are `turn_kinds`'.

    `stretch` gives each move a number, from 0. The table then has a row for each number, and no
    turn spans two.

    >>> moves = pd.DataFrame({"player": "ann", "time": range(3), "x": [0, 1, 1], "y": [0, 0, 3]})
    >>> kind_counts(moves, "strides").loc["ann"].idxmax()
    ('90°', 'longer')
    """
    steps = steps_of(moves, split_segments=split_segments)
    row = steps.player
    names = steps.players
    if stretch is not None:
        row = stretch[steps.row]
        names = pd.RangeIndex(stretch.max() + 1)
        steps.joined[1:] &= row[1:] == row[:-1]
    at, kind, kinds = turn_kinds(steps, counts, **options)
    return pd.DataFrame(tally(row[at], kind, len(names), len(kinds)), names, kinds)
