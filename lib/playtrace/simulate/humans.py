"""Simulated people who hunt monsters with a mouse.

The camera follows the character, so the pointer is an offset from it: a pointer left alone marks
a target that travels with the walker. Angles are whatever comes of pointing and walking.

Every habit is a plausible guess. Two answer to the paper: ``leaves_pointer`` is the range that
gives its "just above 0.1" at 180 degrees, and ``reach`` follows its remark that people click far
from their character. None was set by looking at a classifier or at a real person's play.
"""

from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from playtrace.support.compiling import compiled

MAP_CELLS = 200
SCREEN_CELLS = 14  #: how far a player sees, and can click


class Habits(NamedTuple):
    """One person's way of playing: a number for each habit, drawn evenly from its range here."""

    cell_s: Any = (0.11, 0.2)  #: seconds to walk one cell
    reach: Any = (6, 12)  #: cells from the character to the pointer
    aim_degrees: Any = (5, 18)  #: standard deviation of the aim
    click_s: Any = (0.35, 1.4)  #: median seconds between clicks while walking
    leaves_pointer: Any = (0.1, 0.5)  #: chance to click again without moving the mouse
    holds: Any = (0, 0.15)  #: chance to walk a stretch with the button held down
    repeat_s: Any = (0.15, 0.6)  #: the fixed interval at which the client repeats a held button
    pauses: Any = (0.05, 0.35)  #: chance of a pause at the end of a stretch
    fight_s: Any = (1.5, 7)  #: median seconds to kill a monster
    attack_cells: Any = (1.5, 8)  #: range of the weapon
    teleports: Any = (0, 0.1)  #: chance to teleport when no monster is in sight
    monsters: Any = (20, 90)  #: how many share the map


#: To change one, pass it to `simulate_humans` by name.
RANGES = MappingProxyType(Habits()._asdict())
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
    low, high = np.transpose(list((RANGES | ranges).values()))
    draws = np.random.default_rng(seed).random((n, len(RANGES)))
    names = pd.Index([f"simulated-{i + 1:05d}" for i in range(n)], name="player")
    habits = pd.DataFrame(low + draws * (high - low), names, list(RANGES))
    holder = np.diff(np.ceil(np.arange(n + 1) * holders - 1e-9)) > 0  # evenly spread
    holds = np.interp(draws[:, list(RANGES).index("holds")], (0, 1), _HOLDERS_HOLD)
    return habits.assign(holds=habits.holds.mask(holder, holds), holder=holder)


def simulate_humans(
    n: int = 25,
    *,
    seconds: float = 600,
    seed: int = 0,
    holders: float = 0.08,
    **ranges: tuple[float, float],
) -> pd.DataFrame:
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
    for person, row in enumerate(habits[list(RANGES)].to_numpy()):
        rng = np.random.default_rng([seed, person + 1])
        logs.append(_play(rng, _obstacles(rng), Habits(*row), float(seconds)))
    segment, time, x, y = np.concatenate(logs).T
    player = habits.index.repeat([len(log) for log in logs])
    columns = {"segment": segment.astype(int), "time": time, "x": x.astype(int), "y": y.astype(int)}
    return pd.DataFrame({"player": player, **columns})


@compiled
def _below(rng: np.random.Generator, limit: int) -> int:
    return int(rng.random() * limit)  # far quicker to compile and to call than rng.integers


@compiled
def _obstacles(rng: np.random.Generator) -> np.ndarray:
    """A walled map with rectangular rocks and houses; True where nobody can walk."""
    blocked = np.ones((MAP_CELLS, MAP_CELLS), np.bool_)
    blocked[1:-1, 1:-1] = False
    for _ in range(30 + _below(rng, 60)):
        x, y = _below(rng, MAP_CELLS), _below(rng, MAP_CELLS)
        blocked[x : x + 2 + _below(rng, 12), y : y + 2 + _below(rng, 12)] = True
    return blocked


# Places and offsets are complex numbers, x + iy, so that turning is a multiplication.
@compiled
def _cell(place: complex) -> complex:
    return complex(np.floor(place.real + 0.5), np.floor(place.imag + 0.5))


