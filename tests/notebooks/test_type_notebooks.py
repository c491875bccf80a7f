"""Notebooks 11 and 12 as published, and 11 at reduced size with its things to try."""

import re

import pandas as pd
import pytest
from notebook_runs import run

pytestmark = pytest.mark.slow


def test_learned_states_beat_a_briefly_trained_table_1_and_find_the_three_kinds(published_run):
    result = published_run("11")
    leads = pd.read_csv(result.files / "types-leads.csv", index_col=0)
    assert leads.lead_high["Table 1"] < -0.02
    agreement = re.search(r"3 type\(s\) match .* index of (\d\.\d+)", result.finding)
    assert float(agreement[1]) >= 0.85


def test_alike_types_another_habit_and_too_many_types(tmp_path):
    smaller = {"WORLDS": 1, "FOLDS": 2, "RESAMPLES": 3, "LONG": 20}
    tries = {"STAY": {"one": 0.9, "other": 0.9}, "HABIT": "memoryless", "N_TYPES": 5}
    result = run("11", tmp_path, smaller | tries)
    assert pd.read_csv(result.files / "types-known-model.csv").accuracy.max() < 0.65
    stability = pd.read_csv(result.files / "types-stability.csv", index_col=0).loc["all players"]
    assert len(stability) == 5 and stability["mean"].min() < 0.85
    assert "5 type(s)" in result.finding


def test_on_hanabi_the_automatic_hmm_beats_ambr_at_both_levels(published_run):
    result = published_run("12")
    scores = pd.read_csv(result.files / "real-hanabi.csv", index_col=[0, 1]).accuracy
    assert (scores["automatic HMM"] > scores["AMBR"]).all()
    assert "637 games of 212 people" in result.text
