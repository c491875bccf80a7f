"""Captures from today's servers: newer clients, connections seen twice, and losses."""

import gzip
import random
import struct

import pytest
import wire
from wire import LOADED, PATH, connect, move, pcap, session, stream

from playtrace.read import load, read_actions, read_moves, versions
from playtrace.support import workspace

DOCKER = bytes([172, 17, 0, 2])
PING = b"\x1c\x0b"
LONG_CONNECT = connect() + b"\x0a\x0b\x00\x01"


def targets(moves):
    return list(zip(moves.x, moves.y, strict=True))


def read(save, packets, **options):
    moves, _, notes = load("moves", save(pcap(packets)), **options)
    return targets(moves), moves.segment.tolist(), "".join(notes)


@pytest.mark.parametrize(
    "name", ["seen-twice", "20190530-ping", "20211103", "reset-with-text", "pppoe"]
)
def test_a_case_is_read_whole(case, name):
    moves = read_moves(case(f"{name}.pcap"))
    assert moves.x.tolist() == list(range(100, 120))
    assert set(moves.segment) == {0} and set(moves.player) == {"150001"}


@pytest.mark.parametrize(
    ("name", "sizes", "warning"),
    [
        ("lost-segment.pcap", [3, 16], "a lost segment.*lost 5 bytes"),
        ("foreign-interface.pcapng", [20], r"link type 249 in 1 packet"),
        ("snap-length.pcap", [20], "snap length of 68"),
    ],
)
def test_a_case_is_read_with_a_warning(case, name, sizes, warning):
    with pytest.warns(UserWarning, match=warning):
        moves = read_moves(case(name))
    assert moves.groupby("segment").size().tolist() == sizes and set(moves.player) == {"150001"}


def test_a_snap_length_that_leaves_nothing_is_named(save):
    with pytest.raises(ValueError, match="snap length of 54"):
        read_moves(save(pcap(stream(session()), snap=54)))


def test_a_snap_length_that_cuts_only_other_traffic_is_no_trouble(save):
    packets = stream([bytes(999)], ports=(1, 443)) + stream(session())
    assert targets(read_moves(save(pcap(packets, snap=96)))) == PATH


@pytest.mark.parametrize(
    ("version", "number", "length"),
    [
        ("20190530", 0x083C, 14),
        ("20200401", 0x0B1E, 14),
        ("20211103", 0x0436, 23),
        ("20220406", 0x0BB0, 9),
    ],
)
def test_a_version_is_recognised_whichever_of_its_packets_come(save, version, number, length):
    client, rng = versions.bundled()[version], random.Random(version)
    assert client.lengths[number] == length
    packets, path = [connect().ljust(client.lengths[0x0436], b"\1"), LOADED], []
    for other, size in rng.sample(sorted(client.lengths.items()), len(client.lengths)):
        if other not in client.names:
            body = b"\x09\x00hello" if size < 0 else rng.randbytes(size - 2)
            path.append((rng.randrange(1024), rng.randrange(1024)))
            packets += [struct.pack("<H", other) + body, move(*path[-1])]
    assert read(save, stream(packets)) == (path, [0] * len(path), "")


@pytest.mark.parametrize("cut", range(1, 30))
def test_the_longer_connect_packet_may_be_split(save, cut):
    data = LONG_CONNECT + b"".join(session()[1:])
    found, _, _ = read(save, stream([data[:cut], data[cut:]]))
    assert found == PATH


def test_a_newer_version_with_a_servers_own_keys(save):
    packets = wire.obfuscated([LONG_CONNECT, LOADED, PING, *session()[2:]], (5, 77777, 99))
    assert read(save, stream(packets), keys=[5, 77777, 99]) == (PATH, [0] * 5, "")


@pytest.mark.parametrize(
    "packet",
    [
        b"\xee\x7e" + move(1, 1),
        b"\x60\x03" + bytes(4) + b"\xf3\x00\xff\x7f",  # the excess looks like a long message
        b"\x3c\x08\0\0",
    ],
    ids=["unknown", "longer than we know", "shorter than we know"],
)
def test_a_client_newer_than_the_tables_loses_no_move(save, packet):
    packets = [connect() + b"\xff" * 8, *session()[1:4], packet, *session()[4:]]
    found, segments, note = read(save, stream(packets))
    assert (found, segments) == (PATH, [0, 0, 1, 1, 1]) and "in 2 stretch" in note


