"""Screening beside reading the same moves from CSV, and its error rates on long and coarse logs.

An argument scales every size, as in 0.1; or it is ``rates``, for those alone.
"""

import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

import playtrace as pt
from playtrace.datasets import recorded_bots


def write(path, moves, each):
    """Simulated people and recorded bots (one move in ten), cut into logs of `each` moves."""
    play = pd.concat([pt.simulate_humans(100, seconds=3600), recorded_bots()])
    gaps = np.resize(play.time.diff().clip(0, 60).fillna(0).round(3), moves)
    table = {name: np.resize(play[name], moves) for name in "xy"}
    table |= {"player": np.arange(moves) // each, "time": gaps.cumsum().round(3)}
    csv.write_csv(pa.table(table), path)


def measure(path):
    """Seconds to read and to screen, and the peak megabytes of the process that does both."""
    pt.screen(pt.simulate_humans(1))  # imported before the clock starts
    start = time.perf_counter()
    moves = pt.read_moves(path)
    read = time.perf_counter()
    pt.screen(moves)
    done = time.perf_counter()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return read - start, done - read, peak / (1e6 if sys.platform == "darwin" else 1e3)


def alone(job, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(job, *arguments).result()


def whole_seconds(moves):
    return moves.assign(time=moves.time // 1)


def rates(scale):
    print(
        "\n| Minutes | People | Flagged | In whole seconds | By an episode |\n" + "|---" * 5 + "|"
    )
    for seed, (minutes, people) in enumerate({10: 10_000, 180: 2000, 1200: 500}.items(), 1):
        people, size, found = int(people * scale), 30_000 // minutes, []
        for start in range(0, people, size):
            moves = pt.simulate_humans(
                min(size, people - start), seconds=60 * minutes, seed=seed * 10**6 + start
            )
            found.append(
                pd.concat([pt.screen(moves), pt.screen(whole_seconds(moves))], keys=[0, 1])
            )
        reports = pd.concat(found)
        fine, coarse = (reports.verdict == "suspect").groupby(level=0).sum()
        episodes = reports.reason.str.endswith("an episode").sum()
        print(f"| {minutes} | {people:,} | {fine} | {coarse} | {episodes} |")
    bots = pt.screen(whole_seconds(recorded_bots("openkore-2008", "openkore-2026")))
    flagged = sum(bots.verdict == "suspect")
    print(f"\nIn whole seconds, {flagged} of {len(bots)} default bots are flagged.")


def speed(scale):
    print("\n| Moves | Players | `read_moves` | `screen` | Ratio | Peak memory of both |")
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for moves, each in [(1e6, 1000), (1e7, 1000), (1e7, 100_000), (1e7, 50), (2e6, 2)]:
            path, moves = Path(folder, "moves.csv"), int(moves * scale)
            alone(write, path, moves, each)
            runs = [alone(measure, path) for _ in range(2)]
            reading, screening, megabytes = np.min(runs, axis=0)
            print(
                f"| {moves:,} | {-(-moves // each):,} | {reading:.2f} s | {screening:.2f} s "
                f"| {screening / reading:.1f} | {megabytes:,.0f} MB |"
            )


if __name__ == "__main__":
    only_rates = sys.argv[1:] == ["rates"]
    for job in [rates] if only_rates else [speed, rates]:
        job(float(sys.argv[1]) if sys.argv[1:] and not only_rates else 1)
