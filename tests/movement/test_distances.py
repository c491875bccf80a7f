import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cityblock, jensenshannon, sqeuclidean
from scipy.stats import multinomial
from sklearn.base import clone

import playtrace as pt
from playtrace.movement.distances import DISTANCES

RNG = np.random.default_rng(0)
LABELS = np.array(["bot", "human"] * 6)
COUNTS = pd.DataFrame(RNG.poisson(RNG.uniform(0, 3, (2, 181))[np.arange(12) % 2]))


def earth_movers(shares, prototype):
    return abs(np.cumsum(shares) - np.cumsum(prototype)) / prototype.sum()


@pytest.mark.parametrize(
    ("name", "peer"),
    [
        ("squared", sqeuclidean),
        ("l1", cityblock),
        ("jensen-shannon", lambda x, p: jensenshannon(x, p) ** 2),
        (
            "chi2",
            lambda x, p: sum((a - b) ** 2 / (a + b) for a, b in zip(x, p, strict=True) if a + b),
        ),
    ],
)
def test_a_distance_equals_its_definition(name, peer):
    model = pt.PrototypeClassifier(None, distance=name).fit(COUNTS, LABELS)
    expected = [peer(COUNTS.loc[0] / COUNTS.loc[0].sum(), p) for p in model.prototypes_.to_numpy()]
    np.testing.assert_allclose(model.distances(COUNTS).loc[0], expected)


def test_the_likelihood_is_the_multinomials():
    model = pt.PrototypeClassifier(None, distance="likelihood").fit(COUNTS, LABELS)
    own, floored = COUNTS.loc[0].to_numpy(), model.prototypes_.to_numpy() + 1e-4
    bot, human = (multinomial(own.sum(), p / p.sum()).logpmf(own) for p in floored)
    assert model.decision_function(COUNTS)[0] == pytest.approx((human - bot) / own.sum())


@pytest.mark.parametrize("distance", [*DISTANCES, earth_movers])
@pytest.mark.parametrize(
    "options", [{}, {"renormalise": True, "bin_width": 4}, {"drop": [(0, 90)]}]
)
def test_every_distance_explains_itself_and_equals_refitting(distance, options):
    model = pt.PrototypeClassifier(distance=distance, **options).fit(COUNTS, LABELS)
    parts = model.explain(COUNTS)
    np.testing.assert_allclose(parts.sum(axis=1), model.decision_function(COUNTS))
    assert not parts.loc[:, ~model.selected_].any(axis=None)
    folds = [clone(model).fit(COUNTS.drop(i), np.delete(LABELS, i)) for i in (0, 1)]
    refitted = [fold.distances(COUNTS).loc[i] for i, fold in enumerate(folds)]
    np.testing.assert_allclose(pt.leave_one_out(model, COUNTS, LABELS).loc[:1, "to bot":], refitted)


@pytest.mark.parametrize(
    ("distance", "message"),
    [("L2", "one of .*'l1'"), (cityblock, "not their sum"), (lambda x, p: np.log(x / p), "floor")],
)
def test_a_distance_that_cannot_be_meant_is_an_error(distance, message):
    with pytest.raises(ValueError, match=message):
        pt.leave_one_out(pt.PrototypeClassifier(None, distance=distance), COUNTS, LABELS)
