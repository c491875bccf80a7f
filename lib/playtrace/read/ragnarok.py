"""The bytes that a Ragnarok Online client sends, to packets, to what the player did."""

from playtrace.read.versions import VARIABLE, Client

Packet = tuple[float, int, bytes]  # time, true id, bytes as sent
Cut = tuple[list[Packet], bytes, int, str]  # packets, the bytes left, the state, any fault
Event = tuple[float, str, int, int]  # time, action, x, y

_ACTION_TYPES = {0: "attack", 7: "attack", 2: "sit", 3: "stand"}


def position(field: bytes) -> tuple[int, int]:
    """Unpack a cell: 10 bits of x, 10 of y and 4 of direction, big-endian.

    >>> position(bytes.fromhex("48 ca 50"))
    (291, 165)
    """
    bits = int.from_bytes(field[:3])
    return bits >> 14, bits >> 4 & 0x3FF


def cut(client: Client, time: float, data: bytes, state: int | None = None) -> Cut:
    """Cut `data` into packets. Each starts with an id, and the id fixes its length.

    Obfuscation alters only the ids. Its 32-bit `state` starts at the first key (None stands for
    that), becomes state × K2 + K3 before each packet, and its bits 16 to 30 are XORed with the id.
    """
    first, factor, increment = client.keys or (0, 0, 0)
    if state is None:
        state = first
    packets: list[Packet] = []
    start = 0
    while (left := len(data) - start) >= 2:
        next_state = (state * factor + increment) % 2**32
        number = (data[start] | data[start + 1] << 8) ^ (next_state >> 16 & 0x7FFF)
        length = client.lengths.get(number)
        if length is None:
            return packets, data[start:], state, f"unknown packet id {number:#06x}"
        if length == VARIABLE:
            length = data[start + 2] | data[start + 3] << 8 if left >= 4 else 4
            if length < 4:
                return packets, data[start:], state, f"impossible length of packet {number:#06x}"
        if left < length:
            break
        packets.append((time, number, data[start : start + length]))
        state = next_state
        start += length
    return packets, data[start:], state, ""


def meanings(client: Client, packets: list[Packet]) -> list[str | None]:
    """Each packet's name in the client's description, such as ``move``, if it has one."""
    return [client.names.get(number) for _, number, _ in packets]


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
