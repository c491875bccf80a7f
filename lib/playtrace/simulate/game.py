"""A stand-in for Zereal, the simulator behind Matsumoto and Thawonmas's logs (their section 2)."""

from dataclasses import dataclass
from numbers import Integral
from types import MappingProxyType
from typing import Any

import numpy as np
import pandas as pd

from playtrace.actions.table_1 import ZEREAL_EMISSIONS, between_states
from playtrace.simulate import game_engine as engine
from playtrace.simulate.game_engine import Rules

KINDS = ("K", "IMK", "EMK")
THINGS = ("potion", "food", "key", "door")
STATES, ACTIONS = ZEREAL_EMISSIONS.axes
#: The most agent-cycles in one game: about a hundred of the paper's.
MAX_TURNS = 100_000_000


def _habit(repeat: float = 1.0, *follow_ups: tuple[str, str]) -> np.ndarray:
    habit = 1 + (repeat - 1) * np.eye(len(STATES))
    for state, then in follow_ups:
        habit[STATES.get_loc(state), STATES.get_loc(then)] = 3.0
    return habit


def _read_only(table: dict[str, Any]) -> MappingProxyType[str, np.ndarray]:
    # What `broadcast_to` returns cannot be written to.
    return MappingProxyType({k: np.broadcast_to(v, np.shape(v)) for k, v in table.items()})


#: What an experienced MarkovKiller's next state owes to its last, as weights. All are invented.
HABITS = _read_only({
    "purposeful": _habit(
        3.0,
        ("hunt", "go for powerup"),
        ("go for powerup", "hunt"),
        ("fight", "flee"),
        ("flee", "hunt"),
        ("transit", "transported"),
    ),
    "memoryless": _habit(),
    "restless": _habit(0.2),
    "steady": _habit(2.0),
    "stubborn": _habit(10.0),
    "random 1": np.exp(np.random.default_rng(1).normal(size=(8, 8))),
    "random 2": np.exp(np.random.default_rng(2).normal(size=(8, 8))),
})  # fmt: skip

#: For each habit, the liking for each state that makes it fit Table 2; see `game_calibration`.
PREFERENCES = MappingProxyType({
    "purposeful": (13.7, 6.45, 16.7, 13.2, 1.0, 1.0, 1.0, 4.54),
    "memoryless": (8.19, 3.56, 14.2, 4.01, 1.0, 1.0, 1.0, 1.8),
    "restless": (9.82, 3.23, 39.3, 3.21, 1.0, 1.0, 1.0, 1.4),
    "steady": (7.48, 3.38, 10.1, 5.16, 1.0, 1.0, 1.0, 2.02),
    "stubborn": (7.8, 3.07, 6.27, 11.5, 1.0, 1.0, 1.0, 5.64),
    "random 1": (13.8, 7.25, 48.4, 10.1, 1.0, 1.0, 1.0, 1.49),
    "random 2": (7.28, 6.45, 15.4, 14.0, 1.0, 1.0, 1.0, 1.52),
})  # fmt: skip


def experienced_matrix(habit: Any = "purposeful", preferences: Any = None) -> pd.DataFrame:
    """The chance of each next state (column) after each state (row), before pruning.

    `habit` is a name in `HABITS`, or your own 8 x 8 weights. Each column is multiplied by one of
    the eight `preferences`: by default a named habit's own, or else 1.
    """
    if isinstance(habit, str):
        if habit not in HABITS:
            raise ValueError(f"There is no habit {habit!r}: choose one of {list(HABITS)}.")
        preferences = PREFERENCES[habit] if preferences is None else preferences
        habit = HABITS[habit]
    weights = pd.DataFrame(habit, STATES, STATES.rename("next state"))
    weights = weights if preferences is None else weights * np.array(preferences)
    return weights / weights.to_numpy().sum(axis=1, keepdims=True)


@dataclass(frozen=True)
class Game:
    """A finished game: its log, and the worlds as they stood after the last cycle."""

    actions: pd.DataFrame  # player, time, action, kind, and the state that caused the action
    pieces: pd.DataFrame  # kind, world, x, y of every agent and thing
    walls: np.ndarray  # worlds x columns x rows


