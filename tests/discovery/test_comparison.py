import action_worlds as worlds
import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from playtrace import HMMClassifier, compare_classifiers
from playtrace.actions.baselines import AMBR, MarkovChain
from playtrace.actions.sequences import action_counts

RIVALS = ["AMBR", "logistic regression", "Markov chain", "n-gram regression"]
QUICK = {"mine": MarkovChain(), "logistic regression": None, "n-gram regression": None}


def test_a_perfect_score_is_no_certainty_and_a_clear_lead_is_found():
    sequences, labels = [list("ab" * 6), list("aabb" * 3)] * 12, ["x", "y"] * 12
    table = compare_classifiers(sequences, labels, QUICK, folds=2).xs("label", level="level")
    assert table.accuracy.to_dict() == {"mine": 1, "AMBR": 0.5, "Markov chain": 1}
    assert table.low["mine"] == pytest.approx(1 - (1 - 0.025 ** (1 / 12)) / 2**0.5)
    assert table.lead["AMBR"] == -0.5 and table.lead_high["AMBR"] < 0 and table.p["AMBR"] < 0.01
    assert table.lead["Markov chain"] == 0 and table.p["Markov chain"] == 1


def test_levels_and_groups_with_a_subtype_under_two_parents_and_a_rare_one():
    kinds = [("x", "low"), ("x", "high"), ("y", "low"), ("y", "high")] * 4 + [("z", "")] * 2
    plays = {"x": "a", "y": "b", "z": "c", "low": "d", "high": "e", "": "c"}
    players = [f"p{i:02}" for i in range(18)]
    sequences = pd.Series([[plays[a], plays[b]] * 3 for a, b in kinds], players)
    levels = pd.DataFrame(kinds, players, ["class", "skill"])[::-1]
    groups = np.append(np.arange(16) // 2, [8, 9])
    options = {"folds": 4, "groups": groups, "return_predictions": True}
    models = {"mine": AMBR()} | dict.fromkeys(RIVALS)
    table, held = compare_classifiers(sequences, levels, models, **options)
    assert table.loc["mine"].accuracy.to_dict() == {"class": 1, "skill": 1}
    assert "n-gram regression" not in table.index
    assert table.loc["mine"].measured.to_dict() == {"class": False, "skill": True}
    assert table.low["mine", "class"] == 0 and 0.2 < table.low["mine", "skill"] < 0.9
    assert held.groupby(np.resize(groups, len(held))).fold.nunique().max() == 1


def test_a_model_on_its_own_is_named_and_meets_every_rival():
    sequences, labels = [list("abab"), list("aabb")] * 2, list("xyxy")
    table = compare_classifiers(sequences, labels, HMMClassifier(n_states=1), folds=2)
    assert table.index.get_level_values("method").tolist() == ["HMM", *RIVALS]


def test_ids_go_by_id_and_a_list_by_position():
    ids = pd.Index(sorted(map(str, range(1, 13))), name="player")
    labels = pd.Series(["x"] * 6 + ["y"] * 6, ids)
    sequences = labels.map(lambda label: [label, "walk"])
    by_number = labels.rename(int).sort_index()
    only_ambr = dict.fromkeys(RIVALS[1:])
    for given in (labels.to_numpy(), by_number, by_number.reset_index()):
        table = compare_classifiers(sequences, given, only_ambr, folds=2)
        assert table.accuracy.tolist() == [1]
    with pytest.raises(ValueError, match="have no ids"):
        compare_classifiers(sequences, by_number.reset_index(drop=True), only_ambr)


def test_a_method_that_cannot_run_on_half_of_the_players_is_never_the_surer_for_it():
    sequences, labels = worlds.frequencies(players=40, length=30)
    shares = FunctionTransformer(
        action_counts, kw_args={"alphabet": sorted(set(sum(sequences, ())))}
    )
    models = {k: make_pipeline(shares, KNeighborsClassifier(k)) for k in (3, 21)}
    models |= dict.fromkeys(RIVALS)
    table = compare_classifiers(sequences, labels, models).droplevel("level")
    assert table.measured.tolist() == [True, False]
    assert table.low[21] == 0 < table.low[3] and table.p[21] > 0.5
