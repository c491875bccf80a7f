import hmm_reference as reference
import joblib
import numpy as np
import pandas as pd
import pytest
from action_worlds import from_letters
from sklearn.base import clone

import playtrace as pt
from playtrace.actions._fast import product_graph
from playtrace.actions.leave_one_out import scores_by_iteration
from playtrace.simulate.game import player_types


@pytest.fixture
def one_process():
    with joblib.parallel_config(n_jobs=1):
        yield


def assert_equals_hmmlearn(model, sequences, labels, rows=None):
    scores = pt.leave_one_out_scores(model, sequences, labels)
    for row in range(len(labels)) if rows is None else rows:
        expected = reference.held_out_scores(model, sequences, labels, row)
        np.testing.assert_allclose(scores.iloc[row], expected, rtol=0, atol=1e-6)


def random_case(seed, zeros):
    rng = np.random.default_rng(seed)
    n, m = rng.integers(1, 7), rng.integers(2, 6)
    weights = rng.random((n, m)) * (rng.random((n, m)) >= zeros)
    weights[np.arange(n), rng.integers(m, size=n)] += 0.1  # every state emits something
    emissions = pd.DataFrame(
        weights / weights.sum(axis=1, keepdims=True), columns=list("abcde")[:m]
    )
    possible = emissions.columns[emissions.any()]
    sequences = [rng.choice(possible, rng.choice([1, 2, 10, 40])).tolist() for _ in range(13)]
    model = pt.HMMClassifier(
        emissions,
        max_iter=int(rng.integers(1, 12)),
        tol=rng.choice([0, 3e-3]),
        pseudocount=rng.choice([0.01, 1]),
        scoring=rng.choice(["viterbi", "forward"]),
    )
    return model, sequences, ["x"] * 10 + ["y"] * 3


@pytest.mark.parametrize("zeros", [0, 0.4, 0.8])
@pytest.mark.parametrize("seed", range(4))
def test_small_random_cases_equal_hmmlearn(seed, zeros):
    assert_equals_hmmlearn(*random_case(seed, zeros))


@pytest.mark.parametrize("scoring", ["viterbi", "forward"])
def test_an_unvisited_state_a_private_action_and_single_actions(scoring):
    sequences = [from_letters(s) for s in ("wwaw", "w", "a", "wwcr", "wpwf", "k", "ww")]
    model = pt.HMMClassifier(pt.ZEREAL_EMISSIONS, scoring=scoring)
    assert_equals_hmmlearn(model, sequences, list("KKKKMMM"))


@pytest.mark.parametrize("tol", [0, 2e-5])
def test_long_pieces_are_rescaled(tol):
    rng = np.random.default_rng(0)
    sequences = [from_letters(rng.choice(list("wwpfk"), 2000)) for _ in range(4)]
    model = pt.HMMClassifier(pt.ZEREAL_EMISSIONS, max_iter=30, tol=tol)
    assert_equals_hmmlearn(model, sequences + sequences[:2], list("KKKMMK"))


def test_each_fold_stops_by_itself():
    rng = np.random.default_rng(1)
    sequences = [from_letters(rng.choice(list("wwwwapc"), 12)) for _ in range(8)]
    model, labels = pt.HMMClassifier(pt.ZEREAL_EMISSIONS, max_iter=200, tol=1e-4), [0] * 6 + [1] * 2
    stops = {
        clone(model).fit(sequences[:i] + sequences[i + 1 :], labels[1:]).n_iter_[0]
        for i in range(6)
    }
    assert len(stops) > 2
    assert_equals_hmmlearn(model, sequences, labels)


@pytest.mark.slow
def test_folds_of_a_game_equal_hmmlearn_in_the_first_job_and_the_last():
    game = pt.simulate_game(seed=0, worlds=2)
    model = pt.HMMClassifier(pt.ZEREAL_EMISSIONS, scoring="viterbi")
    assert_equals_hmmlearn(model, pt.action_sequences(game), player_types(game).upper, [3, 299])


def test_a_graph_that_is_too_big_gives_way_to_refitting(monkeypatch):
    monkeypatch.setattr(product_graph, "MAX_SLOTS", 0)
    assert_equals_hmmlearn(*random_case(0, zeros=0))


def test_random_restarts_are_refitted(one_process):
    _, sequences, labels = random_case(0, zeros=0)
    model = pt.HMMClassifier(n_states=2)
    scores = pt.leave_one_out_scores(model, sequences, labels)
    expected = clone(model).fit(sequences[1:], labels[1:]).log_scores(sequences[:1])
    pd.testing.assert_frame_equal(scores[:1], expected, check_index_type=False)


@pytest.mark.parametrize("slots", [product_graph.MAX_SLOTS, 0])
def test_checkpoints_equal_separate_runs(slots, monkeypatch):
    monkeypatch.setattr(product_graph, "MAX_SLOTS", slots)
    model, sequences, labels = random_case(2, zeros=0.4)
    path = scores_by_iteration(model, sequences, labels, [7, 0, 2])
    for (scoring, count), scores in path.groupby(["scoring", "iterations"]):
        alone = clone(model).set_params(scoring=scoring, max_iter=count)
        np.testing.assert_allclose(scores, pt.leave_one_out_scores(alone, sequences, labels))
    assert len(path) == 2 * 3 * len(labels)
    with pytest.raises(ValueError, match="with emissions"):
        scores_by_iteration(pt.HMMClassifier(), sequences, labels, [1])


def test_a_class_of_one_is_refused():
    with pytest.raises(ValueError, match="'y' has one player"):
        pt.leave_one_out_scores(pt.HMMClassifier(), [["a"]] * 3, ["x", "x", "y"])


@pytest.mark.slow
def test_folds_and_candidates_spread_over_a_dask_cluster():
    distributed = pytest.importorskip("distributed")
    game = pt.simulate_game(seed=0, worlds=4, cycles=40)
    job = pt.HMMClassifier(pt.ZEREAL_EMISSIONS), pt.action_sequences(game), player_types(game).upper
    expected = pt.leave_one_out_scores(*job)
    candidates = pt.AutoHMMClassifier().fit(*job[1:]).candidates_
    loopback = {"host": "127.0.0.1", "dashboard_address": None}
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            **loopback,
        ) as cluster,
        distributed.Client(cluster),
        distributed.get_task_stream() as stream,
        joblib.parallel_config(backend="dask"),
    ):
        scores = pt.leave_one_out_scores(*job)
        with distributed.get_task_stream() as choosing:
            pd.testing.assert_frame_equal(
                pt.AutoHMMClassifier().fit(*job[1:]).candidates_, candidates
            )
    assert len(stream.data) - len(choosing.data) >= 2 and len(choosing.data) >= 2
    pd.testing.assert_frame_equal(scores, expected)
