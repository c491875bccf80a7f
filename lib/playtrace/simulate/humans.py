"""Simulated people who hunt monsters with a mouse.

The camera follows the character, so the pointer is an offset from it: a pointer left alone marks
a target that travels with the walker. Angles are whatever comes of pointing and walking.

Every habit is a plausible guess. Two answer to the paper: ``leaves_pointer`` is the range that
gives its "just above 0.1" at 180 degrees, and ``reach`` follows its remark that people click far
from their character. None was set by looking at a classifier or at a real person's play.
"""

from types import MappingProxyType
from typing import NamedTuple

import numpy as np
import pandas as pd

from playtrace.support.aliases import Moves
from playtrace.support.compiling import compiled

MAP_CELLS = 200
SCREEN_CELLS = 14  #: how far a player sees, and can click


class Habits(NamedTuple):
    """One person's way of playing. Each number is drawn evenly from its range in `RANGES`."""

    cell_s: float  #: seconds to walk one cell
    reach: float  #: cells from the character to the pointer
    aim_degrees: float  #: standard deviation of the aim
    click_s: float  #: median seconds between clicks while walking
    leaves_pointer: float  #: chance to click again without moving the mouse
    holds: float  #: chance to walk a stretch with the button held down
    repeat_s: float  #: the fixed interval at which the client repeats a held button
    pauses: float  #: chance of a pause at the end of a stretch
    fight_s: float  #: median seconds to kill a monster
    attack_cells: float  #: range of the weapon
    teleports: float  #: chance to teleport when no monster is in sight
    monsters: float  #: how many share the map


#: To change one, pass it to `simulate_humans` by name.
RANGES: MappingProxyType[str, tuple[float, float]] = MappingProxyType(
    {
        "cell_s": (0.11, 0.2),
        "reach": (6, 12),
        "aim_degrees": (5, 18),
        "click_s": (0.35, 1.4),
        "leaves_pointer": (0.1, 0.5),
        "holds": (0, 0.15),
        "repeat_s": (0.15, 0.6),
        "pauses": (0.05, 0.35),
        "fight_s": (1.5, 7),
        "attack_cells": (1.5, 8),
        "teleports": (0, 0.1),
        "monsters": (20, 90),
    }
)
#: The range of ``holds`` among the button-holders.
_HOLDERS_HOLD = (0.7, 1.0)


def human_habits(
    n: int = 25, *, seed: int = 0, holders: float = 0.08, **ranges: tuple[float, float]
) -> pd.DataFrame:
    """A row of `Habits` per person of `simulate_humans`, and who is a button-``holder``."""
    if n < 1 or not 0 <= holders <= 1:
        raise ValueError(f"Need n of 1 or more and holders from 0 to 1, not {n} and {holders}.")
    for name, ends in ranges.items():
        if name not in RANGES:
            raise ValueError(f"There is no habit {name!r}. Choose from {', '.join(RANGES)}.")
        least = 0.01 if name.endswith("_s") else 0
        if np.shape(ends) != (2,) or not least <= ends[0] <= ends[1] < np.inf:
            raise ValueError(f"{name} must be a range (low, high) from {least} up, not {ends!r}.")
    names = pd.Index([f"simulated-{i:05d}" for i in range(1, n + 1)], name="player")
    rng = np.random.default_rng(seed)
    fractions = pd.DataFrame(rng.random((n, len(RANGES))), names, list(RANGES))
    low, high = np.transpose(list((RANGES | ranges).values()))
    habits = low + fractions * (high - low)

    # The holders are spread evenly, so that the first people are the same whatever `n` is.
    holders_so_far = np.ceil(np.arange(n + 1) * holders - 1e-9)
    is_holder = np.diff(holders_so_far) > 0
    mostly = np.interp(fractions.holds, (0, 1), _HOLDERS_HOLD)
    return habits.assign(holds=habits.holds.mask(is_holder, mostly), holder=is_holder)


