"""Ragnarok Online replay files (``.rrf``, version 5) to moves."""

import struct
from collections.abc import Iterator

import pandas as pd

from playtrace.read.files import Input
from playtrace.read.logs import Log

MAGIC = b"<< Ragnarok Replay"
_HEADER_BYTES = 112 + 24 * 10  # it ends in an index of 24 streams
_PACKET_STREAM = 1
_MOVE_ACCEPTED = (0x0087, 12)  # id, length
_JUMPS = {(0x0091, 22), (0x0092, 28), (0x0AC7, 156)}  # teleports and changes of map


def _records(data: bytes, notes: list[str]) -> Iterator[tuple[int, bytes]]:
    """The milliseconds and the masked packet of each record in the packet stream."""
    entries = struct.iter_unpack("<HII", data[112:_HEADER_BYTES])
    streams = [(at, length) for kind, length, at in entries if kind == _PACKET_STREAM and at]
    if not streams or not _HEADER_BYTES <= streams[0][0] <= len(data):
        raise ValueError("the index at byte 112 points to no packet stream. Copy the replay again.")
    at, length = streams[0]
    end = at + length if length else len(data)
    previous_ms = 0
    while at < end:
        _, milliseconds, size = struct.unpack("<IIH", data[at : at + 10].ljust(10, b"\0"))
        next_at = at + 10 + size
        if next_at > min(end, len(data)) or milliseconds < previous_ms or size < 2:
            notes.append(f"cut off or damaged; read as far as byte {at:,}")
            return
        yield milliseconds, data[at + 10 : next_at]
        at = next_at
        previous_ms = milliseconds


def _mask(data: bytes) -> int:
    """What a packet's first 12 bytes are XORed with, from the recording's date and time."""
    date_key = int.from_bytes(data[104:108], "little", signed=True) >> 5
    time_key = int.from_bytes(b"\0" + data[109:112], "little", signed=True) >> 3
    return sum(((date_key + word + 1) * time_key % 2**32) << (32 * word) for word in range(3))


def as_log(file: Input, kind: str) -> Log:
    """The moves that the server accepted, as those of a nameless player."""
    if kind == "actions":
        raise ValueError("a replay gives moves, not actions. Use a capture or a table.")
    data = file.read_all()
    if len(data) < _HEADER_BYTES:
        raise ValueError(f"the replay ends at byte {len(data)}, in its header. Copy it again.")
    if data[100] != 5:
        raise ValueError(f"byte 100 says replay version {data[100]}. Only version 5 can be read.")

    mask = _mask(data)
    notes: list[str] = []
    segment = 0
    rows = []
    for milliseconds, masked in _records(data, notes):
        start = int.from_bytes(masked[:12], "little") ^ mask
        id_and_length = (start & 0xFFFF, len(masked))
        segment += id_and_length in _JUMPS
        if id_and_length == _MOVE_ACCEPTED:
            # Ten bits each for x and y of where the character stood, and then of the target.
            cells = int.from_bytes(start.to_bytes(12, "little")[6:11])
            rows.append(("", segment, milliseconds / 1000, cells >> 10 & 0x3FF, cells & 0x3FF))
    if not rows:
        damage = "".join(f" It is {note}." for note in notes)
        raise ValueError(f"the replay holds no moves.{damage} Record while walking.")
    table = pd.DataFrame(rows, columns=["player", "segment", "time", "x", "y"])
    return Log("replay", table.astype({"player": "category"}), notes)
