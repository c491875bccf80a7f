"""Reading beside pandas and dpkt: speed, memory, and how both grow. Prints Markdown tables.

Every measurement is made in a fresh process, after its imports, on files written here.
"""

import gzip
import multiprocessing
import struct
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import dpkt
import joblib
import numpy as np
import pandas as pd
import pyarrow.csv
from joblib.externals.loky import get_reusable_executor

import playtrace as pt
from playtrace.read import read_moves
from playtrace.support import workspace

sys.path.append(str(Path(__file__).parents[1]))
import wire  # noqa: E402

MOVES_EACH = 1000
ORDERS = ["by time", "by player", "shuffled"]


def write_csv(path, players, order):
    """A server's log, with its rows by time, by player or shuffled."""
    rng = np.random.default_rng(0)
    shape = (MOVES_EACH, players)
    x, y = (512 + rng.integers(-5, 6, shape).cumsum(axis=0).ravel() for _ in range(2))
    times = 1.8e9 + np.arange(x.size) * 0.5 / players
    ids = np.tile(150_000 + np.arange(players), MOVES_EACH)
    table = pd.DataFrame({"player": ids, "time": times.round(3), "x": x, "y": y})
    if order == "by player":
        table = table.sort_values("player", kind="stable")
    elif order == "shuffled":
        table = table.sample(frac=1, random_state=0)
    with path.open("wb") as file:
        file.write(b"player,time,x,y\n")
        options = pyarrow.csv.WriteOptions(include_header=False)
        pyarrow.csv.write_csv(pyarrow.Table.from_pandas(table, preserve_index=False), file, options)


def write_capture(path, copies, other_mb=0, start=0):
    """The 2008 bots' captures, `copies` times over from other ports, and some other traffic."""
    with path.open("wb") as file:
        file.write(wire.pcap([]))
        for copy in range(copies):
            for bot, source in enumerate(sorted(workspace.recordings().glob("openkore-2008/*.gz"))):
                with gzip.open(source) as capture:
                    for when, frame in dpkt.pcap.Reader(capture):
                        frame = frame[:34] + (10_000 + 25 * copy + bot).to_bytes(2) + frame[36:]
                        seconds, micros = divmod(round((start + when + 1000 * copy) * 1e6), 10**6)
                        file.write(struct.pack("<4I", seconds, micros, *[len(frame)] * 2) + frame)
        for n in range(other_mb * 714):
            file.write(wire.pcap([wire.ip(1400 * n, bytes(1400), ports=(443, 50000))])[24:])


def pandas_alone(path):
    return len(pd.read_csv(path))


def read_and_count(path):
    moves = read_moves(path)
    pt.angle_counts(moves)
    return len(moves)


def dpkt_alone(path):
    with path.open("rb") as file:
        frames = dpkt.pcap.Reader(file)
        return sum(len(dpkt.ethernet.Ethernet(frame).data.data.data) for _, frame in frames)


def read(path):
    return len(read_moves(path, by_file=True))


def read_serially(path):
    with joblib.parallel_config(n_jobs=1):
        return read(path)


def peak_mb():
    status = Path("/proc/self/status")  # Linux only
    lines = status.read_text().splitlines() if status.exists() else []
    return next((int(line.split()[1]) / 1024 for line in lines if line.startswith("VmHWM")), np.nan)


def _measure(function, path):
    pt.angle_counts(read_moves(pd.DataFrame({"time": [0, 1, 2], "x": [0, 1, 2], "y": 0})))
    memory, cpu, wall = peak_mb(), time.process_time(), time.perf_counter()
    rows = function(path)
    cpu, wall = time.process_time() - cpu, time.perf_counter() - wall
    get_reusable_executor().shutdown()
    return pd.Series({"cpu": cpu, "wall": wall, "mb": peak_mb() - memory, "rows": rows})


def measure(function, path):
    """The better of two runs."""
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool:
        runs = [pool.submit(_measure, function, path).result() for _ in range(2)]
    return pd.concat(runs, axis=1).min(axis=1)


def row(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)


def compare(name, ours, peer, target=2):
    costs = [f"{run.wall:.2f} s, {run.mb:,.0f} MB" for run in (ours, peer)]
    ratio = f"{ours.wall / peer.wall:.1f} ({ours.cpu / peer.cpu:.1f} in CPU time)"
    row(name, *costs, ratio, f"at most {target}")


def main(folder):
    print("Wall time, and memory added at the peak.\n")
    row("CSV, read and counted", "playtrace", "`pandas.read_csv` alone", "Time ratio", "Target")
    row(*["---"] * 5)
    tables = []
    for players, order in [(1000, "by time"), *((10_000, order) for order in ORDERS)]:
        path = folder / "moves.csv"
        write_csv(path, players, order)
        tables.append(measure(read_and_count, path))
        name = f"{players * MOVES_EACH:,} moves, {players:,} players, {order}"
        compare(name, tables[-1], measure(pandas_alone, path), target=3)

    print()
    row("Capture, read", "playtrace", "dpkt down to TCP", "Time ratio", "Target")
    row(*["---"] * 5)
    captures = []
    for copies, other_mb in (1, 0), (10, 0), (1, 100):
        path = folder / "capture.pcap"
        write_capture(path, copies, other_mb)
        captures.append(measure(read, path))
        name = f"{captures[-1].rows:,.0f} moves in {path.stat().st_size / 1e6:.0f} MB"
        compare(name, captures[-1], measure(dpkt_alone, path))

    print()
    row("Ten times the input", "Times the CPU time", "Target")
    row(*["---"] * 3)
    for name, runs in ("CSV", tables), ("Capture", captures):
        row(name, f"{runs[1].cpu / runs[0].cpu:.1f}", "at most about 12")

    (folder / "many").mkdir()
    for n in range(8):
        write_capture(folder / "many" / f"{n}.pcap", 1, start=n)
    print()
    row("Eight captures", "Wall time")
    row(*["---"] * 2)
    row("One by one", f"{measure(read_serially, folder / 'many').wall:.1f} s")
    row(f"On {joblib.cpu_count()} cores", f"{measure(read, folder / 'many').wall:.1f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
