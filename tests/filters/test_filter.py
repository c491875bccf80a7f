"""`Filter` as a tool: fitted to some players, and asked about others."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression

import playtrace as pt
from playtrace.study import movement_studies

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(scope="module")
def study():
    return movement_studies("openkore-2008", seconds=40)[0]


def signed(moves):
    turns = pt.turn_table(moves)
    return pd.crosstab(turns.player, turns.angle * turns.side)


CHOICES = [{"keep": [45]}, {"alpha": None}, pt.RECOMMENDED_FILTER]
FILTERS = [
    {},
    pt.RECOMMENDED_FILTER,
    {"counts": "angle pairs", "where": "after > 1", "seconds": 30, "distance": "l1"},
    {"counts": "strides", "model": LogisticRegression(max_iter=500), "margin": 1},
    {"best": CHOICES, "seconds": 20},
    {"alpha": 0.05, "bin_width": 5, "model": LogisticRegression(max_iter=500)},
    {"counts": "signed angles", "bin_width": 10, "pool": "players"},
]


@pytest.mark.parametrize("settings", FILTERS)
def test_a_held_out_verdict_is_that_of_a_filter_fitted_to_the_others(study, settings):
    moves, labels, _ = study
    groups = pd.Series(np.arange(50) % 5, labels.index)
    _, held = pt.compare_filters(
        {"a": settings}, moves, labels, groups=groups, intervals=False, return_predictions=True
    )
    for group, own in held.set_index("player").groupby("group"):
        hidden = moves.player.map(groups) == group
        model = pt.Filter(**settings).fit(moves[~hidden], labels, groups=groups)
        assert model.predict(moves[hidden]).to_dict() == own.predicted.to_dict()
        np.testing.assert_allclose(model.scores(moves[hidden]), own.score, atol=1e-6)


@pytest.mark.parametrize("settings", [*FILTERS[:3], FILTERS[4], {"counts": signed}])
@pytest.mark.parametrize("names", [("bot", "human"), ("script", "person")])
def test_scores_point_to_the_bots_and_the_explanation_adds_up(study, settings, names):
    labels = study.labels.map(dict(zip(["bot", "human"], names, strict=True)))
    model = pt.Filter(**settings).fit(study.moves, labels)
    others = pt.simulate_humans(6, seconds=40, seed=5)
    others = pd.concat([others, study.moves[:200], others[:1].assign(player="idle")])
    scores, predicted = model.scores(others), model.predict(others)
    assert predicted["idle"] == "undecided" and np.isnan(scores["idle"])
    assert ((scores > 0) == (predicted == names[0])).all()
    assert predicted["openkore-2008/bot01"] == names[0] and predicted["simulated-00002"] == names[1]
    np.testing.assert_allclose(model.explain(others).sum(axis=1, min_count=1), scores)


def test_a_margin_is_taken_off_every_score(study):
    plain, lenient = (
        pt.Filter(distance="l1", margin=margin).fit(*study[:2]).scores(study.moves)
        for margin in (0, 0.2)
    )
    np.testing.assert_allclose(plain - 0.2, lenient)


def test_a_list_gives_its_best_on_the_training_players(study):
    filters = dict(enumerate(CHOICES)) | {"best": CHOICES}
    table = pt.compare_filters(filters, *study[:2], intervals=False)
    best = table.accuracy[:3].argmax()
    assert best > 0 and f"chooses number {best + 1}" in table.note[3]
    assert pt.Filter(best=CHOICES).fit(*study[:2]).chosen_.settings == CHOICES[best]


def test_what_a_filter_cannot_do_yet_or_at_all(study):
    with pytest.raises(ValueError, match="call fit"):
        pt.Filter().predict(study.moves)
    with pytest.raises(ValueError, match="Only prototypes can explain"):
        pt.Filter(**FILTERS[3]).fit(*study[:2]).explain(study.moves)
    assert pt.Filter().fit(*study[:2]).predict(study.moves[:0]).empty


def test_a_clone_has_the_settings_and_has_learned_nothing(study):
    for settings in FILTERS:
        fitted = pt.Filter(**settings).fit(*study[:2])
        copy = clone(fitted)
        assert repr(copy) == repr(fitted) and not hasattr(copy, "model_")
    assert copy.fit(*study[:2]).scores(study.moves).equals(fitted.scores(study.moves))
    assert copy.set_params(bin_width=5).model.bin_width == 5 and not hasattr(copy, "model_")


def test_a_model_gets_the_papers_selection_or_else_every_bin(study):
    model = LogisticRegression(max_iter=500)
    paper = pt.Filter(bin_width=5).fit(*study[:2]).model_.selected_
    chosen = pt.Filter(alpha=0.05, bin_width=5, model=model).fit(*study[:2])
    assert chosen.model_.selected_.equals(paper) and 1 < paper.sum() < 37
    counts = pt.Filter().count(study.moves)
    binned = counts.T.groupby(-(-counts.columns // 5) * 5).sum().T.loc[:, paper]
    by_hand = clone(model).fit(binned, study.labels[counts.index]).decision_function(binned)
    np.testing.assert_allclose(chosen.scores(study.moves).dropna(), -by_hand, atol=1e-3)
    assert pt.Filter(model=model).fit(*study[:2]).model_.n_features_in_ == 181
    assert pt.Filter(model=model, drop=[180]).fit(*study[:2]).model_.model_.n_features_in_ == 180


def test_features_are_selected_as_they_are(study):
    def features(moves):
        turns = pt.turn_table(moves).groupby("player")
        return pd.DataFrame({"step": -np.log(turns.after.mean()), "side": turns.side.mean()})

    model = pt.Filter(counts=features, alpha=0.001, model=LogisticRegression()).fit(*study[:2])
    assert model.model_.selected_.to_dict() == {"step": True, "side": False}


@pytest.mark.parametrize(
    "counts", ["angles", "signed angles", "strides", "angle pairs", "step kinds"]
)
@pytest.mark.parametrize(
    "select",
    [
        {"drop": [180]},
        {"keep": [(100, 170)], "bin_width": 20, "alpha": 0.5},
        {"selector": SelectKBest(lambda X, y: np.std(X, axis=0), k=5), "select": "outside"},
    ],
)
def test_any_choice_at_one_step_goes_with_any_at_another(study, counts, select):
    classify = [{"distance": "l1"}, {"model": LogisticRegression(C=0.01)}]
    filters = {n: {"counts": counts} | select | each for n, each in enumerate(classify)}
    groups = pd.Series(np.arange(50) % 3, study.labels.index)
    table = pt.compare_filters(filters, *study[:2], groups=groups, intervals=False)
    assert table.accuracy.min() > 0.5 and table.kept.min() > 0


@pytest.mark.parametrize("drop", [[180], [(170, 180)], [45, (100, 110)]])
def test_dropping_angles_from_strides_drops_just_those_turns(study, drop):
    model = pt.Filter(**pt.RECOMMENDED_FILTER | {"drop": drop}).fit(*study[:2]).model_
    angles = pt.Filter(alpha=None, drop=drop).fit(*study[:2]).model_
    kept, expected = (m.prototypes_.loc[:, m.selected_].sum(axis=1) for m in (model, angles))
    np.testing.assert_allclose(kept, expected)
    assert kept["bot"] < 1


def test_signed_angles_keep_reversals_and_straight_moves_apart():
    points = [(0, 0), (1, 0), (2, 0), (1, 0), (1, 1), (0, 1), (1, 1), (1, 0)]
    moves = pd.DataFrame(points, columns=["x", "y"]).assign(player="ann", time=range(8))
    counts = pt.Filter(counts="signed angles").count(moves).loc["ann"]
    assert counts[counts > 0].to_dict() == {-90: 2, 0: 2, 90: 1, 180: 1}


def test_a_margin_may_be_any_number(study):
    assert pt.Filter(margin=np.int64(1)).fit(*study[:2]).scores(study.moves).max() < 0


def test_pooling_by_players_weighs_each_group_alike():
    counts = pd.DataFrame([[90, 10], [9, 1], [0, 2], [1, 1], [3, 1]], columns=["a", "b"])
    model = pt.PrototypeClassifier(None, pool="players")
    model.fit(counts, ["bot"] * 3 + ["human"] * 2, groups=[0, 0, 1, 2, 3])
    np.testing.assert_allclose(model.prototypes_.a, [0.45, 0.625])
