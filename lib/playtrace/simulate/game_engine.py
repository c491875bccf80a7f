"""The compiled rules of the game world: who sees what, who does what, and what comes of it.

docs/game-world.md gives the same rules in words.
"""

from typing import NamedTuple, TypeAlias

import numpy as np

from playtrace.support.compiling import compiled

KILLER, INEXPERIENCED, EXPERIENCED, MONSTER = range(4)
POTION, FOOD, KEY, DOOR = range(4)
FIGHT, TALK, HUNT, TRANSIT, POWERUP, FLEE, BORED, TRANSPORTED = range(8)  # Table 1's rows
WALK, ATTACK, CHAT, PICK_UP, ENTER, LEAVE, REMOVED = 0, 1, 2, 3, 6, 7, 8  # and its columns
NOTHING = -1

#: The eight directions, in turning order.
STEPS = np.array([(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)])
STEPS.flags.writeable = False
#: The squared distance to the farthest of the eight neighbouring cells.
REACH = 2
#: The share of full health that a potion and a meal restore.
HEALING = (0.5, 0.1)

THING = np.dtype([(field, "i4") for field in ("kind", "world", "x", "y")])
AGENT = np.dtype(
    [(field, "f8") for field in ("health", "keenness", "rest")]
    + [(field, "i4") for field in ("kind", "world", "x", "y", "state", "heading")]
    + [(field, "?") for field in ("present", "has_key")],
    align=True,
)

#: One record of `AGENT`; and one of either `AGENT` or `THING`.
Agent: TypeAlias = np.record
Piece: TypeAlias = np.record

_rule = compiled(nogil=True)


class Rules(NamedTuple):
    """The world's settings. Distances are in cells. The defaults are calibrated to Table 2."""

    size: float = 215.0  # the side of a world
    doors: float = 130.0  # per world
    sight: float = 8.94  # how far a MarkovKiller sees potions and food
    key_sight: float = 1.83  # and keys and doors, which are harder to spot
    earshot: float = 6.84  # how far away a partner in a chat may be
    lag: float = 0.156  # the chance that an agent loses a cycle
    hit_points: float = 35.0  # the blows that a player can take
    recovery: float = 2.5  # the cycles that a Killer rests after a blow
    knockback: float = 4.33  # how far a Killer's blow throws its victim
    killer_potion: float = 1.81  # how far a Killer goes out of its way for a potion,
    killer_food: float = 6.93  # for food,
    killer_key: float = 7.43  # for a key,
    killer_door: float = 0.982  # and for a door, if it has a key
    killer_sight: float = 12.0  # this and the rest were chosen, not calibrated
    monster_sight: float = 2.0
    monster_hit_points: float = 4.0


@_rule
def _drop(it: Piece, blocked: np.ndarray, rng: np.random.Generator) -> None:
    """Put an agent or a thing on a random free cell of its world."""
    while True:
        it.x = int(rng.random() * blocked.shape[1])
        it.y = int(rng.random() * blocked.shape[2])
        if not blocked[it.world, it.x, it.y]:
            return


@_rule
def _distance2(a: Piece, b: Piece) -> int:
    return (a.x - b.x) ** 2 + (a.y - b.y) ** 2


@_rule
def _bearing(a: Piece, b: Piece) -> int:
    """The direction from `a` to `b`, as a position in `STEPS`."""
    return round(np.arctan2(b.y - a.y, b.x - a.x) / (np.pi / 4)) % 8


@_rule
def _move(me: Agent, direction: int, blocked: np.ndarray) -> bool:
    """Take one step, if that cell is free."""
    x = me.x + STEPS[direction % 8, 0]
    y = me.y + STEPS[direction % 8, 1]
    if blocked[me.world, x, y]:
        return False
    blocked[me.world, me.x, me.y] = False
    blocked[me.world, x, y] = True
    me.x, me.y = x, y
    return True


@_rule
def _walk(me: Agent, direction: int, blocked: np.ndarray, luck: float) -> int:
    """Step in `direction`, or as little aside of it as walls and other agents allow."""
    side = 1 if luck < 0.5 else -1
    for turn in (0, side, -side, 2 * side, -2 * side):
        if _move(me, direction + turn, blocked):
            return WALK
    return NOTHING


