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


@pytest.fixture
def simulated(case):
    return lambda name: case(f"simulated/{name}.csv")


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


@pytest.mark.parametrize(("late_s", "share"), [(3, 0.03), (10, 0.03), (3, 0.2), (10, 0.2)])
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


def test_a_column_called_nick_is_the_player(simulated):
    assert read_moves(simulated("nick-column")).player.value_counts().tolist() == [24, 24]


@pytest.mark.parametrize("name", ["id", "Steam ID", "pelaaja"])
@pytest.mark.parametrize("by", ["time", "nick"])
def test_any_column_that_tells_paths_apart(simulated, follow, save, name, by):
    table = pd.read_csv(simulated("nick-column")).sort_values(by, kind="stable")
    own = table.rename(columns={"nick": name}).assign(button=["left", "right"] * 24)
    for source in own, save(own.to_csv(index=False), "a"), save(own.to_parquet(), "b"):
        assert_frame_equal(follow(read_moves, source, "tell players apart"), read_moves(table))
    assert read_moves(own, columns={"player": None}, order="time").player.nunique() == 1


def test_a_column_that_tells_actions_apart(follow):
    log = pd.DataFrame({"login": ["a", "a", "b", "b"], "time": range(4), "action": "hit"})
    assert follow(read_actions, log, "'login' seems").player.tolist() == list("aabb")


@pytest.fixture(scope="module")
def game():
    return pt.simulate_game(worlds=1)[["player", "time", "action"]]


def test_any_column_that_tells_sequences_apart(game, follow):
    own = game.rename(columns={"player": "pelaaja"}).sort_values("time", kind="stable")
    assert_frame_equal(follow(read_actions, own, "'pelaaja' seems"), read_actions(game))


def test_one_players_actions_with_spare_columns(game):
    for _, log in list(game.groupby("player"))[::10]:
        log, rows = log.drop(columns="player"), np.arange(len(log))
        spare = log.assign(target=log.action.str[0], last=log.action.shift(), zone=rows // 20)
        spare["hit"] = np.random.default_rng(0).random(len(log)) < 0.5
        assert_frame_equal(load("actions", spare).table, read_actions(log))


@pytest.mark.parametrize("name", ["event", "Action", "type"])
def test_other_events_among_the_moves(people, follow, save, name):
    mixed = people.assign(**{name: np.resize(["MoveTo", "MoveTo", "death"], len(people))})
    for source in mixed, save(mixed.to_csv(index=False), "a"), save(mixed.to_parquet(), "b"):
        assert_frame_equal(follow(read_moves, source, "'death'"), read_moves(people))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("events", [["move"], ["walk", "run", None], ["orc", "elf"], [1, 2]])
def test_a_column_of_events_that_mixes_nothing_in(people, save, events):
    log = people.assign(event=np.resize(events, len(people)), event_type="input")
    assert_frame_equal(read_moves(save(log.to_csv(index=False))), read_moves(people))


def test_a_row_without_coordinates_is_no_other_event(people):
    log = pd.concat([people.assign(event="move"), people[:3].assign(event="chat", x=None, y=None)])
    assert_frame_equal(load("moves", log).table, read_moves(people))


def test_one_player_with_spare_columns(people):
    for _, moves in people.groupby("player"):
        moves, rows = moves.drop(columns="player"), np.arange(len(moves))
        plain = moves.assign(id=rows, server="eu")
        assert_frame_equal(read_moves(plain), read_moves(moves))
        spare = plain.assign(hp=rows % 7, item_id=rows // 9, area=moves.x // 8, button=rows % 2)
        assert_frame_equal(load("moves", spare).table, read_moves(moves))


@pytest.mark.parametrize(
    "column", [{"created_at": [2, 1]}, {"klo": ["2026-03-14 12:00", "2026-03-14 11:00"]}]
)
def test_the_times_of_actions_under_another_name(follow, column):
    log = pd.DataFrame({"player": "a", "action": ["sell", "loot"]} | column)
    assert follow(read_actions, log, "hold the times").action.tolist() == ["loot", "sell"]
    assert read_actions(log, columns={"time": None}).action.tolist() == ["sell", "loot"]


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


def test_a_file_in_doubt_is_not_skipped(simulated, save, tmp_path):
    save("time,x,y\n0,1,2\n", "ann.csv")
    save(simulated("height-in-y").read_text(), "bo.csv")
    with pytest.raises(ValueError, match="bo.csv.*height"):
        read_moves(tmp_path)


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
    for _, moves in people.groupby("player"):
        walked = np.hypot(moves.x.diff(), moves.y.diff()).fillna(0).cumsum()
        at = {axis: np.interp(6 * time, walked, moves[axis]).round(digits) for axis in "xy"}
        with pytest.raises(ValueError, match="positions"):
            read_moves(pd.DataFrame({"time": time, **at}))


@pytest.mark.slow
@pytest.mark.parametrize("clock", [0.001, 0.1, 1])
def test_no_bot_and_no_held_button_is_taken_for_positions(clock):
    holders = pt.simulate_humans(30, holders=1, seed=1, repeat_s=(0.1, 0.1))
    bots = datasets.recorded_bots("openkore-2008", "tuned-2026")
    for _, moves in pd.concat([bots, holders]).groupby("player"):
        for part in moves, moves[:80]:
            part = part.assign(time=part.time // clock * clock)
            assert len(load("moves", part, time_unit="s").table) == len(part)
