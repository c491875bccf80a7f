"""Find the game's connections in a capture, and follow each to its end."""

from collections import OrderedDict
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from dpkt.tcp import TH_ACK, TH_FIN, TH_RST, TH_SYN

from playtrace.read import ragnarok
from playtrace.read.connections import LOST, MOVES_AS_PROOF, Connection
from playtrace.read.errors import some
from playtrace.read.files import Input, opened
from playtrace.read.logs import Log, starts
from playtrace.read.options import Options
from playtrace.read.pcap import Flow, tcp_segments
from playtrace.read.versions import Client, candidates
from playtrace.support.aliases import FilePath

MAX_OTHER_STREAMS = 10_000  # remembered at once; the longest silent is forgotten first
_COPY_WITHIN_S = 0.3  # of its original, when a connection is seen on two interfaces


def _once(found: list[Connection]) -> list[Connection]:
    """Of a connection that was seen twice, as on both sides of NAT, the fuller copy."""
    kept: dict[bytes, list[Connection]] = {}
    for one in sorted(found, key=lambda connection: connection.lost - len(connection.packets)):
        # Copies begin with the same connect packet, or failing that with the same three packets.
        first_packets = b"".join(data for _, _, data in one.packets[:3])
        alike = kept.setdefault(one.opening[:19] if one.connected else first_packets, [])
        begin = one.stream.first_time - _COPY_WITHIN_S
        end = one.stream.last_time + _COPY_WITHIN_S
        if not any(
            begin < each.stream.last_time and each.stream.first_time < end for each in alike
        ):
            alike.append(one)
    return [connection for alike in kept.values() for connection in alike]


def _follow(
    file: Input, clients: Sequence[Client], notes: list[str], hints: list[str]
) -> list[Connection]:
    """Every connection of the game, and the other streams that were heard from last."""
    found: list[Connection] = []
    games: dict[Flow, Connection] = {}
    others: OrderedDict[Flow, Connection] = OrderedDict()
    for time, flow, sequence, flags, data in tcp_segments(file, notes, hints):
        opens = bool(flags & TH_SYN)
        if flags & TH_RST or not (data or opens or flags & TH_FIN):  # a reset may carry text
            continue
        sequence = (sequence + opens) % 2**32  # opening counts as one byte
        connection = games.get(flow) or others.get(flow)
        if connection is None or (opens and sequence != connection.stream.start):
            from_server = flags & TH_ACK if opens else flow[2:] + flow[:2] in games
            connection = Connection(flow, sequence, [] if from_server else clients, opens)
            others[flow] = connection
            games.pop(flow, None)
        if not connection.done:
            connection.receive(connection.stream.add(time, sequence, data))
        if flow in others:
            others.move_to_end(flow)
            if connection.believed:
                games[flow] = others.pop(flow)
                found.append(connection)
            elif len(others) > MAX_OTHER_STREAMS:
                others.popitem(last=False)
    found += others.values()
    for connection in found:
        connection.receive(connection.stream.take(ended=True))
        if connection.rest:
            connection.lose(len(connection.rest), "an incomplete last packet")
    return found


def _game_connections(file: Input, clients: Sequence[Client], notes: list[str]) -> list[Connection]:
    """Each connection of the game once. `notes` gets what could not be read of them."""
    hints: list[str] = []
    connections = _follow(file, clients, notes, hints)
    games = [each for each in connections if each.believed]
    unread = [
        each for each in connections if not each.believed and (each.stream.delivered or each.done)
    ]
    if not games:
        damage = "".join(f" ({note})" for note in notes + hints)
        raise ValueError(f"{_why_no_game(unread, clients)}{damage}.")

    servers = {each.server for each in games}
    games = _once(games)
    if missed := [each.player for each in unread if each.server in servers]:
        notes.append(
            f"skipped {len(missed)} connection(s) to the game's server ({some(missed)}): begun "
            "before the capture, or of another version. Give `client` or `keys`"
        )
    if troubles := [each.trouble() for each in games if each.fault]:
        notes.append(f"{len(troubles)} connection(s) read in part: {some(troubles, 3, ' | ')}")
        notes += hints
    return games


