"""Build small captures, replays and workbooks byte by byte, without the code under test or dpkt."""

import io
import struct
import zipfile
from xml.sax.saxutils import escape

CLIENT, SERVER = bytes([10, 0, 0, 2]), bytes([10, 0, 0, 1])
SYN, FIN, ACK = 0x02, 0x01, 0x10
LOADED = bytes.fromhex("7d00")
PATH = [(291, 165), (292, 166), (300, 166), (1023, 0), (7, 1023)]


def connect(character=150001):
    """The connect packet of client 20180620."""
    return struct.pack("<HII9x", 0x0436, 2000001, character)


def cell(x, y):
    return (x << 14 | y << 4).to_bytes(3)


def move(x, y):
    return bytes.fromhex("5f03") + cell(x, y)


def session(path=PATH, character=150001):
    return [connect(character), LOADED, *(move(*target) for target in path)]


def obfuscated(packets, keys):
    state, hidden = keys[0], []
    for packet in packets:
        state = (state * keys[1] + keys[2]) % 2**32
        number = int.from_bytes(packet[:2], "little") ^ (state >> 16 & 0x7FFF)
        hidden.append(number.to_bytes(2, "little") + packet[2:])
    return hidden


def ip(sequence, payload=b"", flags=ACK, ports=(50000, 5121), version=4, reply=False, to=SERVER):
    source, target = (to, CLIENT) if reply else (CLIENT, to)
    ports = ports[::-1] if reply else ports
    tcp = struct.pack(">HHIIBBHI", *ports, sequence % 2**32, 0, 0x50, flags, 1000, 0) + payload
    if version == 6:
        return struct.pack(">IHBB", 6 << 28, len(tcp), 6, 64) + source * 4 + target * 4 + tcp
    return struct.pack(">BBHIBBH", 0x45, 0, 20 + len(tcp), 0, 64, 6, 0) + source + target + tcp


def stream(payloads, start=1000, **options):
    """IP packets: a SYN, then a segment for each payload."""
    packets = [ip(start - 1, flags=SYN | (ACK if options.get("reply") else 0), **options)]
    for payload in payloads:
        packets.append(ip(start, payload, **options))
        start += len(payload)
    return packets


def ethertype(packet):
    return b"\x08\x00" if packet[0] >> 4 == 4 else b"\x86\xdd"


def pppoe(packet):
    protocol = 0x21 if packet[0] >> 4 == 4 else 0x57
    return struct.pack(">5H", 0x8864, 0x1100, 1, len(packet) + 2, protocol) + packet


#: By name: the link type, and how it wraps an IP packet.
LINKS = {
    "ethernet": (1, lambda p: (bytes(12) + ethertype(p) + p).ljust(60, b"\0")),
    "vlan": (1, lambda p: bytes(12) + b"\x81\x00\x00\x07" + ethertype(p) + p),
    "pppoe": (1, lambda p: bytes(12) + pppoe(p)),
    "cooked pppoe": (113, lambda p: bytes(14) + pppoe(p)),
    "cooked": (113, lambda p: bytes(14) + ethertype(p) + p),
    "cooked v2": (276, lambda p: ethertype(p) + bytes(18) + p),
    "bsd loopback": (0, lambda p: struct.pack("<I", 2 if p[0] >> 4 == 4 else 30) + p),
    "raw": (101, lambda p: p),
}


def pcap(packets, link="ethernet", nano=False, order="<", snap=65535):
    """A pcap file in which packet n is at 1000 + n / 4 seconds."""
    number, wrap = LINKS.get(link, (link, bytes))
    magic, per_second = (0xA1B23C4D, 10**9) if nano else (0xA1B2C3D4, 10**6)
    parts = [struct.pack(order + "IHH8xII", magic, 2, 4, 65535, number)]
    for n, frame in enumerate(map(wrap, packets)):
        time = 1000 + n // 4, n % 4 * per_second // 4
        parts.append(struct.pack(order + "4I", *time, len(frame[:snap]), len(frame)) + frame[:snap])
    return b"".join(parts)


