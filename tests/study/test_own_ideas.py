"""Filters with their own counts and models, and the figures that say how far to trust them."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score, roc_auc_score
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import FunctionTransformer

import playtrace as pt
from playtrace import datasets
from playtrace.intervals import balanced, sign_flip_test
from playtrace.study import benchmark, movement_studies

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
        assert row.auc == pytest.approx(roc_auc_score(labels == "bot", chances[:, 0]))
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
    table, held = pt.compare_filters({"a": own}, *study[:2], return_predictions=True)
    assert table.players[0] == 50 and table.right[0] > table.accused[0] + table.missed[0]
    assert held.set_index("player").outcome["simulated-00002"] == "undecided"


@pytest.mark.parametrize(
    ("filter", "message"),
    [
        ({"counts": signed, "bin_width": 5}, "need columns that are the angles"),
        ({"counts": pace, "keep": [90]}, "need columns that are the angles"),
        ({"counts": signed, "where": "after > 1"}, "where has no effect"),
        ({"model": KNeighborsClassifier(), "distance": "l1"}, "distance has no effect"),
        ({"model": KNeighborsClassifier(), "select": "outside"}, "needs a plain Prototype"),
        ({"model": FunctionTransformer}, "neither a classifier"),
        ({"counts": pt.turn_table}, "indexed by player"),
        ({"counts": lambda moves: -pace(moves)}, "nothing negative"),
        ({"where": "speed > 1"}, "'speed' is not defined"),
    ],
)
def test_a_setting_that_makes_no_sense_is_an_error(study, filter, message):
    with pytest.raises(ValueError, match=message):
        pt.compare_filters({"a": filter}, study.moves, study.labels)


@pytest.mark.parametrize(
    ("names", "bot"),
    [(("bot", "human"), None), ((True, False), None), (("cheat", "fair"), "cheat")],
)
def test_a_higher_score_is_more_like_a_bot_whatever_the_names(study, names, bot):
    labels = study.labels.map(dict(zip(["bot", "human"], names, strict=True)))
    table, held = pt.compare_filters(
        {"a": {}}, study.moves, labels, bot=bot, return_predictions=True
    )
    held = held.dropna(subset="score")
    assert table.auc[0] == pytest.approx(roc_auc_score(held.label == names[0], held.score))
    assert table.auc[0] > 0.9 and ((held.score > 0) == (held.predicted == names[0])).all()


def test_copies_of_a_log_add_no_certainty(study):
    copies = pd.concat(study.moves.assign(player=study.moves.player + n) for n in "ab")
    groups = pd.Series({name: name[:-1] for name in copies.player.unique()})
    filters = {"squared": {"alpha": None}, "one": {"alpha": None, "keep": [45]}}
    once = pt.compare_filters(filters, study.moves, study.labels)
    twice = pt.compare_filters(filters, copies, groups.map(study.labels), groups=groups)
    pd.testing.assert_frame_equal(once.loc[:, "accuracy":], twice.loc[:, "accuracy":])
    assert once.p[1] < 0.01 and once.lead_high[1] < 0


def test_the_test_is_the_sign_test_when_groups_are_alike():
    labels, gains = ["bot", "human"] * 10, np.array([1] * 8 + [-1] + [0] * 11)
    assert sign_flip_test(gains, labels, np.arange(20)) == pytest.approx(20 / 2**9, abs=0.004)


@pytest.mark.parametrize("together", [0, 0.5, 1])
@pytest.mark.parametrize("rates", [(0.7, 0.9), (0.97, 0.99)])
def test_the_intervals_cover_and_the_test_holds_its_level(together, rates):
    """Seven programs and thirty people. A log shares its group's luck with chance `together`."""
    rng, sizes = np.random.default_rng(0), [1, 1, 2, 2, 2, 3, 3] + [1] * 27 + [2] * 3
    groups = np.repeat(np.arange(len(sizes)), sizes)
    labels, chance = np.where(groups < 7, "bot", "human"), np.where(groups < 7, *rates)

    def right():
        shared = rng.random(len(groups)) < together
        return np.where(shared, rng.random(len(sizes))[groups], rng.random(len(groups))) < chance

    faults = []
    for _ in range(200):
        gains = 1 * (mine := right()) - right()
        (_, low, high), (_, least, most) = (balanced(v, labels, groups) for v in (mine, gains))
        wrong_test = sign_flip_test(gains, labels, groups) < 0.05
        faults.append([not low <= np.mean(rates) <= high, not least <= 0 <= most, wrong_test])
    assert np.mean(faults, axis=0).max() <= 0.05 and high - low < 0.5


def test_without_a_network_the_benchmark_runs_what_it_can_and_names_the_rest(monkeypatch):
    def offline(*_, **__):
        raise datasets.DataUnavailable("No network.")

    for name in ("heroes", "tap_game", "starcraft"):
        monkeypatch.setattr(datasets, name, offline)
    benchmark._loaded.cache_clear()
    with pytest.warns(UserWarning, match="Heroes clicks; tap game; StarCraft II. No network."):
        table = pt.benchmark_filters({"paper": {}, "$mine$": {"distance": "l1"}})
    assert table.data.unique().tolist() == list(benchmark.DATA)[:3]
    assert table.seconds.tolist() == [30, 60, 600] * 6
    assert len(pt.plot_benchmark(table).axes[0].lines[0].get_xdata()) == 3


@public
def test_starcraft_and_the_benchmarks_rows_for_it():
    moves, labels, groups = datasets.starcraft()
    assert len(moves) == 85_420 and moves.player.unique().tolist() == labels.index.tolist()
    assert labels.index.str.fullmatch(r"(person \d\d|program \d) game \d\d").all()
    assert groups.groupby(labels).agg(["size", "nunique"]).values.tolist() == [[14, 7], [34, 31]]
    filters = {"paper": {}, "mine": {"alpha": None, "distance": "likelihood"}}
    table, held = pt.compare_filters(
        filters, moves, labels, 600, groups=groups, return_predictions=True
    )
    assert table[["missed", "accused", "auc"]].values.tolist() == [[5, 0, 1], [0, 0, 1]]
    assert table.accuracy[0] == balanced_accuracy_score(
        held.label[:48], held.predicted[:48].tolist()
    )
    assert table.low[1] < 0.8
    whole = pt.benchmark_filters(filters, 600)
    assert whole.data.nunique() == 7 and whole.accuracy[-2:].tolist() == table.accuracy.tolist()
