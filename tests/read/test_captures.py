import gzip
import random
import re
import struct
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import wire
from wire import LOADED, PATH, connect, move, pcap, pcapng, session, stream

from playtrace.read import capture_packets, capture_payloads, load, read_actions, read_moves
from playtrace.support import workspace

CAPTURES = sorted(workspace.recordings().glob("*/*.pcap*"))
TIMES = [1000.75, 1001, 1001.25, 1001.5, 1001.75]
KEYS = (0x11223344, 0x5566778D, 0x19AABBCD)


def targets(moves):
    return list(zip(moves.x, moves.y, strict=True))


def with_one_warning(path, match, **options):
    with pytest.warns(UserWarning, match=match) as caught:
        moves = read_moves(path, **options)
    assert len(caught) == 1
    return moves


def test_every_recording_is_checked():
    assert len(CAPTURES) == 25 + 25 + 7 + 8 + 4


@pytest.mark.parametrize("path", CAPTURES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_recording_gives_exactly_what_the_server_logged(path):
    stem = path.parent / "server-log" / path.name.partition(".")[0]
    log = pd.read_csv(f"{stem}.moves.csv.gz", dtype={"char_id": str})
    log = log.sort_values("char_id", kind="stable")
    moves = read_moves(path)
    assert moves[["player", "x", "y"]].values.tolist() == log[["char_id", "x", "y"]].values.tolist()
    assert np.abs(moves.time.to_numpy() - log.unix_time.to_numpy()).max() < 0.25
    if path.parent.name == "formats":  # these have no log of events
        return
    events = pd.read_csv(f"{stem}.events.csv.gz")
    warps = np.searchsorted(events.unix_time[events.event == "warp"], log.unix_time)
    assert moves.segment.tolist() == pd.factorize(warps)[0].tolist()
    others = events.event[events.event.isin(["attack", "sit", "stand", "pickup", "skill"])]
    actions = read_actions(path).action
    assert actions[~actions.isin(["walk", "useitem"])].tolist() == others.tolist()


@pytest.mark.parametrize(
    "write",
    [
        pcap,
        pcapng,
        lambda packets: gzip.compress(pcap(packets)),
        lambda packets: gzip.compress(pcapng(packets)),
        lambda packets: pcap(packets, nano=True),
        lambda packets: pcap(packets, order=">"),
        lambda packets: pcapng(packets, order=">"),
        lambda packets: pcapng(packets, [("ethernet", 6), ("cooked", 9)]),
    ],
)
def test_the_container_does_not_matter(save, write):
    moves = read_moves(save(write(stream(session())), "any.pcap"))
    assert targets(moves) == PATH
    assert moves.time.tolist() == TIMES and moves.time.dtype == float
    assert set(moves.player) == {"150001"}


@pytest.mark.parametrize("version", [4, 6])
@pytest.mark.parametrize("link", wire.LINKS)
def test_the_link_type_does_not_matter(save, link, version):
    assert targets(read_moves(save(pcap(stream(session(), version=version), link)))) == PATH


def test_an_unknown_link_type_is_an_error(save):
    with pytest.raises(ValueError, match="log: no game connection.*unknown link type 127"):
        read_moves(save(pcap(stream(session()), 127)))


@pytest.mark.parametrize(
    "order",
    [
        [0, 1, 2, 3, 3, 4, 5, 3, 6, 7],
        [0, 1, 2, 4, 3, 5, 6, 7],
        [0, 2, 1, 3, 4, 5, 6, 7],
        [0, 1, 0, 2, 3, 4, 5, 6, 7],
        [1, 2, 3, 4, 5, 6, 7],
    ],
    ids=["sent twice", "swapped", "connect late", "SYN twice", "no SYN"],
)
@pytest.mark.parametrize("start", [1000, 2**32 - 28], ids=["plain", "wrapping"])
def test_each_move_comes_once_and_in_order(save, order, start):
    packets = stream(session(), start)
    assert targets(read_moves(save(pcap([packets[n] for n in order])))) == PATH


@pytest.mark.parametrize("seed", range(20))
def test_any_cutting_overlapping_and_shuffling_gives_the_same_moves(save, seed):
    rng, data = random.Random(seed), b"".join(session())
    cuts = [0, *sorted(rng.sample(range(1, len(data)), 15)), len(data)]
    packets = [
        wire.ip(a, data[a : b + rng.randrange(3)]) for a, b in zip(cuts, cuts[1:], strict=False)
    ]
    rng.shuffle(packets)
    assert targets(read_moves(save(pcap(stream([], start=0) + packets)))) == PATH


@pytest.mark.parametrize("write", [pcap, pcapng])
@pytest.mark.parametrize("kept", [5, -2], ids=["in a header", "in a payload"])
def test_a_cut_off_file_gives_the_complete_packets(save, write, kept):
    packets = stream(session())
    whole, end = write(packets), len(write(packets[:-1]))
    path = save(whole[:end] + whole[end:][:kept])
    assert targets(with_one_warning(path, f"cut off; read as far as byte {end}")) == PATH[:-1]


def test_a_cut_off_gzip_file_gives_the_packets_before_the_cut(save):
    path = CAPTURES[5]
    moves = with_one_warning(save(path.read_bytes()[:20_000]), "cut off")
    assert len(moves) > 100 and targets(moves) == targets(read_moves(path))[: len(moves)]


def test_other_traffic_is_ignored(save):
    login = stream([b"\x64\x00" + bytes(53)], ports=(50001, 6900))
    character = stream([b"\x65\x00" + bytes(15), b"\x66\x00\x00"], ports=(50002, 6121))
    web = stream([b"GET / HTTP/1.1\r\n\r\n", move(1, 1) * 5], ports=(50003, 80))
    lookalike = stream([b"\x36\x04" + b"\xff" * 99], ports=(50004, 443))
    replies = stream(session([(9, 9)] * 5, character=7), reply=True)
    game = stream(session())
    packets = [*login, *character, *web, game[0], *replies, *game[1:], *lookalike, b"\x45junk"]
    assert targets(read_moves(save(pcap(packets)))) == PATH


@pytest.mark.parametrize("lost", [5, 7], ids=["in the middle", "before the FIN"])
def test_a_lost_segment_costs_only_its_moves(save, lost):
    packets = [*stream(session()), wire.ip(1046, flags=wire.FIN | wire.ACK)]
    del packets[lost]
    place = f"player 150001: a lost segment at byte {21 + 5 * (lost - 3)} "
    moves = with_one_warning(save(pcap(packets)), place + ".*lost 5 bytes in 1 stretch")
    assert targets(moves) == PATH[: lost - 3] + PATH[lost - 2 :]
    assert moves.segment.tolist() == [0] * (lost - 3) + [1] * (7 - lost)
    assert moves.time.tolist() == TIMES[:4]


@pytest.mark.parametrize(
    ("packet", "cause"),
    [(b"\xee\x7e", "unknown packet id 0x7eee"), (b"\xf3\x00\x00\x00", "impossible length")],
)
def test_a_packet_that_cannot_be_framed_starts_a_segment(save, packet, cause):
    packets = session()
    packets.insert(4, packet)
    moves = with_one_warning(save(pcap(stream(packets))), f"{cause}.* byte 31")
    assert targets(moves) == PATH and moves.segment.tolist() == [0, 0, 1, 1, 1]


def test_a_move_inside_a_chat_message_is_no_move(save):
    packets = session()
    packets.insert(3, b"\xf3\x00\x09\x00" + move(1, 1))
    assert targets(read_moves(save(pcap(stream(packets))))) == PATH


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "the file is empty. Record"),
        (pcap([]), "no game connection: it holds no TCP data. Capture"),
        (pcap([])[:10], "no game connection.*cut off"),
        (pcap(stream([b"GET / HTTP/1.1"])), "no game connection of a known client.*among 1 TCP"),
        (pcap(stream([b"\x2d\x02" + bytes(17), LOADED])), "20070521.*another version.*`client`"),
        (pcap(stream([connect() + b"\xff" * 9, b"\xff" * 2])), "opens but.*another version"),
        (pcap(stream(session([]))), "no moves: player 150001"),
        (pcap(stream(session())[3:]), "begun mid-connection needs `client`"),
    ],
    ids=range(8),
)
def test_an_unusable_capture_names_cause_and_remedy(save, content, message):
    with pytest.raises(ValueError, match=f"log: .*{message}"):
        read_moves(save(content))


