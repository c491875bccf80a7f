import pytest
from wire import TELEPORT, accepted, replay

from playtrace.read import read_actions, read_moves

PACKETS = [accepted(291, 165), b"\x7f\x00abcd", accepted(1023, 0), TELEPORT, accepted(7, 1023)]


def test_a_replay_gives_the_accepted_targets_split_at_teleports(save):
    assert read_moves(save(replay(PACKETS), "Ann.rrf")).values.tolist() == [
        ["Ann", 0, 0.0, 291, 165],
        ["Ann", 0, 1.0, 1023, 0],
        ["Ann", 1, 2.0, 7, 1023],
    ]


@pytest.mark.parametrize("cut", [1, 15])
def test_a_cut_off_replay_gives_the_complete_records(save, cut):
    with pytest.warns(UserWarning, match=f"cut off.*byte {len(replay(PACKETS[:-1]))}"):
        assert read_moves(save(replay(PACKETS)[:-cut])).x.tolist() == [291, 1023]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (replay(PACKETS)[:200], "ends at byte 200"),
        (replay(PACKETS, version=4), "version 4"),
        (replay([TELEPORT]), "no moves"),
        (replay([])[:112] + bytes(240), "no packet stream"),
    ],
    ids=range(4),
)
def test_an_unusable_replay_is_explained(save, content, message):
    with pytest.raises(ValueError, match=f"log: .*{message}"):
        read_moves(save(content))


def test_a_replay_has_no_actions(save):
    with pytest.raises(ValueError, match="moves, not actions"):
        read_actions(save(replay(PACKETS)))
