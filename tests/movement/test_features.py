import numpy as np
import pandas as pd
import pytest
from tracks import track

from playtrace.movement import features
from playtrace.movement.likelihood import LikelihoodRatio

WALK = track([(0, 0), (1, 0), (2, 0), (2, 0), (2, 8), (4, 10)], time=[0, 1, 1.2, 1.4, 1.45, 9])


def seen(counts):
    return counts.iloc[0].loc[lambda count: count > 0].to_dict()


def test_steps_are_filed_by_length_gap_and_turn():
    assert seen(features.step_counts(WALK)) == {
        ("1 cell", "0.1-0.3 s", "180°"): 1,
        ("7-12 cells", "under 0.1 s", "90°"): 1,
        ("2-3 cells", "over 1.2 s", "135°"): 1,
    }
    assert seen(features.step_gap_counts(WALK))["7-12 cells", "under 0.1 s"] == 1
    assert seen(features.turn_counts(WALK)) == {"90°": 1, "135°": 1, "180°": 1}
    assert features.turn_sequences(WALK)["ann"] == ["short 180°", "long 90°", "middle 135°"]


def test_turn_pairs_do_not_span_segments():
    assert seen(features.turn_pair_counts(WALK)) == {("180°", "90°"): 1, ("90°", "135°"): 1}
    twice = pd.concat([WALK, WALK.assign(segment=1, time=WALK.time + 20)])
    assert seen(features.turn_pair_counts(twice)) == {("180°", "90°"): 2, ("90°", "135°"): 2}


def test_chens_features_of_a_line_and_a_zigzag_on_the_spot():
    line = track([(2 * i, 0) for i in range(10)], "line")
    zigzag = track([(i // 2, (i + 1) // 2) for i in range(5)], "zigzag")
    found = features.chen_features(pd.concat([zigzag, line]))
    names = ["lingering", "zigzag", "detour", "turns over 60°", "turns over 90°", "pace mean"]
    assert found.loc["line", names].tolist() == pytest.approx([0, 0, 0, 0, 0, np.log(3)])
    expected = [1, 2 / 5, np.log(4 / np.sqrt(8)), 1, 0, np.log(2)]
    assert found.loc["zigzag", names].tolist() == pytest.approx(expected)


def test_habits_seen():
    habits = features.habits_seen(WALK).loc["ann"]
    assert habits[["moves", "median step (cells)", "share of repeated targets"]].tolist() == [
        6,
        1,
        0.2,
    ]
    assert habits["share of angles at 180°"] == pytest.approx(1 / 3)


def test_a_rare_kind_of_human_is_compared_with_their_own_kind():
    counts = pd.DataFrame([[1, 99]] * 99 + [[80, 20], [99, 1]])
    labels, holder = ["human"] * 100 + ["bot"], counts[99:100]
    assert LikelihoodRatio(groups=False).fit(counts, labels).decision_function(holder) > 0
    expected = 0.8 * np.log(0.991 / 0.801) + 0.2 * np.log(0.011 / 0.201)
    assert LikelihoodRatio().fit(counts, labels).decision_function(holder) == pytest.approx(
        expected
    )


@pytest.mark.parametrize("delay_s", [0, 0.05])
def test_a_target_sent_twice_leaves_chens_features_alone(delay_s):
    zigzag = track([(i // 2, (i + 1) // 2) for i in range(9)])
    doubled = pd.concat([zigzag, zigzag.assign(time=zigzag.time + delay_s)])
    assert features.chen_features(zigzag).zigzag["ann"] > 0.5
    pd.testing.assert_frame_equal(features.chen_features(doubled), features.chen_features(zigzag))