def simulate_humans(
    n: int = 25,
    *,
    seconds: float = 600,
    seed: int = 0,
    holders: float = 0.08,
    **ranges: tuple[float, float],
) -> Moves:
    """A moves table of `n` simulated people, each playing for `seconds` on a map of their own.

    Parameters
    ----------
    n
        How many people. A person is the same whatever `n` and `seconds` are.
    seconds
        For how long each plays. Someone who makes no move in that time has no row.
    seed
        The same seed gives the same people; another gives new people under the same names.
    holders
        The share who hold the mouse button down most of the time, and so look most like bots.
    **ranges
        Any of `RANGES`, replaced: ``reach=(3, 6)``. `Habits` says what each means.

    Returns
    -------
    DataFrame
        ``player``, ``segment`` (one more at each teleport), ``time`` in seconds, and the cell that
        was clicked, ``x`` and ``y``.

    Examples
    --------
    >>> simulate_humans(2, seconds=60).player.unique().tolist()
    ['simulated-00001', 'simulated-00002']
    """
    if not 0 < seconds < np.inf:
        raise ValueError(f"seconds must be a positive number, not {seconds!r}.")
    habits = human_habits(n, seed=seed, holders=holders, **ranges)
    logs = []
    for number, row in enumerate(habits[list(Habits._fields)].to_numpy(), start=1):
        rng = np.random.default_rng([seed, number])
        logs.append(_play(rng, _obstacles(rng), Habits(*row), float(seconds)))
    moves = pd.DataFrame(np.concatenate(logs), columns=["segment", "time", "x", "y"])
    moves.insert(0, "player", habits.index.repeat([len(log) for log in logs]))
    return moves.astype({"segment": int, "x": int, "y": int})


@compiled
def _below(rng: np.random.Generator, limit: int) -> int:
    """A random whole number under `limit`; far quicker to compile and call than rng.integers."""
    return int(rng.random() * limit)


@compiled
def _obstacles(rng: np.random.Generator) -> np.ndarray:
    """A walled map with rectangular rocks and houses; True where nobody can walk."""
    blocked = np.ones((MAP_CELLS, MAP_CELLS), np.bool_)
    blocked[1:-1, 1:-1] = False
    for _ in range(30 + _below(rng, 60)):
        x = _below(rng, MAP_CELLS)
        y = _below(rng, MAP_CELLS)
        width = 2 + _below(rng, 12)
        height = 2 + _below(rng, 12)
        blocked[x : x + width, y : y + height] = True
    return blocked


# Places and offsets are complex numbers, x + iy, so that turning is a multiplication.
@compiled
def _cell(place: complex) -> complex:
    """The cell that a place lies in."""
    return complex(np.floor(place.real + 0.5), np.floor(place.imag + 0.5))


@compiled
def _clear(blocked: np.ndarray, start: complex, end: complex) -> bool:
    """Whether one can walk straight from `start` to `end`."""
    parts = int(abs(end - start)) + 1
    for part in range(1, parts + 1):
        cell = _cell(start + (end - start) * (part / parts))
        x = int(cell.real)
        y = int(cell.imag)
        if not (0 <= x < MAP_CELLS and 0 <= y < MAP_CELLS) or blocked[x, y]:
            return False
    return True


@compiled
def _free_cell(rng: np.random.Generator, blocked: np.ndarray) -> complex:
    """A random cell on which one can stand."""
    x = y = 0  # a corner of the wall
    while blocked[x, y]:
        x = _below(rng, MAP_CELLS)
        y = _below(rng, MAP_CELLS)
    return complex(x, y)


