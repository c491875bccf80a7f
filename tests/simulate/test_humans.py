import numpy as np
import pandas as pd
import pytest

import playtrace as pt
from playtrace.movement.angles import prototype
from playtrace.simulate import humans


def test_a_person_depends_on_the_seed_alone():
    few, many = pt.simulate_humans(2, seed=5), pt.simulate_humans(6, seed=5)
    pd.testing.assert_frame_equal(few, many[: len(few)])
    assert not few.equals(pt.simulate_humans(2, seed=6))


def test_the_share_at_180_is_the_papers_on_a_fresh_seed():
    assert 0.1 < prototype(pt.angle_counts(pt.simulate_humans(2000, seed=31)))[180] < 0.11


@pytest.mark.parametrize("n", [1, 20, 25, 1000])
def test_at_least_one_in_twenty_mostly_holds_the_button(n):
    habits = humans.human_habits(n)
    assert (habits.holds > 0.5).equals(habits.holder)
    assert habits.holder.mean() >= 0.05


def test_a_held_button_repeats_at_a_fixed_interval():
    moves = pt.simulate_humans(1, holders=1, repeat_s=(0.4, 0.4))
    assert np.isclose(moves.time.diff(), 0.4, atol=0.011).mean() > 0.7


def test_people_click_on_free_cells_in_order_of_time():
    moves = pt.simulate_humans(1, seed=3, seconds=1200)
    blocked = humans._obstacles(np.random.default_rng([3, 1]))
    assert blocked[1:-1, 1:-1].any() and not blocked[moves.x, moves.y].any()
    assert moves.time.is_monotonic_increasing and 1150 < moves.time.max() < 1200.1


@pytest.mark.parametrize("bad", [{"n": 0}, {"seconds": -1}, {"rech": (1, 2)}, {"click_s": (0, 1)}])
def test_bad_settings_are_refused(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        pt.simulate_humans(**bad)


@pytest.mark.parametrize("seconds", [1, 10, 20])
def test_any_length_gives_moves(seconds):
    for seed in range(10, 15):
        moves = pt.simulate_humans(25, seconds=seconds, seed=seed)
        assert len(moves) and moves.time.between(0, seconds + 0.01).all()
