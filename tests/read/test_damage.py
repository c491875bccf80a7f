"""Whatever is done to a file, the result is a sound table or an error that names the file."""

import gzip
import random

import numpy as np
import pandas as pd
import pytest
import wire

from playtrace.read import load

PACKETS = wire.stream(wire.session())
TABLE = pd.DataFrame({"player": list("abab"), "time": [1, 2, 3, 4.5], "x": 1, "y": [1, 2, 3, 4]})
DATED = TABLE.assign(time=pd.date_range("2024-03-14 10:00:01", periods=4, freq="s"))
SAMPLES = {
    "pcap": wire.pcap(PACKETS),
    "pcapng": wire.pcapng(PACKETS, [("vlan", 6), ("cooked", 9)]),
    "ipv6": wire.pcap(wire.stream(wire.session(), version=6), "raw"),
    "gzip": gzip.compress(wire.pcap(PACKETS), mtime=0),
    "replay": wire.replay([wire.accepted(1, 2), wire.TELEPORT, wire.accepted(3, 4)] * 5),
    "csv": TABLE.to_csv(index=False, quoting=2).encode(),
    "iso dates": DATED.to_csv(index=False).encode(),
    "excel": DATED.to_csv(index=False, sep=";", date_format="%d.%m.%Y %H:%M:%S").encode(),
    "jsonl": TABLE.to_json(orient="records", lines=True).encode(),
    "parquet": TABLE.to_parquet(),
    "json": TABLE.to_json(orient="records").encode(),
    "spaces": TABLE.to_string(index=False).encode(),
    "workbook": wire.workbook(moves=[list(TABLE), *TABLE.values.tolist()]),
    "zip": wire.zipped({"log": TABLE.to_csv()}),
}
ROUNDS = 40


def damaged(data, rng):
    data = bytearray(data)
    for _ in range(rng.randint(1, 3)):
        at, size = rng.randrange(len(data) + 1), rng.choice([1, 1, 1, 2, 4, 40])
        noise = rng.choice([rng.randbytes(size), b"\xff" * size, bytes(size), data[-size:]])
        start, stop = rng.choice([(at, at + size)] * 4 + [(at, at), (at, len(data))])
        data[start:stop] = noise if rng.random() < 0.85 else b""
    return bytes(data)


@pytest.mark.slow
@pytest.mark.parametrize("name", SAMPLES)
def test_damage_gives_moves_or_a_clear_error(save, name):
    rng, outcomes = random.Random(name), set()
    for _ in range(ROUNDS):
        path = save(damaged(SAMPLES[name], rng))
        try:
            moves = load("moves", path, client=rng.choice([None, "20180620"])).table
        except ValueError as error:
            assert str(error).startswith(f"{path}: ")
            outcomes.add("error")
        else:
            assert len(moves) and np.isfinite(moves[["time", "x", "y"]].to_numpy(float)).all()
            assert moves.groupby("player").time.is_monotonic_increasing.all()
            outcomes.add("moves")
    assert outcomes == {"moves", "error"}


@pytest.mark.parametrize("seed", range(12))
def test_losing_segments_never_invents_a_move(save, seed):
    rng = random.Random(seed)
    path = [(rng.randrange(1024), rng.randrange(1024)) for _ in range(50)]
    data = b"".join(wire.session(path))
    packets = wire.stream([data[at : at + 7] for at in range(0, len(data), 7)])
    kept = packets[:6] + [packet for packet in packets[6:] if rng.random() > 0.1]
    reading = load("moves", save(wire.pcap(kept)))
    found = list(zip(reading.table.x, reading.table.y, strict=True))
    for _, moves in reading.table.groupby("segment"):
        run = list(zip(moves.x, moves.y, strict=True))
        assert run == path[path.index(run[0]) :][: len(run)]
    assert bool(reading.notes) == (found != path)
