import action_worlds as worlds
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score

import playtrace as pt
from playtrace.actions.sequences import Sessions, UnseenActionWarning
from playtrace.discovery.portraits import describe_types

SEQUENCES, LABELS = worlds.long_memory(players=60, length=80, loyalty=0.7)


@pytest.fixture(scope="module")
def mixture():
    return pt.HMMMixture().fit(SEQUENCES)


def test_types_that_differ_only_in_triples_are_found_and_come_back(mixture):
    assert mixture.n_types_ == 2 and adjusted_rand_score(LABELS, mixture.labels_) == 1
    assert mixture.candidates_.query("chosen").types.tolist() == [2]
    assert (mixture.predict(SEQUENCES) == mixture.labels_).all()
    np.testing.assert_allclose(mixture.predict_proba(SEQUENCES).sum(axis=1), 1)
    assert (mixture.stability(SEQUENCES, resamples=2) == 1).all(axis=None)


@pytest.mark.slow
@pytest.mark.parametrize("world", [worlds.long_memory, worlds.lasting_activities])
def test_one_type_is_not_divided(world):
    assert pt.HMMMixture().fit(world(players=100, types=1)[0]).n_types_ == 1


@pytest.mark.parametrize(("types", "seed"), [(2, 0), (2, 1), (4, 1)])
def test_types_that_would_fit_side_by_side_in_one_model_are_still_types(types, seed):
    own = [worlds.lasting_activities(10 * seed + k, 20, 1, 2, 8)[0] for k in range(types)]
    found = pt.HMMMixture().fit_predict(pd.concat(own, ignore_index=True))
    assert adjusted_rand_score(np.repeat(range(types), 20), found) == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("world", "types"), [(worlds.frequencies, 1), (worlds.frequencies, 4), (worlds.orders, 2)]
)
@pytest.mark.filterwarnings("ignore:The data is too small")
def test_more_data_never_finds_fewer_of_the_true_types(world, types):
    """A larger grid, up to 5,000 players and 2,500 actions, is in bench_types.py."""
    sizes = [(60, 50), (400, 50)]
    few, many = (pt.HMMMixture().fit(world(0, n, types, length)[0]) for n, length in sizes)
    assert few.n_types_ <= many.n_types_ == types and many.note_ == ""


def test_data_that_is_too_small_to_decide_says_so():
    sequences = worlds.orders(players=40, length=30)[0]
    with pytest.warns(UserWarning, match="too small to decide.*n_types=2"):
        mixture = pt.HMMMixture().fit(sequences)
    assert mixture.n_types_ == 1 and "Add players" in mixture.note_


def test_reaching_the_limit_of_types_is_no_finding(mixture):
    with pytest.warns(UserWarning, match="reached its limit of 2 type"):
        limited = pt.HMMMixture(max_types=2).fit(SEQUENCES)
    assert limited.n_types_ == 2 and "Raise max_types" in limited.note_
    assert mixture.note_ == pt.HMMMixture(2, max_types=2).fit(SEQUENCES).note_ == ""


def test_types_that_are_forced_on_the_data_do_not_come_back():
    sequences = worlds.long_memory(players=80, types=1, length=40, loyalty=0)[0]
    mixture = pt.HMMMixture(n_types=3).fit(sequences)
    assert mixture.n_types_ == 3 and list(mixture.weights_) == sorted(mixture.weights_)[::-1]
    assert mixture.stability(sequences, resamples=4).mean(axis=None) < 0.6


def test_a_portrait_worked_by_hand():
    fighter, talker = ["walk"] * 10 + ["attack"] * 10, ["walk"] * 10 + ["chat"] * 10
    sequences = {"ann": fighter, "bo": fighter, "cy": ["walk"] * 20, "di": talker}
    table = describe_types(sequences, ["x", "x", "x", "y"])
    assert table.players.tolist() == [3, 1] and table.share.tolist() == [0.75, 0.25]
    assert table.loc["y", "does more"].startswith("chat (only here); chat → chat (only here)")
    assert table.loc["y", "does less"].startswith("attack (never)")
    # With half a count added, 40.5 of 60 actions against 10.5 of 20.
    walkers = describe_types([["walk"] * 40 + ["chat"] * 20, talker], ["x", "y"])
    assert walkers.loc["x", "does more"].startswith("walk (×1.3)")
    assert table.loc["x", ["typical player", "typical sequence"]].tolist() == [
        "ann",
        "walk ×10, attack ×10",
    ]


@pytest.mark.parametrize(
    "sequences", [[["a"]], [["a"], ["a"]], [list("ab")] * 5, [Sessions("ab", [0, 1])] * 3]
)
def test_too_little_to_divide_is_one_type(sequences):
    mixture = pt.HMMMixture().fit(sequences)
    assert mixture.n_types_ == 1
    assert mixture.describe(sequences).players.tolist() == [len(sequences)]
    assert mixture.stability(sequences, resamples=1).isna().all(axis=None)


def test_a_player_with_only_unseen_actions_has_no_type(mixture):
    with pytest.warns(UnseenActionWarning):
        types = mixture.predict([["new"], SEQUENCES.iloc[0]])
    assert types.tolist() == [-1, mixture.labels_[0]]


def test_the_seed_fixes_the_result(mixture):
    pd.testing.assert_frame_equal(clone(mixture).fit(SEQUENCES).candidates_, mixture.candidates_)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"n_types": 0}, "n_types"),
        ({"n_types": 2.5}, "n_types"),
        ({"max_types": 10**6}, "limited to"),
        ({"n_types": 3}, "too few different players"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(ValueError, match=message):
        pt.HMMMixture(**settings).fit([["a"], ["b"], ["b"]])
