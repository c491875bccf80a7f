"""Find the game's connections in a capture, and follow each to its end."""

import os
from collections import OrderedDict
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from dpkt.tcp import TH_ACK, TH_FIN, TH_RST, TH_SYN

from playtrace.read import ragnarok
from playtrace.read.connections import LOST, MOVES_AS_PROOF, Connection
from playtrace.read.errors import some
from playtrace.read.files import Input, opened
from playtrace.read.pcap import Flow, tcp_segments
from playtrace.read.versions import Client, candidates

MAX_OTHER_STREAMS = 10_000  # remembered at once; the longest silent is forgotten first
_COPY_WITHIN_S = 0.3  # of its original, when a connection is seen on two interfaces


def _once(found: list[Connection]) -> list[Connection]:
    """Of a connection that was seen twice, as on both sides of NAT, the fuller copy."""
    kept: dict[bytes, list[Connection]] = {}
    for one in sorted(found, key=lambda connection: -len(connection.packets) + connection.lost):
        key = one.opening[:19] if one.connected else b"".join(p[2] for p in one.packets[:3])
        begin, end = one.stream.first - _COPY_WITHIN_S, one.stream.time + _COPY_WITHIN_S
        if not any(begin < c.stream.time and c.stream.first < end for c in kept.get(key, [])):
            kept.setdefault(key, []).append(one)
    return [connection for copies in kept.values() for connection in copies]


def _follow(file: Input, clients: Sequence[Client], notes: list[str]) -> list[Connection]:
    """The game's connections."""
    found: list[Connection] = []
    games: dict[Flow, Connection] = {}
    others: OrderedDict[Flow, Connection] = OrderedDict()
    cuts: list[int] = []
    for time, flow, sequence, flags, data in tcp_segments(file, notes, cuts):
        opens = bool(flags & TH_SYN)
        if flags & TH_RST or not (data or flags & (TH_SYN | TH_FIN)):  # a reset may carry text
            continue
        sequence = (sequence + opens) % 2**32
        connection = games.get(flow) or others.get(flow)
        if connection is None or opens and sequence != connection.stream.start:
            from_server = flags & TH_ACK if opens else (*flow[2:], *flow[:2]) in games
            connection = Connection(flow, sequence, [] if from_server else clients, opens)
            others[flow] = connection
            games.pop(flow, None)
        if not connection.done:
            connection.receive(connection.stream.add(time, sequence, data))
        if flow in others:
            others.move_to_end(flow)
            if connection.believed:
                games[flow] = others.pop(flow)
                found.append(connection)
            elif len(others) > MAX_OTHER_STREAMS:
                others.popitem(last=False)
    for connection in [*found, *others.values()]:
        connection.receive(connection.stream.take(ended=True))
        if connection.rest:
            connection.lose(len(connection.rest), "an incomplete last packet")
    found += [connection for connection in others.values() if connection.believed]
    unread = [c for c in others.values() if not c.believed and (c.stream.delivered or c.done)]

    snap = [f"packets were cut at a snap length of {n} bytes; capture with -s 0" for n in cuts]
    if not found:
        damage = "".join(f" ({note})" for note in [*notes, *snap])
        raise ValueError(f"{_why_no_game(unread, clients)}{damage}.")
    servers, found = {connection.flow[2:] for connection in found}, _once(found)
    if missed := [c.player for c in unread if c.flow[2:] in servers]:
        notes.append(
            f"skipped {len(missed)} connection(s) to the game's server ({some(missed)}): begun "
            "before the capture, or of another version. Give `client` or `keys`"
        )
    if midway := [c.lost for c in found if not c.connected]:
        notes.append(
            f"{len(midway)} connection(s) began before the capture, so the player is named by "
            f"address; skipped {sum(midway):,} bytes to find a packet's start"
        )
    if troubles := [connection.trouble() for connection in found if connection.fault]:
        notes += [f"{len(troubles)} connection(s) read in part: {some(troubles, 3, ' | ')}", *snap]
    return found


def _why_no_game(others: list[Connection], clients: Sequence[Client]) -> str:
    if not others:
        return "no game connection: it holds no TCP data. Capture the map server's port"
    if troubles := [connection.trouble() for connection in others if connection.fault]:
        return (
            f"a game connection opens but cannot be read ({troubles[0]}). If the client is of "
            "another version, describe it in a file and give that as `client`"
        )
    versions = some(dict.fromkeys(client.name for client in clients), 9)
    return (
        f"no game connection of a known client version ({versions}) among {len(others):,} TCP "
        "stream(s). For another version, give `client` a file that describes it; for a server's "
        "own obfuscation, give `keys`. A capture begun mid-connection needs `client`, "
        f"{MOVES_AS_PROOF} moves, and ids that are not obfuscated; else capture from the login on"
    )


def read_capture(file: Input, clients: Sequence[Client], notes: list[str]) -> pd.DataFrame:
    """Every tracked action: player, segment, time, action, and x and y where it is a walk."""
    rows, segment = list[tuple[str, int, float, str, int, int]](), 0
    for connection in _follow(file, clients, notes):
        client, player, before = connection.clients[0], connection.player, len(rows)
        segment += 1
        for packet in connection.packets:
            segment += packet is LOST
            if event := ragnarok.event(client, packet):
                segment += event[1] == "maploaded"
                rows.append((player, segment, *event))
        if not any(row[3] == "walk" for row in rows[before:]):
            notes.append(f"player {player} makes no move, read as client {client.name}")
    return pd.DataFrame(rows, columns=["player", "segment", "time", "action", "x", "y"])


def capture_payloads(path: str | os.PathLike[str]) -> pd.DataFrame:
    """To look at: the `time` (seconds from the first) and raw `payload` of each TCP segment."""
    with opened(Path(path)) as file:
        rows = [(time, data) for time, *_, data in tcp_segments(file, [], []) if data]
    table = pd.DataFrame(rows, columns=["time", "payload"])
    return table.assign(time=table.time - table.time.min())


def capture_packets(path: str | os.PathLike[str]) -> pd.DataFrame:
    """To look at: each packet that a client sent, with its `time`, `id`, `meaning` and `bytes`.

    Time is in seconds from the first packet. Moves also have `x` and `y`.
    """
    rows = []
    with opened(Path(path)) as file:
        for connection in _follow(file, candidates(), []):
            for time, number, data in (p for p in connection.packets if p is not LOST):
                event = ragnarok.event(connection.clients[0], (time, number, data))
                meaning = event[1] if event else ""
                cell = event[2:] if event and meaning == "walk" else (None, None)
                rows.append((time, f"{number:#06x}", meaning, data.hex(" "), *cell))
    table = pd.DataFrame(rows, columns=["time", "id", "meaning", "bytes", "x", "y"])
    return table.assign(time=table.time - table.time.min()).astype({"x": "Int64", "y": "Int64"})
