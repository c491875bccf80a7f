"""Two columns for one role, columns of events, and players or times under unknown names."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from playtrace import read_labels
from playtrace.read import load, read_actions, read_moves
from playtrace.support import workspace

NOW = 1_780_000_000


@pytest.fixture
def log(simulated):
    """Four players' moves, under plain names."""
    table = pd.read_csv(simulated("two-player-columns"))
    return table.drop(columns="character").rename(columns={"user_id": "player"})


@pytest.fixture
def forms(save):
    """A table as a data frame, and saved in three formats."""
    return lambda table: [
        table,
        save(table.to_csv(index=False), "log.csv"),
        save(table.to_parquet(), "log.parquet"),
        save(table.to_json(orient="records", lines=True), "log.jsonl"),
    ]


def cycle(log, *cells):
    return np.resize(np.array(cells, object), len(log))


def test_an_id_beside_a_class(simulated, asked, forms):
    for source in forms(pd.read_csv(simulated("two-player-columns"))):
        options = asked(read_moves, source, "'character', 'user_id' could each be the player")
        assert [read_moves(source, **each).player.nunique() for each in options] == [2, 4]


@pytest.mark.parametrize("name", ["steam_id", "id", "login"])
def test_an_id_beside_the_name_of_an_event(log, asked, name):
    own = log.rename(columns={"player": name}).assign(name=cycle(log, "walk", "run"))
    assert {"columns": {"player": name}} in asked(read_moves, own, f"{name}.*'name'|'name'.*{name}")
    assert_frame_equal(read_moves(own, columns={"player": name}), read_moves(log))


def test_an_id_and_its_name_are_read(log, forms):
    own = log.rename(columns={"player": "char_id"})
    own = own.assign(name="Sir " + log.player, id=range(len(log)), steam_id=log.player.str[1:])
    own.loc[3, "name"] = None
    for source in forms(own):
        assert_frame_equal(read_moves(source), read_moves(log))


def test_a_name_that_some_players_lack(log, asked):
    own = log.rename(columns={"player": "user_id"})
    own["character"] = log.player.where(log.player != "u17")
    _, by_id = asked(read_moves, own, "'character', 'user_id' could each be the player")
    assert_frame_equal(read_moves(own, **by_id), read_moves(log))


def test_a_name_that_most_rows_lack(log, asked):
    own = log.drop(columns="player").assign(nick=cycle(log, "Al", None, None, None), hp=9)[:8]
    options = asked(read_moves, own, "most rows have no 'nick'")
    assert [len(load("moves", own, **each).table) for each in options] == [2, 8]


def test_a_constant_name_is_no_rival_of_an_id(log):
    own = log.rename(columns={"player": "user_id"}).assign(name="eu-1")
    assert_frame_equal(read_moves(own), read_moves(log))


def test_counting_every_event_of_one_player_raises_no_second_question(log, asked):
    one = log.query("player == 'u23'").drop(columns="player")
    mixed = one.assign(action_type=cycle(one, "left_click", "right_click"))
    every_row = asked(read_moves, mixed, "several kinds")[-1]
    assert_frame_equal(read_moves(mixed, **every_row), read_moves(one))


def test_a_row_id_is_no_rival_of_a_name(log):
    own = log.rename(columns={"player": "name"}).assign(id=range(len(log)))
    assert_frame_equal(read_moves(own), read_moves(log))


def test_a_roles_own_name_needs_no_question(log):
    rivals = {"character": cycle(log, "Mage", "Knight"), "timestamp": log.x}
    assert_frame_equal(read_moves(log.assign(**rivals)), read_moves(log))
    actions = log.assign(action=cycle(log, "hit", "sit"))
    assert_frame_equal(read_actions(actions.assign(event=log.x)), read_actions(actions))
    labels = pd.DataFrame({"player": list("abc"), "label": list("xxy"), "class": list("pqq")})
    assert read_labels(labels).label.tolist() == list("xxy")


