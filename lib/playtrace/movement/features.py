"""Ways to describe a player's moves other than the angle histogram.

Steps are in map cells and gaps in seconds. The classes are coarse on purpose: they should not
depend on one server's walking speed. A repeated target is no step, since one version of the bot
sends many and the other almost none.
"""

import numpy as np
import pandas as pd

from playtrace.compiling import compiled
from playtrace.movement.angles import turns
from playtrace.movement.steps import Steps, steps_of

STEP_CLASSES = {"1 cell": 1.5, "2-3 cells": 3.5, "4-6 cells": 6.5, "7-12 cells": 12.5}
STEP_CLASSES |= {"13-25 cells": 25.5, "over 25 cells": np.inf}
GAP_CLASSES = {"under 0.1 s": 0.1, "0.1-0.3 s": 0.3, "0.3-0.6 s": 0.6, "0.6-1.2 s": 1.2}
GAP_CLASSES |= {"over 1.2 s": np.inf}
TURN_CLASSES = ("0-89°", "90°", "91-134°", "135°", "136-179°", "180°")
_STEP_EDGES, _GAP_EDGES = tuple(STEP_CLASSES.values()), tuple(GAP_CLASSES.values())
_TURN_EDGES = (89, 90, 134, 135, 179)
TURN_SYMBOLS = [f"{size} {turn}" for size in ("short", "middle", "long") for turn in TURN_CLASSES]

#: Every kind of step, by its length, the time since the last move, and the angle that it makes.
STEP_KINDS = pd.MultiIndex.from_product(
    [list(STEP_CLASSES), list(GAP_CLASSES), TURN_CLASSES], names=["step", "gap", "turn"]
)


@compiled
def _class_of(value: float, edges: tuple) -> int:
    above = 0
    for edge in edges:
        above += value > edge
    return above


@compiled
def _file(
    at: np.ndarray, dx: np.ndarray, dy: np.ndarray, gaps: np.ndarray, angles: np.ndarray
) -> np.ndarray:
    kinds = np.empty(len(at), np.int16)
    for n, i in enumerate(at):
        length = _class_of(np.sqrt(dx[i] ** 2 + dy[i] ** 2), _STEP_EDGES)
        # With slack, so that 0.3 s is the same class on a Unix clock as on one that starts at 0.
        gap, turn = _class_of(gaps[i] - 5e-6, _GAP_EDGES), _class_of(angles[i], _TURN_EDGES)
        kinds[n] = (length * len(_GAP_EDGES) + gap) * len(TURN_CLASSES) + turn
    return kinds


def step_kinds(steps: Steps) -> tuple[np.ndarray, np.ndarray]:
    """For each move that completes an angle: its position in `steps`, and in `STEP_KINDS`."""
    angles = turns(steps)
    at = np.flatnonzero(angles >= 0)
    return at, _file(at, steps.dx, steps.dy, steps.gaps(), angles)


def tally(players: pd.Index, player: np.ndarray, kind: np.ndarray, kinds: pd.Index) -> pd.DataFrame:
    """Players x kinds: how often each pair of positions `player`, `kind` occurs."""
    shape = (len(players), len(kinds))
    counts = np.bincount(np.ravel_multi_index((player, kind), shape), minlength=np.prod(shape))
    return pd.DataFrame(counts.reshape(shape), players, kinds)


def step_counts(moves: pd.DataFrame) -> pd.DataFrame:
    """Each player's steps counted by length, gap and turn together."""
    steps = steps_of(moves)
    at, kind = step_kinds(steps)
    return tally(steps.players, steps.player[at], kind, STEP_KINDS)


def step_gap_counts(moves: pd.DataFrame) -> pd.DataFrame:
    """Each player's steps counted by length and gap alone."""
    return step_counts(moves).T.groupby(["step", "gap"], sort=False).sum().T


def turn_counts(moves: pd.DataFrame) -> pd.DataFrame:
    """Each player's steps counted by class of turn alone."""
    return step_counts(moves).T.groupby("turn", sort=False).sum().T


def _turn_classes(moves: pd.DataFrame) -> tuple[Steps, np.ndarray, np.ndarray, np.ndarray]:
    steps = steps_of(moves)
    at, kind = step_kinds(steps)
    length, _, turn = np.unravel_index(kind, STEP_KINDS.levshape)
    return steps, at, length, turn


def turn_pair_counts(moves: pd.DataFrame) -> pd.DataFrame:
    """How often each class of turn follows each other, within a segment."""
    steps, at, _, turn = _turn_classes(moves)
    follows = np.diff(np.cumsum(~steps.joined)[at]) == 0
    pairs = pd.MultiIndex.from_product([TURN_CLASSES] * 2, names=["last", "turn"])
    pair = turn[:-1] * len(TURN_CLASSES) + turn[1:]
    return tally(steps.players, steps.player[at[1:]][follows], pair[follows], pairs)