def test_teleports_and_reconnects_start_segments(save):
    first = stream([*session(PATH[:2]), LOADED, move(*PATH[2])])
    again = stream(session(PATH[3:]), start=77)  # from the same port
    other = stream(session([(1, 2)], character=150002), ports=(50009, 5121))
    moves = read_moves(save(pcap(first[:4] + other + first[4:] + again)))
    assert moves.player.tolist() == ["150001"] * 5 + ["150002"]
    assert moves.segment.tolist() == [0, 0, 1, 2, 2, 0]
    assert targets(moves) == [*PATH, (1, 2)]


@pytest.mark.parametrize("keys", [KEYS, ",".join(map(hex, KEYS))])
def test_a_servers_own_keys(save, keys):
    path = save(pcap(stream(wire.obfuscated(session(), KEYS))))
    assert targets(read_moves(path, keys=keys)) == PATH
    with pytest.raises(ValueError, match="give `keys`"):
        read_moves(path)


def test_a_capture_begun_midway_is_read_when_the_version_is_given(save):
    path = save(pcap(stream([move(1, 1)[2:], *session()[2:]])[1:]))
    moves = read_moves(path, client="20180620")
    assert targets(moves) == PATH and set(moves.player) == {"10.0.0.2:50000"}
    with pytest.raises(ValueError, match="no game connection"):
        read_moves(path, client=20070521)


