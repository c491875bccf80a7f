"""Angle counts beside traja, and leave-one-out by subtraction beside refitting."""

import time
import tracemalloc

import numpy as np
import pandas as pd
import traja

import playtrace as pt
from playtrace.movement.prototypes import leave_one_out
from playtrace.plots.explorer import explore
from playtrace.plots.style import use_style
from playtrace.study import movement_studies

SAMPLE = 100


def seconds(job):
    times = []
    for _ in range(3):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def megabytes(job):
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def random_walks(players, each=1000):
    """Half the players take short steps and half long ones."""
    rng = np.random.default_rng(0)
    reach = np.where(np.arange(players) % 2, 3, 10)[:, None]
    x, y = rng.integers(-reach, reach + 1, (2, players, each)).cumsum(axis=2).reshape(2, -1)
    names = pd.Index([f"p{i:05d}" for i in range(players)]).repeat(each)
    clock = np.tile(np.arange(each) * 0.3, players)
    return pd.DataFrame({"player": names, "segment": 0, "time": clock, "x": x, "y": y})


def with_traja(moves):
    for _, track in moves.groupby("player"):
        traja.calc_turn_angle(traja.TrajaDataFrame(track[["x", "y", "time"]].astype(float)))


def rows(players):
    moves = random_walks(players)
    ours = seconds(lambda: pt.angle_counts(moves))
    peer = seconds(lambda: with_traja(moves[: SAMPLE * 1000])) * players / SAMPLE
    memory = megabytes(lambda: pt.angle_counts(moves))
    yield f"Angle counts, {len(moves):,} moves", ours, memory, f"traja, {peer:.0f} s", peer

    counts, model = pt.angle_counts(moves), pt.PrototypeClassifier()
    labels = np.array(["human", "bot"])[np.arange(players) % 2]
    ours = seconds(lambda: leave_one_out(model, counts, labels))
    peer = seconds(lambda: model.fit(counts[1:], labels[1:]).predict(counts[:1])) * players
    memory = megabytes(lambda: leave_one_out(model, counts, labels))
    yield f"Leave-one-out, {players:,} players", ours, memory, f"refitting, {peer:.0f} s", peer


def explorer_seconds():
    """The median and the longest wait, from a control's change to the finished picture."""
    use_style()
    moves, labels, data = movement_studies("openkore-2008")[0]
    controls = explore(moves, labels, data).children[0].children
    values = [0.01, 5, 1.4, "10-180", "90", "skip", "nearest", "welch", "fdr", "outside"]
    times = []
    for control, value in zip(controls, [*values, False, True], strict=True):
        start = time.perf_counter()
        control.value = value
        times.append(time.perf_counter() - start)
    return np.median(times), max(times)


if __name__ == "__main__":
    print("\n| Job | Time | Extra memory | Peer (extrapolated) | Ratio |\n|---|---|---|---|---|")
    for job, ours, memory, name, peer in [*rows(1000), *rows(10_000)]:
        print(f"| {job} | {ours:.3f} s | {memory:.0f} MB | {name} | {peer / ours:.0f}× |")
    print(
        "\nThe explorer responds in {:.2f} s (median), {:.2f} s at worst.".format(
            *explorer_seconds()
        )
    )
