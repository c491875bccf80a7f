"""Notebooks 05 and 06 at reduced size with a reader's own settings."""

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


def test_a_habit_of_ones_own_in_a_game_too_short_for_a_meal(tmp_path):
    weights = (np.eye(8) + 1).tolist()
    result = run("05", tmp_path, SMALL_WORLD | {"HABIT": weights, "EACH": 100, "CYCLES": 5})
    lengths = table(result, "matsumoto-table2-frequencies", ["kind", "source"]).length["EMK"]
    assert lengths["paper"] == 255 and lengths["here"] == pytest.approx(5 * 255 / 300, rel=0.05)
    assert "With your own habit" in result.finding and "0 fit the whole table" in result.finding


def test_an_edited_table_is_followed_everywhere_and_still_equals_hmmlearn(tmp_path):
    edited = ast.literal_eval(settings_of(ROOT / "notebooks/06-hmm-hierarchy.ipynb")["EMISSIONS"])
    edited["fight"] |= {"walk": 0.05, "attack": 0.7}
    result = run("06", tmp_path, SMALL_TRIAL | {"ITERATIONS": 3, "EMISSIONS": edited})
    drawn = table(result, "matsumoto-table1-emissions", "state").loc["fight"]
    assert drawn.walk == 0.05 and drawn.data.startswith("an edit of Table 1")
    assert result.text.count("This page and the library agree on all 30 pairs") == 2
    edits = table(result, "hmm-table1-edits", "edit")
    assert len(edits) == 56 and "fight emits walk" not in edits.index  # the reader's own zeros
    lower = table(result, "matsumoto-results", "type").loc["IMK and EMK"]
    assert f"recognises {lower['HMM (%)']:.1f}%" in result.finding
    assert "of 2 games, too few to test" in result.finding
    claims = table(result, "claims-06", "claim")
    assert claims.here.iloc[1:4].str.endswith("too few games to test").all()
    assert (claims.verdict.iloc[1:4] == "cannot be tested").all()
    assert "of 55 zeros" in claims.here["Viterbi scoring depends on Table 1's zeros"]
