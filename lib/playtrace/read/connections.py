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
    The tail of a packet whose start was lost passes for a move only if it is, byte for byte, a run
    of whole packets with a move in it.

    `receive` takes the stream piece by piece. `_recognise` narrows the versions by its first bytes,
    `_frame` cuts each segment into packets, and `lose` gives up whatever cannot be cut.

    Attributes
    ----------
    clients
        The versions that it may still be, the one that has fitted best first.
    state
        Where the obfuscation of ids has got to.
    at, lost, skip
        Bytes: dealt with, given up, and still to come of a packet whose start is lost.
    connected, believed
        Whether it opened with a connect packet, and whether it is accepted as the game's.
    in_step
        Whether the next byte is known to start a packet, or to continue `rest`.
    done
        Whether it has turned out to be something else, so that the rest is ignored.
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
        """Take the next segments in order, each with the `gap` of bytes missing before it."""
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
            # After a fault, obfuscated ids cannot be picked up again: everything is skipped.
            if skipped := len(data) if self.fault and self.clients[0].keys else self.skip:
                self.lose(len(data[:skipped]), "")
                self.skip, data = max(0, self.skip - len(data)), data[skipped:]
            if data and not self.done:
                self._frame(time, data)

    def _recognise(self, midway: bool) -> None:
        """Keep the versions whose connect packet opens the stream; give up if there are none.

        A stream that is joined `midway` has no such packet, and goes on if its version is known.
        """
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

    def _best_cut(self, time: float, data: bytes) -> tuple[list[Packet], bytes, int | None, str]:
        """The packets, the bytes left over, the state and any fault, by the likeliest reading."""
        packets, left, state, fault = cut(self.clients[0], time, self.rest + data, self.state)
        # A fault right after the connect packet: that may be of a longer kind, so start again.
        if fault and self.in_step and self.connected and len(self.packets) == 1:
            self.rest, self.at = self.opening[: self.at + len(self.rest)], 0
            self.packets, self.state = [], None
        # Bytes left over: prefer a version that cuts without a fault, and then without a rest.
        if left and (fault or not self.rest):
            cuts = [cut(client, time, self.rest + data, self.state) for client in self.clients]
            best = min(range(len(cuts)), key=lambda n: (bool(cuts[n][3]), bool(cuts[n][1])))
            self.clients.insert(0, self.clients.pop(best))
            packets, left, state, fault = cuts[best]
        # Still some: if the segment alone is whole packets with a move, `rest` began no packet.
        if left and self.rest and not self.clients[0].keys:
            alone, names = cut(self.clients[0], time, data), self.clients[0].names
            if not alone[1] and any(names.get(packet[1]) == "move" for packet in alone[0]):
                self.lose(len(self.rest), "a packet of another length")
                return alone
        return packets, left, state, fault

    def _frame(self, time: float, data: bytes) -> None:
        """Add a segment's packets, and see whether they prove the stream to be the game's."""
        packets, left, state, fault = self._best_cut(time, data)
        if left and not self.in_step:
            return self.lose(len(data), fault)
        self.packets += packets
        self.at += len(self.rest) + len(data) - len(left)
        self.rest, self.state, self.in_step = left, state, True
        if not self.believed:
            seen = [self.clients[0].names.get(p[1]) for p in self.packets[-len(packets) - 20 :]]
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
