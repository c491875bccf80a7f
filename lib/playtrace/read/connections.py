"""One direction of a TCP connection, to the game's packets in it."""

from collections.abc import Iterable, Sequence

from playtrace.read.pcap import Flow, sender
from playtrace.read.ragnarok import Packet, cut, lacking
from playtrace.read.tcp import Piece, Stream
from playtrace.read.versions import Client

MOVES_AS_PROOF = 3  # in a row, before a stream without a connect packet is believed
LOST = (0.0, -1, b"")  # stands among the packets for a stretch that could not be read
_TRIES = 20  # unreadable segments, before a stream that is not yet believed is given up


class Connection:
    """A stream that may turn out to be that of one of `clients`.

    It is believed once a connect packet is followed by a map being loaded or a move. If its start
    is missing and the version is known, a run of moves is enough. A client's TCP segments nearly
    always hold whole packets, which tells versions apart and lets plain ids be picked up again.
    """

    def __init__(self, flow: Flow, start: int, clients: Sequence[Client], opens: bool) -> None:
        self.flow, self.clients, self.opens = flow, list(clients), opens
        self.stream, self.packets = Stream(start), list[Packet]()
        self.opening = self.rest = b""  # the first bytes; those of a packet that has not ended
        self.state: int | None = None
        self.at = self.lost = self.skip = self.tries = 0
        self.fault = ""  # the first
        self.connected = self.believed = self.in_step = False
        self.done = not clients

    @property
    def player(self) -> str:
        """The character id in the connect packet, or else the client's address."""
        field = self.opening[self.clients[0].field_at["connect"] :][:4] if self.connected else b""
        return str(int.from_bytes(field, "little")) if len(field) == 4 else sender(self.flow)

    def receive(self, pieces: Iterable[Piece]) -> None:
        for time, gap, data in pieces:
            if self.done:
                return
            if 256 > self.at + len(self.rest) == len(self.opening) and not gap:
                self.opening += data[:256]
            if self.at == 0 and not self.connected:
                if len(self.opening) < 2 and not gap:
                    self.rest += data
                    continue
                self._recognise(midway=gap > 0 or not self.opens)
            if gap:  # where the packet's length is known, its tail is not taken for packets
                owed = lacking(self.clients[0], self.rest) if self.rest else self.skip
                self.skip = max(0, owed - gap)
                self.lose(len(self.rest) + gap, "a lost segment")
            if skipped := len(data) if self.fault and self.clients[0].keys else self.skip:
                self.lose(len(data[:skipped]), "")
                self.skip, data = max(0, self.skip - len(data)), data[skipped:]
            if data and not self.done:
                self._frame(time, data)

    def _recognise(self, midway: bool) -> None:
        opens = [
            client
            for client in (self.clients if len(self.opening) >= 2 else [])
            for packet in cut(client, 0, self.opening[:2] + bytes(256))[0][:1]
            if client.names.get(packet[1]) == "connect"
        ]
        self.connected = self.in_step = bool(opens)
        self.done = not (opens or midway and len({client.name for client in self.clients}) == 1)
        keys = opens[0].keys if opens else ()
        self.clients = [client for client in opens or self.clients if client.keys == keys]

    def _frame(self, time: float, data: bytes) -> None:
        packets, left, state, fault = cut(self.clients[0], time, self.rest + data, self.state)
        if fault and self.in_step and self.connected and len(self.packets) == 1:  # a longer kind
            self.rest, self.at = self.opening[: self.at + len(self.rest)], 0
            self.packets, self.state = [], None
        if left and (fault or not self.rest):  # another version may fit better
            cuts = [cut(client, time, self.rest + data, self.state) for client in self.clients]
            best = min(range(len(cuts)), key=lambda n: (bool(cuts[n][3]), bool(cuts[n][1])))
            self.clients.insert(0, self.clients.pop(best))
            packets, left, state, fault = cuts[best]
        names = self.clients[0].names
        if left and self.rest and not self.clients[0].keys:
            alone = cut(self.clients[0], time, data)
            if not alone[1] and any(names.get(packet[1]) == "move" for packet in alone[0]):
                self.lose(len(self.rest), "a packet of another length")  # so `rest` began none
                packets, left, state, fault = alone
        if left and not self.in_step:
            return self.lose(len(data), fault)
        self.packets += packets
        self.at += len(self.rest) + len(data) - len(left)
        self.rest, self.state, self.in_step = left, state, True
        if not self.believed:
            seen = [names.get(packet[1]) for packet in self.packets[-len(packets) - 20 :]]
            loaded = self.connected and ("move" in seen or "maploaded" in seen)
            self.believed = loaded or seen.count("move") >= MOVES_AS_PROOF
        if fault:
            self.lose(len(left), fault)

    def lose(self, size: int, cause: str) -> None:
        """Give up the next `size` bytes, and wait for a segment of whole packets."""
        if not (self.connected or self.believed):
            self.packets = []
        elif self.in_step:
            self.packets.append(LOST)
            self.fault = self.fault or f"{cause} at byte {self.at:,}"
        self.at, self.lost, self.tries = self.at + size, self.lost + size, self.tries + 1
        self.rest, self.in_step = b"", False
        self.done |= self.tries >= _TRIES and not self.believed

    def trouble(self) -> str:
        """Why and where the connection was first unreadable, and what all such stretches cost."""
        return self.fault and (
            f"player {self.player}: {self.fault} of the stream, read as {self.clients[0].name}; "
            f"lost {self.lost:,} bytes in {self.packets.count(LOST):,} stretch(es)"
        )
