from itertools import product

import hmm_reference as reference
import numpy as np
import pandas as pd
import pytest
from action_worlds import from_letters
from hmmlearn.hmm import CategoricalHMM
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_predict

import playtrace as pt
from playtrace import ZEREAL_EMISSIONS, HMMClassifier
from playtrace.actions.sequences import UnseenActionWarning
from playtrace.actions.table_1 import emission_table

TRAINING = [from_letters(s) for s in ("wwaawpwfwkwlewwar", "wwwaaawwpww", "wwcwwfw", "cwwcw")]
LABELS = ["K", "K", "MK", "MK"]


def fitted(**settings):
    return HMMClassifier(ZEREAL_EMISSIONS, **settings).fit(TRAINING, LABELS)


def test_a_state_that_nobody_visits_keeps_rows_that_sum_to_one():
    model = fitted()
    assert np.isfinite(model.log_scores([from_letters("wwa"), from_letters("cww")])).all(axis=None)
    for matrix in model.matrices("K"):
        np.testing.assert_allclose(matrix.sum(axis=1), 1)
    assert model.decode(from_letters("cwa"), "K")[::2] == ["talk", "fight"]


def test_smoothing_keeps_the_56_zeros_of_table_1():
    assert (ZEREAL_EMISSIONS == 0).sum(axis=None).sum() == 56
    pd.testing.assert_frame_equal(fitted().matrices("K")[1] == 0, ZEREAL_EMISSIONS == 0)


@pytest.mark.parametrize(("scoring", "expected"), [("forward", -4.1997), ("viterbi", -6.5260)])
def test_training_starts_from_table_1_and_each_sequence_gets_its_own_score(scoring, expected):
    scores = fitted(max_iter=0, scoring=scoring).log_scores([from_letters("wwa")] * 2)
    np.testing.assert_allclose(scores, np.full((2, 2), expected), atol=5e-5)


def test_scores_equal_an_enumeration_of_every_path():
    model = HMMClassifier(n_states=3).fit([list("abbab"), list("bbba")], [0, 1])
    hmm, codes = model.models_[0], [0, 1, 1, 0, 0]
    chances = [
        hmm.startprob_[path[0]]
        * hmm.transmat_[path[:-1], path[1:]].prod()
        * hmm.emissionprob_[path, codes].prod()
        for path in product(range(3), repeat=5)
    ]
    for scoring, combine in (("viterbi", max), ("forward", sum)):
        score = model.set_params(scoring=scoring).log_scores([list("abbaa")]).loc[0, 0]
        assert score == pytest.approx(np.log(combine(chances)))


@pytest.mark.parametrize(("n_states", "tol"), [(1, 0), (3, 1e-4), (8, 0), (9, 1e-3), (17, 0)])
def test_fitting_and_scoring_equal_hmmlearn(n_states, tol):
    rng = np.random.default_rng(n_states)
    emissions = pd.DataFrame(rng.dirichlet(np.ones(5), n_states), columns=list("abcde"))
    sequences = [rng.choice(emissions.columns, length) for length in (1, 2, 40, 3000, 7)]
    model = HMMClassifier(emissions, max_iter=25, tol=tol).fit(sequences, [0, 0, 0, 0, 1])
    columns = [reference.column(sequence, emissions) for sequence in sequences]
    plain = reference.fit(columns[:4], emissions, 25, tol)
    assert isinstance(model.models_[0], CategoricalHMM)
    assert model.n_iter_[0] == plain.monitor_.iter
    np.testing.assert_allclose(np.multiply(model.history_[0], 3043), plain.monitor_.history)
    for scoring in ("viterbi", "forward"):
        expected = [reference.score(plain, codes, scoring) for codes in columns]
        scores = model.set_params(scoring=scoring).log_scores(sequences)[0]
        np.testing.assert_allclose(scores, expected, rtol=0, atol=1e-7)


def test_an_action_outside_a_declared_alphabet_is_named():
    with pytest.raises(ValueError, match="'dance'"):
        fitted().log_scores([["walk", "dance"]])
    with pytest.raises(ValueError, match="'dance'"):
        HMMClassifier(ZEREAL_EMISSIONS).fit([["walk"], ["dance"]], [0, 1])
    with pytest.raises(ValueError, match="'dance'"):
        HMMClassifier(alphabet=["a", "b"]).fit([["a"], ["b"]], [0, 1]).predict([["dance"]])


