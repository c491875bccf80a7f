"""`Filter` as a tool: fitted to some players, and asked about others."""

import numpy as np
import pandas as pd
import pytest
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
