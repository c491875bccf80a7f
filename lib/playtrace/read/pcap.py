"""Capture files to TCP segments, one at a time."""

import struct
from collections import defaultdict
from collections.abc import Callable, Iterator
from socket import AF_INET, AF_INET6, inet_ntop
from typing import Any

import dpkt
from dpkt import pcapng
from dpkt.ethernet import Ethernet

from playtrace.read.errors import LimitError
from playtrace.read.files import Input

MAX_RECORD_BYTES = 16 << 20
_PCAPNG = b"\x0a\x0d\x0d\x0a"
_INTERFACE = {"<": pcapng.InterfaceDescriptionBlockLE, ">": pcapng.InterfaceDescriptionBlock}

Frame = tuple[float, int, bytes, int]  # time, link type, bytes, length on the wire
Flow = tuple[bytes, int, bytes, int]  # source address and port, destination address and port
Segment = tuple[float, Flow, int, int, bytes]  # time, flow, sequence number, flags, payload


def is_capture(head: bytes) -> bool:
    return head[:4] == _PCAPNG or int.from_bytes(head[:4]) in dpkt.pcap.MAGIC_TO_PKT_HDR


def sender(flow: Flow) -> str:
    return f"{inet_ntop(AF_INET if len(flow[0]) == 4 else AF_INET6, flow[0])}:{flow[1]}"


class _Records:
    """Reads all that is asked for or raises, unless the file ends between two frames."""

    def __init__(self, file: Input) -> None:
        self.file = file
        self.end_of_frame = 0

    def read(self, size: int) -> bytes:
        if not 0 <= size <= MAX_RECORD_BYTES:
            raise dpkt.UnpackError(f"a record claims {size:,} bytes")
        data = self.file.read(size)
        if len(data) < size and self.file.position > self.end_of_frame:
            raise EOFError
        return data


def _pcap_frames(records: _Records) -> Iterator[Frame]:
    head = records.read(24)  # dpkt's own reader does not tell when a frame was cut short
    header = struct.Struct(dpkt.pcap.MAGIC_TO_PKT_HDR[int.from_bytes(head[:4])].__hdr_fmt__)
    link = struct.unpack_from(header.format[0] + "I", head, 20)[0] & 0xFFFF
    per_second, records.end_of_frame = 1e9 if 0x3C in head[:4] else 1e6, 24
    while fields := records.read(header.size):
        seconds, ticks, size, length = header.unpack(fields)[:4]
        frame, records.end_of_frame = records.read(size), records.file.position
        yield seconds + ticks / per_second, link, frame, length


def _pcapng_frames(records: _Records) -> Iterator[Frame]:
    # dpkt's own reader applies the first interface's link type and clock to every interface.
    order, interfaces = "<", list[tuple[int, float, int]]()
    while block := records.read(12):
        if block[:4] == _PCAPNG:
            order, interfaces = "<" if block[8] == 0x4D else ">", []
        kind, length = struct.unpack_from(order + "II", block)
        block += records.read(length - 12)
        records.end_of_frame = records.file.position
        if kind == pcapng.PCAPNG_BT_IDB:
            interface = _INTERFACE[order](block)
            options = {option.code: option.data for option in interface.opts}
            (power,) = options.get(pcapng.PCAPNG_OPT_IF_TSRESOL, b"\6")
            offset = options.get(pcapng.PCAPNG_OPT_IF_TSOFFSET, bytes(8))
            (start,) = struct.unpack(order + "q", offset)
            per_second = (2 if power & 0x80 else 10) ** (power & 0x7F)
            interfaces.append((interface.linktype, per_second, start))
        elif kind == pcapng.PCAPNG_BT_EPB:
            number, high, low, size, length = struct.unpack_from(order + "5I", block, 8)
            link, per_second, start = interfaces[number]
            yield start + (high << 32 | low) / per_second, link, block[28 : 28 + size], length


def _frames(file: Input, notes: list[str]) -> Iterator[Frame]:
    records = _Records(file)
    try:
        yield from (_pcapng_frames if file.head[:4] == _PCAPNG else _pcap_frames)(records)
    except LimitError:
        raise
    except EOFError:
        notes.append(f"cut off; read as far as byte {records.end_of_frame:,}")
    except (dpkt.Error, struct.error, IndexError, ValueError):
        notes.append(f"damaged; read as far as byte {records.end_of_frame:,}")


def _ip(packet: bytes) -> Any:
    return {4: dpkt.ip.IP, 6: dpkt.ip6.IP6}.get(packet[0] >> 4, bytes)(packet)


#: From a frame to its outermost packet, by link type.
_LINKS: dict[int, Callable[[bytes], Any]] = {
    1: Ethernet,  # VLAN tags and PPPoE included
    113: lambda frame: Ethernet(frame[2:]),  # Linux cooked
    276: lambda frame: Ethernet(bytes(12) + frame[:2] + frame[20:]),  # Linux cooked, version 2
    **dict.fromkeys([0, 108], lambda frame: _ip(frame[4:])),  # BSD loopback
    **dict.fromkeys([12, 14, 101, 228, 229], _ip),  # raw IP
}


# Nearly every frame is Ethernet, then a whole IPv4 packet without options, then TCP. Unpacking
# those headers in one go is several times quicker than dpkt.
_USUAL = struct.Struct("!12x3sxH2xHxB2x4s4sHHI4xBB6x")


def _usual(time: float, frame: bytes) -> Segment | None:
    start, size, fragment, protocol, src, dst, sport, dport, sequence, offset, flags = (
        _USUAL.unpack_from(frame)
    )
    headers = 20 + 4 * (offset >> 4)
    if start != b"\x08\x00\x45" or protocol != 6 or fragment & 0x3FFF or not 40 <= headers <= size:
        return None
    return time, (src, sport, dst, dport), sequence, flags, frame[14 + headers : 14 + size]


def tcp_segments(file: Input, notes: list[str], cuts: list[int]) -> Iterator[Segment]:
    """Yield each TCP segment. `notes` gets what cannot be read, and `cuts` any snap length."""
    links = defaultdict[int, int](int)
    for time, link, frame, length in _frames(file, notes):
        links[link] += 1
        if len(frame) < length:
            cuts[:] = [len(frame)]
        if link == 1 and len(frame) >= _USUAL.size and (segment := _usual(time, frame)):
            yield segment
        elif link in _LINKS:
            try:
                ip = _LINKS[link](frame)
            except Exception:  # dpkt has many ways to fail on odd frames; a game's leaves a gap
                continue
            while isinstance(ip, Ethernet | dpkt.pppoe.PPPoE | dpkt.ppp.PPP):
                ip = ip.data
            tcp = ip.data if isinstance(ip, dpkt.ip.IP | dpkt.ip6.IP6) else None
            if isinstance(tcp, dpkt.tcp.TCP):
                yield time, (ip.src, tcp.sport, ip.dst, tcp.dport), tcp.seq, tcp.flags, tcp.data
    foreign = [f"unknown link type {n} in {links[n]:,} packet(s)" for n in links if n not in _LINKS]
    if 0 < len(foreign) == len(links):
        raise ValueError(f"{foreign[0]}. Capture on an Ethernet, loopback or 'any' interface.")
    notes += [f"skipped an {note}" for note in foreign]
