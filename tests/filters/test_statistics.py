"""Intervals, tests and the AUC, held to their promises in simulated studies.

The tests run few studies; `bench_movement.py statistics` runs enough to measure the rates.
"""

import numpy as np
import pandas as pd
import pytest
from simulated_studies import compared, rates, study
from sklearn.dummy import DummyClassifier

import playtrace as pt
from playtrace.evaluation.accuracy import accuracies
from playtrace.evaluation.folds import deal


@pytest.mark.slow
@pytest.mark.parametrize(("logs", "stretches"), [(1, 1), (2, 4)])
def test_equal_filters_are_seldom_told_apart_and_the_intervals_cover(logs, stretches):
    found = pd.DataFrame([rates(signal, logs, stretches, 5) for signal in (0, 0.3)])
    assert found.accuracy[0] < 0.58 and found.accuracy[1] > 0.7
    assert found["false alarms"].mean() <= 0.15 and found.coverage.mean() >= 0.9
    assert 0.42 <= found.auc[0] <= 0.58


@pytest.mark.parametrize("stretches", [1, 4])
def test_a_large_difference_is_found(stretches):
    p = [compared(seed, [0.12, 0.4], stretches=stretches).p[1] for seed in range(3)]
    assert np.mean(np.array(p) < 0.05) >= 0.6


def test_a_model_that_learns_only_the_larger_class_is_at_chance():
    """Leaving a player out makes theirs the smaller class, so every verdict is wrong."""
    row = compared(0, [0], players=20, model=DummyClassifier()).iloc[0]
    assert (
        row.low < row.accuracy == row.auc == 0.5 < row.high and "which class is larger" in row.note
    )


@pytest.mark.slow
def test_choosing_inside_the_folds_does_not_flatter():
    flattered, honest = [], []
    for seed in range(4):
        moves, labels, groups, counts = study(seed, players=24)
        ideas = [{"counts": counts(0), "alpha": None} for _ in range(6)]
        filters = dict(enumerate(ideas)) | {"best": ideas}
        pairs = groups // 2
        accuracy = pt.compare_filters(
            filters, moves, labels, groups=pairs, intervals=False
        ).accuracy
        flattered.append(accuracy[:6].max()), honest.append(accuracy[6])
    assert np.mean(honest) < 0.55 < np.mean(flattered)


def fixed(right, labels, groups):
    return accuracies(lambda rows: right[rows], pd.DataFrame(right), labels, groups)


@pytest.mark.parametrize(("logs", "low"), [(1, 0.84), (2, 0.71)])
def test_a_perfect_score_is_not_certain(logs, low):
    table = fixed(np.ones((28, 2), bool), ["bot"] * 14 + ["human"] * 14, np.arange(28) // logs)
    assert table.low.round(2).tolist() == [low] * 2 and table.p[1] == 1
    assert table.lead_low[1] < 0 < table.lead_high[1]


@pytest.mark.parametrize("seed", range(20))
def test_p_and_the_interval_agree(seed):
    right = np.random.default_rng(seed).random((30, 2)) < [0.6, 0.85]
    row = fixed(right, ["bot", "human"] * 15, np.arange(30)).iloc[1]
    assert (row.p < 0.05) == (row.lead_low > 0 or row.lead_high < 0)


@pytest.mark.parametrize("together", [0, 1])
@pytest.mark.parametrize("chances", [(0.7, 0.9), (0.97, 0.99)])
def test_unequal_groups(together, chances):
    """Seven programs and thirty people. A log shares its group's luck, or does not."""
    rng, sizes = np.random.default_rng(0), [1, 1, 2, 2, 2, 3, 3] + [1] * 27 + [2] * 3
    groups = np.repeat(np.arange(len(sizes)), sizes)
    chance, faults = np.where(groups < 7, *chances)[:, None], []
    for _ in range(40):
        luck = rng.random((len(groups), 2))
        row = fixed((luck[groups] if together else luck) < chance, groups < 7, groups).iloc[1]
        covered = row.low <= np.mean(chances) <= row.high
        faults.append([not covered, not row.lead_low <= 0 <= row.lead_high, row.p < 0.05])
    assert np.mean(faults, axis=0).max() <= 0.1


def test_dealing_keeps_groups_whole_and_classes_even():
    groups = np.arange(60) // 2
    parts = deal(groups < 10, groups, 5, seed=3)
    assert (parts[::2] == parts[1::2]).all()
    assert pd.crosstab(parts, groups < 10).to_numpy().tolist() == [[8, 4]] * 5


def test_a_few_halves_that_cannot_be_judged_widen_an_interval_but_do_not_void_it():
    right = np.random.default_rng(0).random((40, 2)) < [0.55, 0.95]
    noise = np.random.default_rng(1).uniform(0, 1, 40)

    def row(fails):
        def judge(rows):
            return right[rows] * [noise[rows[:5].sum() % 40], np.nan if fails(rows) else 1]

        return accuracies(judge, pd.DataFrame(right), np.arange(40) % 2, np.arange(40)).iloc[1]

    never, seldom, always = map(row, [lambda r: 0, lambda r: {0, 1, 2, 3} <= {*r}, lambda r: 1])
    assert never.lead_low > seldom.lead_low > 0 > always.lead_low
    assert seldom.measured and not always.measured
