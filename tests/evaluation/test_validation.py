import warnings

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from sklearn.base import clone
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import playtrace as pt
from playtrace.evaluation.validation import NoAngleKept, PlayerClassifier

RNG = np.random.default_rng(0)
LABELS = pd.Series(["bot", "human"] * 7, [f"p{i}" for i in range(14)])
RATES = RNG.uniform(2, 3, (2, 181))
COUNTS = pd.DataFrame(RNG.poisson(RATES[np.arange(14) % 2]), LABELS.index)


def widest(shares, labels):
    return shares.groupby(labels).mean().diff().iloc[1].abs().nlargest(4).index


class Backwards(pt.PrototypeClassifier):
    def fit(self, X, y):
        return super().fit(X, np.where(np.asarray(y) == "bot", "human", "bot"))


class Lenient(pt.PrototypeClassifier):
    def predict(self, X):
        return np.full(len(X), "human")


@pytest.mark.parametrize(
    "model",
    [
        pt.PrototypeClassifier(selector=widest),
        pt.PrototypeClassifier(selector=widest, bin_width=7, drop=[(0, 30)], renormalise=True),
        pt.PrototypeClassifier(selector=SelectKBest(chi2, k=5)),
        Backwards(),
        Lenient(),
        make_pipeline(FunctionTransformer(np.sqrt), pt.PrototypeClassifier()),
        KNeighborsClassifier(1),
    ],
)
def test_leave_one_out_equals_refitting(model):
    result = pt.leave_one_out(model, COUNTS, LABELS[::-1])
    assert result.columns.tolist() == ["label", "predicted", "kept", "to bot", "to human"]
    refitted = cross_val_predict(model, COUNTS, LABELS.to_numpy(), cv=LeaveOneOut())
    assert result.predicted.tolist() == refitted.tolist()
    assert result.label.tolist() == LABELS.tolist()
    if isinstance(model, pt.PrototypeClassifier):
        fold = clone(model).fit(COUNTS.drop("p3"), LABELS.drop("p3"))
        expected = [fold.selected_.sum(), *fold.distances(COUNTS).loc["p3"]]
        assert result.loc["p3"].tolist()[2:] == pytest.approx(expected)


def test_a_selector_never_sees_the_held_out_player():
    seen = []

    def spy(shares, labels):
        assert shares.shape == (13, 181) and labels.equals(
            LABELS[shares.index].astype(labels.dtype)
        )
        seen.extend(LABELS.index.difference(shares.index))
        return [180]

    pt.leave_one_out(pt.PrototypeClassifier(selector=spy), COUNTS, LABELS)
    assert sorted(seen) == sorted(LABELS.index)


def test_a_warning_of_every_fold_comes_once():
    def noisy(shares, labels):
        warnings.warn(f"fold without {LABELS.index.difference(shares.index)[0]}", stacklevel=1)
        return [180]

    with pytest.warns(UserWarning, match="fold without") as caught:
        pt.leave_one_out(pt.PrototypeClassifier(selector=noisy), COUNTS, LABELS)
    assert len(caught) == 1


@pytest.mark.parametrize("cls", [pt.PrototypeClassifier, Backwards])
def test_a_fold_without_angles_is_an_error_or_undecided(cls):
    model = cls(selector=lambda shares, _: [90] if "p0" in shares.index else [])
    with pytest.raises(ValueError, match="keeps no angle in at least one fold"):
        pt.leave_one_out(model, COUNTS, LABELS)
    result = pt.leave_one_out(model, COUNTS, LABELS, strict=False)
    assert result.index[result.predicted == "undecided"].tolist() == ["p0"]


@pytest.mark.parametrize(
    "answer",
    [
        lambda shares: [45, 90, 91],
        lambda shares: {45, 90, 91},
        lambda shares: [45, (90, 91)],
        lambda shares: np.array([45.0, 90.0, 91.0]),
        lambda shares: shares.columns.isin([45, 90, 91]),
        lambda shares: pd.Series(shares.columns.isin([45, 90, 91]), shares.columns)[::-1],
    ],
)
def test_a_selector_may_answer_in_many_ways(answer):
    model = pt.PrototypeClassifier(selector=lambda shares, _: answer(shares), drop=[0])
    kept = model.fit(COUNTS, LABELS).selected_
    assert kept.index[kept].tolist() == [45, 90, 91]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"selector": lambda shares, _: shares.mean().nlargest(3)}, "must be whole angles"),
        ({"selector": lambda shares, _: [True, False]}, "whole angles"),
        ({"selector": lambda shares, _: 1 * (shares.columns > 90)}, "True or False"),
        ({"selector": lambda shares, _: None}, "not None"),
        ({"selector": lambda shares, _: [200]}, "not 200"),
        ({"selector": "best"}, "must be a function"),
        ({"keep": (170, 180)}, r"\[\(170, 180\)\] for a range"),
        ({"drop": "90"}, "drop must be"),
    ],
)
def test_a_filter_that_cannot_be_meant_is_an_error(options, message):
    with pytest.raises(ValueError, match=message):
        pt.PrototypeClassifier(**options).fit(COUNTS, LABELS)


