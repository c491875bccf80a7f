import io
import subprocess
import sys

import joblib
import pandas as pd
import pytest
import wire
from pandas.testing import assert_frame_equal

import playtrace as pt
from playtrace.read import finding, load, read_moves
from playtrace.support import workspace


def table(times, player="ann"):
    rows = [f"{player},{time},{n * n},{n % 3}\n" for n, time in enumerate(times)]
    return "player,time,x,y\n" + "".join(rows)


def test_a_folder_may_mix_formats(save, tmp_path):
    save(table([1, 2]), "table.csv")
    save(wire.pcap(wire.stream(wire.session())), "capture.pcap")
    save(wire.replay([wire.accepted(1, 2)]), "Bo.rrf")
    save(b"\0", ".DS_Store")
    reading = load("moves", tmp_path)
    assert reading.table.player.tolist() == ["150001"] * 5 + ["Bo", "ann", "ann"]
    assert reading.files[["format", "rows"]].T.to_dict("list") == {
        "Bo.rrf": ["replay", 1],
        "capture.pcap": ["capture", 5],
        "table.csv": ["table", 2],
    }
    assert reading.notes == []


def test_a_bad_file_in_a_folder_is_named_and_a_named_one_is_an_error(save, tmp_path):
    good, bad = save(table([1, 2]), "good.csv"), save("", "bad.csv")
    save(table([3]), "inner/more.csv")
    with pytest.warns(UserWarning, match="bad.csv: the file is empty.*\n.*inner: a folder"):
        assert len(read_moves(tmp_path)) == 2
    assert load("moves", tmp_path).files.format.tolist() == ["table", "skipped", "skipped"]
    for source in [good, bad], [bad, tmp_path], tmp_path / "b*.csv":
        with pytest.raises(ValueError, match="bad.csv: the file is empty"):
            read_moves(source)


def test_a_file_reached_twice_is_read_once(save, tmp_path):
    assert len(read_moves([save(table([1, 2])), tmp_path, tmp_path / "l*"])) == 2


def test_a_pattern_below_a_folder_with_brackets(save, tmp_path):
    save(table([1, 2]), "logs [old]/a.csv")
    assert len(read_moves(tmp_path / "logs [old]" / "*.csv")) == 2


def test_one_id_is_one_player_and_its_counts_add_up(save):
    late, early = save(table(range(10, 16)), "1.csv"), save(table(range(7)), "2.csv")
    moves = read_moves([late, early])
    assert moves.segment.tolist() == [0] * 7 + [1] * 6
    assert moves.time.tolist() == [*range(7), *range(10, 16)]
    apart = pt.angle_counts(read_moves(late)) + pt.angle_counts(read_moves(early))
    assert_frame_equal(pt.angle_counts(moves), apart)


def test_files_that_overlap_in_time_never_interleave(save):
    paths = [save(table([0, 1, 2]), f"{n}.csv") for n in range(3)]
    with pytest.warns(UserWarning, match="1 player.*several files at the same time.*by_file"):
        moves = read_moves(paths)
    assert moves.segment.tolist() == [0, 0, 0, 1, 1, 1, 2, 2, 2]
    assert moves.time.tolist() == list(range(9))
    assert read_moves(paths, by_file=True).player.unique().tolist() == ["0/ann", "1/ann", "2/ann"]


def test_nameless_players_of_like_named_files_stay_apart(save):
    names = ["mon/Ann.csv", "tue/Ann.csv", "tue/Bo.csv", "tue/Bo.tsv"]
    moves = read_moves([save("time,x,y\n0,1,2\n", name) for name in names])
    assert moves.player.tolist() == ["mon/Ann", "tue/Ann", "tue/Bo.csv", "tue/Bo.tsv"]


@pytest.mark.parametrize("named", [False, True])
def test_a_copy_of_a_file_is_no_second_player(simulated, save, tmp_path, named):
    log = pd.read_csv(simulated("match-1"))[:8].drop(columns=[] if named else "player")
    for name, rows in {"a.csv": log, "a (1).csv": log, "b.csv": log.assign(x=log.x + 1)}.items():
        save(rows.to_csv(index=False), name)
    moves, files, notes = load("moves", tmp_path, by_file=named)
    assert moves.player.unique().tolist() == (["a/1", "b/1"] if named else ["a", "b"])
    assert files.format["a (1).csv"] == "skipped" and "a copy of a.csv" in notes[0]


def test_only_the_folders_below_what_was_named_say_who_played(save, tmp_path):
    (tmp_path / "name=trial1").mkdir()
    for folder in "name=trial1/logs", "name=trial1":
        paths = [save(f"time,x,y\n0,{x},2\n", f"{folder}/{x}.csv") for x in (1, 2)]
        for source in paths, tmp_path / folder, tmp_path / folder / "*.csv":
            assert load("moves", source).table.player.tolist() == ["1", "2"]
    assert set(read_moves(tmp_path / "name=*" / "1.csv").player) == {"trial1"}


def test_a_table_of_another_kind_is_skipped_unless_there_is_no_other(save, tmp_path, follow):
    save("player,verb\nann,hit\n", "other.csv")
    with pytest.warns(UserWarning, match="no time column"):
        assert follow(pt.read_actions, tmp_path, "no column 'action'").action.tolist() == ["hit"]
    save("player,time,action\nann,1,sit\n", "log.csv")
    assert load("actions", tmp_path).files.format.tolist() == ["table", "skipped"]


def test_reading_in_parallel_changes_nothing(monkeypatch):
    pattern = workspace.recordings() / "formats" / "*.gz"
    serial = read_moves(pattern, by_file=True)
    monkeypatch.setattr(finding, "_WORTH_PROCESSES_BYTES", 0)
    with joblib.parallel_config(n_jobs=2):
        assert_frame_equal(read_moves(pattern, by_file=True), serial)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": {"who": "player"}}, "who is not one of ours"),
        ({"columns": {"player": "who"}}, "no column 'who'"),
        ({"columns": "who"}, "like 'player=who"),
        ({"time_unit": "days"}, "time_unit must be"),
        ({"max_jump": -1}, "max_jump must be above 0"),
        ({"order": "rows"}, "order must be 'file' or 'time'"),
        ({"client": "2007"}, "Unknown client version 2007: give one of 20070521"),
        ({"keys": "1,2"}, "three numbers"),
    ],
)
def test_a_bad_option_is_explained(options, message):
    with pytest.raises(ValueError, match=message):
        read_moves(pd.DataFrame({"time": [0], "x": 1, "y": 1}), **options)


def test_a_capture_loads_no_reader_of_tables_and_no_downloader():
    code = """
import sys
from playtrace import datasets, read_moves
read_moves(datasets.capture_path("openkore-2008/bot01"))
print(*sys.modules)
"""
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "playtrace.read.captures" in loaded
    assert not {"playtrace.read.tables", "pooch"} & set(loaded)


def test_nothing_to_read(tmp_path):
    for source, message in (tmp_path, "is empty"), (tmp_path / "x", "no such"), ([], "Nothing"):
        with pytest.raises(ValueError, match=message):
            read_moves(source)
    with pytest.raises(ValueError, match="Cannot read a StringIO: give a path"):
        read_moves(io.StringIO(table([1])))