def test_a_position_beside_a_target(simulated, asked, forms):
    table = pd.read_csv(simulated("position-and-target"))
    for source in forms(table):
        position, target = asked(read_moves, source, "'x', 'target_x' could each be the x")
        assert read_moves(source, **position).y.equals(table.y)
        assert read_moves(source, **target).y.equals(table.target_y)
    for source in forms(table.assign(target_x=table.x * 1.0, target_y=table.y)):
        assert read_moves(source).y.equals(table.y)


def test_two_columns_of_one_name_are_chosen_by_position(save, asked):
    path = save("time,x,x,y\n0,1,2,3\n")
    options = asked(read_moves, path, "could each be the x")
    assert [read_moves(path, **each).x[0] for each in options] == [1, 2]


def test_an_option_keeps_the_columns_that_were_given(simulated, asked):
    table = pd.read_csv(simulated("position-and-target")).rename(columns={"time": "klo"})
    for option in asked(read_moves, table, "the x", columns="time=klo"):
        assert len(read_moves(table, **option)) == len(table)


def test_two_clocks(log, asked, forms):
    own = log.rename(columns={"time": "timestamp"})
    dates = pd.to_datetime(log.time, unit="s")
    agreeing = {
        "datetime": dates.dt.strftime("%Y-%m-%d %H:%M:%S"),
        "date": dates.dt.strftime("%Y-%m-%d"),
        "t": log.time - log.groupby("player").time.transform("min"),
        "event_time": (log.time * 1000).round(),
    }
    for source in forms(own.assign(**agreeing)):
        assert_frame_equal(read_moves(source), read_moves(log))
    exported = log.rename(columns={"time": "event_time"}).assign(timestamp=NOW)
    options = asked(read_moves, exported, "'timestamp', 'event_time' could each be the time")
    assert_frame_equal(read_moves(exported, **options[1]), read_moves(log))


def test_two_columns_of_actions(log, asked):
    own = log.assign(action_name=cycle(log, "hit", "sit"), action_type=cycle(log, 7, 8))
    assert set(read_actions(own).action) == {"hit", "sit"}
    own["action_type"] = cycle(log, 7, 8, 9)
    options = asked(read_actions, own, "could each be the action")
    assert [read_actions(own, **each).action.nunique() for each in options] == [2, 3]


def test_a_class_beside_a_flag(simulated, asked):
    path = simulated("class-and-flag")
    classes, flags = asked(read_labels, path, "'class', 'is_bot' could each be the label")
    assert read_labels(path, **classes).label.tolist() == ["Mage", "Mage", "Knight", "Knight"]
    assert read_labels(path, **flags).label.tolist() == ["bot", "human"] * 2
    alike = pd.read_csv(path).assign(**{"class": ["script", "person"] * 2})
    assert read_labels(alike).label.tolist() == ["script", "person"] * 2


def test_labels_under_an_unknown_name(follow):
    table = pd.DataFrame({"player": ["a", "b"], "verdict": ["x", "y"]})
    assert follow(read_labels, table, "no column 'label'").label.tolist() == ["x", "y"]


def test_clicks_and_mousemoves(simulated, asked, forms):
    table = pd.read_csv(simulated("clicks-and-mousemoves"))
    for source in forms(table):
        options = asked(read_moves, source, r"'click' \(12\), 'mousemove' \(12\)")
        assert {"events": ["click"]} in options
        assert len(read_moves(source, **options[-1])) == 24
        assert read_moves(source, events=["click"]).x.tolist() == table.x[::2].tolist()
    assert len(read_moves(table, events="Click")) == 12


@pytest.mark.parametrize(
    ("name", "kinds"),
    [
        ("event", ("move_start", "move_end")),
        ("Action", ("move", "grunt_killed")),
        ("type", ("goto", "death")),
        ("name", ("click", "move")),
        ("packet_type", (1, 2)),
        ("event", (None, "death")),
        ("event", (b"walk", b"\xff\xfe")),
    ],
    ids=str,
)
def test_other_events_among_the_moves(log, asked, name, kinds):
    mixed = log.assign(event_type="input", **{name: cycle(log, *kinds)})
    options = asked(read_moves, mixed, f"'{name}' holds several kinds")
    assert sorted(len(read_moves(mixed, **each)) for each in options) == [16, 16, 32]


