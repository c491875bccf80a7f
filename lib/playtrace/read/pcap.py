"""Capture files to TCP segments, one at a time."""

import struct
from collections.abc import Callable, Iterator
from socket import AF_INET, AF_INET6, inet_ntop
from typing import Any

import dpkt
from dpkt import pcapng

from playtrace.read.files import Input, LimitError

MAX_RECORD_BYTES = 16 << 20
_PCAPNG = b"\x0a\x0d\x0d\x0a"

Frame = tuple[float, int, bytes]  # time, link type, bytes
Flow = tuple[bytes, int, bytes, int]  # source address and port, destination address and port
Segment = tuple[float, Flow, int, int, bytes]  # time, flow, sequence number, flags, payload


def is_capture(head: bytes) -> bool:
    return head[:4] == _PCAPNG or int.from_bytes(head[:4]) in dpkt.pcap.MAGIC_TO_PKT_HDR


def sender(flow: Flow) -> str:
    return f"{inet_ntop(AF_INET if len(flow[0]) == 4 else AF_INET6, flow[0])}:{flow[1]}"


class _Records:
    """Reads all that is asked for or raises: dpkt passes on a cut-off frame without a word."""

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
    reader = dpkt.pcap.Reader(records)
    link = reader.datalink() & 0xFFFF
    records.end_of_frame = records.file.position
    for time, frame in reader:
        records.end_of_frame = records.file.position
        yield float(time), link, frame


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
            little = order == "<"
            parse = (
                pcapng.InterfaceDescriptionBlockLE if little else pcapng.InterfaceDescriptionBlock
            )
            interface = parse(block)
            options = {option.code: option.data for option in interface.opts}
            (power,) = options.get(pcapng.PCAPNG_OPT_IF_TSRESOL, b"\6")
            (start,) = struct.unpack(
                order + "q", options.get(pcapng.PCAPNG_OPT_IF_TSOFFSET, bytes(8))
            )
            per_second = (2 if power & 0x80 else 10) ** (power & 0x7F)
            interfaces.append((interface.linktype, per_second, start))
        elif kind == pcapng.PCAPNG_BT_EPB:
            number, high, low, size = struct.unpack_from(order + "4I", block, 8)
            link, per_second, start = interfaces[number]
            yield start + (high << 32 | low) / per_second, link, block[28 : 28 + size]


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


#: From a frame to the IP packet in it, by link type.
_LINKS: dict[int, Callable[[bytes], Any]] = {
    1: lambda frame: dpkt.ethernet.Ethernet(frame).data,  # VLAN tags included
    113: lambda frame: _ip(frame[16:]),  # Linux cooked
    276: lambda frame: _ip(frame[20:]),  # Linux cooked, version 2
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


def tcp_segments(file: Input, notes: list[str]) -> Iterator[Segment]:
    """Yield each TCP segment. Whatever cannot be read is said in `notes`."""
    for time, link, frame in _frames(file, notes):
        if link == 1 and len(frame) >= _USUAL.size and (segment := _usual(time, frame)):
            yield segment
            continue
        if link not in _LINKS:
            raise ValueError(
                f"unknown link type {link}. Capture on an Ethernet, loopback or 'any' interface."
            )
        try:
            ip = _LINKS[link](frame)
        except Exception:  # dpkt has many ways to fail on odd frames; a game's shows up as a gap
            continue
        tcp = getattr(ip, "data", None)
        if isinstance(tcp, dpkt.tcp.TCP):
            yield time, (ip.src, tcp.sport, ip.dst, tcp.dport), tcp.seq, tcp.flags, tcp.data