@pytest.mark.parametrize(("year", "client"), [(2008, "20070521"), (2026, "20180620")])
def test_the_second_half_of_a_real_capture(save, year, client):
    path = workspace.recordings() / f"formats/both-directions-{year}.pcap.gz"
    data, at = gzip.decompress(path.read_bytes()), 24
    while at < len(data) // 2:
        at += 16 + struct.unpack_from("<I", data, at + 8)[0]
    half = read_moves(save(data[:24] + data[at:]), client=client)
    whole = read_moves(path)
    start = struct.unpack_from("<II", data, at)
    assert targets(half) == targets(whole[whole.time >= start[0] + start[1] / 1e6])


def test_an_unread_connection_to_the_same_server_is_reported(save):
    begun = stream(session(), ports=(50009, 5121))[3:]
    moves = with_one_warning(save(pcap(begun + stream(session()))), "skipped 1 conn.*:50009")
    assert targets(moves) == PATH


def documented_client():
    page = Path(__file__).parents[2] / "docs" / "formats.md"
    return re.search(r"```toml\n(.*?)```", page.read_text("utf-8"), re.DOTALL)[1]


def test_the_documented_file_describes_another_version(save):
    moves = [b"\x37\x04" + wire.cell(*target) for target in PATH]
    path = save(pcap(stream([b"\x2d\x02" + connect()[2:], LOADED, *moves])))
    with pytest.raises(ValueError, match="give `client` a file that describes it"):
        read_moves(path)
    assert targets(read_moves(path, client=save(documented_client(), "mine.toml"))) == PATH


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("move =", "mvoe =", "unknown entry mvoe"),
        ("move =", "# move =", "'move' is missing"),
        ("at = 2,", "at = 4,", "move does not fit in 5 bytes"),
        ("0x0437", "'0x0437'", "without quotes"),
        ("lengths-20151104", "nothing", "nothing.csv"),
        ("[packets]", "[packets", "line"),
    ],
)
def test_a_faulty_client_file_is_explained(save, old, new, message):
    with pytest.raises(ValueError, match=f"mine.toml: .*{message}"):
        read_moves(CAPTURES[0], client=save(documented_client().replace(old, new), "mine.toml"))


def peak_bytes(path):
    tracemalloc.start()
    try:
        return load("moves", path), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("ports", [(50000, 5121), (50001, 443)], ids=["after a gap", "other"])
def test_memory_does_not_grow_with_the_file(save, ports):
    bulk = stream([bytes(60_000)] * 300, start=2000, ports=ports)[1:]
    reading, peak = peak_bytes(save(pcap(stream(session()) + bulk)))
    assert targets(reading.table) == PATH and peak < 3 << 20  # of an 18 MB file


def test_a_record_of_absurd_length_is_not_allocated(save):
    whole = pcap(stream(session()))
    reading, peak = peak_bytes(save(whole + struct.pack("<4I", 0, 0, 2**32 - 1, 0)))
    assert targets(reading.table) == PATH and peak < 3 << 20
    assert reading.notes == [f"log: damaged; read as far as byte {len(whole)}"]


def test_payloads_and_packets_can_be_looked_at(save):
    path = save(pcap(stream([connect(), b"\x4d\x01" + LOADED, move(291, 165)])))
    assert capture_payloads(path).payload.map(len).tolist() == [19, 4, 5]
    packets = capture_packets(path)
    assert packets.meaning.tolist() == ["connect", "", "maploaded", "walk"]
    assert packets.iloc[-1].tolist() == [0.5, "0x035f", "walk", "5f 03 48 ca 50", 291, 165]


@pytest.mark.parametrize("header", ["ip options", "tcp options", "length left to the card"])
def test_less_usual_headers_give_the_same_moves(header, tmp_path):
    def changed(p):
        longer = (len(p) + 4).to_bytes(2)
        if header == "ip options":
            return b"\x46\0" + longer + p[4:20] + b"\1" * 4 + p[20:]
        if header == "tcp options":
            return p[:2] + longer + p[4:32] + b"\x60" + p[33:40] + b"\1" * 4 + p[40:]
        return p[:2] + bytes(2) + p[4:] if len(p) > 40 else p

    packets = wire.stream([b"".join(wire.session())])
    (tmp_path / "a.pcap").write_bytes(wire.pcap([changed(packet) for packet in packets]))
    moves = read_moves(tmp_path / "a.pcap")
    assert targets(moves) == PATH
