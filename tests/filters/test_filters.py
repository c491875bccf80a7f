import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier

import playtrace as pt
from playtrace.study import fresh_players, held_out_draws, movement_studies, summarise_draws

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(scope="module")
def study():
    return movement_studies("openkore-2008")[0]


def test_a_row_for_each_filter_and_length(study):
    filters = {
        "paper": pt.PrototypeClassifier(),
        "two": {"alpha": None, "keep": [90, 180]},
        "nothing": {"keep": []},
        "neighbour": KNeighborsClassifier(1),
    }
    table = pt.compare_filters(filters, *study[:2], seconds=[0.001, 15, None], intervals=False)
    assert table.seconds.tolist() == [0.001, 15, None] * 4
    assert (table.players == 50).all() and (
        table.loc[:, "right":"undecided"].sum(axis=1) == 50
    ).all()
    whole = table[table.seconds.isna()].set_index("filter")
    assert whole.loc["paper", "right":"kept"].tolist() == [48, 1, 1, 0, 122]
    assert whole.loc["two", "right":"angles"].tolist() == [49, 0, 1, 0, 2, "90, 180"]
    assert whole.loc["nothing", ["undecided", "accuracy"]].tolist() == [50, 0.5]
    assert whole.note["nothing"] == "The filter keeps no angle."
    assert table.note[0].startswith("Too few players have angles.") and table.undecided[1] == 3


def test_a_filter_that_keeps_nothing_is_at_chance_with_an_interval(study):
    row = pt.compare_filters({"a": {"keep": []}}, *study[:2], 30).iloc[0]
    assert row.low < row.accuracy == 0.5 < row.high


def test_a_length_in_words_is_an_error(study):
    with pytest.raises(ValueError, match="seconds must be above 0.*not '30'"):
        pt.compare_filters({"a": {}}, *study[:2], "30")


def test_seconds_count_from_each_players_first_move(study):
    late = study.moves.assign(time=study.moves.time + 1e4 * pd.factorize(study.moves.player)[0])
    tables = [
        pt.compare_filters({"a": {}}, moves, study.labels, 60, intervals=False)
        for moves in (study.moves, late)
    ]
    pd.testing.assert_frame_equal(*tables)


@pytest.mark.parametrize(
    ("names", "flag", "bot"),
    [
        ((True, False), "is_bot", None),
        ((0, 1), "is_human", None),
        (("bots", "humans"), "label", None),
        (("cheater", "legit"), "label", None),
        (("a", "b"), "label", "a"),
        ((True, False), "label", True),
    ],
)
def test_who_counts_as_accused(study, names, flag, bot):
    labels = study.labels.map(dict(zip(["bot", "human"], names, strict=True))).rename(flag)
    with_auc = flag == "is_bot"  # here the bots are the second class, which turns the scores round
    table, held = pt.compare_filters(
        {"a": {}}, study.moves, labels, 60, bot=bot, intervals=with_auc, return_predictions=True
    )
    assert (table.accused[0], table.missed[0]) == (1, 4)
    assert (table.auc[0] > 0.9) == with_auc
    assert ((held.score > 0) == (held.predicted == names[0])).all()
    if bot is not None:
        with pytest.raises(ValueError, match="Say so with bot="):
            pt.compare_filters({"a": {}}, study.moves, labels)


@pytest.mark.parametrize("names", [range(50), range(1, 51), [f"z{99 - n}" for n in range(50)]])
@pytest.mark.parametrize("form", [list, tuple, np.array, pd.Series])
def test_beside_moves_labels_and_groups_need_ids(study, names, form):
    ids = dict(zip(study.labels.index, map(str, names), strict=True))
    moves = study.moves.assign(player=study.moves.player.map(ids))
    by_id = dict(zip(names, study.labels, strict=True))
    with pytest.raises(ValueError, match=r"labels have no ids.*read_labels.*set_index"):
        pt.compare_filters({"a": {}}, moves, form(study.labels.tolist()))
    with pytest.raises(ValueError, match="groups have no ids"):
        pt.Filter().fit(moves, by_id, groups=form(range(50)))
    assert pt.compare_filters({"a": {}}, moves, by_id, intervals=False).right[0] == 48


def test_a_filters_own_seconds_hold_where_they_are_the_shorter(study):
    filters = {"all": {}, "own": {"seconds": 30}}
    table = pt.compare_filters(filters, *study[:2], [20, 30, 600], intervals=False)
    assert table.seconds.tolist() == [20, 30, 600, 20, 30, 30]
    assert table.right[3:].tolist() == table.right[[0, 1, 1]].tolist() != table.right[:3].tolist()


@pytest.mark.parametrize(
    ("filter", "message"),
    [({"alhpa": 1}, "no setting 'alhpa'"), (len, "neither"), ({"alpha": 5}, "alpha must")],
)
def test_a_mistyped_filter_is_an_error(study, filter, message):
    with pytest.raises(ValueError, match=message):
        pt.compare_filters({"a": filter}, study.moves, study.labels)


def test_fresh_players_are_others(study):
    fresh = fresh_players(study.moves)
    assert fresh.labels.value_counts().to_dict() == {"human": 200, "bot": 25}
    assert fresh.labels.index[0] == "openkore-2026/bot01"
    assert fresh.moves.merge(study.moves, on=["player", "time", "x", "y"]).empty
    assert fresh_players(pt.simulate_humans(2, seconds=10)) is None


@pytest.mark.parametrize("name", ["simulated-00001", "Ann"])
def test_a_person_who_recurs_counts_once_whatever_their_name(name):
    def accused(second):
        players = ["b1", "b2", "b3", "h1", "h2", name]
        rows = [[1, 9], [2, 8], [1, 8], [9, 1], [8, 1]]
        draws = [pd.DataFrame([*rows, last], players, [90, 180]) for last in ([1, 7], second)]
        labels = pd.Series(["bot"] * 3 + ["human"] * 3, players)
        results = held_out_draws(pt.PrototypeClassifier(None), draws, labels)
        assert summarise_draws(results.rename(index={name: "Bo"})) == summarise_draws(results)
        return summarise_draws(results)["false positives"]

    assert accused([1, 7]).startswith("1 of 3 ") and accused([1, 6]).startswith("2 of 6 ")


def test_the_angles_named_are_those_really_used(study):
    filters = {"a": {"alpha": None, "bin_width": 10, "drop": [90]}}
    assert (
        pt.compare_filters(filters, study.moves, study.labels, intervals=False).angles[0]
        == "0-89, 91-180"
    )
