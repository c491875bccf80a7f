"""Find the game's connections in a capture, and follow each to its end."""

import os
from collections import OrderedDict
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from dpkt.tcp import TH_ACK, TH_FIN, TH_SYN

from playtrace.read import ragnarok
from playtrace.read.files import Input, opened, some
from playtrace.read.pcap import Flow, sender, tcp_segments
from playtrace.read.tcp import Stream
from playtrace.read.versions import Client, candidates

MAX_OTHER_STREAMS = 10_000  # remembered at once; the longest silent is forgotten first
_MOVES_AS_PROOF = 3  # framed in a row, before a stream without a connect packet is believed
_TRIES = 20  # segments from which to try framing such a stream


class Connection:
    """One direction of a TCP connection, which may turn out to be a game client's.

    It is believed once a connect packet is followed by a map being loaded or a move. With
    `midway`, a run of moves whose packets end where the segments do is enough.
    """

    def __init__(
        self, flow: Flow, start: int, clients: Sequence[Client], midway: bool, keep_all: bool
    ) -> None:
        self.flow, self.clients, self.midway, self.keep_all = flow, clients, midway, keep_all
        self.stream = Stream(start)
        self.player = sender(flow)
        self.framer: ragnarok.Framer | None = None
        self.packets: list[ragnarok.Packet] = []
        self.opening = b""
        self.time = 0.0
        self.moves = self.skipped = self.tries = 0
        self.connected = self.believed = False
        self.done = not clients

    def add(self, time: float, sequence: int, payload: bytes) -> None:
        self.time = max(self.time, time)  # the stream's order stands, whatever the clock does
        for data in self.stream.add(sequence, payload):
            if not self.done:
                self._receive(data)

    def _receive(self, data: bytes) -> None:
        if self.framer is None:
            data = self.opening = self.opening + data
            if len(data) < 2:
                return
            self.opening, self.framer = b"", self._recognise(data)
            if self.framer is None:
                self.done = True
                return
        client = self.framer.client
        for packet in self.framer.feed(self.time, data):
            name = client.names.get(packet[1])
            if name or self.keep_all:
                self.packets.append(packet)
            if name == "connect" and len(self.packets) == 1 and self.connected:
                self.player = ragnarok.character(client, packet[2])
            self.moves += name == "move"
            if self.moves >= _MOVES_AS_PROOF or self.connected and name in ("move", "maploaded"):
                self.believed = True
        self.done = bool(self.framer.fault)
        if not (self.believed or self.connected) and (self.done or self.framer.rest):
            self.framer, self.packets, self.moves = None, [], 0
            self.skipped, self.tries = self.stream.delivered, self.tries + 1
            self.done = self.tries == _TRIES

    def _recognise(self, data: bytes) -> ragnarok.Framer | None:
        for client in self.clients:
            for _, number, _ in ragnarok.Framer(client).feed(0, data[:2] + bytes(64)):
                if client.names.get(number) == "connect":
                    self.connected = True
                    return ragnarok.Framer(client)
                break
        plain = [client for client in self.clients if not client.keys]
        return ragnarok.Framer(plain[0]) if self.midway else None

    def trouble(self) -> str | None:
        """Why, and where, reading stopped before the end of the connection."""
        assert self.framer
        if self.framer.fault:
            cause = f"{self.framer.fault} for client {self.framer.client.name}"
        elif self.stream.sent > self.stream.delivered:
            cause = "a lost segment"
        elif self.framer.rest:
            cause = "an incomplete last packet"
        else:
            return None
        at = self.skipped + self.framer.framed
        return (
            f"player {self.player}: {cause} at byte {at:,} of the stream; kept the "
            f"{self.moves:,} moves before it, dropped {self.stream.sent - at:,} bytes"
        )


