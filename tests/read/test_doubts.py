"""Tables that would be misread: each gives the right moves, or a refusal whose remedy works."""

import json

import numpy as np
import pandas as pd
import pytest
import wire
from pandas.testing import assert_frame_equal

import playtrace as pt
from playtrace import datasets
from playtrace.read import load, read_actions, read_moves

NOW = 1_780_000_000


@pytest.fixture(scope="module")
def people():
    return pt.simulate_humans(6, seconds=120).drop(columns="segment")


def test_a_second_round_that_starts_at_zero(simulated, follow):
    path = simulated("clock-restarts")
    moves = follow(read_moves, path, "clock runs back 1 time.*row 14")
    assert moves[["x", "y"]].equals(pd.read_csv(path)[["x", "y"]])
    assert moves.segment.tolist() == [0] * 12 + [1] * 12


def test_a_log_that_was_exported_twice(simulated):
    moves, files, notes = load("moves", simulated("exported-twice"))
    once = pd.read_csv(simulated("exported-twice"))[:48]
    assert_frame_equal(moves, read_moves(once))
    assert_frame_equal(moves, load("moves", [once, once]).table)
    assert files.dropped.sum() == 48 and "dropped 48" in notes[0]


def test_a_log_that_was_exported_twice_and_then_sorted(simulated):
    twice = pd.read_csv(simulated("exported-twice"))
    with pytest.warns(UserWarning, match="dropped 48 row.*twice"):
        assert_frame_equal(read_moves(twice.sort_values("time")), read_moves(twice[:48]))


@pytest.mark.parametrize(("late_s", "share"), [(3, 0.03), (10, 0.2)])
def test_a_server_that_writes_some_rows_late(late_s, share):
    moves = pt.simulate_humans(10).drop(columns="segment")
    delay, chance = np.random.default_rng(0).random((2, len(moves)))
    written = moves.iloc[np.argsort(moves.time + late_s * delay * (chance < share))]
    assert_frame_equal(read_moves(written), read_moves(moves))
    again = moves[moves.player == moves.player[0]]
    with pytest.raises(ValueError, match="clock runs back"):
        read_moves(pd.concat([written, again.assign(time=again.time + 0.1)]))


def test_rounds_that_share_some_rows_are_no_repeats():
    rounds = pd.DataFrame({"time": [*range(6)] * 2, "action": list("abcabcabdabc")})
    with pytest.raises(ValueError, match="clock runs back"):
        read_actions(rounds)
    assert read_actions(rounds, order="file").action.equals(rounds.action)


def test_the_height_in_y(simulated, follow, save):
    table = pd.read_csv(simulated("height-in-y"))
    assert follow(read_moves, simulated("height-in-y"), "height").y.equals(table.z)
    rows = [{"player": p, "time": t, "at": at} for p, t, *at in table.values.tolist()]
    with pytest.raises(ValueError, match="'at.2' changes more than 'at.1'"):
        read_moves(save(json.dumps(rows)), columns="x=at.0,y=at.1")


def test_local_time_across_the_autumn_change(simulated, follow):
    path = simulated("clock-set-back")
    moves = follow(read_moves, path, "clock runs back 1 time.*row 17")
    assert moves[["x", "y"]].equals(pd.read_csv(path)[["x", "y"]]) and np.ptp(moves.time) < 48