def _build_worlds(
    worlds: int, each: int, rules: Rules, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """A border, and a short wall with a door in its middle for each door; the things, unplaced."""
    size, doors = round(rules.size), round(rules.doors)
    walls = np.pad(
        np.zeros((worlds, size - 2, size - 2), bool), [(0,), (1,), (1,)], constant_values=1
    )
    things = np.zeros((worlds, 3 * each + doors), engine.THING)
    things["kind"] = np.repeat(range(len(THINGS)), [each, each, each, doors])
    things["world"] = np.arange(worlds)[:, None]
    x, y = rng.integers(5, size - 5, (2, worlds, doors))
    things["x"][:, 3 * each :], things["y"][:, 3 * each :] = x, y
    upright = rng.random((worlds, doors)) < 0.5
    for along in range(-3, 4):
        walls[np.arange(worlds)[:, None], x + along * ~upright, y + along * upright] = True
    if (~walls).sum(axis=(1, 2)).min() < 16 * each:
        raise ValueError(f"{4 * each} agents would overcrowd a world of size {size}: enlarge it.")
    return walls, things


def play(
    seed: int = 0,
    *,
    worlds: int = 16,
    cycles: int = 300,
    each: int = 50,
    experienced: Any = "purposeful",
    rules: Rules | None = None,
) -> Game:
    """Play one game and keep everything about it. The parameters are `simulate_game`'s."""
    for name, value in {"worlds": worlds, "cycles": cycles, "each": each}.items():
        if not isinstance(value, Integral) or value < 1:
            raise ValueError(f"{name} must be a whole number from 1 up, not {value!r}.")
    rules = Rules(*map(float, rules or Rules()))
    if not all(0 <= value <= 10_000 for value in rules) or rules.size < 20:
        raise ValueError(f"Rules lie between 0 and 10,000, and size is at least 20: {rules}.")
    if min(rules.hit_points, rules.monster_hit_points) <= 0:
        raise ValueError("Players and monsters need hit points above 0.")
    if worlds * max(4 * each * max(cycles, worlds), rules.size**2) > MAX_TURNS:
        raise ValueError(f"A game is limited to {MAX_TURNS:,} turns or cells: play several.")
    if isinstance(experienced, str):
        experienced = experienced_matrix(experienced)
    experienced = between_states("experienced", experienced, STATES)
    matrices = np.array([np.full((8, 8), 1 / 8), experienced])
    rng = np.random.default_rng(seed)
    walls, things = _build_worlds(worlds, each, rules, rng)
    agents = np.zeros(4 * worlds * each, engine.AGENT)
    agents["kind"], agents["world"] = np.divmod(np.arange(len(agents)) // each, worlds)
    agents["health"], agents["state"] = 1, engine.BORED
    agents["keenness"] = rng.uniform(0.8, 1.2, len(agents))

    log = engine.run(agents, things, walls, matrices, rules, int(cycles), rng)

    players = len(KINDS) * worlds * each
    who, time = np.nonzero(log[:players, :, 0] != engine.NOTHING)
    names = pd.Index([f"agent{i:0{len(str(players))}}" for i in range(players)])
    actions = {
        "player": names[who],
        "time": time,
        "action": ACTIONS[log[who, time, 0]],
        "kind": pd.Index(KINDS)[agents["kind"][who]],
        "state": STATES[log[who, time, 1]],
    }
    pieces = [
        pd.DataFrame(part[["world", "x", "y"]]).assign(kind=np.array(kinds)[part["kind"]])
        for part, kinds in (
            (things.ravel(), THINGS),
            (agents[agents["present"]], (*KINDS, "monster")),
        )
    ]
    return Game(pd.DataFrame(actions), pd.concat(pieces, ignore_index=True), walls)


def simulate_game(seed: int = 0, **settings: Any) -> pd.DataFrame:
    """The log of one simulated game, by default of the paper's size: 2,400 players.

    Parameters
    ----------
    seed
        The same seed gives the same game.
    worlds, cycles
        The number of worlds (16), and of turns that each agent gets (300).
    each
        How many a world starts with (50): of each kind of player and item, and of monsters.
    experienced
        The experienced MarkovKiller's matrix: a name in `HABITS`, or 8 x 8 chances with the states
        in Table 1's order, such as `experienced_matrix` makes of your own weights.
    rules
        The world's settings. Only the defaults, with the default `each` and `cycles`, fit Table 2.

    Returns
    -------
    pandas.DataFrame
        An actions table: ``player``, ``time`` (the cycle), ``action``, and the player's ``kind``,
        which is ``K`` (Killer), ``IMK`` or ``EMK`` (inexperienced or experienced MarkovKiller).

    Examples
    --------
    >>> simulate_game(seed=0, worlds=2).groupby("kind")["player"].nunique().to_dict()
    {'EMK': 100, 'IMK': 100, 'K': 100}
    """
    return play(seed, **settings).actions.drop(columns="state")


def player_types(actions: pd.DataFrame) -> pd.DataFrame:
    """The paper's hierarchy, per player: ``upper`` is K or MK, and ``lower`` K, IMK or EMK."""
    kind = actions.groupby("player")["kind"].first()
    return pd.DataFrame({"upper": kind.where(kind == "K", "MK"), "lower": kind})
