"""Files as other programs export them: workbooks, analytics logs and partitioned tables."""

import json

import pandas as pd
import pytest

import playtrace as pt


@pytest.mark.parametrize("name", ["wrapped-header", "long-durations", "hidden-sheet"])
def test_a_workbook_gives_the_moves_that_its_owner_sees(case, name):
    moves = pt.read_moves(case(f"{name}.xlsx"))
    assert moves.player.tolist() == ["ann"] * 5
    assert name != "long-durations" or moves.time.diff().tolist()[1:] == [1] * 4


@pytest.mark.parametrize(
    ("name", "cause"),
    [("stray-cell.xlsx", "a stray cell stretches a sheet"), ("placeholder-date.csv", "row 7")],
)
def test_the_cause_is_named(case, name, cause):
    with pytest.raises(ValueError, match=cause):
        pt.read_moves(case(name))


def test_json_keyed_by_player_and_time_is_refused_before_it_is_spread_out(save):
    keyed = {f"p{n}": {f"{n}.{t}": [1, 2] for t in range(20)} for n in range(2000)}
    with pytest.raises(ValueError, match="keyed by names or times"):
        pt.read_moves(save(json.dumps(keyed)))


def test_an_analytics_export_names_the_column_to_give(case):
    with pytest.raises(ValueError, match="'user_id', 'user_pseudo_id' could each be the player"):
        pt.read_actions(case("analytics.jsonl"))
    with pytest.warns(UserWarning, match="Unix time"):
        actions = pt.read_actions(case("analytics.jsonl"), columns={"player": "user_pseudo_id"})
    sequences = pt.action_sequences(actions)
    assert len(sequences) == 3 and sequences.map(tuple).nunique() == 1 and len(actions) == 12


def test_a_folder_partitioned_by_player_gives_the_players(tmp_path):
    moves = pt.simulate_humans(2, seconds=30).drop(columns="segment")
    moves["player"] = moves.player.factorize()[0]
    moves["player"] = moves.player.map({0: "007", 1: "a/b c"})
    moves.to_parquet(tmp_path / "log", partition_cols="player")
    found = pt.read_moves(tmp_path / "log").drop(columns="segment")
    pd.testing.assert_frame_equal(found, moves, check_dtype=False)


def test_row_numbers_never_pass_for_seconds():
    moves = pt.read_moves(
        pt.simulate_humans(2, seconds=60).drop(columns="time"), columns={"time": None}
    )
    merged = moves.merge(pd.DataFrame({"player": moves.player.unique(), "guild": "a"}))
    for table in (merged, pt.read_moves(merged)):
        with pytest.raises(ValueError, match="times"):
            pt.screen(table)