def test_hourly_logs_that_were_joined_in_the_wrong_order():
    log = pd.DataFrame({"time": NOW // 3600 * 3600 + np.arange(0, 7200, 10), "action": "hit"})
    assert_frame_equal(read_actions(pd.concat([log[360:], log[:360]])), read_actions(log))


def test_a_servers_uptime_is_not_taken_for_a_spreadsheets_days(simulated, asked):
    path = simulated("uptime-seconds")
    assert {"time_unit": "s"} in asked(read_moves, path, "seconds, or a spreadsheet's days")
    assert np.ptp(read_moves(path, time_unit="s").time) == pytest.approx(48.43, abs=0.01)


def test_minutes_and_seconds(simulated):
    assert read_moves(simulated("minutes-and-seconds")).time[[0, 23]].tolist() == [51.5, 100]


@pytest.mark.parametrize(
    ("times", "seconds"),
    [
        (["59:59.5", "1:00:00.5"], [3599.5, 3600.5]),
        (["99:59", "100:01"], [5999, 6001]),
        (["0:59", "1:00,5"], [59, 60.5]),
    ],
)
def test_a_stopwatch(times, seconds):
    assert read_actions(pd.DataFrame({"time": times, "action": "hit"})).time.tolist() == seconds


def test_minutes_and_seconds_or_hours_and_minutes(asked):
    log = pd.DataFrame({"time": ["12:30", "12:31"], "action": "hit"})
    options = asked(read_actions, log, "two readings")
    assert [np.ptp(read_actions(log, **option).time) for option in options] == [1, 60]
    with pytest.raises(ValueError, match="'12:30' is not a time like the others"):
        read_actions(log.assign(time=["12:29:58", "12:30"]))


def test_seats_in_several_matches(simulated, asked):
    paths = [simulated("match-1"), simulated("match-2")]
    for given in {}, {"columns": {"time": None}}:
        options = asked(read_moves, paths, "by_file=True", **given)
        assert [read_moves(paths, **given, **each).player.nunique() for each in options] == [4, 2]


def test_one_id_in_two_places_at_once(simulated):
    paths = [simulated("server-1"), simulated("server-2")]
    with pytest.raises(ValueError, match="several files at the same time .150001.*by_file=True"):
        read_moves(paths)
    assert read_moves(paths, by_file=True).player.value_counts().tolist() == [24, 24]


def test_files_that_each_hold_one_kind_of_action():
    log = pd.DataFrame({"player": "a", "time": NOW + np.arange(8), "action": ["hit", "chat"] * 4})
    with pytest.raises(ValueError, match="order='time'"):
        read_actions([log[::2], log[1::2]])
    assert_frame_equal(read_actions([log[::2], log[1::2]], order="time"), read_actions(log))


def test_a_file_in_doubt_is_not_skipped(simulated, save, tmp_path, asked):
    save("time,x,y\n0,1,2\n", "ann.csv")
    save(simulated("height-in-y").read_text(), "bo.csv")
    asked(read_moves, tmp_path, "bo.csv.*height")
    save("time,x,y\n0,1,2\n500,2,3\n", "bo.csv")
    asked(read_moves, tmp_path, "bo.csv.*unit")


def test_one_id_on_two_servers_in_one_capture(save):
    first = wire.stream(wire.session())
    second = wire.stream([wire.connect(), *wire.session()[1:]], ports=(50001, 5122))
    second[1] = second[1][:-5] + b"\1\2\3\4\5"  # another tick, so it is no copy of the first
    both = [packet for pair in zip(first, second, strict=True) for packet in pair]
    with pytest.raises(ValueError, match="150001 is connected twice at once"):
        read_moves(save(wire.pcap(both)))


@pytest.mark.parametrize(
    "last", ["2026-03-1", "2026-03-14", "2026-03-14 12:00:0", "2026", "now", "today", "1970-01-01"]
)
def test_a_date_that_is_cut_off_or_a_word(simulated, save, last):
    text = simulated("cut-off-date").read_text().replace("2026-03-1\n", last + "\n")
    with pytest.raises(ValueError, match=f"row 7: time '{last}'.*remove the row"):
        read_moves(save(text))


@pytest.mark.parametrize("stray", [0, -1, 17800, NOW * 1000])
def test_a_stray_among_unix_times(stray):
    times = [NOW, NOW + 1, stray, NOW + 3, NOW + 4]
    with pytest.raises(ValueError, match="row 3: .*decades from the other times"):
        read_moves(pd.DataFrame({"time": times, "x": 1, "y": 1}))


def test_dates_that_are_short_and_whole():
    times = ["2026-03-14 00:00:05", "2026-03-14 00:00:06", "2026-03-14", "2026-03-14 00:00:01"]
    moves = read_moves(pd.DataFrame({"player": list("aabb"), "time": times, "x": 1, "y": 1}))
    assert (moves.time % 86_400).tolist() == [5, 6, 0, 1]


def test_sampled_positions(simulated):
    with pytest.raises(ValueError, match="positions, sampled every 0.1 s.*positions=True"):
        read_moves(simulated("sampled-positions"))
    assert len(read_moves(simulated("sampled-positions"), positions=True)) == 120


@pytest.mark.parametrize(("tick", "digits"), [(1 / 30, 3), (0.1, 3), (0.1, 0), (0.25, 1)])
def test_positions_on_any_timer(people, tick, digits):
    time = np.arange(0, 120, tick)
    time += np.random.default_rng(0).uniform(0, tick / 10, len(time))
    for _, moves in list(people.groupby("player"))[:3]:
        walked = np.hypot(moves.x.diff(), moves.y.diff()).fillna(0).cumsum()
        at = {axis: np.interp(6 * time, walked, moves[axis]).round(digits) for axis in "xy"}
        with pytest.raises(ValueError, match="positions"):
            read_moves(pd.DataFrame({"time": time, **at}))


@pytest.mark.slow
def test_no_bot_and_no_held_button_is_taken_for_positions():
    holders = pt.simulate_humans(10, holders=1, seed=1, repeat_s=(0.1, 0.1))
    bots = datasets.recorded_bots("openkore-2008", "tuned-2026")
    for _, moves in pd.concat([bots, holders]).groupby("player"):
        for part, clock in (moves, 0.1), (moves[:80], 0.001):
            part = part.assign(time=part.time // clock * clock)
            assert len(load("moves", part, time_unit="s").table) == len(part)
