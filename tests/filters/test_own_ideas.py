"""Filters with their own counts and models, and the figures that say how far to trust them."""

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score, roc_auc_score
from sklearn.model_selection import GridSearchCV, GroupKFold, LeaveOneGroupOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

import playtrace as pt
from playtrace import datasets
from playtrace.datasets import labelled
from playtrace.datasets.labelled import BENCHMARK
from playtrace.study import movement_studies

pytestmark = pytest.mark.filterwarnings("error")
public = pytest.mark.skipif(not datasets.public_data_cached(), reason="needs the public data")


@pytest.fixture(scope="module")
def study():
    return movement_studies("openkore-2008", seconds=60)[0]


def signed(moves):
    turns = pt.turn_table(moves)
    return pd.crosstab(turns.player, turns.angle * turns.side)


def pace(moves):
    return pt.turn_table(moves).groupby("player")[["after", "gap_s"]].median()


def test_ones_own_counts_and_model_equal_scikit_learn(study):
    groups = pd.Series(np.arange(50) // 2, study.labels.index)
    models = {"neighbours": KNeighborsClassifier(3), "regression": LogisticRegression()}
    filters = {name: {"counts": pace, "model": model} for name, model in models.items()}
    table, held = pt.compare_filters(
        filters, study.moves, study.labels, groups=groups[::-1], return_predictions=True
    )
    features = pace(study.moves)
    labels, folds = study.labels[features.index], {"groups": groups[features.index]}
    for (name, model), row in zip(models.items(), table.itertuples(), strict=True):
        own = held[held["filter"] == name].set_index("player")
        chances = cross_val_predict(
            model, features, labels, cv=LeaveOneGroupOut(), method="predict_proba", **folds
        )
        assert (own.predicted[features.index] == "bot").tolist() == (chances[:, 0] > 0.5).tolist()
        assert row.auc == pytest.approx(roc_auc_score(labels == "bot", chances[:, 0]), abs=0.05)
        assert row.accuracy == pytest.approx(
            (own.outcome == "right").groupby(own.label).mean().mean()
        )
        assert own.group.tolist() == groups.tolist()


@pytest.mark.parametrize(
    "counts",
    [
        signed,
        lambda moves: pt.angle_counts(moves)[[90, 135, 180]],
        lambda moves: pt.angle_counts(moves).join(pace(moves)).fillna(0),
        lambda moves: pd.crosstab((t := pt.turn_table(moves)).player, [t.side, t.after > 2]),
    ],
)
@pytest.mark.parametrize("more", [{}, {"select": "outside"}, {"model": KNeighborsClassifier(1)}])
def test_any_columns_will_do_and_a_player_without_a_row_is_undecided(study, counts, more):
    own = {"counts": lambda moves: counts(moves).drop("simulated-00002"), **more}
    table, held = pt.compare_filters(
        {"a": own}, *study[:2], intervals=False, return_predictions=True
    )
    assert table.players[0] == 50 and table.right[0] > table.accused[0] + table.missed[0]
    assert held.set_index("player").outcome["simulated-00002"] == "undecided"


@pytest.mark.parametrize(
    ("filter", "message"),
    [
        ({"counts": signed, "bin_width": 5}, "need columns that are the angles"),
        ({"counts": signed, "keep": [90]}, "need columns that are the angles"),
        ({"counts": signed, "where": "after > 1"}, "where has no effect"),
        ({"model": KNeighborsClassifier(), "distance": "l1"}, "distance has no effect"),
        ({"model": KNeighborsClassifier(), "select": "outside"}, "needs a plain Prototype"),
        ({"model": FunctionTransformer}, "neither a classifier"),
        ({"counts": pt.turn_table}, "indexed by player"),
        ({"counts": lambda moves: -signed(moves)}, "nothing negative"),
        ({"counts": pace}, "not of counts.*give the filter a model"),
        (
            {"counts": lambda moves: pace(moves).assign(n=moves.player.value_counts())},
            "not of counts",
        ),
        ({"counts": "turns"}, "one of .*'strides'"),
        ({"floor": -1}, "floor is a share"),
        ({"margin": "wide"}, "margin must be a number"),
        ([], "needs at least one"),
        ({"where": "speed > 1"}, "'speed' is not a column"),
    ],
)
def test_a_setting_that_makes_no_sense_is_an_error(study, filter, message):
    with pytest.raises(ValueError, match=message):
        pt.compare_filters({"a": filter}, study.moves, study.labels)


def weighted(moves):
    return pt.turn_table(moves).groupby(["player", "angle"]).after.sum().unstack(fill_value=0)


def test_weighted_and_smoothed_counts_and_shares_are_counts(study):
    ideas = {
        "weighted": weighted,
        "smoothed": lambda moves: pt.angle_counts(moves).T.rolling(5, min_periods=1).mean().T,
        "shares": lambda moves: (own := signed(moves)).div(own.sum(axis=1), axis=0),
        "coarse": lambda moves: pd.crosstab((t := pt.turn_table(moves)).player, t.angle // 10),
    }
    filters = {name: {"counts": own, "alpha": None} for name, own in ideas.items()}
    filters["long"] = {"where": "after >= 2", "alpha": None}
    table = pt.compare_filters(filters, *study[:2], intervals=False)
    assert table.accuracy.min() > 0.65 and table.note.tolist() == [""] * 5


@pytest.mark.parametrize(
    "filter",
    [
        {"where": "angle in [90, 180]"},
        {"where": lambda turns: turns.angle > 90},
        {"counts": lambda moves: pt.angle_counts(moves)[[90, 180]]},
    ],
)
def test_shares_of_some_angles_alone_are_noted(study, filter):
    assert "use keep" in pt.compare_filters({"a": filter}, *study[:2], intervals=False).note[0]


def test_two_conditions_that_print_alike_are_counted_apart(study):
    class Longer:
        def __init__(self, cells):
            self.cells = cells

        def __call__(self, turns):
            return turns.after > self.cells

        def __repr__(self):
            return "Longer()"

    filters = {n: {"where": Longer(n)} for n in (0, 5)} | {
        f">{n}": {"where": f"after > {n}"} for n in (0, 5)
    }
    right = pt.compare_filters(filters, *study[:2], intervals=False).right.tolist()
    assert right[:2] == right[2:] and right[0] != right[1]


@pytest.mark.parametrize("counts", ["angles", "strides", pt.angle_counts])
def test_a_model_of_ones_own_leaves_a_player_without_angles_undecided(study, counts):
    moves = study.moves[
        (study.moves.player != "simulated-00002") | ~study.moves.player.duplicated()
    ]
    own = {"counts": counts, "model": KNeighborsClassifier(1)}
    _, held = pt.compare_filters(
        {"a": own}, moves, study.labels, intervals=False, return_predictions=True
    )
    assert held.player[held.outcome == "undecided"].tolist() == ["simulated-00002"]
    assert (
        pt.Filter(**own).fit(moves, study.labels).predict(moves)["simulated-00002"] == "undecided"
    )


@pytest.mark.parametrize(
    "wrap", [lambda model: model, lambda m: make_pipeline(StandardScaler(), m)]
)
@pytest.mark.parametrize("routing", [False, True])
def test_the_training_groups_reach_a_search(study, wrap, routing):
    seen = []

    class Spy(GroupKFold):
        def split(self, X, y, groups):
            seen.append(pd.Series(groups).value_counts().tolist())
            return super().split(X, y, groups)

    search = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1]}, cv=Spy(2))
    groups = pd.Series(np.arange(50) // 5, study.labels.index)
    own = {"counts": pace, "model": wrap(search)}
    with config_context(enable_metadata_routing=routing):
        table = pt.compare_filters({"a": own}, *study[:2], groups=groups, intervals=False)
    assert table.right[0] > 40
    assert seen == [[5] * 9] * 10


def test_a_function_gets_each_log_in_order_of_time(study):
    def steps(moves):
        return moves.groupby("player").x.diff().abs().groupby(moves.player).mean()

    filters = {"a": {"counts": steps, "model": KNeighborsClassifier(1)}}
    moves = study.moves.drop_duplicates(["player", "time"])
    groups = pd.Series(np.arange(50) % 3, study.labels.index)
    options = {"stretch": [30, None], "groups": groups, "intervals": False}
    in_order = pt.compare_filters(filters, moves, study.labels, **options)
    shuffled = pt.compare_filters(
        filters, moves.sample(frac=1, random_state=0), study.labels, **options
    )
    pd.testing.assert_frame_equal(in_order, shuffled)


@pytest.mark.parametrize("own", [{}, {"counts": weighted}, {"model": KNeighborsClassifier(1)}])
@pytest.mark.parametrize("length", [{"seconds": 0.001}, {"seconds": 5, "stretch": 0.001}])
def test_play_too_short_for_a_turn_is_undecided(study, own, length):
    row = pt.compare_filters({"a": own}, *study[:2], **length, intervals=False).iloc[0]
    assert row.undecided == 50 and row.accuracy == 0.5 and "Too few" in row.note


def test_a_model_is_not_fitted_to_one_class(study):
    lonely = pt.Filter(
        where=lambda turns: turns.player.str.startswith("sim"), model=KNeighborsClassifier(1)
    )
    with pytest.raises(ValueError, match="one of the classes has no turn"):
        lonely.fit(*study[:2])


def test_copies_of_a_log_add_no_certainty(study):
    copies = pd.concat(study.moves.assign(player=study.moves.player + n) for n in "ab")
    groups = pd.Series({name: name[:-1] for name in copies.player.unique()})
    filters = {"squared": {"alpha": None}, "one": {"alpha": None, "keep": [45]}}
    once = pt.compare_filters(filters, study.moves, study.labels)
    twice = pt.compare_filters(filters, copies, groups.map(study.labels), groups=groups)
    pd.testing.assert_frame_equal(once.loc[:, "accuracy":], twice.loc[:, "accuracy":])
    assert once.p[1] < 0.05 and once.lead_high[1] < 0


@pytest.mark.slow
def test_without_a_network_the_benchmark_runs_what_it_can_and_names_the_rest(monkeypatch):
    def offline(*_, **__):
        raise datasets.DataUnavailable("No network.")

    monkeypatch.setattr(labelled, "heroes_people", offline)
    monkeypatch.setattr(labelled, "simulate_humans", lambda _: pt.simulate_humans(8, seconds=70))
    for name in ("tap game", "StarCraft II"):
        monkeypatch.setitem(BENCHMARK, name, BENCHMARK[name]._replace(game=offline))
    with pytest.warns(UserWarning, match="Heroes clicks; tap game; StarCraft II. No network."):
        table = pt.benchmark_filters({"paper": {}, "mine": {"distance": "l1"}}, intervals=False)
    assert table.data.unique().tolist() == [*list(BENCHMARK)[:3], "overall"]
    assert table.stretch.tolist() == [30, 60, None] * 8 and (table.seconds == 600).all()


@public
def test_starcraft_in_both_readings():
    filters = {"paper": {}, "mine": {"alpha": None, "distance": "likelihood"}}
    for every_order, missed in [(True, [5, 0]), (False, [4, 1])]:
        moves, labels, groups = datasets.starcraft(every_order=every_order)
        table, held = pt.compare_filters(
            filters, moves, labels, 600, groups=groups, return_predictions=True
        )
        assert table.missed.tolist() == missed and table.accused.tolist() == [0, 0]
        assert table.low.max() < 0.8
    paper = held[held["filter"] == "paper"]
    assert table.accuracy[0] == balanced_accuracy_score(paper.label, paper.predicted.tolist())


def test_ones_own_data_joins_the_benchmark(study):
    filters = {"paper": {}, "a $name that is far longer than any of ours " * 3: {"seconds": 20}}
    data = {"my own game, which has a very long name indeed": (*study[:2], None), "b": study[:2]}
    table = pt.benchmark_filters(filters, 30, data=data)
    alone = pt.compare_filters(filters, *study[:2], 30)
    leads = table.dropna(subset="p")
    assert ((leads.p < 0.05) == (leads.lead_low * leads.lead_high > 0)).all()
    assert pt.plot_benchmark(table).axes[0].lines[0].get_xdata().tolist() == [*100 * leads.lead]
    pd.testing.assert_frame_equal(table[:2].drop(columns="data"), alone, check_dtype=False)
    for figure in (pt.plot_benchmark(table, 3.3), pt.plot_benchmark(alone)):
        figure.draw_without_rendering()
        texts = [*figure.axes[0].get_yticklabels(), figure.legends[0], figure.axes[0]]
        boxes = [each.get_window_extent() for each in texts]
        boxes = [box for box in boxes if box.width]
        assert all(
            box.count_overlaps(boxes) <= 1 and 0 <= box.x0 <= box.x1 <= figure.bbox.x1
            for box in boxes
        )
        assert figure.get_supxlabel() == "Data: your own" and len(figure.axes) == 1
    with pytest.raises(ValueError, match="^b: .*has no label"):
        pt.benchmark_filters(filters, 30, data={"b": (study.moves, study.labels[1:])})


def test_what_cannot_be_computed_never_narrows_an_interval(study):
    """A half has 25 players, and a fold of it trains on 20."""
    filters = {k: {"counts": pace, "model": KNeighborsClassifier(k)} for k in (15, 21)}
    enough, too_few = pt.compare_filters(filters, *study[:2]).itertuples()
    assert too_few.low <= enough.low and too_few.high >= enough.high > 0.5 < enough.low
    assert too_few.lead_low < -0.9 and "too few" in too_few.note and "too few" not in enough.note


def test_the_benchmark_takes_the_name_of_the_bots(study):
    mine = study.moves, study.labels.map({"bot": "banned", "human": "clean"})
    data = {"mine": mine, "ours": study[:2]}
    with pytest.raises(ValueError, match="^mine: .*bot='banned'"):
        pt.benchmark_filters({"a": {}}, None, data=data)
    table = pt.benchmark_filters({"a": {}}, None, data=data, bot="banned", intervals=False)
    assert table.accused[0] == table.accused[1] != table.missed[0]


def test_sets_that_share_players_add_no_certainty(study):
    filters = {"all": {"alpha": None}, "one": {"alpha": None, "keep": [45]}}
    renamed = study.moves.assign(player=study.moves.player + "'"), study.labels.add_suffix("'")

    def reach(other):
        table = pt.benchmark_filters(filters, None, data={"a": study[:2], "b": other})
        assert table.lead[5] == pytest.approx(table.lead[1]) and table.data[5] == "overall"
        return (table.lead_high - table.lead)[[1, 5]].tolist()

    alone, overall = reach(study[:2])
    assert overall == pytest.approx(alone) and reach(renamed)[1] == pytest.approx(alone / 2**0.5)


def test_workers_get_scikit_learns_configuration(study):
    by_name = FunctionTransformer(lambda table: table.iloc[:, [90, 180]])
    own = {
        "counts": "angles",
        "model": make_pipeline(StandardScaler(), by_name, LogisticRegression()),
    }
    data = dict.fromkeys("ab", (*study[:2], pd.Series(np.arange(50) % 3, study.labels.index)))
    with config_context(transform_output="pandas"), joblib.parallel_config(n_jobs=2):
        table = pt.benchmark_filters({1: {}, 2: {}, 3: own}, None, data=data, intervals=False)
    assert table.accuracy[2] > 0.7