def _follow(
    file: Input, clients: Sequence[Client], notes: list[str], keep_all: bool = False
) -> list[Connection]:
    """The game's connections, in the order in which they were recognised."""
    one_version = len({client.name for client in clients}) == 1
    found: list[Connection] = []
    games: dict[Flow, Connection] = {}
    others: OrderedDict[Flow, Connection] = OrderedDict()
    for time, flow, sequence, flags, data in tcp_segments(file, notes):
        opens = bool(flags & TH_SYN)
        if not (data or flags & (TH_SYN | TH_FIN)):
            continue
        sequence = (sequence + opens) % 2**32
        connection = games.get(flow) or others.get(flow)
        if connection is None or opens and sequence != connection.stream.start:
            from_server = flags & TH_ACK if opens else (*flow[2:], *flow[:2]) in games
            connection = others[flow] = Connection(
                flow, sequence, [] if from_server else clients, one_version and not opens, keep_all
            )
            games.pop(flow, None)
        if connection.believed or not connection.done:
            connection.add(time, sequence, data)
        if flow in others:
            others.move_to_end(flow)
            if connection.believed:
                games[flow] = others.pop(flow)
                found.append(connection)
            elif len(others) > MAX_OTHER_STREAMS:
                others.popitem(last=False)

    if not found:
        raise ValueError(_why_no_game(list(others.values()), clients, notes))
    servers = {connection.flow[2:] for connection in found}
    missed = [c.player for c in others.values() if c.flow[2:] in servers and c.stream.sent]
    if missed:
        notes.append(
            f"skipped {len(missed)} connection(s) to the game's server ({some(missed)}): begun "
            "before the capture, or of another version. Give `client` or `keys`"
        )
    if midway := [connection for connection in found if not connection.connected]:
        notes.append(
            f"{len(midway)} connection(s) began before the capture, so the player is named by "
            f"address; skipped {sum(c.skipped for c in midway):,} bytes to find a packet's start"
        )
    if troubles := [trouble for connection in found if (trouble := connection.trouble())]:
        notes.append(f"{len(troubles)} connection(s) read in part: {some(troubles, 3, ' | ')}")
    return found


def _why_no_game(others: list[Connection], clients: Sequence[Client], notes: list[str]) -> str:
    versions = some(dict.fromkeys(client.name for client in clients))
    damage = "".join(f" The file is {note}." for note in notes)
    streams = sum(connection.stream.sent > 0 or connection.done for connection in others)
    if not streams:
        return f"no game connection: it holds no TCP data.{damage} Capture the map server's port."
    for connection in others:
        if connection.connected and (trouble := connection.trouble()):
            return (
                f"a game connection opens but cannot be read ({trouble}).{damage} If the client "
                "is of another version, describe it in a file and give that as `client`."
            )
    return (
        f"no game connection of a known client version ({versions}) among {streams:,} TCP "
        f"stream(s).{damage} For another version, give `client` a file that describes it; for a "
        "server's own obfuscation, give `keys`. A capture begun mid-connection needs `client`, "
        f"{_MOVES_AS_PROOF} moves, and ids that are not obfuscated; else capture from the login on."
    )


def read_capture(file: Input, clients: Sequence[Client], notes: list[str]) -> pd.DataFrame:
    """Every tracked action: player, segment, time, action, and x and y where it is a walk."""
    rows, segment = [], 0
    for connection in _follow(file, clients, notes):
        assert connection.framer
        segment += 1
        for packet in connection.packets:
            if event := ragnarok.event(connection.framer.client, packet):
                segment += event[1] == "maploaded"
                rows.append((connection.player, segment, *event))
        if not connection.moves:
            version = connection.framer.client.name
            notes.append(f"player {connection.player} makes no move, read as client {version}")
    return pd.DataFrame(rows, columns=["player", "segment", "time", "action", "x", "y"])


def capture_payloads(path: str | os.PathLike[str]) -> pd.DataFrame:
    """To look at: the `time` (seconds from the first) and raw `payload` of each TCP segment."""
    with opened(Path(path)) as file:
        rows = [(time, data) for time, *_, data in tcp_segments(file, []) if data]
    table = pd.DataFrame(rows, columns=["time", "payload"])
    return table.assign(time=table.time - table.time.min())


def capture_packets(path: str | os.PathLike[str]) -> pd.DataFrame:
    """To look at: each packet that a client sent, with its `time`, `id`, `meaning` and `bytes`.

    Time is in seconds from the first packet. Moves also have `x` and `y`.
    """
    rows = []
    with opened(Path(path)) as file:
        for connection in _follow(file, candidates(), [], keep_all=True):
            assert connection.framer
            for time, number, data in connection.packets:
                event = ragnarok.event(connection.framer.client, (time, number, data))
                meaning = event[1] if event else ""
                cell = event[2:] if event and meaning == "walk" else (None, None)
                rows.append((time, f"{number:#06x}", meaning, data.hex(" "), *cell))
    table = pd.DataFrame(rows, columns=["time", "id", "meaning", "bytes", "x", "y"])
    return table.assign(time=table.time - table.time.min()).astype({"x": "Int64", "y": "Int64"})
