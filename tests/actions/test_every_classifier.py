"""What holds for every classifier of sequences: labels, breaks, unseen actions and subclasses."""

import pickle
import tracemalloc

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, clone
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import LeaveOneGroupOut, LeaveOneOut, cross_val_predict
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import playtrace as pt
from playtrace.actions import sequences as coding
from playtrace.actions.baselines import AMBR, FrequencyRegression, MarkovChain, Shuffled
from playtrace.actions.sequences import Sessions, encode, shuffle_actions
from playtrace.discovery.ngrams import NGramRegression, ngram_counts

pytestmark = pytest.mark.filterwarnings("ignore::playtrace.actions.sequences.UnseenActionWarning")

TABLE = pd.DataFrame([[0.7, 0.3, 0], [0, 0.4, 0.6], [0.5, 0, 0.5]], columns=list("abc"))
FORWARD = pt.HMMClassifier(n_states=2, restarts=1)
VITERBI = pt.HMMClassifier(TABLE, scoring="viterbi")
SHORT_CUTS = [AMBR(), FrequencyRegression(), MarkovChain(), VITERBI]
OPEN = [*SHORT_CUTS[:3], NGramRegression(), FORWARD, pt.AutoHMMClassifier(), Shuffled(AMBR())]

SEQUENCES = pd.Series(
    [tuple("ab" + "ac"[i % 2] * (4 + i)) for i in range(6)],
    pd.Index(["10", "11", "12", "7", "8", "9"], name="player"),
)
LABELS = pd.Series(list("xyxyxy"), SEQUENCES.index)


def broken(seed=0, players=12):
    rng = np.random.default_rng(seed)
    sizes = rng.integers(1, 25, players)
    return pd.Series(
        [Sessions(rng.choice(list("abc"), n), np.sort(rng.integers(4, size=n))) for n in sizes]
    )


def apart(sequences):
    """Every session as a player of its own, under its owner's number."""
    pieces = [
        (player, tuple(np.array(own)[own.segments == segment]))
        for player, own in sequences.items()
        for segment in np.unique(own.segments)
    ]
    return pd.Series([piece for _, piece in pieces], [player for player, _ in pieces])


@pytest.mark.parametrize("model", [*OPEN, SHORT_CUTS[3]], ids=lambda model: type(model).__name__)
def test_labels_are_matched_by_player(model):
    numbered = LABELS.set_axis(LABELS.index.astype(int)).sort_index()
    for labels in (LABELS[::-1], numbered, numbered.to_frame(), numbered.to_dict()):
        fitted = clone(model).fit(SEQUENCES, labels)
        assert fitted.predict(SEQUENCES).tolist() == LABELS.tolist()
        assert fitted.score(SEQUENCES, labels) == 1
    assert pt.leave_one_out(model, SEQUENCES, numbered).predicted.tolist() == LABELS.tolist()
    with pytest.raises(ValueError, match="'7' has no label"):
        clone(model).fit(SEQUENCES, LABELS.mask(LABELS.index == "7"))
    with pytest.raises(ValueError, match="missing value"):
        clone(model).fit([["a", np.nan], ["b"]], [0, 1])


@pytest.mark.parametrize("model", OPEN, ids=lambda model: type(model).__name__)
def test_a_player_with_only_unseen_actions_is_undecided(model):
    fitted = clone(model).fit(SEQUENCES, np.arange(6) % 2)
    assert fitted.predict([list("zzy"), list("cccz")]).tolist() == ["undecided", 1]
    assert fitted.score([list("zzy"), list("cccz")], [0, 1]) == 0.5
    everyone = [*SEQUENCES, ("z", "z")], [*LABELS, "x"]
    assert pt.leave_one_out(model, *everyone).predicted.tolist() == [*LABELS, "undecided"]


@pytest.mark.parametrize("model", [FORWARD, pt.AutoHMMClassifier()], ids=str)
def test_unseen_actions_can_be_decoded_and_weigh_nothing(model):
    fitted = clone(model).fit(SEQUENCES, LABELS)
    assert len(fitted.decode(list("azzc"), "x")) == 4
    assert fitted.decision_function([list("zzz")]).tolist() == [0]


@pytest.mark.parametrize("model", OPEN, ids=lambda model: type(model).__name__)
def test_unseen_actions_do_not_water_down_the_others(model):
    sequences = [list("a" * (9 - i) + "b" * (1 + i)) for i in (0, 0, 0, 5, 5, 5)]
    fitted = clone(model).fit(sequences, list("xxxyyy"))
    assert fitted.predict([sequences[0] + ["new"] * 90]).tolist() == ["x"]


