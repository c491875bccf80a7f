"""Notebook 11 at reduced size with its things to try."""

import pandas as pd
import pytest
from notebook_runs import run

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("rough_intervals")]


def test_alike_types_another_habit_and_too_many_types(tmp_path):
    smaller = {"WORLDS": 1, "FOLDS": 2, "RESAMPLES": 3, "LONG": 20}
    tries = {"STAY": {"one": 0.9, "other": 0.9}, "HABIT": "memoryless", "N_TYPES": 5}
    result = run("11", tmp_path, smaller | tries)
    assert pd.read_csv(result.files / "types-known-model.csv").accuracy.max() < 0.65
    stability = pd.read_csv(result.files / "types-stability.csv", index_col=0).loc["all players"]
    assert len(stability) == 5 and stability["mean"].min() < 0.85
    assert "5 type(s)" in result.finding
