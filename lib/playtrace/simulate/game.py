"""A stand-in for Zereal, the simulator behind Matsumoto and Thawonmas's logs (their section 2)."""

from dataclasses import dataclass
from types import MappingProxyType
from typing import TypeAlias, TypedDict, Unpack

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from playtrace.actions.base import check_whole
from playtrace.actions.table_1 import ZEREAL_EMISSIONS, Chances, between_states
from playtrace.simulate import game_engine as engine
from playtrace.simulate.game_engine import Rules
from playtrace.support.aliases import Actions

KINDS = ("K", "IMK", "EMK")
THINGS = ("potion", "food", "key", "door")
STATES, ACTIONS = ZEREAL_EMISSIONS.axes
#: The most agent-cycles in one game: about a hundred of the paper's.
MAX_TURNS = 100_000_000

#: An 8 x 8 table with the states in Table 1's order, or the name of one of the `HABITS`.
Habit: TypeAlias = str | Chances


class GameSettings(TypedDict, total=False):
    """What can be set about a game; `simulate_game` explains each."""

    worlds: int
    cycles: int
    each: int
    experienced: Habit
    rules: Rules | None


def _habit(repeat: float = 1.0, *follow_ups: tuple[str, str]) -> np.ndarray:
    """Weights of 1, but `repeat` for staying in a state, and 3 for each of the `follow_ups`."""
    habit = 1 + (repeat - 1) * np.eye(len(STATES))
    for state, then in follow_ups:
        habit[STATES.get_loc(state), STATES.get_loc(then)] = 3.0
    return habit


def _read_only(habits: dict[str, np.ndarray]) -> MappingProxyType[str, np.ndarray]:
    for weights in habits.values():
        weights.setflags(write=False)
    return MappingProxyType(habits)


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


def experienced_matrix(
    habit: Habit = "purposeful", preferences: ArrayLike | None = None
) -> pd.DataFrame:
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
    if preferences is not None:
        weights = weights * np.array(preferences)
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
    size = round(rules.size)
    doors = round(rules.doors)
    walls = np.ones((worlds, size, size), bool)
    walls[:, 1:-1, 1:-1] = False
    world = np.arange(worlds)[:, None]
    things = np.zeros((worlds, 3 * each + doors), engine.THING)
    things["kind"] = np.repeat(range(len(THINGS)), [each, each, each, doors])
    things["world"] = world
    x, y = rng.integers(5, size - 5, (2, worlds, doors))
    placed = things[:, 3 * each :]  # the doors, which come last
    placed["x"], placed["y"] = x, y
    upright = rng.random((worlds, doors)) < 0.5
    for along in range(-3, 4):
        walls[world, x + along * ~upright, y + along * upright] = True
    if (~walls).sum(axis=(1, 2)).min() < 16 * each:
        raise ValueError(f"{4 * each} agents would overcrowd a world of size {size}: enlarge it.")
    return walls, things


def play(
    seed: int = 0,
    *,
    worlds: int = 16,
    cycles: int = 300,
    each: int = 50,
    experienced: Habit = "purposeful",
    rules: Rules | None = None,
) -> Game:
    """Play one game and keep everything about it. The parameters are `simulate_game`'s."""
    for name, value in {"worlds": worlds, "cycles": cycles, "each": each}.items():
        check_whole(name, value, 1)
    rules = Rules(*map(float, rules or Rules()))
    if not all(0 <= value <= 10_000 for value in rules) or rules.size < 20:
        raise ValueError(f"Rules lie between 0 and 10,000, and size is at least 20: {rules}.")
    if min(rules.hit_points, rules.monster_hit_points) <= 0:
        raise ValueError("Players and monsters need hit points above 0.")
    if worlds * max(4 * each * max(cycles, worlds), rules.size**2) > MAX_TURNS:
        raise ValueError(f"A game is limited to {MAX_TURNS:,} turns or cells: play several.")
    if isinstance(experienced, str):
        experienced = experienced_matrix(experienced)
    inexperienced = np.full((8, 8), 1 / 8)
    matrices = np.array([inexperienced, between_states("experienced", experienced, STATES)])
    rng = np.random.default_rng(seed)
    walls, things = _build_worlds(worlds, each, rules, rng)
    agents = np.zeros(4 * worlds * each, engine.AGENT)
    agents["kind"], agents["world"] = np.divmod(np.arange(len(agents)) // each, worlds)
    agents["health"] = 1
    agents["state"] = engine.BORED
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
    lying = _places(things.ravel(), THINGS)
    standing = _places(agents[agents["present"]], (*KINDS, "monster"))
    return Game(pd.DataFrame(actions), pd.concat([lying, standing], ignore_index=True), walls)


def _places(pieces: np.ndarray, kinds: tuple[str, ...]) -> pd.DataFrame:
    return pd.DataFrame(pieces[["world", "x", "y"]]).assign(kind=np.array(kinds)[pieces["kind"]])


def simulate_game(seed: int = 0, **settings: Unpack[GameSettings]) -> Actions:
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


def player_types(actions: Actions) -> pd.DataFrame:
    """The paper's hierarchy, per player: ``upper`` is K or MK, and ``lower`` K, IMK or EMK."""
    kind = actions.groupby("player")["kind"].first()
    return pd.DataFrame({"upper": kind.where(kind == "K", "MK"), "lower": kind})