@pytest.mark.parametrize("scoring", ["forward", "viterbi"])
@pytest.mark.parametrize("model", [FORWARD, VITERBI, pt.AutoHMMClassifier()], ids=range(3))
def test_an_explanation_adds_up_to_the_score_of_the_actions_so_far(model, scoring):
    sequences = broken()
    fitted = clone(model).set_params(scoring=scoring).fit(sequences, np.arange(12) % 2)
    played = max(sequences, key=len)
    if model is not VITERBI:
        played = Sessions([*played[:3], "new", *played[4:]], played.segments)
    so_far = fitted.log_scores([played[: n + 1] for n in range(len(played))])
    added = fitted.explain(played)
    assert added.columns.equals(so_far.columns) and played.segments.max() > 0
    assert added.index.get_level_values("action").tolist() == list(played)
    np.testing.assert_allclose(added.cumsum(), so_far)
    long = list("abc") * 30_000
    np.testing.assert_allclose(fitted.explain(long).sum(), fitted.log_scores([long]).loc[0])


@pytest.mark.parametrize("model", SHORT_CUTS, ids=lambda model: type(model).__name__)
def test_a_subclass_is_refitted(model):
    class Contrary(type(model)):
        def fit(self, sequences, labels):
            return super().fit(sequences, np.where(labels == "x", "y", "x"))

    contrary = Contrary(**model.get_params())
    assert pt.leave_one_out(contrary, SEQUENCES, LABELS).predicted.tolist() == list("yxyxyx")


def test_a_subclass_that_scores_in_its_own_way_is_refitted():
    class PerAction(pt.HMMClassifier):
        def log_scores(self, sequences):
            return super().log_scores(sequences).div(sequences.map(len), axis=0)

    plain = pt.leave_one_out_scores(pt.HMMClassifier(TABLE), SEQUENCES, LABELS)
    scores = pt.leave_one_out_scores(PerAction(TABLE), SEQUENCES, LABELS)
    pd.testing.assert_frame_equal(scores, plain.div(SEQUENCES.map(len), axis=0))


@pytest.mark.parametrize(
    "model", [MarkovChain(), FORWARD, VITERBI], ids=["chain", "forward", "viterbi"]
)
def test_sessions_are_learned_and_scored_as_separate_sequences(model):
    sequences, labels = broken(), np.arange(12) % 2
    pieces = apart(sequences)
    separate = clone(model).fit(pieces, labels[pieces.index]).log_scores(pieces)
    scores = clone(model).fit(sequences, labels).log_scores(sequences)
    np.testing.assert_allclose(scores, separate.groupby(level=0).sum())
    joined = sequences.map(tuple)
    assert not np.allclose(scores, clone(model).fit(joined, labels).log_scores(joined))


def test_no_ngram_or_path_spans_a_break():
    counts = ngram_counts(encode(pd.Series([Sessions("ababab", [0, 0, 1, 1, 2, 2])])), [])
    assert [block.sum() for block in counts] == [6, 3, 0, 0]
    sequences = broken()
    model = clone(FORWARD).fit(sequences, np.arange(12) % 2)
    pieces = [state for piece in apart(sequences[:1]) for state in model.decode(piece, 0)]
    assert model.decode(sequences[0], 0) == pieces


def test_what_only_spans_breaks_tells_the_automatic_models_nothing():
    sequences = [Sessions(each * 10, range(40)) for each in ("abab", "aabb")] * 6
    decisions = pt.AutoHMMClassifier().fit(sequences, [0, 1] * 6).decision_function(sequences)
    np.testing.assert_allclose(decisions, 0, atol=1e-9)
    assert pt.HMMMixture().fit(sequences).n_types_ == 1
    assert pt.HMMMixture().fit([tuple(each) for each in sequences]).n_types_ == 2


@pytest.mark.parametrize("seed", range(2))
def test_leave_one_out_with_breaks_equals_refitting(seed):
    sequences, labels, hmm = broken(seed), np.arange(12) % 2, pt.HMMClassifier(TABLE)
    refitted = [
        clone(hmm).fit(sequences.drop(i), np.delete(labels, i)).log_scores(sequences[[i]])
        for i in range(12)
    ]
    np.testing.assert_allclose(pt.leave_one_out_scores(hmm, sequences, labels), pd.concat(refitted))
    expected = cross_val_predict(MarkovChain(), sequences, labels, cv=LeaveOneOut())
    assert (
        pt.leave_one_out(MarkovChain(), sequences, labels).predicted.tolist() == expected.tolist()
    )


