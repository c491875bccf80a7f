"""Notebooks 08 to 10 at a reduced size, with their things to try."""

import pandas as pd
import pytest
from notebook_runs import run

from playtrace import datasets

pytestmark = pytest.mark.slow


def test_another_rate_a_shorter_episode_and_a_shift_of_ones_own(tmp_path):
    settings = {
        "RATE": 0.02,
        "BOT_MINUTES": 3,
        "SHIFTS": {"aim badly": {"aim_degrees": (20, 40), "holders": 0}},
        "FOLDS": 2,
        "LENGTHS": [60],
        "COMPARISON_HUMANS": (10, 60),
        "FRESH_HUMANS": 40,
    }
    done = run("08", tmp_path, settings, bots=[1, 2, 3, 4, 5, 17])
    episodes = pd.read_csv(done.files / "screening-episodes.csv").iloc[0]
    assert 2 < episodes.flagged <= episodes.bots and "3 minutes" in done.finding
    assert "aim badly" in pd.read_csv(done.files / "screening-false-positives.csv").iloc[1, 0]
    assert (pd.read_csv(done.files / "screening-methods.csv").iloc[0, 1:-1] >= 5).all()


def test_a_longer_watch_and_a_disguise_of_ones_own(tmp_path):
    settings = {
        "WATCH_S": 200,
        "OWN": {"both": {"every": 4, "jitter": 1}},
        "RATE": 0.02,
        "FOLDS": 2,
        "COMPARISON_HUMANS": (10, 100),
        "EVERY": [4],
        "SLACK": [1],
    }
    done = run("09", tmp_path, settings, bots=range(1, 5))
    costs = pd.read_csv(done.files / "evasion-costs.csv", index_col="evader")
    assert costs["step kinds"]["both"] < costs["step kinds"]["none"] and "In 200 s" in done.finding


@pytest.mark.skipif(not datasets.public_data_cached(), reason="the public data is not cached")
def test_todays_bots_and_a_filter_of_ones_own(tmp_path):
    pytest.importorskip("heroprotocol")
    filters = {"bins of 10°": {"bin_width": 10}, "nothing": {"alpha": 1e-300}}
    settings = {"BOTS": "openkore-2026", "DRAWS": 2, "LENGTHS": [2], "FILTERS": filters}
    settings["DIVISIONS"] = 1
    done = run("10", tmp_path, settings)
    assert "bins of 10°" in pd.read_csv(done.files / "real-heroes-filters.csv")
    assert pd.read_csv(done.files / "real-heroes-lengths.csv").people.tolist() == [128, 128]
    assert "openkore-2026" in done.finding and "StarCraft II" in done.finding