def test_an_action_that_the_table_has_lost_is_put_down_to_the_table():
    table = ZEREAL_EMISSIONS.drop(["hunt", "transit", "flee"])
    with pytest.raises(ValueError, match="'pickupkey'. No state of the table emits that action"):
        HMMClassifier(table).fit(TRAINING, LABELS)


def test_a_table_is_made_from_each_states_chances_and_a_slip_is_named():
    chances = {state: row[row > 0].to_dict() for state, row in ZEREAL_EMISSIONS.iterrows()}
    pd.testing.assert_frame_equal(emission_table(chances), ZEREAL_EMISSIONS)
    with pytest.raises(ValueError, match="State 'bored' emits 'wlak'"):
        emission_table(chances | {"bored": {"wlak": 1}})
    with pytest.raises(ValueError, match="State 'bored'.*sum to 1"):
        emission_table(chances | {"bored": {"walk": 0.9}})
    with pytest.raises(ValueError, match="'chat', but no state of the table emits that action"):
        emission_table(chances | {"talk": {"walk": 1}})


def test_the_explanation_of_an_untrained_model_by_hand():
    added = fitted(max_iter=0).explain(from_letters("wac"))
    assert added.index.tolist() == [(0, "walk"), (1, "attack"), (2, "chat")]
    np.testing.assert_allclose(np.exp(added["K"]), [3.2 / 8, 0.75 / 8, 1 / 8])
    added = fitted(max_iter=0, scoring="viterbi").explain(from_letters("wac"))
    np.testing.assert_allclose(np.exp(added["MK"]), [1 / 8, 0.75 / 8, 1 / 8])


def test_everyones_sequences_are_not_taken_for_one_players_unseen_actions():
    model = HMMClassifier().fit(TRAINING, LABELS)
    with pytest.raises(ValueError, match="one player"):
        model.explain(pd.Series(TRAINING))


@pytest.mark.parametrize(
    "sequence", [[], "walk", None, {"walk"}, ["walk", None], ["dance"], np.eye(2), TRAINING]
)
def test_explain_refuses_what_decode_refuses(sequence):
    model = fitted()
    with pytest.raises(ValueError) as decoding:
        model.decode(sequence, "K")
    with pytest.raises(ValueError) as explaining:
        model.explain(sequence)
    assert str(explaining.value) == str(decoding.value)


@pytest.mark.parametrize("scoring", ["viterbi", "forward"])
def test_an_action_unseen_in_training_has_no_weight(scoring):
    model = HMMClassifier(scoring=scoring).fit([list("aab"), list("bbb")], [0, 1])
    with pytest.warns(UnseenActionWarning, match="'z'.*: 2"):
        scores = model.log_scores([list("ab"), list("abzz")])
    np.testing.assert_allclose(scores.loc[0], scores.loc[1])


def test_the_iteration_cap_is_not_convergence():
    assert not fitted(max_iter=3, tol=1e-9).converged_.any()
    assert fitted(max_iter=1000, tol=1e-4).converged_.all()
    endless = fitted(max_iter=300, tol=0)
    assert (endless.n_iter_ == 300).all() and not endless.converged_.any()


def test_ten_times_the_data_stop_at_the_same_iteration():
    # The pseudocount grows with the data, so that the two runs are the same problem.
    once = fitted(max_iter=500, tol=1e-4)
    tenfold = clone(once).set_params(pseudocount=0.1).fit(TRAINING * 10, LABELS * 10)
    assert once.converged_.all() and once.n_iter_.equals(tenfold.n_iter_)


def test_restarts_are_seeded_and_recover_a_known_model():
    truth = CategoricalHMM(2, random_state=0)
    truth.startprob_, truth.transmat_ = np.array([0.5, 0.5]), np.array([[0.9, 0.1], [0.2, 0.8]])
    truth.emissionprob_ = np.array([[0.8, 0.2, 0.0], [0.1, 0.1, 0.8]])
    sequences = [truth.sample(10_000)[0].ravel(), [0, 1, 2]]
    model = HMMClassifier(n_states=2, max_iter=200).fit(sequences, [0, 1])
    found = model.models_[0]
    order = found.emissionprob_[:, 2].argsort()
    np.testing.assert_allclose(found.emissionprob_[order], truth.emissionprob_, atol=0.03)
    np.testing.assert_allclose(found.transmat_[order][:, order], truth.transmat_, atol=0.03)
    assert clone(model).fit(sequences, [0, 1]).history_ == model.history_


