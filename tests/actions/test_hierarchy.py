import numpy as np
import pandas as pd
import pytest

from playtrace import HMMClassifier
from playtrace.actions.baselines import AMBR, baselines, with_baselines
from playtrace.actions.hierarchy import cross_validate_hierarchy, recognition_rates
from playtrace.actions.sequences import UnseenActionWarning

KINDS = np.repeat(["K", "IMK", "EMK"], 6)
LEVELS = pd.DataFrame({"upper": np.where(KINDS == "K", "K", "MK"), "lower": KINDS})
SEQUENCES = [list({"K": "aaaaab", "IMK": "bbbbbc", "EMK": "bbcccc"}[kind]) for kind in KINDS]


@pytest.mark.parametrize("folds", [3, "leave-one-out"])
def test_every_method_separates_distinct_types(folds):
    classifiers = with_baselines(HMMClassifier(n_states=1))
    rates = recognition_rates(cross_validate_hierarchy(classifiers, SEQUENCES, LEVELS, folds=folds))
    assert rates.method.unique().tolist() == list(classifiers)
    assert (rates.chained_rate == 1).all() and len(rates) == 5 * len(classifiers)
    assert rates.rate.isna().equals(rates.parent == "K")


@pytest.mark.parametrize("folds", [3, "leave-one-out"])
def test_a_mistake_above_carries_down_the_chain(folds):
    sequences = [*SEQUENCES[:-1], list("aaaccc" + "aaac")]  # nearer a Killer, but EMK before IMK
    predictions = cross_validate_hierarchy({"AMBR": AMBR()}, sequences, LEVELS, folds=folds)
    odd = predictions[predictions.player == 17]
    assert odd.predicted.tolist() == ["K", "EMK"] and odd.chained.tolist() == ["K", "K"]
    row = recognition_rates(predictions).set_index("type").loc["EMK"]
    assert (row.rate, row.chained_rate) == (1, 5 / 6)
    assert row.low == pytest.approx(0.025 ** (1 / 6))


def test_a_subtype_that_recurs_under_two_parents_is_two_types():
    levels = pd.DataFrame({"class": list("xxyy") * 3, "skill": ["low", "high"] * 6})
    sequences = [["a"], ["a", "a", "b"], ["c"], ["c", "c", "b"]] * 3
    rates = recognition_rates(cross_validate_hierarchy({"": AMBR()}, sequences, levels, folds=3))
    assert rates.parent.tolist() == ["", "", "x", "x", "y", "y"] and (rates.rate == 1).all()


def test_blank_subtypes_and_rows_in_another_order():
    names = [f"p{i}" for i in range(18)]
    sequences, levels = pd.Series(SEQUENCES, names), LEVELS.set_axis(names)
    untidy = levels.assign(lower=levels.lower.where(levels.upper == "MK"))[::-1]
    results = [cross_validate_hierarchy({"": AMBR()}, sequences, each) for each in (levels, untidy)]
    pd.testing.assert_frame_equal(*results)


def test_groups_stop_a_person_from_being_recognised_by_their_own_twin():
    rng = np.random.default_rng(0)
    sequences = [list(rng.choice(list("abcd"), 200)) for _ in range(60)] * 2
    levels, person = pd.Series([0, 1] * 60, name="coin"), list(range(60)) * 2
    leaky = cross_validate_hierarchy({"": AMBR()}, sequences, levels)
    grouped = cross_validate_hierarchy({"": AMBR()}, sequences, levels, groups=person)
    assert (grouped.groupby(np.array(person)).fold.nunique() == 1).all()
    assert leaky.correct.mean() > 0.8 and grouped.correct.mean() < 0.65


def test_an_action_in_one_fold_only_gives_one_warning():
    sequences = [[*SEQUENCES[0], "z", "z"], *SEQUENCES[1:]]
    with pytest.warns(UnseenActionWarning, match="'z'.*: 2") as caught:
        predictions = cross_validate_hierarchy(
            {**baselines(), "": HMMClassifier()}, sequences, LEVELS
        )
    assert len(caught) == 1 and predictions.predicted.notna().all()


@pytest.mark.parametrize("folds", [3, "leave-one-out"])
def test_a_fit_is_given_the_groups_of_its_training_players(folds):
    seen = []

    class Spy(AMBR):
        def fit(self, sequences, labels, groups=None):
            seen.append((sequences.index % 6, groups))
            return super().fit(sequences, labels)

    groups = [str(n % 6) if n < 9 else n % 6 for n in range(18)]  # "1" and 1 are one group
    held = cross_validate_hierarchy({"": Spy()}, SEQUENCES, LEVELS, folds=folds, groups=groups)
    assert len(seen) == 2 * held.fold.nunique() == (6 if folds == 3 else 12)
    assert all(list(own) == list(given) and len(set(given)) < 6 for own, given in seen)


@pytest.mark.parametrize(
    ("levels", "settings", "message"),
    [
        (LEVELS.assign(upper="x", lower="x"), {}, "two classes"),
        (LEVELS.assign(lower=[*KINDS[:-1], "boss"]), {}, "'MK / boss' has one player"),
        (LEVELS, {"groups": KINDS}, "has one group"),
        (LEVELS, {"folds": 19}, "too many"),
        (LEVELS, {"folds": "all"}, "whole number"),
        (LEVELS[1:], {}, "one label each"),
        (LEVELS, {"folds": 1}, "from 2 up"),
    ],
)
def test_bad_requests_are_refused(levels, settings, message):
    with pytest.raises(ValueError, match=message):
        cross_validate_hierarchy({"AMBR": AMBR()}, SEQUENCES, levels, **settings)


@pytest.mark.filterwarnings("ignore:Actions that occur in one fold")
@pytest.mark.parametrize("folds", [3, "leave-one-out"])
def test_an_undecided_player_stays_undecided_down_the_chain(folds):
    sequences = [*SEQUENCES[:-1], ["new"]]
    predictions = cross_validate_hierarchy({"": AMBR()}, sequences, LEVELS, folds=folds)
    odd = predictions[predictions.player == 17]
    assert set(odd.predicted) == set(odd.chained) == {"undecided"}
    assert not odd.correct.any() and not odd.chained_correct.any()


@pytest.mark.parametrize("seed", range(8))
def test_a_rare_type_reaches_two_folds_though_its_people_also_play_others(seed):
    labels, people = list("xyxyxyxyxzxz"), np.arange(12) // 2
    options = {"folds": 2, "groups": people, "seed": seed}
    held = cross_validate_hierarchy({"": AMBR()}, [[each] for each in labels], labels, **options)
    assert held.correct.all()


def test_a_type_that_is_all_in_one_fold_is_an_error():
    # Any two of the three people share a type, and two of them must share a fold.
    labels, options = list("xyyzzx"), {"folds": 2, "groups": list("aabbcc")}
    with pytest.raises(ValueError, match="all its groups fell into one fold"):
        cross_validate_hierarchy({"": AMBR()}, [["a"]] * 6, labels, **options)
    cross_validate_hierarchy(
        {"": AMBR()}, [["a"]] * 6, labels, **options | {"folds": "leave-one-out"}
    )
