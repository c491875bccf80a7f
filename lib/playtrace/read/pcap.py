"""Capture files to TCP segments, one at a time."""

import struct
from collections import Counter
from collections.abc import Callable, Iterator
from ipaddress import ip_address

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
    address, port, _, _ = flow
    return f"{ip_address(address)}:{port}"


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
    # dpkt's own reader does not tell when a frame was cut short.
    head = records.read(24)
    records.end_of_frame = 24
    magic = head[:4]
    header = struct.Struct(dpkt.pcap.MAGIC_TO_PKT_HDR[int.from_bytes(magic)].__hdr_fmt__)
    byte_order = header.format[0]
    link = struct.unpack_from(byte_order + "I", head, 20)[0] & 0xFFFF
    per_second = 1e9 if 0x3C in magic else 1e6  # a1b23c4d announces nanoseconds
    while fields := records.read(header.size):
        seconds, ticks, size, length = header.unpack(fields)[:4]
        frame = records.read(size)
        records.end_of_frame = records.file.position
        yield seconds + ticks / per_second, link, frame, length


def _interface(block: bytes, byte_order: str) -> tuple[int, float, int]:
    """An interface's link type, its clock's ticks in a second, and the time of its first tick."""
    interface = _INTERFACE[byte_order](block)
    options = {option.code: option.data for option in interface.opts}
    (resolution,) = options.get(pcapng.PCAPNG_OPT_IF_TSRESOL, b"\6")
    base = 2 if resolution & 0x80 else 10
    offset = options.get(pcapng.PCAPNG_OPT_IF_TSOFFSET, bytes(8))
    (start,) = struct.unpack(byte_order + "q", offset)
    return interface.linktype, base ** (resolution & 0x7F), start


def _pcapng_frames(records: _Records) -> Iterator[Frame]:
    # dpkt's own reader applies the first interface's link type and clock to every interface.
    byte_order = "<"
    interfaces: list[tuple[int, float, int]] = []
    while block := records.read(12):
        if block[:4] == _PCAPNG:  # a new section
            byte_order = "<" if block[8] == 0x4D else ">"
            interfaces = []
        kind, length = struct.unpack_from(byte_order + "II", block)
        block += records.read(length - 12)
        records.end_of_frame = records.file.position
        if kind == pcapng.PCAPNG_BT_IDB:
            interfaces.append(_interface(block, byte_order))
        elif kind == pcapng.PCAPNG_BT_EPB:
            number, high, low, size, length = struct.unpack_from(byte_order + "5I", block, 8)
            link, per_second, start = interfaces[number]
            yield start + (high << 32 | low) / per_second, link, block[28 : 28 + size], length


def _frames(file: Input, notes: list[str]) -> Iterator[Frame]:
    records = _Records(file)
    frames = _pcapng_frames if file.head.startswith(_PCAPNG) else _pcap_frames
    try:
        yield from frames(records)
    except LimitError:
        raise
    except EOFError:
        notes.append(f"cut off; read as far as byte {records.end_of_frame:,}")
    except (dpkt.Error, struct.error, IndexError, ValueError):
        notes.append(f"damaged; read as far as byte {records.end_of_frame:,}")


def _ip(packet: bytes) -> dpkt.Packet | bytes:
    """An IP packet, by the version in its first four bits."""
    return {4: dpkt.ip.IP, 6: dpkt.ip6.IP6}.get(packet[0] >> 4, bytes)(packet)


#: From a frame to its outermost packet, by link type.
_LINKS: dict[int, Callable[[bytes], dpkt.Packet | bytes]] = {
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
    """The segment in such a frame, or None if the frame is of another kind."""
    kind, size, fragment, protocol, src, dst, sport, dport, sequence, offset, flags = (
        _USUAL.unpack_from(frame)
    )
    headers = 20 + 4 * (offset >> 4)
    is_whole_tcp = kind == b"\x08\x00\x45" and protocol == 6 and not fragment & 0x3FFF
    if is_whole_tcp and 40 <= headers <= size:
        return time, (src, sport, dst, dport), sequence, flags, frame[14 + headers : 14 + size]
    return None


def tcp_segments(file: Input, notes: list[str], hints: list[str]) -> Iterator[Segment]:
    """Yield each TCP segment. `notes` gets what cannot be read, and `hints` why bytes may lack."""
    unknown: Counter[int] = Counter()
    for time, link, frame, length in _frames(file, notes):
        if len(frame) < length and not hints:
            hints.append(f"packets were cut at a snap length of {len(frame)}; capture with -s 0")
        if link == 1 and len(frame) >= _USUAL.size and (segment := _usual(time, frame)):
            yield segment
        elif link not in _LINKS:
            unknown[link] += 1
        else:
            try:
                ip = _LINKS[link](frame)
            except Exception:  # dpkt fails on odd frames in many ways; a gap shows if one mattered
                continue
            while isinstance(ip, Ethernet | dpkt.pppoe.PPPoE | dpkt.ppp.PPP):
                ip = ip.data
            if isinstance(ip, dpkt.ip.IP | dpkt.ip6.IP6) and isinstance(ip.data, dpkt.tcp.TCP):
                tcp = ip.data
                yield time, (ip.src, tcp.sport, ip.dst, tcp.dport), tcp.seq, tcp.flags, tcp.data
    for link, count in unknown.items():
        notes.append(
            f"skipped an unknown link type {link} in {count:,} packet(s); Ethernet, loopback and "
            "'any' interfaces are read"
        )
