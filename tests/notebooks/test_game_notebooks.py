"""Notebooks 05 and 06 as published, and at reduced size with a reader's own settings."""

import ast

import numpy as np
import pandas as pd
import pytest
from notebook_runs import ROOT, run

from playtrace.cli.cells import settings_of

pytestmark = pytest.mark.slow

SMALL_WORLD = {"GAMES": 1, "WORLDS": 2, "HABIT_GAMES": 1}
SMALL_TRIAL = {"GAMES": 2, "WORLDS": 1, "CHECKPOINTS": [1, 10], "HABIT_GAMES": 1}


def table(result, name, index):
    assert (ROOT / "figures" / f"{name}.csv").exists()
    return pd.read_csv(result.files / f"{name}.csv", index_col=index)


def test_every_habit_meets_table_2_on_seeds_not_used_for_tuning(published_run):
    finding = published_run("05").finding
    assert "30 of Table 2's 30 figures" in finding and "7 fit the whole table" in finding


def test_the_papers_headline_and_the_page_that_equals_the_library(published_run):
    result = published_run("06")
    lower = table(result, "matsumoto-results", "type").loc["IMK and EMK"]
    assert lower[["HMM (%)", "AMBR (%)", "won"]].tolist() == [90.0, 75.6, 10]
    assert result.text.count("This page and the library agree on all 480 pairs") == 2
    by_length = table(result, "hmm-lengths", ["method", "actions"])
    assert by_length.high["HMM, Viterbi", 5] < 0.65
    assert by_length.high["AMBR", 250] < by_length.low["HMM, Viterbi", 250]


def test_a_habit_of_ones_own_in_a_game_too_short_for_a_meal(tmp_path):
    weights = (np.eye(8) + 1).tolist()
    result = run("05", tmp_path, SMALL_WORLD | {"HABIT": weights, "EACH": 100, "CYCLES": 5})
    lengths = table(result, "matsumoto-table2-frequencies", ["kind", "source"]).length["EMK"]
    assert lengths["paper"] == 255 and lengths["here"] == pytest.approx(5 * 255 / 300, rel=0.05)
    assert "With your own habit" in result.finding and "0 fit the whole table" in result.finding


def test_long_training_of_an_edited_table_breaks_viterbi_and_still_equals_hmmlearn(tmp_path):
    edited = ast.literal_eval(settings_of(ROOT / "notebooks/06-hmm-hierarchy.ipynb")["EMISSIONS"])
    edited["fight"] |= {"walk": 0.05, "attack": 0.7}
    result = run("06", tmp_path, SMALL_TRIAL | {"ITERATIONS": 100, "EMISSIONS": edited})
    drawn = table(result, "matsumoto-table1-emissions", "state").loc["fight"]
    assert drawn.walk == 0.05 and drawn.data.startswith("an edit of Table 1")
    assert result.text.count("This page and the library agree on all 30 pairs") == 2
    edits = table(result, "hmm-table1-edits", "edit")
    assert len(edits) == 56 and "fight emits walk" not in edits.index  # the reader's own zeros
    lower = table(result, "matsumoto-results", "type").loc["IMK and EMK"]
    assert lower["HMM (%)"] < 60 < lower["AMBR (%)"]
    assert f"recognises {lower['HMM (%)']:.1f}%" in result.finding
    assert "wins 0 and loses 2 of 2 games, too few to test" in result.finding
    claims = table(result, "claims-06", "claim")
    assert claims.here.iloc[1:4].str.endswith("too few games to test").all()
    assert (claims.verdict.iloc[1:4] == "cannot be tested").all()
    assert "of 55 zeros" in claims.here["Viterbi scoring depends on Table 1's zeros"]
