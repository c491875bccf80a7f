import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score

import playtrace as pt
from playtrace.evaluation.labels import per_player, plain_bot

IDS = pd.Index(["1", "10", "2"], name="player")  # as text sorts them
BY_NUMBER = pd.Series(["a", "b", "c"], [1, 2, 10])


@pytest.mark.parametrize(
    "labels",
    [
        BY_NUMBER,
        BY_NUMBER.rename_axis("char_id"),
        BY_NUMBER.rename(float),
        BY_NUMBER.rename(str),
        BY_NUMBER.to_dict(),
        BY_NUMBER.to_frame("label"),
        BY_NUMBER.rename_axis("player").reset_index(name="label"),
        BY_NUMBER.astype("category"),
        pd.concat([BY_NUMBER, BY_NUMBER, pd.Series({99: "d"})]),
        np.array([["a"], ["c"], ["b"]]),
    ],
)
def test_ids_of_any_type_go_by_id_and_the_rest_by_position(labels):
    assert per_player(labels, IDS).tolist() == ["a", "c", "b"]
    assert per_player(labels, IDS.astype(int)).tolist() == ["a", "c", "b"]


@pytest.mark.parametrize(
    ("labels", "players", "message"),
    [
        (BY_NUMBER.rename({10: 3}), IDS, "'10' has no label"),
        (BY_NUMBER.rename_axis("id"), pd.Index(list("xyz")), "'x' has no label"),
        (BY_NUMBER.to_dict(), pd.Index(list("xyz")), "'x' has no label"),
        (pd.concat([BY_NUMBER, pd.Series({"2": "d"})]), IDS, "'2' has more than one"),
        (np.array(["a", None, "b"]), IDS, "'10' has no label"),
        (["a", np.nan, "b"], IDS.rename(None), "'10' has no label"),
        (np.array(["a", "", "b"]), IDS, "'10' has no label"),
        (pd.Series([True, None, False], IDS, "boolean"), IDS, "'10' has no label"),
        (["a", "b"], IDS, "one label each"),
        (pd.DataFrame({"a": [1] * 3, "b": 2}), IDS, "one column"),
        (pd.Series(range(11)), pd.Index(sorted(map(str, range(11)))), "have no ids"),
    ],
)
def test_what_cannot_be_matched_is_an_error(labels, players, message):
    with pytest.raises(ValueError, match=message):
        per_player(labels, players)


@pytest.fixture
def numbered():
    """Twelve players with the ids 1 to 12: six go straight on, and six turn."""
    counts = pd.DataFrame(0, pd.Index(sorted(map(str, range(1, 13))), name="player"), range(181))
    bot = counts.index.astype(int) <= 6
    counts[180], counts[90] = np.where(bot, 20, 5), np.where(bot, 1, 16)
    return counts, pd.Series(["bot"] * 6 + ["human"] * 6, pd.Index(range(1, 13), name="char_id"))


def test_fit_score_and_leave_one_out_match_integer_ids(numbered):
    counts, labels = numbered
    model = pt.PrototypeClassifier(None).fit(counts, labels)
    assert model.prototypes_[180].round(3).tolist() == [0.952, 0.238]
    assert model.score(counts, labels) == model.score(counts, labels[::-1]) == 1
    result = pt.leave_one_out(model, counts, labels)
    assert (result.predicted == result.label).all() and result.label["10"] == "human"


def test_labels_in_the_tables_order_survive_scikit_learns_folds(numbered):
    counts, labels = numbered
    plain = per_player(labels, counts.index)
    for each in (plain, plain.tolist(), pd.Series(plain, counts.index)):
        assert cross_val_score(pt.PrototypeClassifier(None), counts, each, cv=3).tolist() == [1] * 3


def test_beside_a_table_a_list_goes_by_position_and_a_series_needs_ids(numbered):
    counts, labels = numbered
    listed = per_player(labels, counts.index).tolist()
    result = pt.leave_one_out(pt.PrototypeClassifier(None), counts, listed)
    assert result.predicted.tolist() == listed
    with pytest.raises(ValueError, match="have no ids"):
        pt.leave_one_out(pt.PrototypeClassifier(None), counts, pd.Series(listed))


@pytest.mark.parametrize("twin", ["1", 1, 1.0])
def test_one_id_twice_is_refused(numbered, twin):
    counts, labels = numbered
    counts = pd.concat([counts, counts[:1].rename({"1": twin})])
    with pytest.raises(ValueError, match="has two rows"):
        pt.leave_one_out(pt.PrototypeClassifier(None), counts, labels)


def test_groups_as_numbers_and_as_text_are_one(numbered):
    counts, labels = numbered
    groups = {n: (n + 1) // 2 for n in range(1, 13)}
    mixed = {n: str(group) if n % 2 else group for n, group in groups.items()}
    counts[90] += np.arange(12)
    plain, found = (
        pt.leave_one_out(pt.PrototypeClassifier(None), counts, labels, groups=each)
        for each in (groups, mixed)
    )
    pd.testing.assert_frame_equal(plain, found)


@pytest.mark.parametrize(
    ("classes", "flag", "bot"),
    [
        (["bots", "humans"], None, "bots"),
        (["Cheater", "Legit"], None, "Cheater"),
        (["human", "openkore"], None, "openkore"),
        (["not bot", "bot"], None, "bot"),
        ([False, True], "is_human", False),
        ([0, 1], "isBot", 1),
        (["no", "yes"], "cheater", "yes"),
        ([False, True], "not_bot", None),
        ([False, True], "label", None),
        (["a", "b"], "is_bot", None),
        (["bot", "cheater"], None, None),
    ],
)
def test_the_bots_are_known_by_plain_names_and_never_by_order(classes, flag, bot):
    assert plain_bot(classes, flag) == plain_bot(classes[::-1], flag) == bot
