"""What the rows' order shows, units and dates, and sessions."""

import itertools

import numpy as np
import pandas as pd
import pytest
import wire
from pandas.testing import assert_frame_equal

import playtrace as pt
from playtrace.read import load, read_actions, read_moves

NOW = 1_750_000_000


def log(times, **columns):
    rows = np.arange(len(times))
    return pd.DataFrame({"player": "ann", "time": times, "x": rows, "y": 0} | columns)


def angles(moves):
    counts = pt.angle_counts(moves).sum()
    return counts[counts > 0].to_dict()


def test_newest_first(case):
    assert read_actions(case("newest-first.csv")).action.tolist() == ["kill", "loot", "sell"] * 3


@pytest.mark.parametrize("by", ["time", "player"])
def test_newest_first_is_oldest_first_for_any_players(by):
    moves = log(np.arange(60) // 9, player=list("abc") * 20)
    moves.loc[[0, 1], "player"] = "once"
    moves = moves.sort_values(by, kind="stable")
    assert_frame_equal(read_moves(moves[::-1]), read_moves(moves))


def test_a_clock_that_restarts_and_its_remedies(case):
    path = case("clock-restarts.csv")
    with pytest.raises(ValueError, match="runs back 1 time.*row 12.*'segment'.*order='file'"):
        read_moves(path)
    moves = read_moves(path, columns={"segment": "round"})
    assert angles(moves) == {180: 16} and moves.time.tolist() == list(range(20))
    assert angles(read_moves(path, columns={"time": None})) == {90: 1, 180: 17}


@pytest.mark.parametrize(
    "times",
    [
        [0, 1, 2] * 2,
        [0, 1, 2, 3] * 30,
        [*range(NOW, NOW + 50), *np.arange(NOW + 47.5, NOW + 99)],
        [*range(86_390, 86_400), *range(10)],
        [*range(9, -1, -1)] * 2,
    ],
    ids=["two rounds", "many rounds", "set back", "wraps", "newest first"],
)
def test_any_clock_that_runs_back_is_refused_until_the_order_is_given(times):
    rows = log(times, y=np.arange(len(times)) % 2 * 9)
    for read, table in (read_moves, rows), (read_actions, rows.rename(columns={"x": "action"})):
        with pytest.raises(ValueError, match="clock runs back"):
            read(table)
    assert load("moves", rows, order="time").table.time.tolist() == sorted(times)
    moves = read_moves(rows, order="file")
    played = rows[::-1] if times[0] > times[1] else rows
    assert moves.x.tolist() == played.x.tolist() and moves.time.is_monotonic_increasing
    assert moves.segment.tolist() == (played.time.diff() < 0).cumsum().tolist()


@pytest.mark.parametrize("size", [4, 5, 20, 500])
def test_shuffled_rows_give_no_warning(size):
    moves = log(np.arange(size))
    for seed in range(6):
        assert read_moves(moves.sample(frac=1, random_state=seed)).x.tolist() == list(range(size))


@pytest.mark.parametrize(
    "rows", [[0, 1, 3, 2, 4, 5, 7, 6, 8], [0, 2, 3, 4, 5, 6, 1, 7, 8], [5, 6, 7, 8, 0, 1, 2, 3, 4]]
)
def test_late_rows_and_swapped_pages_give_no_warning(rows):
    assert read_moves(log(np.arange(9)).iloc[rows]).x.tolist() == list(range(9))


@pytest.mark.parametrize("how", ["as played", "newest first", "by time", "shuffled"])
def test_numbered_rounds_follow_each_other_in_any_order_of_rows(how):
    moves = log([0.5, 1, 2, 3, 4, 0, 1, 2, 3, 4], round=[9] * 5 + [10] * 5)
    moves = pd.concat([moves, moves.assign(player="bo")])
    rows = {"as played": moves, "newest first": moves[::-1], "by time": moves.sort_values("time")}
    moves = read_moves(rows.get(how, moves.sample(frac=1, random_state=0)), columns="segment=round")
    assert (
        moves.x.tolist() == [*range(10)] * 2 and moves.segment.tolist() == ([0] * 5 + [1] * 5) * 2
    )


def test_actions_listed_kind_by_kind_give_no_warning():
    actions = log(range(30), action=["kill", "loot", "sell"] * 10)
    assert_frame_equal(read_actions(actions.sort_values(["action", "time"])), read_actions(actions))


def test_named_rounds_keep_the_order_of_play():
    moves = log([0, 1, 2] * 2, segment=["warmup"] * 3 + ["final"] * 3)
    assert read_moves(moves).x.tolist() == list(range(6))


def test_a_segment_that_returns_on_a_running_clock_is_a_new_one():
    moves = read_moves(log(range(9), level=list("aaabbbaaa")), columns="segment=level")
    assert moves.segment.tolist() == [0, 0, 0, 1, 1, 1, 2, 2, 2]


def test_a_segment_that_returns_after_many_brief_ones():
    moves = read_moves(log(range(12), segment=[44, 44, *range(8), 44, 44]))
    assert moves.segment.tolist() == [0, 0, *range(1, 9), 9, 9]


@pytest.mark.parametrize("day", [45365.3, 2460384.3], ids=["spreadsheet", "Julian"])
def test_day_numbers_with_fractions_of_a_second_are_asked_about(day):
    actions = log(day + np.arange(5) * 1.37 / 86_400, action="walk")
    with pytest.raises(ValueError, match="unclear.*'d'"):
        read_actions(actions)
    assert read_actions(actions, time_unit="d").time.diff()[1] == pytest.approx(1.37, abs=1e-3)


def test_bursts_of_actions_give_no_warning():
    assert len(read_actions(log(NOW + np.arange(300) // 3 * 97, action="walk"))) == 300


def test_a_date_beside_the_seconds(case):
    moves = read_moves(case("date-and-seconds.csv"))
    assert moves.time[10] - moves.time[0] == 86_400 and angles(moves) == {90: 1, 180: 17}
    days = pd.to_datetime(["2026-03-12", "2026-03-11"])
    for times in [1, 86_399], pd.to_timedelta([1, 86_399], "s"), ["0:00:01", "23:59:59"]:
        assert read_moves(log(times, date=days)).time.diff()[1] == 2
    assert read_moves(log([NOW, NOW + 1], date="junk")).time.tolist() == [NOW, NOW + 1]


def test_times_longer_than_a_day_must_agree_with_the_date():
    days = ["2026-03-11", "2026-03-12"]
    assert read_actions(log([99_000, 99_001], date=days, action="a")).time.diff()[1] == 1
    actions = log([86_399_000, 1000], date=days, action="a")
    with pytest.raises(ValueError, match="row 2.*earlier date. Check `time_unit`"):
        read_actions(actions)
    assert read_actions(actions, time_unit="ms").time.diff()[1] == 2


def test_an_unclear_date_beside_the_seconds_and_its_two_remedies():
    moves = log([0, 1], date="02/01/1970")
    with pytest.raises(ValueError, match="'date': None.*date_format='%d/%m/%Y'"):
        read_moves(moves)
    assert read_moves(moves, date_format="%d/%m/%Y").time.tolist() == [86_400, 86_401]
    assert read_moves(moves, columns={"date": None}).time.tolist() == [0, 1]


def test_minutes(case):
    assert read_moves(case("minutes.csv")).time.diff()[1:].tolist() == pytest.approx([0.6] * 4)


@pytest.mark.parametrize(
    ("name", "seconds"),
    [
        ("time_min", 60),
        ("minutes", 60),
        ("Time [h]", 3600),
        ("t (days)", 86_400),
        ("time (ms since login)", 0.001),
    ],
)
def test_a_unit_in_the_header_is_used(name, seconds):
    actions = read_actions(pd.DataFrame({name: [0, 2], "action": "walk"}))
    assert actions.time.tolist() == pytest.approx([0, 2 * seconds])


@pytest.mark.parametrize(
    "name", ["time (ticks)", "time_ticks", "Time [frames]", "t (0.1 s)", "t (beats)"]
)
def test_a_unit_of_unknown_length_is_asked_about(case, save, name):
    path = save(case("ticks.csv").read_text().replace("time (ticks)", name))
    with pytest.raises(ValueError, match="unit of .* unclear.*time_unit"):
        read_moves(path)
    assert read_moves(path, time_unit=0.05).time.tolist() == [0, 0.5, 1, 1.5, 2]


@pytest.mark.parametrize(
    ("times", "gap"),
    [
        ([20250131, 20250201], 86_400),
        ([202501202359, 202501210000], 60),
        ([20250120100059.0, 20250120100100.0], 1),
        ([20250120100059750, 20250120100100250], 0.5),
    ],
)
def test_a_number_that_is_a_date(times, gap, follow):
    actions = follow(read_actions, log(times, action="walk"), "look like dates")
    assert actions.time.diff()[1] == pytest.approx(gap, abs=1e-6)


@pytest.mark.parametrize(
    "times",
    [["1.75E+09"] * 120, [f"2025-01-20 10:0{n // 40}" for n in range(120)]],
    ids=["spreadsheet", "minutes"],
)
def test_times_that_were_rounded_away_are_reported(times):
    with pytest.warns(UserWarning, match="rounded"):
        read_moves(log(times))


def test_afternoons(case):
    hours = read_actions(case("am-pm.csv")).time % 86_400 / 3600
    assert hours.tolist() == pytest.approx([15 + 1 / 6, 16 + 1 / 6, 17 + 1 / 6])


@pytest.mark.parametrize(
    "times",
    [
        ["1/20/2025 12:10:00 AM", "1/20/2025 12:10:00 PM", "1/21/2025 12:10:00 am"],
        ["1/20/2025 3:10\u202fAM", "1/20/2025 3:10\u202fPM", "1/21/2025 3:10\u202fAM"],
        ["31 May 2025 01:00", "31 May 2025 13:00", "1 Jun 2025 01:00"],
        ["12/01/2025 01:00", "12/01/2025 13:00", "13/01/2025 01:00"],
        ["01/12/2025 01:00", "01/12/2025 13:00", "01/13/2025 01:00"],
    ],
    ids=range(5),
)
def test_dates_are_read_whichever_row_is_first(times):
    for order in itertools.permutations(times):
        assert read_moves(log(order)).time.diff()[1:].tolist() == [43_200] * 2


def test_an_export_that_repeats_another(case):
    paths = [case("export-monday.csv"), case("export-tuesday.csv")]
    for source in paths, paths[::-1]:
        with pytest.warns(UserWarning, match="^dropped 10 row.s. that repeat[^\n]*$"):
            assert_frame_equal(read_moves(source), read_moves(paths[1]))


@pytest.mark.parametrize("start", [0, NOW])
def test_exports_that_overlap_in_part_keep_real_repeats(start):
    actions = log(start + np.arange(20) // 2, action="hit")
    with pytest.warns(UserWarning, match="dropped 6 row"):
        assert_frame_equal(read_actions([actions[:13], actions[7:]]), read_actions(actions))


@pytest.mark.parametrize("start", [0, NOW])
@pytest.mark.parametrize("pages", [(20, 0), (10, 0), (13, 7)], ids=["all", "first part", "middle"])
@pytest.mark.parametrize("step", [1, -1], ids=["oldest first", "newest first"])
def test_exports_that_were_joined_into_one_file(start, pages, step):
    rows = log(start + np.arange(20), action="hit")[::step]
    for read in read_moves, read_actions:
        with pytest.warns(UserWarning, match=f"dropped {pages[0] - pages[1]} row.s. that repeat"):
            twice = read(pd.concat([rows[: pages[0]], rows[pages[1] :]]))
        assert_frame_equal(twice, read(rows))


def test_rounds_that_begin_alike_are_no_repeats():
    rounds = [log([0, 1], action=["spawn", last]) for last in ("die", "win")]
    assert load("actions", rounds).table.action.tolist() == ["spawn", "die", "spawn", "win"]


@pytest.mark.parametrize("options", [{"max_gap_s": 600}, {"columns": {"segment": "session"}}])
def test_sessions_appear_only_when_asked_for(case, options):
    actions = read_actions(case("sessions.csv"), **options)
    assert actions.segment.tolist() == [0, 0, 1, 1] and actions.segment.dtype == np.int64
    assert_frame_equal(actions.drop(columns="segment"), read_actions(case("sessions.csv")))
    assert list(read_actions(actions)) == ["player", "time", "action"]


def test_a_height_taken_for_y(case, follow):
    assert angles(follow(read_moves, case("y-is-height.csv"), "may be the height")) == {90: 18}
    assert angles(read_moves(case("y-is-height.csv"), columns={"z": None})) == {0: 9}


@pytest.mark.parametrize("prefix", ["", "pos_"])
@pytest.mark.parametrize("style", [{}, {"sep": ";", "decimal": ","}])
def test_uneven_ground(save, prefix, style):
    east, north = np.random.default_rng(0).normal(size=(2, 200)).cumsum(axis=1)
    height = 64 + np.sin(east) + np.cos(north / 2)

    def saved(y, z):
        table = pd.DataFrame({"x": east, "y": y, "z": z}).add_prefix(prefix)
        return save(table.to_csv(index_label="t", **style))

    with pytest.raises(ValueError, match=f"'y': '{prefix}z'"):
        read_moves(saved(height, north))
    for z in height, 0, "upstairs", None:
        assert read_moves(saved(north, z)).y.tolist() == pytest.approx(north)


def test_float_noise_is_no_step(case):
    assert angles(read_moves(case("float-noise.csv"))) == {180: 3}


def test_an_option_need_serve_only_one_of_the_files(case, save):
    capture = save(wire.pcap(wire.stream(wire.session())))
    assert len(read_moves([capture, case("ticks.csv")], time_unit=0.05, client="20180620")) == 10