@pytest.mark.parametrize("kinds", [["click"], ["walk", "Run", "run", None], ["MoveTo", "go to"]])
def test_events_that_are_all_moves(log, save, kinds):
    path = save(log.assign(event=cycle(log, *kinds)).to_csv(index=False))
    assert_frame_equal(read_moves(path), read_moves(log))


def test_a_type_that_never_changes_within_a_player(log):
    types = np.where(log.player < "u30", "Rune Knight", "Mage")
    assert_frame_equal(read_moves(log.assign(type=types)), read_moves(log))


def test_a_row_without_coordinates_is_no_other_event(log):
    mixed = pd.concat([log.assign(event="move"), log[:3].assign(event="chat", x=None, y=None)])
    assert_frame_equal(load("moves", mixed).table, read_moves(log))
    assert_frame_equal(read_moves(mixed, events=["move"]), read_moves(log))


def test_events_in_two_columns_are_picked_one_after_the_other(log, asked):
    mixed = log.assign(event_type=cycle(log, "ui", "game"), action=cycle(log, "a", "b", "c"))
    options = asked(read_moves, mixed, "'action' holds", events=["game"])
    assert {"events": ["game", "b"]} in options
    assert_frame_equal(read_moves(mixed, events=["game", "b"]), read_moves(log[1::6]))


def test_events_that_pick_nothing(log):
    mixed = log.assign(event=cycle(log, "click", "death"))
    with pytest.raises(ValueError, match=r"no event is among \['clik'\].*'click' \(16\)"):
        read_moves(mixed, events=["clik"])
    with pytest.warns(UserWarning, match=r"no event is among \['tap'\]"):
        read_moves(mixed, events=["click", "tap"])
    unknown = mixed.rename(columns={"event": "what"})
    with pytest.raises(ValueError, match="no column of events"):
        read_moves(unknown, events=["click"])
    assert len(read_moves(unknown, events=["click"], columns={"event": "what"})) == 16


@pytest.mark.parametrize("name", ["nick", "Steam ID"])
def test_other_names_for_the_player(log, name):
    assert_frame_equal(read_moves(log.rename(columns={"player": name})), read_moves(log))


@pytest.mark.parametrize("name", ["id", "pelaaja"])
def test_players_under_an_unknown_name_even_if_they_never_play_at_once(log, follow, forms, name):
    log = log.assign(time=log.time + 100 * log.player.str[1:].astype(int), action="move")
    for source in forms(log.rename(columns={"player": name}))[:2]:
        for read in read_moves, read_actions:
            assert_frame_equal(follow(read, source, "tell players apart"), read(log))


def test_one_player_with_spare_columns(log, asked):
    one = log.query("player == 'u23'").drop(columns="player")
    rows = np.arange(len(one))
    spare = one.assign(id=rows, server="eu", hp=rows % 3, item_id=rows // 3, button=rows % 2)
    assert_frame_equal(read_moves(spare), read_moves(one))
    moody = spare.assign(mood=rows % 2)
    options = asked(read_moves, moody, "'mood' may tell players apart")
    assert_frame_equal(read_moves(moody, **options[-1]), read_moves(one))


@pytest.mark.parametrize(
    "column",
    [
        {"created_at": [2, 1]},
        {"Start Time [s]": [2, 1]},
        {"offset_ms": [2, 1]},
        {"klo": ["2026-03-14 12:00", "2026-03-14 11:00"]},
    ],
    ids=str,
)
def test_the_times_of_actions_under_another_name(follow, column):
    log = pd.DataFrame({"player": "a", "action": ["sell", "loot"]} | column)
    assert follow(read_actions, log, "hold the times").action.tolist() == ["loot", "sell"]
    assert read_actions(log, columns={"time": None}).action.tolist() == ["sell", "loot"]


def test_the_recordings_server_logs_raise_no_question():
    folder = workspace.recordings() / "tuned-2026" / "server-log"
    assert read_moves(folder / "bot06.moves.csv.gz").player.nunique() == 1
    assert "attack" in set(read_actions(folder / "bot06.events.csv.gz").action)
