"""Notebooks 11 and 12 at reduced size, with each of their things to try."""

import pandas as pd
import pytest
from notebook_runs import run

from playtrace.datasets import public_data_cached

pytestmark = pytest.mark.slow


def test_alike_types_another_habit_and_too_many_types(tmp_path):
    smaller = {"WORLDS": 1, "FOLDS": 2, "RESAMPLES": 3, "LONG": 20}
    tries = {"STAY": {"one": 0.9, "other": 0.9}, "HABIT": "memoryless", "N_TYPES": 5}
    result = run("11", tmp_path, smaller | tries)
    assert pd.read_csv(result.files / "types-known-model.csv").accuracy.max() < 0.65
    stability = pd.read_csv(result.files / "types-stability.csv", index_col=0).loc["all players"]
    assert len(stability) == 5 and stability["mean"].min() < 0.85
    assert "5 type(s)" in result.finding


@pytest.mark.skipif(not public_data_cached(), reason="needs the public data")
def test_three_states_and_two_games_each(tmp_path):
    smaller = {"FOLDS": 2, "RESTARTS": 1, "MAX_ITER": 5}
    result = run("12", tmp_path, smaller | {"STATES": 3, "MAX_GAMES": 2})
    scores = pd.read_csv(result.files / "real-hanabi.csv", index_col=[0, 1]).accuracy
    assert (scores["automatic HMM"] > scores["AMBR"]).all()
    assert "637 games" not in result.text and "of 212 people" in result.text
