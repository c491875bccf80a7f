import pickle

import action_worlds as worlds
import joblib
import numpy as np
import pandas as pd
import pytest
from hmmlearn.hmm import CategoricalHMM
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score

import playtrace as pt
from playtrace.actions.baselines import MarkovChain
from playtrace.actions.parameters import Parameters
from playtrace.actions.sequences import encode
from playtrace.discovery import growing

SMALL = worlds.long_memory(players=40, length=60, loyalty=0.7)


@pytest.fixture(scope="module")
def model():
    return pt.AutoHMMClassifier().fit(*SMALL)


def held_out(classifier, sequences, labels):
    cut = 3 * len(sequences) // 4
    return classifier.fit(sequences[:cut], labels[:cut]).score(sequences[cut:], labels[cut:])


def test_long_memory_gets_clones_where_a_markov_chain_guesses():
    data, auto = worlds.long_memory(players=120), pt.AutoHMMClassifier()
    assert held_out(auto, *data) >= 0.97 > 0.7 > held_out(MarkovChain(), *data)
    assert "cloned" in auto.choice_


@pytest.mark.slow
def test_lasting_activities_get_split_states():
    data, auto = worlds.lasting_activities(), pt.AutoHMMClassifier()
    assert held_out(auto, *data) > held_out(MarkovChain(), *data) + 0.1
    assert auto.choice_.endswith("split states, adapting transitions")


def test_a_known_model_is_recovered_with_the_same_states_in_both_classes():
    emissions = np.array([[0.7, 0.2, 0.1], [0.1, 0.2, 0.7]])
    sequences, stays = [], [0.8, 0.95] * 60
    for seed, stay in enumerate(stays):
        steps = np.array([[stay, 1 - stay], [1 - stay, stay]])
        truth = Parameters(np.full(2, 0.5), steps, emissions).for_hmmlearn()
        sequences.append(np.array(list("abc"))[truth.sample(150, random_state=seed)[0].ravel()])
    model = pt.AutoHMMClassifier().fit(sequences, stays)
    assert sorted(model.states_) == ["a + b", "c + b"]
    for stay in (0.8, 0.95):
        steps, emitted = model.matrices(stay)
        np.testing.assert_allclose(np.diag(steps), stay, atol=0.03)
        np.testing.assert_allclose(emitted.sort_index(), emissions, atol=0.03)


def test_it_says_what_it_chose_and_what_the_others_scored(model):
    (chosen,) = model.candidates_.query("chosen").itertuples()
    assert chosen.states == len(model.states_) and chosen.kind in model.choice_
    assert chosen.accuracy == pytest.approx(1) and model.candidates_.accuracy.min() < 0.7
    assert set(model.candidates_.kind) == {"split", "cloned"} and model.states_.is_unique


def test_scores_and_paths_are_those_of_its_hmmlearn_models(model):
    sequence = SMALL[0].iloc[0]
    codes = model.alphabet_.get_indexer(list(sequence))[:, None]
    for label, plain in model.models_.items():
        assert isinstance(plain, CategoricalHMM)
        assert model.log_scores([sequence]).loc[0, label] == pytest.approx(plain.score(codes))
        assert [state.split()[0] for state in model.decode(sequence, label)] == list(sequence)


@pytest.mark.parametrize("seed", range(5))
def test_skipping_the_states_that_cannot_emit_equals_hmmlearns_baum_welch(seed):
    rng = np.random.default_rng(seed)
    emitter = np.repeat(np.arange(4), rng.integers(1, 12, 4))
    n = len(emitter)
    emissions = np.eye(4)[emitter] + rng.random((n, 4)) * (rng.random((n, 4)) < 0.03)
    start = Parameters(rng.random(n), rng.random((n, n)), emissions).normalised()
    coded = encode(pd.Series([rng.integers(4, size=size) for size in (1, 30, 900)]))
    ours = start.expect(coded, [1, 2, 1])[1].normalised()
    plain = start.for_hmmlearn().set_params(n_iter=1, init_params="")
    plain.fit(np.append(coded.codes, coded.codes[1:31])[:, None], [1, 30, 900, 30])
    for mine, theirs in zip(ours, Parameters.of(plain), strict=True):
        np.testing.assert_allclose(mine, theirs, atol=1e-9)


def test_the_seed_fixes_the_result_on_any_number_of_workers(model):
    with joblib.parallel_config(n_jobs=2):
        again, other = (clone(model).set_params(random_state=s).fit(*SMALL) for s in (0, 1))
    expected = model.log_scores(SMALL[0])
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(again)).log_scores(SMALL[0]), expected)
    assert not other.log_scores(SMALL[0]).equals(expected)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "classifier", [pt.AutoHMMClassifier(), pt.HMMClassifier(n_states=1, scoring="forward")], ids=str
)
def test_scikit_learn_can_rank_and_calibrate(classifier, classes):
    labels = np.arange(18) % classes
    sequences = [list("abc" * 2 + "abc"[label] * (4 + i % 5)) for i, label in enumerate(labels)]
    calibrated = CalibratedClassifierCV(classifier, cv=2).fit(sequences, labels)
    assert (calibrated.predict_proba(sequences).argmax(axis=1) == labels).all()
    if classes == 2:
        assert (cross_val_score(classifier, sequences, labels, scoring="roc_auc", cv=2) == 1).all()


def test_the_decision_is_the_log_odds(model):
    scores = model.log_scores(SMALL[0])
    np.testing.assert_allclose(
        model.decision_function(SMALL[0]), scores["type 1"] - scores["type 0"]
    )


@pytest.mark.parametrize(
    "sequences", [[["a"], ["b"]], [["a"] * 500, ["b"]], [[1, 1], [2, 2]], [[("x", 1)], [("x", 2)]]]
)
def test_two_players_are_enough(sequences):
    assert pt.AutoHMMClassifier().fit(sequences, [5, 6]).predict(sequences).tolist() == [5, 6]


@pytest.mark.slow
@pytest.mark.parametrize("actions", [200, 300])
def test_a_large_alphabet(actions):
    auto = pt.AutoHMMClassifier()
    assert held_out(auto, *worlds.markov_chains(players=160, actions=actions)) > 0.9
    assert auto.candidates_.states.max() == 256


def test_bad_input_is_refused(monkeypatch):
    with pytest.raises(NotFittedError):
        pt.AutoHMMClassifier().predict(SMALL[0])
    with pytest.raises(ValueError, match="scoring"):
        pt.AutoHMMClassifier(scoring="best").fit(*SMALL)
    monkeypatch.setattr(growing, "MAX_ALPHABET", 3)
    with pytest.raises(ValueError, match="4 kinds of action is past the limit"):
        pt.AutoHMMClassifier().fit(*SMALL)
