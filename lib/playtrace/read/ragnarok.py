"""The bytes that a Ragnarok Online client sends, to packets, to what the player did."""

from collections.abc import Iterator

from playtrace.read.versions import VARIABLE, Client

Packet = tuple[float, int, bytes]  # time, true id, bytes as sent
Event = tuple[float, str, int, int]  # time, action, x, y

_ACTION_TYPES = {0: "attack", 7: "attack", 2: "sit", 3: "stand"}


def position(field: bytes) -> tuple[int, int]:
    """Unpack a cell: 10 bits of x, 10 of y and 4 of direction, big-endian.

    >>> position(bytes.fromhex("48 ca 50"))
    (291, 165)
    """
    bits = int.from_bytes(field[:3])
    return bits >> 14, bits >> 4 & 0x3FF


class Framer:
    """Cuts a stream into packets. Each starts with an id, and the id fixes its length."""

    def __init__(self, client: Client) -> None:
        self.client = client
        self.rest = b""  # the start of a packet whose end has not arrived
        self.framed = 0  # bytes
        self.fault = ""  # why the stream cannot be framed any further
        self.state, self.factor, self.increment = client.keys or (0, 0, 0)

    def feed(self, time: float, data: bytes) -> Iterator[Packet]:
        """Take the next bytes of the stream, and yield the packets that they complete."""
        data, start = self.rest + data, 0
        while len(data) - start >= 2 and not self.fault:
            state = (self.state * self.factor + self.increment) % 2**32
            number = (data[start] | data[start + 1] << 8) ^ (state >> 16 & 0x7FFF)
            length = self.client.lengths.get(number)
            if length == VARIABLE:
                if len(data) - start < 4:
                    break
                length = data[start + 2] | data[start + 3] << 8
                if length < 4:
                    self.fault = f"impossible length of packet {number:#06x}"
                    break
            if length is None:
                self.fault = f"unknown packet id {number:#06x}"
            elif len(data) - start < length:
                break
            else:
                yield time, number, data[start : start + length]
                self.state, start = state, start + length
        self.framed += start
        self.rest = b"" if self.fault else data[start:]


def event(client: Client, packet: Packet) -> Event | None:
    """What a packet means, or None if it is nothing that is tracked here."""
    time, number, data = packet
    name = client.names.get(number)
    if name == "move":
        at = client.field_at[name]
        return time, "walk", *position(data[at : at + 3])
    if name == "action":
        name = _ACTION_TYPES.get(data[client.field_at[name]])
    return None if name is None else (time, name, 0, 0)


def character(client: Client, connect: bytes) -> str:
    """The character id in a connect packet."""
    at = client.field_at["connect"]
    return str(int.from_bytes(connect[at : at + 4], "little"))
