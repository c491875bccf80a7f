"""Notebooks 05 and 06 at reduced size, with each of their things to try."""

import ast

import pandas as pd
import pytest
from notebook_runs import ROOT, run

from playtrace.cli.kernels import settings_of

pytestmark = pytest.mark.slow

SMALL_WORLD = {"GAMES": 1, "WORLDS": 2, "HABIT_GAMES": 1}
SMALL_TRIAL = {"GAMES": 1, "WORLDS": 1, "CHECKPOINTS": [1, 10], "HABIT_GAMES": 1}
SAME_AS_HMMLEARN = "{'scores': True, 'startprob_': True, 'transmat_': True, 'emissionprob_': True}"


def table(result, name, index):
    assert (ROOT / "figures" / f"{name}.csv").exists()
    return pd.read_csv(result.files / f"{name}.csv", index_col=index)


def test_another_habit_hardly_moves_table_2(tmp_path):
    result = run("05", tmp_path, SMALL_WORLD | {"HABIT": "stubborn"})
    both = table(result, "matsumoto-table2-frequencies", ["kind", "source"]).loc["EMK"]
    assert both.chat["here"] == pytest.approx(both.chat["paper"], rel=0.2)
    assert "With the stubborn habit" in result.finding


def test_a_crowded_world_leaves_table_2(tmp_path):
    result = run("05", tmp_path, SMALL_WORLD | {"WORLDS": 1, "EACH": 100, "HABIT": "restless"})
    assert "30 of Table 2" not in result.finding and "0 fit the whole table" in result.finding


def test_a_game_too_short_for_a_meal_runs(tmp_path):
    assert "length" in run("05", tmp_path, SMALL_WORLD | {"CYCLES": 5}).finding


def test_long_training_of_an_edited_table_breaks_viterbi_and_still_equals_hmmlearn(tmp_path):
    edited = ast.literal_eval(settings_of(ROOT / "notebooks/06-hmm-hierarchy.ipynb")["EMISSIONS"])
    edited["fight"] |= {"walk": 0.05, "attack": 0.7}
    result = run("06", tmp_path, SMALL_TRIAL | {"ITERATIONS": 100, "EMISSIONS": edited}, warns=True)
    drawn = table(result, "matsumoto-table1-emissions", "state").loc["fight"]
    assert drawn.walk == 0.05 and drawn.data.startswith("an edit of Table 1")
    assert "Viterbi and forward scores disagree" in result.warnings
    assert SAME_AS_HMMLEARN in " ".join(result.text.split())
    lower = table(result, "hmm-against-ambr", "level").loc["lower"]
    assert lower["HMM, Viterbi"] < 0.6 < lower["AMBR"]
    assert f"recognises {lower['HMM, Viterbi']:.1%}" in result.finding
    assert "wins 0 and loses 1 of 1 games" in result.finding


def test_order_helps_a_little_without_memory(tmp_path):
    result = run("06", tmp_path, SMALL_TRIAL | {"WORLDS": 4, "HABIT": "memoryless"})
    assert SAME_AS_HMMLEARN in " ".join(result.text.split())
    assert table(result, "claims-06", "claim").here.str.contains("too few games").any()
    rate = table(result, "hmm-controls", "method").rate
    assert 0 < rate["HMM, Viterbi"] - rate["HMM, shuffled"] < 0.06
    rates = table(result, "matsumoto-fig4-7-recognition", "level").loc["upper"]
    missed = (rates.players - rates.recognised).groupby(rates.method).sum()
    groups = table(result, "hmm-upper-misses", "group")
    assert all(groups[f"missed by {method}"].sum() == n for method, n in missed.items())