@_rule
def _nearest(
    me: Agent, others: np.ndarray, first: int, stop: int, limit: float
) -> tuple[int, float]:
    """The nearest of ``others[first:stop]`` within `limit`, and its squared distance."""
    best, least = NOTHING, np.inf
    for i in range(first, stop):
        distance2 = _distance2(me, others[np.uint32(i)])
        if distance2 < least:
            best, least = i, distance2
    return (best, least) if least <= (limit * me.keenness) ** 2 else (NOTHING, np.inf)


@_rule
def _neighbours(
    me: Agent, agents: np.ndarray, company: np.ndarray
) -> tuple[int, float, int, float]:
    """The nearest other player and the nearest monster, each with its squared distance."""
    player = monster = NOTHING
    to_player = to_monster = np.inf
    for i in company:
        other = agents[i]
        distance2 = _distance2(me, other)
        if other.kind == MONSTER:
            if 0 < distance2 < to_monster:
                monster, to_monster = i, distance2
        elif 0 < distance2 < to_player and other.present:
            player, to_player = i, distance2
    return player, to_player, monster, to_monster


@_rule
def next_state(row: np.ndarray, possible: tuple[bool, ...], luck: float) -> int:
    """Draw from a `row` of the Markov matrix, pruned to the `possible` states and renormalised."""
    total = 0.0
    for state in range(8):
        total += row[state] * possible[state]
    remaining = luck * total
    for state in range(8):
        remaining -= row[state] * possible[state]
        if remaining < 0:
            return state
    return BORED  # the row allows nothing that is possible now


@_rule
def _decide(
    me: Agent,
    agents: np.ndarray,
    company: np.ndarray,
    things: np.ndarray,
    each: int,
    matrices: np.ndarray,
    rules: Rules,
    luck: float,
) -> tuple[int, int]:
    """An agent's next state and its object: an agent to fight or flee, otherwise a thing."""
    player, to_player, monster, to_monster = _neighbours(me, agents, company)
    keen2 = me.keenness**2
    if me.kind == MONSTER:
        return (FIGHT if to_player <= rules.monster_sight**2 * keen2 else BORED), player
    enemy, to_enemy = (player, to_player) if to_player < to_monster else (monster, to_monster)
    if me.kind == KILLER:
        ranges = rules.killer_potion, rules.killer_food, rules.killer_key, rules.killer_door
    else:
        ranges = rules.sight, rules.sight, rules.key_sight, rules.key_sight
    # A world's things lie in order: `each` potions, as many meals and keys, and then the doors.
    potion, to_potion = _nearest(me, things, 0, each, ranges[POTION])
    food, to_food = _nearest(me, things, each, 2 * each, ranges[FOOD])
    if me.has_key:
        way_out, to_way_out = _nearest(me, things, 3 * each, len(things), ranges[DOOR])
    else:
        way_out, to_way_out = _nearest(me, things, 2 * each, 3 * each, ranges[KEY])
    powerup, to_powerup = (potion, to_potion) if to_potion < to_food else (food, to_food)
    at_door = me.has_key and to_way_out <= REACH

    if me.kind == KILLER:
        if powerup != NOTHING:
            return HUNT, powerup
        if way_out != NOTHING:
            return (TRANSPORTED if at_door else TRANSIT), way_out
        return (FIGHT if to_enemy <= rules.killer_sight**2 * keen2 else BORED), enemy

    loot = way_out if not me.has_key and to_way_out == 0 else powerup
    possible = (
        to_enemy <= REACH,  # fight
        to_player <= rules.earshot**2 * keen2,  # talk
        True,  # hunt
        way_out != NOTHING and not at_door,  # transit
        to_powerup <= REACH,  # go for powerup
        to_enemy <= rules.sight**2 * keen2,  # flee
        True,  # bored
        at_door,  # transported
    )
    objects = enemy, player, loot, way_out, powerup, enemy, NOTHING, way_out  # in the same order
    state = next_state(matrices[me.kind - INEXPERIENCED, me.state], possible, luck)
    return state, objects[state]


@_rule
def _strike(me: Agent, victim: Agent, blocked: np.ndarray, rules: Rules, luck: float) -> None:
    victim.health -= 1 / (rules.monster_hit_points if victim.kind == MONSTER else rules.hit_points)
    if me.kind == KILLER:
        me.rest += rules.recovery
        away = _bearing(me, victim)
        for _ in range(int(rules.knockback + luck)):
            _move(victim, away, blocked)