@pytest.mark.parametrize("options", [{}, {"renormalise": True, "bin_width": 2}, {"alpha": None}])
def test_the_explanation_sums_to_the_decision(options):
    model = pt.PrototypeClassifier(**options).fit(COUNTS, LABELS)
    parts = model.explain(COUNTS)
    np.testing.assert_allclose(parts.sum(axis=1), model.decision_function(COUNTS))
    assert parts.index.equals(COUNTS.index) and not parts.loc[:, ~model.selected_].any(axis=None)


def test_cutting_columns_out_of_the_counts_warns():
    with pytest.warns(UserWarning, match="use keep="):
        pt.PrototypeClassifier(None).fit(COUNTS.rename_axis(columns="angle")[[90, 180]], LABELS)


class ByFirstAction(PlayerClassifier):
    def fit(self, X, y):
        self.classes_ = {play[0]: label for play, label in zip(X, y, strict=True)}
        return self

    def predict(self, X):
        return np.array([self.classes_[play[0]] for play in X])


def test_sequences_are_left_out_too():
    plays = {"w": ["a", "a"], "x": ["a"] * 3, "y": ["b", "b"], "z": ["b"] * 3}
    with parallel_config(n_jobs=1):
        result = pt.leave_one_out(ByFirstAction(), plays, dict(zip("zyxw", "BBAA", strict=True)))
    assert result.columns.tolist() == ["label", "predicted"]
    assert result.predicted.tolist() == result.label.tolist() == list("AABB")


GROUPS = pd.Series(list("aabcbcddefgghh"), LABELS.index)  # a, d, g and h hold both classes


@pytest.mark.parametrize(
    "model",
    [
        pt.PrototypeClassifier(),
        pt.PrototypeClassifier(0.2, test="welch", correction="fdr", renormalise=True, bin_width=3),
        pt.PrototypeClassifier(None, keep=[(10, 60)]),
        pt.PrototypeClassifier(selector=widest),
        Backwards(),
        KNeighborsClassifier(1),
    ],
)
def test_leaving_out_groups_equals_refitting(model):
    counts = COUNTS.copy()
    counts[7], counts[8] = 0, 1 * (GROUPS == "a")  # constant, and constant without one group
    result = pt.leave_one_out(model, counts, LABELS, groups=GROUPS[::-1].to_dict(), strict=False)
    for _, own in counts.groupby(GROUPS):
        try:
            fold = clone(model).fit(counts.drop(own.index), LABELS.drop(own.index))
        except NoAngleKept:
            assert (result.predicted[own.index] == "undecided").all()
            continue
        assert result.predicted[own.index].tolist() == fold.predict(own).tolist()
        if isinstance(model, pt.PrototypeClassifier):
            assert (result.kept[own.index] == fold.selected_.sum()).all()
            np.testing.assert_allclose(result.loc[own.index, "to bot":], fold.distances(own))


def test_a_selector_never_sees_any_of_the_held_out_group():
    hidden = []
    model = pt.PrototypeClassifier(
        selector=lambda shares, _: hidden.append("".join(GROUPS.drop(shares.index))) or [180]
    )
    pt.leave_one_out(model, COUNTS, LABELS, groups=GROUPS)
    assert hidden == ["aa", "bb", "cc", "dd", "e", "f", "gg", "hh"]


@pytest.mark.parametrize("model", [pt.PrototypeClassifier(), KNeighborsClassifier(1)])
@pytest.mark.parametrize(
    ("groups", "message"),
    [(GROUPS.mask(LABELS == "bot", "z"), "'bot' has one group"), (GROUPS[1:], "'p0' has no group")],
)
def test_groups_that_cannot_be_left_out_are_an_error(model, groups, message):
    with pytest.raises(ValueError, match=message):
        pt.leave_one_out(model, COUNTS, LABELS, groups=groups)


@pytest.mark.parametrize("output", ["default", "pandas"])
def test_columns_cut_by_a_pipeline_warn(output):
    model = make_pipeline(
        SelectKBest(k=1).set_output(transform=output), pt.PrototypeClassifier(None)
    )
    with pytest.warns(UserWarning, match="use keep=") as caught:
        pt.leave_one_out(model, COUNTS + 1, LABELS)
    assert len(caught) == 1
