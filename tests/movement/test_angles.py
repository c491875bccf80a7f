import itertools
import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tracks import track

import playtrace as pt
from playtrace.movement.angles import prototype, whole_degrees
from playtrace.movement.steps import first_moving


def angles(moves, player="ann", **options):
    counts = pt.angle_counts(moves, **options).loc[player]
    return counts.index.repeat(counts).tolist()


@pytest.mark.parametrize(
    ("points", "expected"),
    [
        ([(0, 0), (1, 0), (1, 1)], [90]),
        ([(0, 0), (3, 3), (4, 4)], [180]),
        ([(0, 0), (-10, 1), (-20, 0)], [169]),
        ([(0, 0), (1, 0), (1, 0), (1, 1)], [90]),
        ([(0, 0), (2, 1), (0, 0)], [0]),
        ([(0, 0), (1, 0), (2, 1)], [135]),
        ([(0.1, 0.7), (0.2, 0.8), (0.3, 0.7), (0.2, 0.8)], [0, 90]),
        ([(0, 0), (1, 0), (0.5, math.sqrt(3) / 2)], [60]),
        ([(0, 0), (1, 0)], []),
        ([(4, 4)] * 5, []),
    ],
)
def test_angles_worked_by_hand(points, expected):
    assert angles(track(points)) == expected


def test_every_pair_of_steps_on_the_screen_is_rounded_exactly():
    steps = [step for step in itertools.product(range(-14, 15), repeat=2) if any(step)]
    ux, uy, vx, vy = np.array([(*u, *v) for u in steps for v in steps], float).T
    found = whole_degrees(ux, uy, vx, vy)
    # Only multiples of 45 degrees are whole on a grid, and integers can tell which those are.
    cross, dot = abs(ux * vy - uy * vx), ux * vx + uy * vy
    whole = (cross == 0) | (dot == 0) | (cross == abs(dot))
    rough = np.degrees(np.arccos(np.clip(-dot / np.hypot(ux, uy) / np.hypot(vx, vy), -1, 1)))
    assert (found == np.where(whole, np.rint(rough / 45) * 45, np.ceil(rough))).all()


def test_no_angle_spans_a_teleport_unless_asked():
    moves = track([(0, 0), (1, 0), (2, 0), (90, 90), (90, 91), (90, 92)], segment=[0] * 3 + [1] * 3)
    assert angles(moves) == [180, 180]
    assert angles(moves, split_segments=False) == [135, 136, 180, 180]


def test_a_teleport_to_the_same_cell_still_splits():
    assert angles(track([(0, 0), (1, 0), (1, 0), (1, 1)], segment=[0, 0, 1, 1])) == []


def test_settings():
    stutter = track([(0, 0), (1, 0), (1, 0), (1, 1), (1, 2)])
    assert angles(stutter) == [90, 180]
    assert angles(stutter, repeats="skip") == [180]
    bend = track([(0, 0), (2, 0), (4, 1), (4, 2)])  # 153.43 and 116.57 degrees
    assert angles(bend) == [117, 154]
    assert angles(bend, rounding="nearest") == [117, 153]
    assert angles(bend, min_step=2) == [154]


def test_players_in_alternating_rows_keep_their_own_angles():
    ann = track([(0, 0), (1, 0), (1, 1)], time=[1, 2, 10])
    bob = track([(5, 5), (6, 6), (7, 7)], "bob", time=[1, 2, 10])
    moves = pd.concat([ann, bob]).sort_values("time", ascending=False)
    assert (angles(moves), angles(moves, "bob")) == ([90], [180])


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.tuples(st.integers(-9, 9), st.integers(-9, 9)), min_size=1, max_size=25))
def test_angles_survive_turning_mirroring_scaling_and_reversing(points):
    expected = angles(track(points))
    assert len(expected) == max(len(list(itertools.groupby(points))) - 2, 0)
    assert angles(track([(x - y + 300, x + y) for x, y in points])) == expected
    assert angles(track([(-0.1 * x + 1000, 0.1 * y) for x, y in points])) == expected
    assert angles(track(points[::-1])) == expected


def test_a_prototype_pools_counts_and_does_not_average_shares():
    assert prototype(pd.DataFrame([[9, 0], [0, 1]])).tolist() == [0.9, 0.1]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"x": [0, np.nan, 1]}, "'x'.*row 1"),
        ({"time": ["1", "2", "10"]}, "'time' must hold numbers"),
        ({"player": ["ann", None, "ann"]}, "Row 1 has no player"),
    ],
)
def test_bad_tables_are_refused(change, message):
    with pytest.raises(ValueError, match=message):
        pt.angle_counts(track([(0, 0), (1, 0), (1, 1)]).assign(**change))


def test_an_empty_table_has_no_players():
    assert pt.angle_counts(track([])).shape == (0, 181)


def test_moving_time_caps_each_gap_at_two_seconds():
    moves = track([(0, 0)] * 4, time=[0, 0.5, 60, 61])
    assert len(first_moving(moves, 3.5)) == 4 > len(first_moving(moves, 3.4))
    assert first_moving(moves, 2.5).time.tolist() == [0, 0.5, 60]


@pytest.mark.parametrize("offset", [0, -0.3, 1e5])
def test_rounding_noise_is_not_a_step(offset):
    y = np.array([0.3] * 6) + offset
    y[3] = np.nextafter(y[3], 1e9) if y[3] else 5e-17
    moves = pd.DataFrame(
        {"player": "a", "time": range(6), "x": [0.1, 0.2, 0.3, 0.3, 0.4, 0.5], "y": y}
    )
    assert pt.angle_counts(moves).loc["a"].loc[lambda n: n > 0].to_dict() == {180: 3}


def test_a_long_log_loses_no_turn():
    square = [(0, 0), (1, 0), (1, 0), (1, 1), (0, 1)] * 30_000
    assert pt.angle_counts(track(square)).loc["ann", 90] == 4 * 30_000 - 2
