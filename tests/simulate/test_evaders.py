import numpy as np
import pandas as pd
import pytest

import playtrace as pt
from playtrace.datasets import server_log
from playtrace.movement.angles import prototype
from playtrace.simulate.evaders import CELL_S, Disguise, Humans, evade

LINE = pd.DataFrame({"player": "bot", "segment": 0, "cur_x": range(101), "cur_y": 0})
LINE["time"] = LINE.cur_x * CELL_S


@pytest.fixture(scope="module")
def humans():
    return Humans.of(pt.simulate_humans(30))


def test_an_undisguised_walker_slides_its_target_and_pays_nothing(humans):
    moves, cells, seconds = evade(LINE, Disguise(), humans)
    assert moves.x.tolist() == list(range(10, 101))
    assert (cells, seconds) == pytest.approx((100, 100 * CELL_S))


def test_clicking_less_is_free_until_the_walker_has_to_wait(humans):
    moves, cells, seconds = evade(LINE, Disguise(every=5), humans)
    assert set(np.diff(moves.x)) == {5} and (cells, seconds) == pytest.approx((100, 15))
    assert evade(LINE, Disguise(every=20), humans)[1:] == pytest.approx((100, 9 * 3 + 1.5))


def test_jitter_costs_distance_and_still_arrives(humans):
    moves, cells, _ = evade(LINE, Disguise(jitter=3), humans)
    assert 100 < cells < 110 and moves.y.abs().max() == 3 and moves.iloc[-1].x == 100


def test_steering_matches_the_human_histogram(humans):
    def distance(disguise):
        moves = evade(server_log("openkore-2026/bot13"), disguise, humans)[0]
        return ((prototype(pt.angle_counts(moves)) - humans.histogram) ** 2).sum()

    assert distance(Disguise(steer=3)) < 0.001 < 0.1 < distance(Disguise())