def test_breaks_come_from_the_table_and_survive_slices_pickles_and_shuffles():
    log = pd.DataFrame({"player": list("pppq"), "segment": [4, 2, 2, 1], "time": [0, 2, 1, 0]})
    sequences = pt.action_sequences(log.assign(action=["login", "logout", "loot", "walk"]))
    assert sequences.tolist() == [("loot", "logout", "login"), ("walk",)]
    for same in (sequences, pickle.loads(pickle.dumps(sequences)), shuffle_actions(sequences)):
        assert encode(same).runs.tolist() == [0, 2, 3, 4]
    assert sequences["p"][1:].segments.tolist() == [0, 1]
    assert joblib.hash(sequences) != joblib.hash(sequences.map(tuple))


@pytest.mark.parametrize("model", [MarkovChain(), NGramRegression()], ids=str)
def test_memory_follows_the_data_with_5000_kinds_of_action(model):
    sequences, labels = list(np.arange(10_000).reshape(100, 100) % 5000), np.arange(100) % 2
    tracemalloc.start()
    predicted = clone(model).fit(sequences, labels).predict(sequences)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (predicted == labels).all() and peak < 20e6


def test_a_table_of_counts_has_a_limit(monkeypatch):
    monkeypatch.setattr(coding, "MAX_CELLS", 10)
    with pytest.raises(ValueError, match="6 players by 3 kinds of action is past the limit"):
        AMBR().fit(SEQUENCES, LABELS)


@pytest.mark.parametrize("model", [*SHORT_CUTS, FORWARD], ids=lambda model: type(model).__name__)
def test_leaving_out_groups_equals_refitting(model):
    sequences, labels, groups = broken(), np.arange(12) % 2, list("aaabbcdefghh")
    expected = cross_val_predict(model, sequences, labels, groups=groups, cv=LeaveOneGroupOut())
    result = pt.leave_one_out(model, sequences, labels, groups=groups)
    assert result.predicted.tolist() == expected.tolist()


class Lengths(BaseEstimator):
    """Somebody else's classifier: it has log scores, and none of our hooks."""

    def fit(self, sequences, labels):
        self.means_ = sequences.map(len).groupby(labels).mean()
        return self

    def log_scores(self, sequences):
        return sequences.apply(lambda own: -abs(len(own) - self.means_))


@pytest.mark.parametrize("model", [Lengths(), MarkovChain()], ids=str)
def test_any_classifier_with_log_scores_has_leave_one_out_scores(model):
    fold = clone(model).fit(SEQUENCES.drop("7"), LABELS.drop("7").to_numpy())
    scores = pt.leave_one_out_scores(model, SEQUENCES, LABELS)
    assert scores.loc["7"].to_dict() == pytest.approx(fold.log_scores(SEQUENCES).loc["7"].to_dict())


def test_a_pipeline_is_compared_by_leave_one_out():
    def spelled(sequences):
        return sequences.map("".join)

    steps = FunctionTransformer(spelled), CountVectorizer(analyzer="char"), MultinomialNB()
    models = {"Pipeline": make_pipeline(*steps), "n-gram regression": None}
    table = pt.compare_classifiers(SEQUENCES, LABELS, models, folds="leave-one-out")
    assert table.accuracy["Pipeline", "label"] == 1


@pytest.mark.parametrize("model", [*OPEN, VITERBI], ids=lambda model: type(model).__name__)
@pytest.mark.parametrize("shape", [np.array, np.ndarray.tolist, pd.DataFrame])
def test_a_column_of_actions_is_a_sequence(model, shape):
    columns = [shape(np.array(own)[:, None]) for own in SEQUENCES]
    fitted = clone(model).fit(columns, LABELS.to_numpy())
    assert fitted.predict(columns).tolist() == fitted.predict(SEQUENCES).tolist() == list(LABELS)


@pytest.mark.parametrize("model", [pt.AutoHMMClassifier(), NGramRegression()], ids=str)
def test_the_inner_folds_keep_a_persons_logs_together(model):
    """The labels are a coin's, so only a model that recognises people can seem to learn them."""
    rng = np.random.default_rng(0)
    people = np.repeat(np.arange(36), 6)
    routines = rng.choice(list("abcdef"), (36, 8))
    sequences, labels = [list(routines[person]) * 5 for person in people], people % 2
    mixed, grouped = (clone(model).fit(sequences, labels, groups) for groups in (None, people))
    if isinstance(model, NGramRegression):
        assert mixed.choice_[1] == 300 and grouped.choice_[1] == 3
    else:
        inside = [each.candidates_.query("chosen").accuracy.item() for each in (mixed, grouped)]
        assert inside[0] > 0.95 and inside[1] < 0.75
