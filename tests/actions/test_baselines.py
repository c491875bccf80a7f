import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from playtrace import HMMClassifier, leave_one_out
from playtrace.actions.baselines import AMBR, FrequencyRegression, MarkovChain, Shuffled
from playtrace.actions.sequences import action_counts

pytestmark = pytest.mark.filterwarnings("ignore:Actions unseen")


def players(seed, count=24, classes=3):
    """Short sequences, so that there are twins and ties; one player has an action to themselves."""
    rng = np.random.default_rng(seed)
    sequences = [tuple(rng.choice(list("aaabc"), rng.integers(1, 9))) for _ in range(count)]
    sequences[0] += ("z",)
    return pd.Series(sequences), np.arange(count) % classes


def mix(a):
    return ["a"] * a + ["b"] * (10 - a)


def test_ambr_grows_k_only_while_the_vote_is_tied():
    model = AMBR().fit([mix(4), mix(6), mix(8), mix(0), mix(10)], list("xyyxx"))
    # 4 has a twin. 5 lies between an x and a y, and the next nearest is a y.
    assert model.predict([mix(4), mix(5)]).tolist() == ["x", "y"]


def test_ambr_divides_by_each_actions_maximum():
    x, y = ["a"] * 50 + ["b"] * 50, ["a"] * 60 + ["b"] * 39 + ["rare"]
    assert AMBR().fit([x, y], ["x", "y"]).predict([x[1:] + ["rare"]]).tolist() == ["y"]


@pytest.mark.parametrize("seed", range(5))
def test_ambr_equals_a_brute_force_vote(seed):
    sequences, labels = players(seed, count=80)
    shares = action_counts(sequences).div(sequences.map(len), axis=0)
    points = (shares / shares[:50].max()).to_numpy()
    expected = []
    for point in points[50:]:
        distance = np.linalg.norm(points[:50] - point, axis=1).round(10)
        for radius in np.unique(distance):
            votes = np.bincount(labels[:50][distance <= radius])
            if (votes == votes.max()).sum() == 1:
                break
        expected.append(votes.argmax())
    assert AMBR().fit(sequences[:50], labels[:50]).predict(sequences[50:]).tolist() == expected


def test_ambr_settles_an_endless_tie():
    assert AMBR().fit([["a"], ["a"]], ["y", "x"]).predict([["a"]]).tolist() == ["x"]


def test_markov_chain_by_hand():
    model = MarkovChain().fit([list("aaab"), list("b")], ["x", "y"])
    # x starts with a in 1 of 1, and goes from a to b in 1 of 3. Each count gains 0.01.
    expected = [[1.01 / 1.02 * 1.01 / 3.02, 0.01 / 1.02 * 0.01 / 0.02]]
    np.testing.assert_allclose(np.exp(model.log_scores([list("ab")])), expected)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("model", [AMBR(), MarkovChain(), FrequencyRegression()], ids=repr)
def test_leave_one_out_equals_refitting(model, seed):
    sequences, labels = players(seed)
    expected = cross_val_predict(model, sequences, labels, cv=LeaveOneOut())
    assert leave_one_out(model, sequences, labels).predicted.tolist() == expected.tolist()


def test_shuffling_removes_what_order_gave():
    sequences, labels = [list("ab" * 20), list("aabb" * 10)] * 100, [0, 1] * 100
    for model in (MarkovChain(), HMMClassifier(n_states=4, max_iter=30)):
        assert (cross_val_predict(model, sequences, labels, cv=2) == labels).all()
        assert (cross_val_predict(Shuffled(model), sequences, labels, cv=2) == labels).mean() < 0.65