def pcapng(packets, interfaces=(("ethernet", 6),), order="<"):
    """The same as pcapng. The packets take turns on `interfaces`: (link, decimals of its clock)."""

    def block(kind, body):
        body += bytes(-len(body) % 4)
        length = struct.pack(order + "I", len(body) + 12)
        return struct.pack(order + "I", kind) + length + body + length

    parts = [block(0x0A0D0D0A, struct.pack(order + "IHHq", 0x1A2B3C4D, 1, 0, -1))]
    for link, digits in interfaces:
        parts.append(block(1, struct.pack(order + "HHIHHB7x", LINKS[link][0], 0, 0, 9, 1, digits)))
    for n, packet in enumerate(packets):
        number = n % len(interfaces)
        link, digits = interfaces[number]
        frame, time = LINKS[link][1](packet), divmod((4000 + n) * 10**digits // 4, 2**32)
        parts.append(block(6, struct.pack(order + "5I", number, *time, *[len(frame)] * 2) + frame))
    return b"".join(parts)


def accepted(x, y):
    """The server's answer to a move from (5, 6)."""
    return struct.pack("<HI", 0x0087, 1) + (5 << 30 | 6 << 20 | x << 10 | y).to_bytes(5) + b"\x88"


TELEPORT = struct.pack("<H16sHH", 0x0091, b"prontera.gat", 1, 2)


def replay(packets, version=5):
    """A replay in which packet n is at n / 2 seconds."""
    date, clock = struct.pack("<HBB", 2021, 2, 27), bytes([0, 23, 59, 58])
    k1, k2 = struct.unpack("<i", date)[0] >> 5, struct.unpack("<i", clock)[0] >> 3
    index = struct.pack("<HII", 1, 0, 352).ljust(240, b"\0")
    parts = [b"<< Ragnarok Replay".ljust(100), bytes([version, 0, 0, 0]), date, clock, index]
    for n, packet in enumerate(packets):
        words = struct.unpack_from(f"<{len(packet) // 4}I", packet)
        masked = [word ^ (k1 + i + 1) * k2 % 2**32 for i, word in enumerate(words)]
        parts.append(struct.pack(f"<IIH{len(words)}I", n, 500 * n, len(packet), *masked))
        parts.append(packet[4 * len(words) :])
    return b"".join(parts)


def workbook(**sheets):
    """An .xlsx file. A sheet is a list of rows; a tuple in a cell is a date, as a day number."""

    def cell(value):
        if isinstance(value, str):
            return f'<c t="inlineStr"><is><t>{escape(value)}</t></is></c>'
        return (
            f'<c s="1"><v>{value[0]}</v></c>'
            if isinstance(value, tuple)
            else f"<c><v>{value}</v></c>"
        )

    numbered = list(enumerate(sheets))
    names = "".join(f'<sheet name="{name}" r:id="r{n}"/>' for n, name in numbered)
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    link = f'<Relationship Id="r%s" Type="{kind}/%s" Target="%s"/>'
    links = "".join(link % (n, "worksheet", f"worksheets/{n}.xml") for n, _ in numbered)
    root = link % (0, "officeDocument", "xl/workbook.xml")
    styles = '<xf numFmtId="0"/><xf numFmtId="22"/>'
    files = {
        "[Content_Types].xml": "<Types/>",
        "_rels/.rels": f"<Relationships>{root}</Relationships>",
        "xl/workbook.xml": f'<workbook xmlns:r="{kind}"><sheets>{names}</sheets></workbook>',
        "xl/_rels/workbook.xml.rels": f"<Relationships>{links}</Relationships>",
        "xl/styles.xml": f"<styleSheet><cellXfs>{styles}</cellXfs></styleSheet>",
    }
    for n, name in numbered:
        rows = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in sheets[name])
        files[f"xl/worksheets/{n}.xml"] = f"<worksheet><sheetData>{rows}</sheetData></worksheet>"
    return zipped(files)


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
