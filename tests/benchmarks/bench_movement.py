"""Angle counts beside traja, and leave-one-out by subtraction beside refitting."""

import time
import tracemalloc
from functools import partial

import numpy as np
import pandas as pd
import traja
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier

import playtrace as pt
from playtrace import datasets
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

    ours, memory = seconds(lambda: pt.turn_table(moves)), megabytes(lambda: pt.turn_table(moves))
    yield f"`turn_table`, {len(moves):,} moves", ours, memory, f"traja, {peer:.0f} s", peer

    counts, model = pt.angle_counts(moves), pt.PrototypeClassifier()
    labels = np.array(["human", "bot"])[np.arange(players) % 2]
    ours = seconds(lambda: pt.leave_one_out(model, counts, labels))
    peer = seconds(lambda: model.fit(counts[1:], labels[1:]).predict(counts[:1])) * players
    memory = megabytes(lambda: pt.leave_one_out(model, counts, labels))
    yield f"Leave-one-out, {players:,} players", ours, memory, f"refitting, {peer:.0f} s", peer


def moves_per_second(players=10_000):
    """Of a live server, which counts every 13 moves a player (ten seconds) with their last two."""
    batch, so_far = random_walks(players, 15), pt.angle_counts(random_walks(players, 15))

    def update():
        so_far.add(pt.angle_counts(batch), fill_value=0)
        batch.groupby("player").tail(2)

    return 13 * players / seconds(update)


def effect_size(shares, labels):
    classes = shares.groupby(labels)
    return (classes.mean().diff().iloc[1].abs() / np.sqrt(classes.var().mean())).nlargest(5).index


def signed(moves):
    turns = pt.turn_table(moves)
    return pd.crosstab(turns.player, turns.angle * turns.side)


def pace(moves):
    return pt.turn_table(moves).groupby("player")[["after", "gap_s"]].median()


def explorer_waits(study, player, **more):
    """The waits from each control's change to the finished picture, showing `player`."""
    panel = explore(*study, selectors={"mine": effect_size}, **more).children[0]
    *controls, shown, pin, _ = panel.children
    shown.value = player
    values = [0.01, 5, 1.4, "10-180", "90", "skip", "nearest", "welch", "fdr", "outside"]
    for control, value in zip(
        controls, [*values, False, True, 120, "likelihood", "after > 1", "mine"], strict=True
    ):
        start, default = time.perf_counter(), control.value
        control.value = value
        yield time.perf_counter() - start
        control.value = default
    yield seconds(pin.click)


if __name__ == "__main__":
    print("\n| Job | Time | Extra memory | Peer (extrapolated) | Ratio |\n|---|---|---|---|---|")
    for job, ours, memory, name, peer in [*rows(1000), *rows(10_000)]:
        print(f"| {job} | {ours:.3f} s | {memory:.0f} MB | {name} | {peer / ours:.0f}× |")

    use_style()
    moves, labels, _ = study = movement_studies("openkore-2008")[0]
    filters = {alpha: pt.PrototypeClassifier(alpha) for alpha in np.geomspace(1e-6, 0.5, 100)}
    ours = seconds(lambda: pt.compare_filters(filters, moves, labels))
    counts, model = pt.angle_counts(moves), pt.PrototypeClassifier()
    peer = 100 * seconds(lambda: cross_val_predict(model, counts, labels, cv=LeaveOneOut()))
    print(
        f"| 100 t-test filters | {ours:.2f} s | | scikit-learn, {peer:.0f} s | {peer / ours:.0f}× |"
    )
    print(f"\nCounts added up as moves arrive: {moves_per_second():,.0f} moves a second.")
    for player, words in (("", "alone"), ("simulated-00013", "with a player shown")):
        waits = list(explorer_waits(study, player))
        print(f"\nThe explorer, {words}: {np.median(waits):.2f} s, at worst {max(waits):.2f} s.")

    own = {"counts": signed}, {"counts": pace, "model": KNeighborsClassifier(3)}
    for filter in ({}, {"distance": "likelihood", "where": "before > 1"}, *own):
        ours = seconds(partial(pt.benchmark_filters, {"one": filter}))
        print(f"\nThe whole benchmark, with {', '.join(filter) or 'the defaults'}: {ours:.1f} s.")
    moves, labels, groups = datasets.starcraft()
    waits = list(
        explorer_waits((moves, labels), moves.player.value_counts().idxmax(), groups=groups)
    )
    print(f"\nThe explorer on StarCraft II: {np.median(waits):.2f} s, at worst {max(waits):.2f} s.")