@compiled
def _clear(blocked: np.ndarray, start: complex, end: complex) -> bool:
    """Whether one can walk straight from `start` to `end`."""
    parts = int(abs(end - start)) + 1
    for part in range(1, parts + 1):
        cell = _cell(start + (end - start) * (part / parts))
        x, y = int(cell.real), int(cell.imag)
        if not (0 <= x < MAP_CELLS and 0 <= y < MAP_CELLS) or blocked[x, y]:
            return False
    return True


@compiled
def _free_cell(rng: np.random.Generator, blocked: np.ndarray) -> complex:
    x = y = 0
    while blocked[x, y]:
        x, y = _below(rng, MAP_CELLS), _below(rng, MAP_CELLS)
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
        veer = 0.35 * ((attempt + 1) // 2) * (-1) ** attempt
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
    here, landmark = _free_cell(rng, blocked), _free_cell(rng, blocked)
    log = [(0.0, 0.0, 0.0, 0.0)]  # not a move: numba cannot make an array of an empty list
    time, segment = rng.uniform(0, 2), 0.0
    while time < seconds:
        # A stretch leads to the nearest monster in sight, or else on towards a landmark.
        away = monsters - here
        prey = np.argmin(away.real**2 + away.imag**2)
        hunting = abs(away[prey]) <= SCREEN_CELLS and _clear(blocked, here, monsters[prey])
        if abs(landmark - here) < 10 or rng.random() < 0.15:
            landmark = _free_cell(rng, blocked)
        if not hunting and rng.random() < me.teleports:
            here, segment, time = _free_cell(rng, blocked), segment + 1, time + rng.uniform(1, 3)
            continue
        goal, near = (monsters[prey], me.attack_cells) if hunting else (landmark, 5.0)
        held, until = rng.random() < me.holds, min(time + rng.uniform(3, 8), seconds)
        pointer, target = 0j, here
        while time < until and abs(goal - here) > near:
            # A held pointer moves a few times a second at most; a clicking hand moves it more.
            rests = np.exp(-me.repeat_s / me.click_s) if held else me.leaves_pointer
            astray = pointer == 0 or abs(np.angle((goal - here) / pointer)) > 0.8
            way = _cell(_cell(here) + pointer)
            if astray or rng.random() > rests or not _clear(blocked, here, way):
                pointer = _aim(rng, blocked, me, here, goal)
            if pointer == 0:  # boxed in: look for somewhere else to go
                landmark = _free_cell(rng, blocked)
                break
            target = _cell(_cell(here) + pointer)
            log.append((segment, round(time + rng.uniform(0, 0.01), 3), target.real, target.imag))
            wait = me.repeat_s if held else max(me.click_s * rng.lognormal(0, 0.45), 0.1)
            walked, left = wait / me.cell_s, abs(target - here)
            here = target if left <= walked else here + (target - here) * (walked / left)
            time += wait
        time += abs(target - here) * me.cell_s * hunting + rng.uniform(0.05, 0.3)
        if hunting:
            here, time = target, time + me.fight_s * rng.lognormal(0, 0.5)
            loot = _cell(monsters[prey] + complex(rng.normal(), rng.normal()))
            in_reach = abs(loot - _cell(here)) <= SCREEN_CELLS and _clear(blocked, here, loot)
            if rng.random() < 0.5 and in_reach and time < seconds:
                log.append((segment, round(time, 3), loot.real, loot.imag))
                here, time = loot, time + abs(loot - here) * me.cell_s + rng.uniform(0.3, 1.5)
            monsters[prey] = _free_cell(rng, blocked)
        if rng.random() < me.pauses:
            time += rng.lognormal(0.7, 0.9)
        for _ in range(len(monsters) // 4):  # monsters amble
            monster = _below(rng, len(monsters))
            spot = _cell(monsters[monster] + complex(rng.uniform(-3, 3), rng.uniform(-3, 3)))
            if _clear(blocked, monsters[monster], spot):
                monsters[monster] = spot
    return np.array(log)[1:]
