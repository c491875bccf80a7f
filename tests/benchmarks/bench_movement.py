"""Angle counts beside traja, filters beside refitting, and the statistics' error rates.

Name the parts to run: ``angles``, ``filters`` or ``statistics``.
"""

import sys
import time
import tracemalloc
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import LeaveOneOut, cross_val_predict

import playtrace as pt
from playtrace import datasets
from playtrace.parallel import parallel_map
from playtrace.plots.explorer import explore
from playtrace.plots.style import use_style
from playtrace.study import movement_studies

sys.path.append(str(Path(__file__).parents[1]))
import simulated_studies  # noqa: E402

SAMPLE = 100
CHANGES = {"counts": "strides", "distance": "likelihood", "stretch (s)": 30, "significance": 0.01}
CHANGES |= {"keep angles": "10-170", "where": "after > 1", "bin width (°)": 5, "renormalise": True}


def seconds(job, repeats=3):
    times = []
    for _ in range(repeats):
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
    import traja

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


def weighted(moves):
    return pt.turn_table(moves).groupby(["player", "angle"]).after.sum().unstack(fill_value=0)


def pace(moves):
    return pt.turn_table(moves).groupby("player")[["after", "gap_s"]].median()


def explorer_waits(study, player, **more):
    """The waits from each control's change to the finished picture, showing `player`."""
    main, folded, _, _, picture = explore(*study, **more).children
    boxes = main.children[:-2] + folded.children[0].children
    controls = {box.children[0].description: box.children[0] for box in boxes}
    controls["show player"].value, drawn = player, []
    picture.observe(lambda _: drawn.append(time.perf_counter()), "value")
    for name, value in CHANGES.items():
        start, default = time.perf_counter(), controls[name].value
        controls[name].value = value
        yield drawn[-1] - start
        controls[name].value = default


def angles():
    print("\n| Job | Time | Extra memory | Peer (extrapolated) | Ratio |\n|---|---|---|---|---|")
    for job, ours, memory, name, peer in [*rows(1000), *rows(10_000)]:
        print(f"| {job} | {ours:.3f} s | {memory:.0f} MB | {name} | {peer / ours:.0f}× |")
    print(f"\nCounts added up as moves arrive: {moves_per_second():,.0f} moves a second.")


def filters():
    use_style()
    moves, labels, _ = study = movement_studies("openkore-2008")[0]
    many = {alpha: {"alpha": alpha} for alpha in np.geomspace(1e-6, 0.5, 100)}
    for intervals in (True, False):
        ours = seconds(partial(pt.compare_filters, many, moves, labels, intervals=intervals), 1)
        print(f"100 t-test filters, intervals={intervals}: {ours:.1f} s")
    counts, model = pt.angle_counts(moves), pt.PrototypeClassifier()
    peer = 100 * seconds(lambda: cross_val_predict(model, counts, labels, cv=LeaveOneOut()))
    print(f"The same by cross_val_predict, without intervals: {peer:.0f} s")

    sets = datasets.benchmark()
    for name, filter in {
        "the recommended one": pt.RECOMMENDED_FILTER,
        "the likelihood": {"alpha": None, "distance": "likelihood"},
        "counts of one's own": {"counts": weighted},
        "a model of one's own": {"counts": pace, "model": LinearDiscriminantAnalysis()},
    }.items():
        ours = seconds(partial(pt.benchmark_filters, {"paper": {}, name: filter}, data=sets), 1)
        print(f"The whole benchmark, the paper's filter and {name}: {ours:.1f} s")

    for each in (500, 2000, 8000):
        walks = random_walks(200, each)
        kinds = {name: ["bot", "human"][n % 2] for n, name in enumerate(walks.player.unique())}
        job = partial(pt.compare_filters, {"paper": {}}, walks, kinds, stretch=30)
        print(f"{2 * each:,} stretches: {seconds(job, 1):.1f} s, {megabytes(job):.0f} MB")

    orders, kinds, groups = datasets.starcraft()
    busiest = orders.player.value_counts().idxmax()
    for words, waits in {
        "alone": explorer_waits(study, ""),
        "with a player shown": explorer_waits(study, "simulated-00013"),
        "in stretches, with a player": explorer_waits(study, "simulated-00013", stretch=10),
        "on StarCraft II, with a player": explorer_waits((orders, kinds), busiest, groups=groups),
    }.items():
        median, worst = np.quantile(list(waits), [0.5, 1])
        print(f"The explorer's picture, {words}: {median:.2f} s, at worst {worst:.2f} s")


def statistics(studies=200):
    """Two t-test filters on 50 logs, whole and in four stretches, from no signal to much."""
    cases = list(product((0, 0.12, 0.2, 0.3, 0.5), (1, 2), (1, 4)))
    found = parallel_map(lambda case: simulated_studies.rates(*case, studies), cases)
    index = pd.MultiIndex.from_tuples(cases, names=["signal", "logs a person", "stretches"])
    print("Equally good filters", pd.DataFrame(found, index).round(3), sep="\n")

    cases = list(product([(0.12, 0.4), (0.2, 0.3), (0.25, 0.3)], (1, 4)))
    found = parallel_map(lambda case: simulated_studies.power(*case, studies), cases)
    index = pd.MultiIndex.from_tuples(cases, names=["signals", "stretches"])
    print("One filter is better", pd.DataFrame(found, index).round(3), sep="\n")


if __name__ == "__main__":
    for part in sys.argv[1:] or ["angles", "filters", "statistics"]:
        globals()[part]()