@pytest.mark.parametrize(("lost", "tail"), [(None, move(1, 1)), (5, b"_ ann")], ids=str)
def test_the_parts_of_a_message_are_no_moves(save, lost, tail):
    message = [b"\xf3\x00\x10\x00hi", b"there", tail]
    packets = stream([*session()[:3], *message, *session()[3:]])
    found, _, note = read(save, [p for n, p in enumerate(packets) if n != lost])
    assert found == PATH and bool(note) == bool(lost)


@pytest.mark.parametrize("year", [2008, 2026])
def test_losses_in_real_traffic_cost_only_the_moves_that_were_lost(save, year):
    path = workspace.recordings() / f"openkore-{year}/bot01.pcap.gz"
    data, rng = gzip.decompress(path.read_bytes()), random.Random(year)
    kept, lost, at = [data[:24]], [], 24
    while at < len(data):
        seconds, micros, size = struct.unpack_from("<3I", data, at)
        if at > 2000 and rng.random() < 0.05:
            lost.append(seconds + micros / 1e6)
        else:
            kept.append(data[at : at + 16 + size])
        at += 16 + size
    whole = read_moves(path)
    left = whole[~whole.time.isin(lost)]
    moves = load("moves", save(b"".join(kept))).table
    assert targets(moves) == targets(left) and len(left) < len(whole) - 10
    assert moves.time.tolist() == left.time.tolist()
    assert (moves.segment.diff().to_numpy()[left.index.diff() > 1] == 1).all()


def test_obfuscated_ids_are_not_picked_up_again(save):
    packets = stream(wire.obfuscated(session(), (5, 77777, 99)))
    found, _, note = read(save, packets[:5] + packets[6:], keys=[5, 77777, 99])
    assert found == PATH[:2] and "lost 15 bytes" in note


@pytest.mark.parametrize("lost", [1, 2], ids=["connect", "map loaded"])
def test_a_loss_at_the_login(save, lost):
    packets = stream(session())
    del packets[lost]
    assert read(save, packets, client="20180620")[0] == PATH


@pytest.mark.parametrize("start", [1000, 5], ids=["NAT", "a proxy"])
def test_a_connection_seen_twice_counts_once_by_its_fuller_copy(save, start):
    copies = stream(session()), stream(session(), start, to=DOCKER)
    packets = [packet for pair in zip(*copies, strict=True) for packet in pair]
    assert read(save, packets) == read(save, packets[:8] + packets[9:]) == (PATH, [0] * 5, "")
    assert read(save, packets[6:], client="20180620")[0] == PATH


def test_two_players_who_walk_together_stay_two(save):
    copies = stream(session()), stream(session(character=7), ports=(9, 5121))
    assert (
        read(save, [packet for pair in zip(*copies, strict=True) for packet in pair])[0] == PATH * 2
    )


def test_a_connection_is_a_session_and_a_teleport_is_not(save):
    packets = stream([*session(PATH[:2]), LOADED, move(1, 1)]) + stream(session(PATH[:1]), 77)
    assert read_actions(save(pcap(packets)), max_gap_s=60).segment.tolist() == [0, 0, 0, 1]


def test_a_client_file_with_several_tables_of_lengths_opens(save):
    save("id,length\n0x0777,3\n", "changes.csv")
    text = """
        lengths = ["lengths-20151104.csv", "changes.csv"]
        [packets]
        connect = { id = 0x022d, at = 6, length = 19 }
        move = { id = 0x0437, at = 2, length = 5 }
    """
    moves = [b"\x37\x04" + wire.cell(*target) for target in PATH]
    sent = [b"\x2d\x02" + connect()[2:], LOADED + b"\x77\x07!", *moves]
    assert read(save, stream(sent), client=save(text, "mine.toml")) == (PATH, [0] * 5, "")


def test_a_client_file_from_the_first_release_opens(save):
    save("id,length\n0x007d,2\n0x035f,5\n0x0437,7\n0x0362,6\n0x0777,-1\n", "own.csv")
    packets = """
        [packets]
        connect = { id = 0x0436, at = 6, length = 23 }
        move = { id = 0x035f, at = 2 }
        action = { id = 0x0437, at = 6 }
        pickup = { id = 0x0362 }
    """
    for table, extra in ("own.csv", b"\x77\x07\x05\x00!"), ("lengths-20180620.csv", b""):
        client = save(f'lengths = "{table}"\nkeys = [5, 77777, 99]\n{packets}', "20220406.toml")
        sent = [LONG_CONNECT, LOADED + extra, *session()[2:]]
        assert read(save, stream(sent), client=client) == (PATH, [0] * 5, "")