@_rule
def _act(
    me: Agent,
    target: int,
    agents: np.ndarray,
    things: np.ndarray,
    blocked: np.ndarray,
    rules: Rules,
    rng: np.random.Generator,
) -> int:
    """Do what the agent's state calls for; return the action that came of it."""
    luck = rng.random()
    if me.state == TALK:
        return CHAT
    if me.state == BORED:
        return _walk(me, int(8 * rng.random()), blocked, luck)
    if me.state == FLEE:
        return _walk(me, _bearing(agents[target], me), blocked, luck)
    if me.state == FIGHT:
        if _distance2(me, agents[target]) > REACH:
            return _walk(me, _bearing(me, agents[target]), blocked, luck)
        _strike(me, agents[target], blocked, rules, luck)
        return ATTACK
    if me.state == TRANSPORTED:
        blocked[me.world, me.x, me.y] = me.present = me.has_key = False
        return LEAVE
    if target == NOTHING:  # hunting with nothing in sight: straight on, until something blocks
        if _move(me, me.heading, blocked):
            return WALK
        me.heading = int(8 * rng.random())
        return _walk(me, me.heading, blocked, luck)
    thing = things[target]
    if _distance2(me, thing) > REACH:
        return _walk(me, _bearing(me, thing), blocked, luck)
    if thing.kind == KEY:
        me.has_key = True
    else:
        me.health = min(1.0, me.health + HEALING[thing.kind])
    _drop(thing, blocked, rng)
    return PICK_UP + thing.kind


@_rule
def _arrive(me: Agent, blocked: np.ndarray, rng: np.random.Generator) -> None:
    _drop(me, blocked, rng)
    blocked[me.world, me.x, me.y] = me.present = True
    me.heading = int(8 * rng.random())


@_rule
def run(
    agents: np.ndarray,
    things: np.ndarray,
    walls: np.ndarray,
    matrices: np.ndarray,
    rules: Rules,
    cycles: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """Play, changing `agents` and `things` (a row per world, by kind) in place.

    Returns each agent's action and state (last axis) in each cycle, or `NOTHING`. A death is logged
    in a cycle of its own, so an agent logs at most one action a cycle.
    """
    worlds = len(walls)
    each = (things[0].kind == POTION).sum()
    blocked = walls.copy()
    log = np.full((len(agents), cycles, 2), NOTHING, np.int8)
    for row in things:
        for thing in row[: 3 * each]:
            _drop(thing, blocked, rng)
    for me in agents:
        _arrive(me, blocked, rng)
    company = np.empty((worlds, len(agents)), np.uint32)  # who is in each world, in order of turns
    crowd = np.zeros(worlds, np.int64)  # and how many they are
    for cycle in range(cycles):
        crowd[:] = 0
        for i in np.argsort(rng.random(len(agents))):  # a new order of turns every cycle
            me = agents[i]
            if not me.present and me.health > 0:  # came through a door
                me.world = (me.world + 1 + int(rng.random() * (worlds - 1))) % worlds
                _arrive(me, blocked, rng)
                log[i, cycle, 0] = ENTER
                log[i, cycle, 1] = TRANSPORTED
            if me.present:
                company[me.world, crowd[me.world]] = i
                crowd[me.world] += 1
        for world in range(worlds):
            here = company[world, : crowd[world]]
            lying = things[world]
            for i in here:
                me = agents[i]
                if log[i, cycle, 0] == ENTER:
                    continue
                if me.health <= 1e-9:
                    blocked[world, me.x, me.y] = me.present = False
                    me.health = 0.0
                    log[i, cycle, 0] = REMOVED
                    log[i, cycle, 1] = me.state
                    if me.kind == MONSTER:
                        me.health = 1.0
                        _arrive(me, blocked, rng)
                elif me.rest >= 1:
                    me.rest -= 1
                elif rng.random() >= rules.lag:
                    luck = rng.random()
                    me.state, target = _decide(me, agents, here, lying, each, matrices, rules, luck)
                    log[i, cycle, 0] = _act(me, target, agents, lying, blocked, rules, rng)
                    log[i, cycle, 1] = me.state
    return log
