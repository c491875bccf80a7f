import hashlib

import numpy as np
import pytest
import wire

import playtrace as pt
from playtrace import datasets
from playtrace.support import workspace

needs_public_data = pytest.mark.skipif(
    not datasets.public_data_cached(),
    reason="the public data is not cached: run notebook 10 online, or set PLAYTRACE_DATA",
)


@pytest.mark.parametrize(
    ("folder", "expected"),
    [("openkore-2008", [20, 1077, 2420]), ("openkore-2026", [238, 825, 1543])],
)
def test_moves_in_the_first_ten_minutes(folder, expected):
    moves = datasets.recorded_bots(folder, seconds=600)
    assert moves.groupby("player").size().agg(["min", "median", "max"]).tolist() == expected
    assert moves.player.unique().tolist() == [f"{folder}/bot{n:02}" for n in range(1, 26)]


def test_bots_agree_with_their_manifest_and_the_servers_log():
    moves, manifest = datasets.recorded_bots("tuned-2026"), datasets.bot_manifest("tuned-2026")
    assert moves.groupby("player").size().to_dict() == manifest.moves.to_dict()
    bot, log = moves[moves.player == "tuned-2026/bot06"], datasets.server_log("tuned-2026/bot06")
    same = ["segment", "x", "y"]
    assert bot[same].values.tolist() == log[same].values.tolist()
    assert np.allclose(bot.time, log.time, atol=0.05)


def test_an_unknown_folder_lists_the_known_ones():
    with pytest.raises(ValueError, match="openkore-2008, openkore-2026"):
        datasets.recorded_bots("openkore")


def test_the_recordings_match_their_checksums():
    data = workspace.bundle() / "data"
    listed = dict(line.split()[::-1] for line in (data / "SHA256SUMS").read_text().splitlines())
    files = [path for path in (data / "recordings").rglob("*.*") if path.name[0] != "."]
    assert listed == {
        path.relative_to(data).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest()
        for path in files
    }


def test_people_are_named_after_their_files_and_start_at_zero(tmp_path, monkeypatch):
    folder = tmp_path / "data" / "humans"
    folder.mkdir(parents=True)
    (tmp_path / "notebooks").mkdir()
    monkeypatch.chdir(tmp_path / "notebooks")
    (folder / "ann.rrf").write_bytes(wire.replay([wire.TELEPORT] + [wire.accepted(1, 2)] * 3))
    for x, name in enumerate(["bo", "cy"]):  # the same character id
        session = wire.session([(x, y) for y in range(5)])
        (folder / f"{name}.pcap").write_bytes(wire.pcap(wire.stream(session)))
    (folder / "di.csv").write_text("time,x,y,mood\n7,1,1,a\n7.5,2,2,a\n8,3,3,b\n")
    moves = datasets.recorded_humans("data/humans", seconds=0.5)
    assert moves.groupby("player").time.agg(list).to_dict() == {
        "ann": [0, 0.5],
        "bo": [0, 0.25, 0.5],
        "cy": [0, 0.25, 0.5],
        "di": [0, 0.5],
    }


@needs_public_data
def test_the_public_replays():
    moves = datasets.ragnarok_replays()
    assert moves.groupby("player").size().to_dict() == {"replay 1": 310, "replay 2": 24}
    counts = pt.angle_counts(moves)
    assert counts.sum(axis=1).tolist() == [293, 17] and counts[180].tolist() == [29, 1]


@needs_public_data
def test_the_tap_game():
    moves, labels = datasets.tap_game()
    assert labels.value_counts().to_dict() == {"bot": 7, "human": 6}
    assert len(moves) == 2941 and moves.player.unique().tolist() == labels.index.tolist()


@needs_public_data
def test_hanabi():
    actions, players = datasets.hanabi()
    assert (players.game.nunique(), players.person.nunique(), len(actions)) == (2040, 228, 102_984)
    assert actions.action.nunique() == 5 and set(players.ai) == {"outer", "full", "intentional"}
    people = players[players.kind == "human"]
    assert people.person.value_counts().head(2).sum() == 1108
    assert actions.groupby("player").size()[people.index].tolist() == people.human_moves.tolist()


@needs_public_data
def test_starcraft_keeps_the_first_order_of_each_tick():
    pytest.importorskip("s2protocol")
    (moves, labels, groups), (every, same_labels, _) = map(datasets.starcraft, [False, True])
    assert (len(moves), len(every)) == (36_725, 85_420) and labels.equals(same_labels)
    assert moves.equals(every.drop_duplicates(["player", "time"], ignore_index=True))
    assert groups.groupby(labels).agg(["size", "nunique"]).values.tolist() == [[14, 7], [34, 31]]
