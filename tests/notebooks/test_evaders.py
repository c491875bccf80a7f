"""The evaders of notebook 09, from its own cells."""

import re
from types import SimpleNamespace

import nbformat
import numpy as np
import pandas as pd
import pytest
from notebook_runs import ROOT

import playtrace as pt
from playtrace.datasets import server_log
from playtrace.movement.angles import prototype

LINE = pd.DataFrame({"segment": 0, "cur_x": range(101), "cur_y": 0, "time": np.arange(101) * 0.15})


@pytest.fixture(scope="module")
def notebook():
    cells = nbformat.read(ROOT / "notebooks/09-evasion.ipynb", 4).cells
    imports, *rest = (cell.source for cell in cells if cell.cell_type == "code")
    names = {}
    exec(imports.replace("use_style()", ""), names)
    for source in filter(re.compile(r"CELL_S|def (trips|angle|click|travel|evade)\(").match, rest):
        exec(source, names)
    return SimpleNamespace(**names)


@pytest.fixture
def evade(notebook):
    return lambda log, **disguise: notebook.evade(notebook.trips(log), **disguise)


def test_an_undisguised_walker_slides_its_target_and_pays_nothing(evade):
    moves, cells, seconds = evade(LINE)
    assert moves.x.tolist() == list(range(10, 101))
    assert (cells, seconds) == pytest.approx((100, 15))


def test_clicking_less_is_free_until_the_walker_has_to_wait(evade):
    moves, cells, seconds = evade(LINE, every=5)
    assert set(np.diff(moves.x)) == {5} and (cells, seconds) == pytest.approx((100, 15))
    assert evade(LINE, every=20)[1:] == pytest.approx((100, 9 * 3 + 1.5))


def test_jitter_costs_distance_and_still_arrives(evade):
    moves, cells, _ = evade(LINE, jitter=3)
    assert 100 < cells < 110 and moves.y.abs().max() == 3 and moves.iloc[-1].x == 100


def test_steering_matches_the_human_histogram(notebook, evade):
    def distance(**disguise):
        moves = evade(server_log("openkore-2026/bot13"), **disguise)[0].assign(player="bot")
        return ((prototype(pt.angle_counts(moves)) - notebook.human_histogram) ** 2).sum()

    assert distance(steer=3) < 0.001 < 0.1 < distance()
