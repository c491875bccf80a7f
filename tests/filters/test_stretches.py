"""Logs that are judged stretch by stretch, and sweeps of settings."""

import numpy as np
import pandas as pd
import pytest
import seaborn as sns
from matplotlib.figure import Figure
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import ParameterGrid

import playtrace as pt
from playtrace.study import movement_studies

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(scope="module")
def study():
    return movement_studies("openkore-2008", seconds=100)[0]


@pytest.fixture(scope="module")
def groups(study):
    return pd.Series(np.arange(50) % 5, study.labels.index)


def pieces(moves, seconds):
    """Each stretch as a player of its own, named like ``ann@30``."""
    since = moves.time - moves.groupby("player").time.transform("min")
    start = (since / seconds).astype(int) * seconds
    return moves.assign(player=moves.player + "@" + start.astype(str))


def pace(moves):
    return pt.turn_table(moves).groupby("player")[["after", "gap_s"]].mean()


def long_steps(moves):
    """Its rows and columns depend on who is there."""
    turns = pt.turn_table(moves, where="after > 5")
    return pd.crosstab(turns.player, turns.angle)


def judged(settings, study, **options):
    options |= {"stretch": 30, "intervals": False, "return_predictions": True}
    table, held = pt.compare_filters({"a": settings}, *study[:2], **options)
    return table.iloc[0], held.set_index(held.player + "@" + held.start.astype(int).astype(str))


@pytest.mark.parametrize(
    "settings",
    [
        {},
        pt.RECOMMENDED_FILTER,
        {"counts": long_steps, "distance": "l1"},
        {"counts": "angle pairs", "split_segments": False, "pool": "players"},
        {"counts": pace, "model": LinearDiscriminantAnalysis()},
    ],
)
def test_each_stretch_is_judged_alone_by_a_fit_to_the_others(study, groups, settings):
    _, held = judged(settings, study, groups=groups)
    for group, own in held[held.outcome != "undecided"].groupby("group"):
        hidden = study.moves.player.map(groups) == group
        if "model" in settings:  # which learns from stretches, where prototypes take whole logs
            known = pieces(study.moves[~hidden], 30)
            labels = {name: study.labels[name.partition("@")[0]] for name in known.player}
            model = pt.Filter(**settings).fit(known, labels)
        else:
            model = pt.Filter(**settings).fit(study.moves[~hidden], study.labels, groups=groups)
        scores = model.scores(pieces(study.moves[hidden], 30))
        np.testing.assert_allclose(scores[own.index], own.score, atol=1e-6)


def test_a_model_learns_from_all_the_play_of_the_others_and_none_of_the_judged(study, groups):
    class Spy(ClassifierMixin, BaseEstimator):
        def fit(self, X, y):
            self.seen_, self.classes_ = X, np.unique(y)
            return self

        def predict(self, X):
            assert {*groups[X.index]}.isdisjoint(groups[self.seen_.index])
            totals.add(X.to_numpy().sum() + self.seen_.to_numpy().sum())
            return np.full(len(X), "bot")

    totals = set()
    judged({"model": Spy()}, study, groups=groups)
    assert totals == {pt.angle_counts(pieces(study.moves, 30)).to_numpy().sum()}


def test_each_log_weighs_the_same_and_stretches_without_a_turn_are_counted(study):
    row, held = judged({}, study)
    assert held.groupby("player").size().nunique() > 1
    credit = held.outcome.map({"right": 1, "undecided": 0.5}).fillna(0)
    by_log = credit.groupby(held.player).mean()
    assert row.accuracy == pytest.approx(by_log.groupby(study.labels).mean().mean())
    assert row["right":"undecided"].sum() == pytest.approx(50)

    spans = study.moves.groupby("player").time.agg(np.ptp)
    turning = pt.angle_counts(pieces(study.moves, 30)).any(axis=1).sum()
    assert row["empty"] == np.ceil(spans / 30).sum() - turning > 0
    assert f"Left out {row['empty']} stretch" in row.note


def test_playing_the_same_again_adds_no_certainty(study):
    once = study.moves.assign(
        time=study.moves.groupby("player").time.transform(lambda t: t - t.min())
    )
    once = once[once.time.between(0, 49)]
    again = [
        once.assign(time=once.time + 50 * n + 0.5, segment=once.segment + 99 * n) for n in (1, 2)
    ]
    filters = {"squared": {"alpha": None}, "l1": {"alpha": None, "distance": "l1"}}
    long = pt.compare_filters(filters, pd.concat([once, *again]), study.labels, stretch=50)
    short = pt.compare_filters(filters, once, study.labels)
    pd.testing.assert_frame_equal(long.loc[:, "accuracy":], short.loc[:, "accuracy":])


