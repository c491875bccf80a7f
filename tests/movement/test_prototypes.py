import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_ind
from sklearn.base import clone
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.pipeline import make_pipeline

import playtrace as pt
from playtrace import leave_one_out

pytestmark = pytest.mark.filterwarnings("error")
FOUR = ["bot", "bot", "human", "human"]


def table(rows, columns=(0, 90, 180)):
    return pd.DataFrame(rows, columns=list(columns))


def random_players(seed, n=14):
    """Sparse counts, so that some angles are walked by nobody or by one player alone."""
    rng = np.random.default_rng(seed)
    labels = np.array(["bot", "human"])[np.arange(n) % 2]
    rates = rng.exponential(0.3, (2, 181)) ** 2
    rates[0, 180], rates[1, 90] = 40, 30
    counts = rng.poisson(rates[np.arange(n) % 2] * rng.uniform(0.5, 2, (n, 1)))
    return pd.DataFrame(counts, index=[f"p{i}" for i in range(n)]), labels


def test_equations_1_to_3_by_hand():
    model = pt.PrototypeClassifier(None).fit(
        table([[0, 0, 6], [0, 2, 0], [1, 1, 0], [1, 1, 0]]), FOUR
    )
    assert model.prototypes_.to_numpy().tolist() == [[0, 0.25, 0.75], [0.5, 0.5, 0]]
    assert model.distances(table([[0, 1, 1]])).iloc[0].tolist() == [0.125, 0.5]


@pytest.mark.parametrize(
    "classes",
    [("bot", "human"), ("robot", "Human"), ("bot", "person"), ("cheater", "legit"), (1, 0)],
)
def test_a_tie_is_human(classes):
    model = pt.PrototypeClassifier(None).fit(table([[3, 0, 0], [0, 3, 0]]), list(classes))
    assert model.predict(table([[1, 1, 1]])).tolist() == [classes[1]]


@pytest.mark.parametrize("test", ["student", "welch"])
def test_p_values_are_scipys(test):
    counts = np.random.default_rng(0).poisson(5, (11, 181))
    shares = counts / counts.sum(axis=1, keepdims=True)
    model = pt.PrototypeClassifier(test=test).fit(counts, ["a"] * 4 + ["b"] * 7)
    expected = ttest_ind(shares[:4], shares[4:], equal_var=test == "student").pvalue
    np.testing.assert_allclose(model.p_values_, expected)


@pytest.mark.parametrize("test", ["student", "welch"])
def test_angles_without_variance(test):
    counts = table([[0, 1, 2, 7]] * 3 + [[0, 1, 7, 2]] * 7, [0, 45, 90, 180])
    model = pt.PrototypeClassifier(test=test).fit(counts, ["bot"] * 3 + ["human"] * 7)
    assert model.selected_.tolist() == [False, False, True, True]


def test_bonferroni_counts_only_the_angles_considered():
    counts, labels = random_players(0)
    plain = pt.PrototypeClassifier(keep=[(171, 180)]).fit(counts, labels)
    strict = clone(plain).set_params(correction="bonferroni").fit(counts, labels)
    assert strict.p_values_[180] == pytest.approx(10 * plain.p_values_[180])


def test_bins_and_ranges():
    counts = pd.DataFrame(np.ones((2, 181)))
    model = pt.PrototypeClassifier(None, bin_width=50, drop=[(0, 0), (171, 180)])
    shares = model.fit(counts, ["a", "b"]).prototypes_.loc["a"]
    assert (shares * 181).round().to_dict() == {0: 0, 50: 50, 100: 50, 150: 50, 180: 20}
    assert not model.selected_[0]


def test_renormalising_rescales_player_and_prototype():
    model = pt.PrototypeClassifier(None, renormalise=True, drop=[(180, 180)])
    model.fit(table([[1, 3, 96], [3, 1, 0]]), ["bot", "human"])
    assert model.distances(table([[1, 3, 0]])).iloc[0].tolist() == pytest.approx([0, 0.5])


@pytest.mark.parametrize("options", [{}, {"alpha": None, "drop": [(0, 180)]}, {"keep": []}])
def test_a_filter_that_keeps_nothing_is_an_error(options):
    with pytest.raises(ValueError, match="keeps no angle"):
        pt.PrototypeClassifier(**options).fit(table([[1, 1, 1]] * 4), FOUR)


def test_a_player_without_angles_gets_no_verdict_and_teaches_nothing():
    counts, labels = random_players(1)
    expected = leave_one_out(pt.PrototypeClassifier(), counts[1:], labels[1:])
    counts.iloc[0] = 0
    with pytest.warns(UserWarning, match="1 player"):
        found = leave_one_out(pt.PrototypeClassifier(), counts, labels)
    assert found.predicted.iloc[0] == "undecided"
    np.testing.assert_allclose(found["to bot"][1:], expected["to bot"])
    model = pt.PrototypeClassifier().fit(counts[1:], labels[1:])
    with pytest.warns(UserWarning, match="1 player"):
        assert model.predict(counts[:2]).tolist() == ["undecided", "human"]


def test_labels_are_matched_by_player():
    counts, labels = random_players(2)
    named = pd.Series(labels, counts.index)[::-1]
    assert pt.PrototypeClassifier().fit(counts, named).predict(counts).tolist() == list(labels)
    with pytest.raises(ValueError, match="'p13' has no label"):
        pt.PrototypeClassifier().fit(counts, named[1:])
    with pytest.raises(ValueError, match="two classes"):
        pt.PrototypeClassifier().fit(counts, ["bot"] * len(counts))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"alpha": None},
        {"alpha": 0.4, "test": "welch"},
        {"correction": "fdr", "renormalise": True},
        {"correction": "bonferroni", "bin_width": 7, "drop": [(10, 30)]},
    ],
)
def test_leave_one_out_equals_refitting(seed, options):
    counts, labels = random_players(seed)
    model = pt.PrototypeClassifier(**options)
    result = leave_one_out(model, counts, labels)
    for i, player in enumerate(counts.index):
        fold = clone(model).fit(counts.drop(player), np.delete(labels, i))
        assert result.kept[player] == fold.selected_.sum()
        found = result.loc[player, ["to bot", "to human"]].to_numpy(float)
        np.testing.assert_allclose(found, fold.distances(counts.loc[[player]]).iloc[0], atol=1e-14)
    refitted = cross_val_predict(make_pipeline(model), counts, labels, cv=LeaveOneOut())
    assert result.predicted.tolist() == refitted.tolist()


def test_selection_outside_the_folds_uses_everyones_angles():
    counts, labels = random_players(0)
    model = pt.PrototypeClassifier().fit(counts, labels)
    assert set(leave_one_out(model, counts, labels, select="outside").kept) == {
        model.selected_.sum()
    }
    assert leave_one_out(model, counts, labels).kept.nunique() > 1
