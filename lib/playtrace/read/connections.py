"""One direction of a TCP connection, to the game's packets in it."""

from collections.abc import Iterable, Sequence

from playtrace.read.pcap import Flow, sender
from playtrace.read.ragnarok import Cut, Packet, cut, meanings
from playtrace.read.tcp import Piece, Stream
from playtrace.read.versions import Client

MOVES_AS_PROOF = 3  # in a row, before a stream without a connect packet is believed
LOST = (0.0, -1, b"")  # stands among the packets for a stretch that could not be read
_OPENING_BYTES = 256  # more than any connect packet has
_TRIES = 20  # unreadable segments, before a stream that is not yet believed is given up


class Connection:
    """A stream that may turn out to be that of one of `clients`.

    It is believed once a connect packet is followed by a map being loaded or a move. If its start
    is missing and the version is known, a run of moves is enough. A client's TCP segments nearly
    always hold whole packets, which tells versions apart and lets plain ids be picked up again.
    After a loss, the tail of a packet passes for a move only if it is, byte for byte, a run of
    whole packets with a move in it.

    `receive` takes the stream piece by piece. `_recognise` narrows the versions by its first bytes,
    `_frame` cuts each segment into packets, and `lose` gives up whatever cannot be cut.

    Attributes
    ----------
    client, clients
        The version that has fitted best, and all those that it may still be, with that one first.
    connected, believed
        Whether it opened with a connect packet, and whether it is accepted as the game's.
    in_step
        Whether the next byte is known to start a packet, or to continue `rest`.
    done
        Whether it has turned out to be something else, so that the rest is ignored.
    """

    state: int | None = None  # where the obfuscation of ids has got to
    opening = b""  # the first bytes
    rest = b""  # those of a packet that has not ended
    offset = 0  # the bytes that are dealt with
    lost = 0  # those among them that were given up
    tries = 0
    fault = ""  # the first
    connected = False
    believed = False
    in_step = False

    def __init__(self, flow: Flow, start: int, clients: Sequence[Client], opens: bool) -> None:
        self.flow = flow
        self.server = flow[2:]
        self.clients = list(clients)
        self.opens = opens  # whether the capture holds the stream's start
        self.stream = Stream(start)
        self.packets: list[Packet] = []
        self.done = not clients

    @property
    def client(self) -> Client:
        return self.clients[0]

    @property
    def player(self) -> str:
        """The character id in the connect packet, or else the client's address."""
        field = self.opening[self.client.field_at["connect"] :][:4] if self.connected else b""
        return str(int.from_bytes(field, "little")) if len(field) == 4 else sender(self.flow)

    def receive(self, pieces: Iterable[Piece]) -> None:
        """Take the next segments in order, each with the `gap` of bytes missing before it."""
        for time, gap, data in pieces:
            if self.done:
                return
            if _OPENING_BYTES > self.offset + len(self.rest) == len(self.opening) and not gap:
                self.opening += data[:_OPENING_BYTES]
            if self.offset == 0 and not self.connected:
                if len(self.opening) < 2 and not gap:  # not even an id yet
                    self.rest += data
                    continue
                self._recognise(midway=gap > 0 or not self.opens)
            if gap:
                self.lose(len(self.rest) + gap, "a lost segment")
            if self.fault and self.client.keys:  # obfuscated ids cannot be picked up again
                self.lose(len(data), "")
            elif data and not self.done:
                self._frame(time, data)

    def _recognise(self, midway: bool) -> None:
        """Keep the versions whose connect packet opens the stream; give up if there are none.

        A stream that is joined `midway` has no such packet, and goes on if its version is known.
        """
        fitting = []
        if len(self.opening) >= 2:
            for client in self.clients:
                packets = cut(client, 0, self.opening[:2] + bytes(_OPENING_BYTES))[0]
                if "connect" in meanings(client, packets[:1]):
                    fitting.append(client)
        self.connected = self.in_step = bool(fitting)
        version_is_known = len({client.name for client in self.clients}) == 1
        self.done = not (fitting or (midway and version_is_known))
        keys = fitting[0].keys if fitting else ()
        self.clients = [client for client in fitting or self.clients if client.keys == keys]

    def _best_cut(self, time: float, data: bytes) -> Cut:
        """The packets, the bytes left over, the state and any fault, by the likeliest reading."""
        best = cut(self.client, time, self.rest + data, self.state)
        _, left, _, fault = best
        # A fault right after the connect packet: that may be of a longer kind, so start again.
        if fault and self.in_step and self.connected and len(self.packets) == 1:
            self.rest = self.opening[: self.offset + len(self.rest)]
            self.offset = 0
            self.packets = []
            self.state = None
        # Bytes left over: prefer a version that cuts without a fault, and then without a rest.
        if left and (fault or not self.rest):
            cuts = [cut(client, time, self.rest + data, self.state) for client in self.clients]
            flaws = [(bool(fault), bool(left)) for _, left, _, fault in cuts]
            place = flaws.index(min(flaws))
            self.clients.insert(0, self.clients.pop(place))
            best = cuts[place]
            left = best[1]
        # Still some: if the segment alone is whole packets with a move, `rest` began no packet.
        if left and self.rest and not self.client.keys:
            alone = cut(self.client, time, data)
            packets, left, _, _ = alone
            if not left and "move" in meanings(self.client, packets):
                self.lose(len(self.rest), "a packet of another length")
                return alone
        return best

    def _frame(self, time: float, data: bytes) -> None:
        """Add a segment's packets, and see whether they prove the stream to be the game's."""
        packets, left, state, fault = self._best_cut(time, data)
        if left and not self.in_step:
            return self.lose(len(data), fault)
        self.packets += packets
        self.offset += len(self.rest) + len(data) - len(left)
        self.rest = left
        self.state = state
        self.in_step = True
        if not self.believed:
            recent = meanings(self.client, self.packets[-len(packets) - 20 :])
            has_played = self.connected and ("move" in recent or "maploaded" in recent)
            self.believed = has_played or recent.count("move") >= MOVES_AS_PROOF
        if fault:
            self.lose(len(left), fault)

    def lose(self, size: int, cause: str) -> None:
        """Give up the next `size` bytes, and wait for a segment of whole packets."""
        if not (self.connected or self.believed):
            self.packets = []
        elif self.in_step:
            self.packets.append(LOST)
            self.fault = self.fault or f"{cause} at byte {self.offset:,}"
        self.offset += size
        self.lost += size
        self.tries += 1
        self.rest = b""
        self.in_step = False
        self.done |= self.tries >= _TRIES and not self.believed

    def trouble(self) -> str:
        """Why and where the connection was first unreadable, and what all such stretches cost."""
        return (
            f"player {self.player}: {self.fault} of the stream, read as {self.client.name}; "
            f"lost {self.lost:,} bytes in {self.packets.count(LOST):,} stretch(es)"
        )
