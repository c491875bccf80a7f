"""Simulated bots that walk a recorded bot's route and try not to look like one.

An evader makes the same trips as the real bot, and stops where it stopped for as long as it did.
Only the clicks in between are its own. It walks straight towards each target at the game's usual
speed, and there are no walls: we have the routes but not the maps. Its cost is therefore a lower
bound, to be read against the same walker without a disguise.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from playtrace.compiling import compiled
from playtrace.movement.angles import ANGLES, angle_counts, prototype, whole_degrees
from playtrace.movement.steps import GAP_CAP_S, steps_of

CELL_S = 0.15  #: seconds to walk one cell
LOOKAHEAD = 10  #: cells of route between a bot and its target, as in the recordings
_STOP_S = 1.0  # a longer silence ends a trip


@dataclass(frozen=True)
class Disguise:
    """How an evader clicks. The default is none: a new target after every cell."""

    every: int = 1  #: cells walked between moves
    jitter: int = 0  #: each target is off by up to this many cells, at random
    steer: int = 0  #: each target is off by up to this many cells, to fill the human histogram
    copy: bool = False  #: while steering, also take each step's length and gap from a human


class Humans(NamedTuple):
    """What an evader knows of the people it imitates."""

    histogram: np.ndarray
    strides: np.ndarray  #: rows of step length and gap, while walking

    @classmethod
    def of(cls, moves: pd.DataFrame) -> "Humans":
        steps = steps_of(moves)
        strides = np.column_stack([np.hypot(steps.dx, steps.dy), steps.gaps()])
        walking = steps.joined & (strides[:, 1] <= GAP_CAP_S)
        return cls(prototype(angle_counts(moves)).to_numpy(), strides[walking])


def _trips(log: pd.DataFrame) -> Iterator[tuple[int, np.ndarray, float]]:
    """Each trip's segment, its cells as complex numbers, and the seconds of standing after it."""
    place, time = (log.cur_x + 1j * log.cur_y).to_numpy(), log.time.to_numpy()
    segment = log.segment.to_numpy()
    ends = np.flatnonzero((np.diff(time) > _STOP_S) | (np.diff(segment) != 0)) + 1
    for start, end in zip([0, *ends], [*ends, len(log)], strict=True):
        goes_on = end < len(log) and segment[end] == segment[start]
        corners = place[start : end + goes_on]
        cells = [corners[:1]]
        for a, b in zip(corners, corners[1:], strict=False):
            count = int(max(abs((b - a).real), abs((b - a).imag)))
            cells.append(np.round(np.linspace(a, b, count + 1)[1:]))
        last_leg = abs(corners[-1] - place[end - 1]) * CELL_S
        rest = time[end] - time[end - 1] - last_leg if end < len(log) else 0
        yield segment[start], np.concatenate(cells), max(rest, 0)


@compiled
def _degrees(u: complex, steps: np.ndarray) -> np.ndarray:
    return np.array([whole_degrees(u.real, u.imag, v.real, v.imag, True) for v in steps])


def _steer(
    goal: complex,
    slack: int,
    sent: list[complex],
    lacking: np.ndarray,
    stride: float | None,
) -> complex:
    """The cell near `goal` that makes the angle most `lacking`, with a step near `stride`."""
    side = np.arange(-slack, slack + 1)
    options = goal + (side[:, None] + 1j * side).ravel()
    options = options[options != sent[-1]]
    before, after = sent[-1] - sent[-2], options - sent[-1]
    merit = lacking[_degrees(before, after)]
    merit = merit - 0.01 * abs(options - goal)
    if stride is not None:
        merit -= abs(abs(after) - stride)
    return options[merit.argmax()]


def evade(
    log: pd.DataFrame, disguise: Disguise, humans: Humans, seed: int = 0
) -> tuple[pd.DataFrame, float, float]:
    """Walk one bot's `log`, with its ``cur_x`` and ``cur_y``: the moves, cells and seconds."""
    rng = np.random.default_rng(seed)
    rows: list[tuple[int, float, float, float]] = []
    sent, made = list[complex](), np.zeros(len(ANGLES))
    time = walked = 0.0
    for segment, route, rest in _trips(log):
        here, progress, last = route[0], 0, len(route) - 1
        if rows and rows[-1][0] != segment:
            sent = []
        while here != route[last]:
            stride, wait = None, disguise.every * CELL_S
            if disguise.copy:
                stride, wait = humans.strides[rng.integers(len(humans.strides))]
            target = route[min(progress + LOOKAHEAD, last)]
            arriving = progress + LOOKAHEAD >= last
            if not arriving and disguise.steer and len(sent) > 1:
                lacking = humans.histogram * (made.sum() + 1) - made
                target = _steer(target, disguise.steer, sent, lacking, stride)
            elif not arriving:
                target += complex(*rng.integers(-disguise.jitter, disguise.jitter + 1, 2))
            if not sent or target != sent[-1]:
                rows.append((segment, time, target.real, target.imag))
                sent.append(target)
                if len(sent) > 2:
                    u, v = sent[-2] - sent[-3], sent[-1] - sent[-2]
                    made[whole_degrees(u.real, u.imag, v.real, v.imag, True)] += 1

            # The last click of a trip is exact, and is walked to its end.
            left = abs(target - here)
            step = left if arriving else min(wait / CELL_S, left)
            here = target if step == left else here + (target - here) * (step / left)
            time, walked = time + (step * CELL_S if arriving else wait), walked + step
            ahead = route[progress : progress + LOOKAHEAD + 1]
            progress += len(ahead) - 1 - int(abs(ahead[::-1] - here).argmin())
        time += rest
    moves = pd.DataFrame(rows, columns=["segment", "time", "x", "y"]).astype({"x": int, "y": int})
    return moves.assign(player=log.player.iloc[0]), walked, time


def evade_all(
    logs: pd.DataFrame, humans: Humans, disguise: Disguise, seed: int = 0
) -> tuple[pd.DataFrame, float, float]:
    """`evade` for every bot in `logs`: all their moves, and the cells and seconds in total."""
    bots = enumerate(log for _, log in logs.groupby("player"))
    moves, cells, seconds = zip(
        *(evade(log, disguise, humans, seed * 1000 + n) for n, log in bots), strict=True
    )
    return pd.concat(moves, ignore_index=True), sum(cells), sum(seconds)