def _why_no_game(others: list[Connection], clients: Sequence[Client]) -> str:
    if not others:
        return "no game connection: it holds no TCP data. Capture the map server's port"
    if troubles := [connection.trouble() for connection in others if connection.fault]:
        return (
            f"a game connection opens but cannot be read ({troubles[0]}). If the client is of "
            "another version, describe it in a file and give that as `client`"
        )
    versions = some(dict.fromkeys(client.name for client in clients), 9)
    return (
        f"no game connection of a known client version ({versions}) among {len(others):,} TCP "
        "stream(s). For another version, give `client` a file that describes it; for a server's "
        "own obfuscation, give `keys`. A capture begun mid-connection needs `client`, "
        f"{MOVES_AS_PROOF} moves, and ids that are not obfuscated; else capture from the login on"
    )


def read_capture(file: Input, clients: Sequence[Client], notes: list[str]) -> pd.DataFrame:
    """Every tracked action: player, segment, time, action, and x and y where it is a walk."""
    rows: list[tuple[str, int, float, str, int, int]] = []
    segment = 0
    for connection in _game_connections(file, clients, notes):
        client = connection.client
        player = connection.player
        has_moved = False
        segment += 1
        for packet in connection.packets:
            if packet is LOST:
                segment += 1
            elif event := ragnarok.event(client, packet):
                action = event[1]
                segment += action == "maploaded"
                has_moved |= action == "walk"
                rows.append((player, segment, *event))
        if not has_moved:
            notes.append(f"player {player} makes no move, read as client {client.name}")
    return pd.DataFrame(rows, columns=["player", "segment", "time", "action", "x", "y"])


def as_log(file: Input, options: Options) -> Log:
    """A capture's moves or actions."""
    notes: list[str] = []
    table = read_capture(file, options.clients, notes)
    if options.kind == "moves":
        table = table[table.action == "walk"]
    else:
        table["segment"] -= (table.action == "maploaded").cumsum()  # a teleport ends no session
        table = table[~table.action.isin(["connect", "maploaded"])]
    if table.empty:
        raise ValueError(f"no {options.kind}: {'; '.join(notes)}. Check `client`.")

    table = table.astype({"player": "category", "action": "category"})
    table = table.sort_values(["player", "time"], kind="stable")
    # Sorting has interleaved two connections if a segment starts a second time.
    twice = table.player[starts(table, "segment") & table.segment.duplicated()]
    if len(twice):
        raise ValueError(f"player {twice.iloc[0]} is connected twice at once. Split it by server.")
    return Log("capture", table, notes)


def _from_zero(rows: Sequence[tuple], header: list[str]) -> pd.DataFrame:
    table = pd.DataFrame(rows, columns=header)
    return table.assign(time=table.time - table.time.min())


def capture_payloads(path: FilePath) -> pd.DataFrame:
    """To look at: the `time` (seconds from the first) and raw `payload` of each TCP segment."""
    with opened(Path(path)) as file:
        rows = [(time, data) for time, *_, data in tcp_segments(file, [], []) if data]
    return _from_zero(rows, ["time", "payload"])


def capture_packets(path: FilePath) -> pd.DataFrame:
    """To look at: each packet that a client sent, with its `time`, `id`, `meaning` and `bytes`.

    Time is in seconds from the first packet. Moves also have `x` and `y`.
    """
    with opened(Path(path)) as file:
        connections = _game_connections(file, candidates(), [])
    rows = []
    for connection in connections:
        for packet in connection.packets:
            if packet is not LOST:
                time, number, data = packet
                _, meaning, x, y = ragnarok.event(connection.client, packet) or (time, "", 0, 0)
                cell = (x, y) if meaning == "walk" else (None, None)
                rows.append((time, f"{number:#06x}", meaning, data.hex(" "), *cell))
    table = _from_zero(rows, ["time", "id", "meaning", "bytes", "x", "y"])
    return table.astype({"x": "Int64", "y": "Int64"})
