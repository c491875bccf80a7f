"""Notebooks 05 and 06 at reduced size, with each of their things to try."""

import ast

import numpy as np
import pandas as pd
import pytest
from notebook_runs import ROOT, run

from playtrace.cli.kernels import settings_of

pytestmark = pytest.mark.slow

SMALL_WORLD = {"GAMES": 1, "WORLDS": 2, "HABIT_GAMES": 1}
SMALL_TRIAL = {"GAMES": 2, "WORLDS": 1, "CHECKPOINTS": [1, 10], "HABIT_GAMES": 1}
SAME_AS_HMMLEARN = "{'scores': True, 'startprob_': True, 'transmat_': True, 'emissionprob_': True}"


def table(result, name, index):
    assert (ROOT / "figures" / f"{name}.csv").exists()
    return pd.read_csv(result.files / f"{name}.csv", index_col=index)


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
    assert SAME_AS_HMMLEARN in " ".join(result.text.split())
    lower = table(result, "hmm-against-ambr", "level").loc["lower"]
    assert lower["HMM, Viterbi"] < 0.6 < lower["AMBR"]
    assert f"recognises {lower['HMM, Viterbi']:.1%}" in result.finding
    assert "wins 0 and loses 2 of 2 games, too few to test" in result.finding
    over_games = table(result, "claims-06", "claim").iloc[1:4]
    assert over_games.here.str.endswith("too few games to test").all()
    assert (over_games.verdict == "cannot be tested").all()
    printed = (result.files / "matsumoto-fig4-7-recognition.tex").read_text("utf-8")
    assert printed.count(" & AMBR & ") == 4 and "NA" not in printed and "game 1 & 2 &" in printed
    rates = table(result, "matsumoto-fig4-7-recognition", "level").loc["upper"]
    missed = (rates.players - rates.recognised).groupby(rates.method).sum()
    groups = table(result, "hmm-upper-misses", "group")
    assert all(groups[f"missed by {method}"].sum() == n for method, n in missed.items())
