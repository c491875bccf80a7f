import action_worlds as worlds
import joblib
import numpy as np
import pandas as pd
import pytest

from playtrace import compare_classifiers
from playtrace.actions.baselines import AMBR, MarkovChain
from playtrace.discovery.ngrams import NGramRegression

QUICK = {"mine": MarkovChain(), "n-gram regression": NGramRegression(2, 30)}


@pytest.fixture(autouse=True)
def _one_process():
    with joblib.parallel_config(n_jobs=1):
        yield


def test_a_perfect_score_is_no_certainty_and_a_clear_lead_is_found():
    sequences, labels = [list("ab" * 6), list("aabb" * 3)] * 12, ["x", "y"] * 12
    table = compare_classifiers(sequences, labels, QUICK, folds=2).xs("label", level="level")
    assert table.accuracy.to_dict() == {
        "mine": 1,
        "n-gram regression": 1,
        "AMBR": 0.5,
        "logistic regression": 0.5,
        "Markov chain": 1,
    }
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
    table, held = compare_classifiers(
        sequences, levels, {"mine": AMBR(), "n-gram regression": None}, **options
    )
    assert table.loc["mine"].accuracy.to_dict() == {"class": 1, "skill": 1}
    assert "n-gram regression" not in table.index
    assert table.loc["mine"].low.between(0.2, 0.9).all()
    assert held.groupby(np.resize(groups, len(held))).fold.nunique().max() == 1


def test_labels_without_ids_are_refused_if_their_order_is_in_doubt():
    sequences, labels = worlds.frequencies(players=12)
    ids = pd.Index(sorted(map(str, range(1, 13))), name="player")
    with pytest.raises(ValueError, match="sorted as text"):
        compare_classifiers(sequences.set_axis(ids), labels.to_numpy())