def turn_sequences(moves: pd.DataFrame) -> pd.Series:
    """Each player's steps as `TURN_SYMBOLS`: a short step is 1 cell, a long one 7 or more."""
    steps, at, length, turn = _turn_classes(moves)
    size = np.searchsorted((0, 2), length)
    symbols = np.array(TURN_SYMBOLS, object)[size * len(TURN_CLASSES) + turn]
    starts = np.flatnonzero(np.diff(steps.player[at], prepend=-1))
    sequences = [part.tolist() for part in np.split(symbols, starts)[1:]]
    return pd.Series(sequences, steps.players[steps.player[at[starts]]], dtype=object)


def chen_features(
    moves: pd.DataFrame, window_s: float = 10, linger_cells: float = 5
) -> pd.DataFrame:
    """The features of Chen et al. (2008), as section 2 of van Kesteren et al. describes them.

    Chen et al. had positions in Quake 2. Here the path of targets stands in for them, and the
    parameters are ours: a player is off during a gap of over 2 s, and lingering, smoothness and
    detour are taken over windows of `window_s`. A feature with nothing to measure is NaN.
    """
    sent = steps_of(moves)
    steps = steps_of(moves.iloc[sent.row[~sent.joined | (sent.dx != 0) | (sent.dy != 0)]])
    gap, angle = steps.gaps(), turns(steps)
    dx, dy = steps.dx * steps.joined, steps.dy * steps.joined
    length, off = np.hypot(dx, dy), gap > 2
    spell = np.cumsum(off | ~steps.joined)
    turn = np.where(angle >= 0, 180 - angle, np.nan)
    table = pd.DataFrame({"player": steps.player, "length": length, "on": gap * ~off})
    table = table.assign(off=np.where(off, gap, np.nan), sharp=np.where(turn > 30, turn, np.nan))
    table["pace"] = np.where(steps.joined & ~off, length / np.maximum(gap, 0.05), np.nan)
    for degrees in (30, 60, 90):
        table[f"turns over {degrees}°"] = np.where(angle >= 0, turn > degrees, np.nan)

    since = steps.time - table.assign(t=steps.time).groupby("player").t.transform("first")
    window = np.cumsum(~steps.joined | (np.diff(since // window_s, prepend=-1) != 0))
    path = pd.DataFrame({"x": dx, "y": dy}).groupby(window).cumsum()
    side = np.sign(dx * np.roll(dy, 1) - dy * np.roll(dx, 1)) * (angle >= 0)
    last_side = pd.Series(side).replace(0, np.nan).groupby(window).ffill().groupby(window).shift()
    windows = table.assign(away=np.hypot(path.x, path.y), zigzag=side * last_side < 0).groupby(
        window
    )
    windows = windows.agg(
        player=("player", "first"),
        length=("length", "sum"),
        offset=("away", "last"),
        farthest=("away", "max"),
        zigzag=("zigzag", "mean"),
    )
    windows["lingering"] = windows.farthest < linger_cells
    windows["detour"] = np.log(windows.length.clip(lower=1) / windows.offset.clip(lower=1))

    by_player = table.groupby("player")
    spells = table.groupby(spell).agg(player=("player", "first"), on=("on", "sum"))
    features = [
        np.log1p(spells.groupby("player").on.agg(["mean", "std"])).add_prefix("on "),
        np.log1p(by_player.off.agg(["mean", "std"])).add_prefix("off "),
        np.log1p(by_player.pace.agg(["mean", "std"])).add_prefix("pace "),
        windows.groupby("player")[["lingering", "zigzag", "detour"]].mean(),
        by_player[[name for name in table if name.startswith("turns")] + ["sharp"]].mean(),
    ]
    return pd.concat(features, axis=1).sort_index().set_axis(steps.players)


def habits_seen(moves: pd.DataFrame) -> pd.DataFrame:
    """A few plain numbers per player, to hold a simulated person against a real one."""
    steps = steps_of(moves)
    angle = pd.Series(turns(steps)).where(lambda angles: angles >= 0)
    length = pd.Series(np.hypot(steps.dx, steps.dy)).where(steps.joined)
    gap = pd.Series(steps.gaps()).where(steps.joined)

    def share(holds: pd.Series, among: pd.Series) -> pd.Series:
        return holds.astype(float).where(among.notna()).groupby(steps.player).mean()

    habits = {
        "moves": pd.Series(np.bincount(steps.player)),
        "median step (cells)": length.groupby(steps.player).median(),
        "median gap (s)": gap.groupby(steps.player).median(),
        "shortest gap (s)": gap.groupby(steps.player).min(),
        "share of gaps under 0.3 s": share(gap <= 0.3, gap),
        "share of repeated targets": share(length == 0, length),
        "share of angles at 180°": share(angle == 180, angle),
        "share of angles at 135°": share(angle == 135, angle),
        "share of angles under 90°": share(angle < 90, angle),
    }
    return pd.DataFrame(habits).set_axis(steps.players)