def test_a_filter_that_reads_the_labels_is_found_to_lead(study):
    def labels(moves):
        return pd.get_dummies(study.labels, dtype=int).loc[moves.player.unique()]

    table = pt.compare_filters({"paper": {}, "cheat": {"counts": labels}}, *study[:2], stretch=30)
    assert table.accuracy[1] > 0.98 and table.p[1] < 0.05


def test_a_lead_that_could_be_chance_says_what_could_have_been_shown(study):
    row = pt.compare_filters({"a": {}, "b": {"alpha": 0.06}}, *study[:2], stretch=30).iloc[1]
    assert row.p > 0.05 and f"only a lead over {row.lead_high - row.lead:.2f}." in row.note


def test_seconds_and_stretches_combine_and_a_list_is_chosen_by_stretches(study, groups):
    filters = {"paper": {}, "best": [{"keep": [45]}, pt.RECOMMENDED_FILTER]}
    options = {"stretch": [30, None], "groups": groups, "intervals": False}
    table = pt.compare_filters(filters, *study[:2], [30, 60], **options)
    assert table.seconds.tolist() == [30, 30, 60, 60] * 2
    assert table.accuracy[0] == table.accuracy[1] and table.stretches[2] > 90
    assert "chooses number 2" in table.note[6]


@pytest.mark.parametrize("stretch", [0, -30, np.nan, "30", 101, np.inf])
def test_a_stretch_that_makes_no_sense_is_an_error(study, stretch):
    with pytest.raises(ValueError, match="above 0|longer than every log"):
        pt.compare_filters({"a": {}}, *study[:2], stretch=stretch)
    with pytest.raises(ValueError, match="above 0|longer than every log"):
        pt.filter_view(*study[:2], stretch=stretch)


def test_a_grid_comes_back_with_its_settings_as_columns(study):
    grid = ParameterGrid({"alpha": [0.001, 0.05], "bin_width": [1, 5, 45], "distance": ["l1"]})
    table = pt.compare_filters(grid, *study[:2], stretch=30, intervals=False)
    assert table.columns[:4].tolist() == ["filter", "alpha", "bin_width", "seconds"]
    heat = table.pivot(index="alpha", columns="bin_width", values="accuracy")
    alone = judged({"bin_width": 5, "distance": "l1"}, study)[0]
    assert heat.shape == (2, 3) and heat.loc[0.05, 5] == alone.accuracy
    ax = sns.lineplot(table, x="bin_width", y="accuracy", hue="alpha", ax=Figure().subplots())
    assert ax.lines[1].get_ydata().tolist() == heat.loc[0.05].tolist()
    chosen = pt.Filter(best=grid).fit(*study[:2]).chosen_
    assert chosen.settings in list(grid)


def test_settings_that_are_not_numbers_come_back_as_text(study):
    selectors = [None, lambda shares, _: [90], lambda shares, _: [180]]
    grid = ParameterGrid({"selector": selectors, "drop": [None, [(0, 10)]]})
    table = pt.compare_filters(grid, *study[:2], intervals=False)
    assert table["filter"].nunique() == 6 and set(table["drop"]) == {"None", "[(0, 10)]"}


def test_accuracy_is_drawn_against_length_with_its_intervals(study):
    table = pt.compare_filters({"a": {}, "$b": {"alpha": None}}, *study[:2], stretch=[None, 50, 20])
    figure = pt.plot_lengths(table, 3.3)
    figure.draw_without_rendering()
    (ax,) = figure.axes
    own = table.iloc[[2, 1, 0]]
    assert figure.get_figwidth() == 3.3 and ax.lines[0].get_ydata().tolist() == [*own.accuracy]
    assert [bar[0, 1] for bar in ax.collections[0].get_segments()] == own.low.tolist()
    assert ax.get_xticklabels()[-1].get_text() == "whole\nlogs"


def test_a_condition_that_no_turn_meets_is_not_blamed_on_the_number_of_players(study):
    row = pt.compare_filters({"a": {"where": "after > 999"}}, *study[:2]).iloc[0]
    assert (row.accuracy, row.note) == (0.5, "No turn meets the condition.")