def test_the_best_restart_wins():
    models = [HMMClassifier(restarts=r, max_iter=2, scoring="forward") for r in range(1, 9)]
    fits = [m.fit(TRAINING, LABELS).log_scores(TRAINING[:2])["K"].sum() for m in models]
    assert fits == sorted(fits) and fits[0] < fits[-1]


@pytest.mark.parametrize("emissions", [ZEREAL_EMISSIONS, ZEREAL_EMISSIONS.to_numpy(), None])
def test_scikit_learn_can_cross_validate_it(emissions):
    sequences = pd.Series([from_letters("wwaa")] * 4 + [from_letters("wwcc")] * 4, list("abcdefgh"))
    labels = ["K"] * 4 + ["MK"] * 4
    assert cross_val_predict(HMMClassifier(emissions), sequences, labels, cv=2).tolist() == labels


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"scoring": "best"}, "scoring"),
        ({"max_iter": 2.5}, "max_iter"),
        ({"n_states": 0}, "n_states"),
        ({"n_states": 10**6}, "at most"),
        ({"tol": np.nan}, "tol"),
        ({"pseudocount": 0}, "pseudocount"),
        ({"emissions": ZEREAL_EMISSIONS * 2}, "'fight'.*sum to 1"),
        ({"emissions": np.eye(3)}, "name them"),
        ({"emissions": ZEREAL_EMISSIONS, "n_states": 3}, "sets n_states to 8"),
        ({"emissions": ZEREAL_EMISSIONS, "restarts": 5}, "leave restarts out"),
        ({"emissions": ZEREAL_EMISSIONS, "transitions": np.eye(3)}, "a row and a column"),
        ({"emissions": ZEREAL_EMISSIONS, "transitions": np.ones((8, 8))}, "transitions.*sum to 1"),
        ({"transitions": np.eye(8)}, "needs emissions"),
        ({"alphabet": ["walk", "walk"]}, "twice"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(ValueError, match=message):
        HMMClassifier(**settings).fit(TRAINING, LABELS)


def test_one_class_and_no_fit_are_refused():
    with pytest.raises(ValueError, match="two classes"):
        HMMClassifier().fit(TRAINING, ["K"] * 4)
    with pytest.raises(NotFittedError):
        HMMClassifier().predict(TRAINING)
    with pytest.raises(NotFittedError):
        HMMClassifier().explain(TRAINING[0])


def test_a_number_in_place_of_the_table_is_told_about_n_states():
    with pytest.raises(ValueError, match=r"HMMClassifier\(n_states=8\)"):
        HMMClassifier(8).fit(TRAINING, LABELS)


def test_the_default_score_survives_a_table_that_loses_a_zero():
    game = pt.simulate_game(worlds=2)
    sequences, labels = pt.action_sequences(game), game.groupby("player").kind.first() == "K"
    edited = pt.ZEREAL_EMISSIONS.copy()
    edited.loc["fight", ["walk", "attack"]] = 0.05, 0.7
    model = pt.HMMClassifier(edited).fit(sequences, labels)
    assert model.score(sequences, labels) > 0.95
    assert model.set_params(scoring="viterbi").score(sequences, labels) < 0.8


def test_training_starts_from_the_transitions_given_as_in_hmmlearn():
    states = ZEREAL_EMISSIONS.index
    steps = pd.DataFrame(np.random.default_rng(0).dirichlet(np.ones(8), 8), states, states)
    columns = [reference.column(own, ZEREAL_EMISSIONS) for own in TRAINING[:2]]
    plain = reference.fit(columns, ZEREAL_EMISSIONS, transitions=steps.to_numpy())
    for given in (steps.iloc[::-1, ::-1], steps.to_numpy().tolist()):
        np.testing.assert_allclose(fitted(transitions=given).matrices("K")[0], plain.transmat_)
    assert not np.allclose(fitted().matrices("K")[0], plain.transmat_, atol=0.01)


def test_zeros_among_the_transitions_leave_no_sequence_impossible():
    model = HMMClassifier(ZEREAL_EMISSIONS, transitions=np.eye(8))
    refitted = clone(model).fit(TRAINING[1:], LABELS[1:]).log_scores(TRAINING[:1])
    assert np.isfinite(refitted).all(axis=None)
    np.testing.assert_allclose(pt.leave_one_out_scores(model, TRAINING, LABELS)[:1], refitted)