@compiled
def _aim(
    rng: np.random.Generator, blocked: np.ndarray, me: Habits, here: complex, goal: complex
) -> complex:
    """Point towards the goal, imprecisely, and veer until the way is clear; 0 if it never is."""
    distance = max(abs(goal - here), 1.0)
    length = min(min(me.reach, distance) * rng.lognormal(0, 0.2), SCREEN_CELLS - 1)
    heading = np.angle(goal - here) + np.radians(me.aim_degrees) * rng.normal()
    for attempt in range(16):
        veer = 0.35 * ((attempt + 1) // 2) * (-1) ** attempt  # radians, to each side in turn
        pointer = length * np.exp(1j * (heading + veer))
        if _clear(blocked, here, _cell(_cell(here) + pointer)):
            return pointer
    return 0j


@compiled
def _play(rng: np.random.Generator, blocked: np.ndarray, me: Habits, seconds: float) -> np.ndarray:
    """One person's moves, as rows of segment, time, x and y."""
    monsters = np.empty(int(me.monsters) + 1, np.complex128)
    for monster in range(len(monsters)):
        monsters[monster] = _free_cell(rng, blocked)
    here = _free_cell(rng, blocked)
    landmark = _free_cell(rng, blocked)
    time = rng.uniform(0, 2)
    segment = 0.0
    log = [(0.0, 0.0, 0.0, 0.0)]  # not a move: numba cannot make an array of an empty list
    while time < seconds:
        # Choose where this stretch leads: to the nearest monster in sight, or else to a landmark.
        away = monsters - here
        nearest = np.argmin(away.real**2 + away.imag**2)
        prey = monsters[nearest]
        hunting = abs(prey - here) <= SCREEN_CELLS and _clear(blocked, here, prey)
        if abs(landmark - here) < 10 or rng.random() < 0.15:
            landmark = _free_cell(rng, blocked)
        if not hunting and rng.random() < me.teleports:
            here = _free_cell(rng, blocked)
            segment += 1
            time += rng.uniform(1, 3)
            continue
        goal = prey if hunting else landmark
        near_enough = me.attack_cells if hunting else 5.0

        # Walk towards it for a few seconds, by clicking or with the button held down.
        held = rng.random() < me.holds
        until = min(time + rng.uniform(3, 8), seconds)
        # A held pointer moves a few times a second at most; a clicking hand moves it more.
        leaves_pointer = np.exp(-me.repeat_s / me.click_s) if held else me.leaves_pointer
        pointer = 0j  # an offset from the character; 0 until it is aimed
        target = here
        while time < until and abs(goal - here) > near_enough:
            astray = pointer == 0 or abs(np.angle((goal - here) / pointer)) > 0.8
            under_pointer = _cell(_cell(here) + pointer)
            if astray or rng.random() > leaves_pointer or not _clear(blocked, here, under_pointer):
                pointer = _aim(rng, blocked, me, here, goal)
            if pointer == 0:  # boxed in: look for somewhere else to go
                landmark = _free_cell(rng, blocked)
                break
            target = _cell(_cell(here) + pointer)
            log.append((segment, round(time + rng.uniform(0, 0.01), 3), target.real, target.imag))
            wait = me.repeat_s if held else max(me.click_s * rng.lognormal(0, 0.45), 0.1)
            walked = wait / me.cell_s
            to_go = abs(target - here)
            here = target if to_go <= walked else here + (target - here) * (walked / to_go)
            time += wait
        time += abs(target - here) * me.cell_s * hunting + rng.uniform(0.05, 0.3)

        # Fight, and perhaps fetch the loot. A new monster appears elsewhere.
        if hunting:
            here = target
            time += me.fight_s * rng.lognormal(0, 0.5)
            loot = _cell(prey + complex(rng.normal(), rng.normal()))
            in_reach = abs(loot - _cell(here)) <= SCREEN_CELLS and _clear(blocked, here, loot)
            if rng.random() < 0.5 and in_reach and time < seconds:
                log.append((segment, round(time, 3), loot.real, loot.imag))
                time = time + abs(loot - here) * me.cell_s + rng.uniform(0.3, 1.5)
                here = loot
            monsters[nearest] = _free_cell(rng, blocked)

        # Perhaps pause. Meanwhile, a quarter of the monsters amble.
        if rng.random() < me.pauses:
            time += rng.lognormal(0.7, 0.9)
        for _ in range(len(monsters) // 4):
            monster = _below(rng, len(monsters))
            spot = _cell(monsters[monster] + complex(rng.uniform(-3, 3), rng.uniform(-3, 3)))
            if _clear(blocked, monsters[monster], spot):
                monsters[monster] = spot
    return np.array(log)[1:]
