import numpy as np
import pandas as pd
import pytest

import playtrace as pt

# East 3, the same target again, north 4, east 1, east 2, back 2; then a teleport.
TARGETS = [(0, 0), (3, 0), (3, 0), (3, 4), (4, 4), (6, 4), (4, 4), (50, 50), (51, 50), (52, 51)]
MOVES = pd.DataFrame(TARGETS, columns=["x", "y"]).assign(
    player="ann", time=[0, 1, 2, 2.5, 3, 6, 7, 8, 9, 9.25], segment=[0] * 7 + [1] * 3
)


def test_turns_worked_by_hand():
    expected = [
        ("ann", 0, 2.5, 90, 1, 3, 4, 0.5),
        ("ann", 0, 3, 90, -1, 4, 1, 0.5),
        ("ann", 0, 6, 180, 0, 1, 2, 3),
        ("ann", 0, 7, 0, 0, 2, 2, 1),
        ("ann", 1, 9.25, 135, 1, 1, np.sqrt(2), 0.25),
    ]
    table = pt.turn_table(MOVES[::-1])
    assert " ".join(table) == "player segment time angle side before after gap_s"
    assert list(table.itertuples(index=False)) == expected


def test_a_straight_line_in_fractions_has_no_side():
    line = pd.DataFrame({"player": "a", "time": range(50), "x": np.arange(50) * 0.1})
    assert not pt.turn_table(line.assign(y=line.x * 0.7 + 100)).side.any()


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"repeats": "skip", "rounding": "nearest"},
        {"split_segments": False, "min_step": 2},
        {"where": "after <= 4 and gap_s < 2"},
        {"where": lambda turns: turns.side == 1},
    ],
)
def test_the_table_holds_the_turns_that_are_counted(options):
    moves = pt.simulate_humans(4, seconds=200)
    table, counts = pt.turn_table(moves, **options), pt.angle_counts(moves, **options)
    again = pd.crosstab(table.player, table.angle).reindex_like(counts).fillna(0)
    assert len(table) > 50 and (again == counts).all(axis=None)


def test_where_keeps_every_player_and_joins_no_steps():
    counts = pt.angle_counts(pd.concat([MOVES, MOVES[:2].assign(player="bo")]), where="before > 1")
    assert counts.loc["ann"][lambda n: n > 0].to_dict() == {0: 1, 90: 2}
    assert counts.loc["bo"].sum() == 0 and pt.turn_table(MOVES[:2], where="after > 1").empty


@pytest.mark.parametrize(
    "where",
    ["speed > 2", "True", "1 < 2", "after", "after = 2", "after <", "", 3, lambda t: t.speed],
)
def test_a_where_that_is_no_condition_names_the_columns(where):
    with pytest.raises(ValueError, match="columns player, segment, time, angle, side, before"):
        pt.angle_counts(MOVES, where=where)


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("angle.to_csv('x.csv') == angle", "only columns, numbers, arithmetic and comparisons"),
        ("angle[0] > 1", "only columns, numbers"),
        ("angle == 'a' * 9", "only columns, numbers"),
        ("after < 9**9**9", r"\*\* a column"),
        ("angle in [1] * 99", "takes no lists"),
        ("after < @limit", "f'after < {limit}', or pass a function"),
        ("after =< 3", "'after =< 3' cannot be read"),
        ("aftre < 3", "'aftre' is not a column"),
    ],
)
def test_text_is_only_arithmetic_on_columns(where, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ValueError, match=message):
        pt.angle_counts(MOVES, where=where)
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("where", "turns"),
    [
        ("not 90 <= angle < 180", 2),
        (" abs(after - before) ** 2 > 1", 1),
        ("(side == -1) | (angle in [0])", 2),
    ],
)
def test_what_text_may_hold(where, turns):
    assert len(pt.turn_table(MOVES, where=where)) == turns


@pytest.mark.parametrize(
    ("counts", "options", "expected"),
    [
        (
            "strides",
            {},
            [
                ("0°", "same length"),
                ("90°", "far shorter"),
                ("90°", "a bit longer"),
                ("135°", "a bit longer"),
                ("180°", "longer"),
            ],
        ),
        ("strides", {"where": "side == -1"}, [("90°", "far shorter")]),
        ("angle pairs", {}, [("90°", "90°"), ("90°", "180°"), ("180°", "0°")]),
        ("angle pairs", {"where": "angle == 0"}, [("180°", "0°")]),
        ("step kinds", {"where": "segment == 1"}, [("1 cell", "0.1-0.3 s", "135°")]),
    ],
)
def test_named_counts_worked_by_hand(counts, options, expected):
    row = pt.Filter(counts=counts, **options).count(MOVES).loc["ann"]
    assert row[row > 0].to_dict() == dict.fromkeys(expected, 1)


def test_strides_need_no_unit_of_length_or_time():
    moves, strides = pt.simulate_humans(3, seconds=200), pt.Filter(counts="strides")
    other = moves.assign(x=moves.x * 0.37 + 5, y=moves.y * 0.37, time=moves.time * 1000)
    pd.testing.assert_frame_equal(strides.count(moves), strides.count(other))
