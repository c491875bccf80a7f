from functools import partial

import numpy as np
import pandas as pd
import pytest

import playtrace as pt
from playtrace.actions.sequences import spell
from playtrace.simulate import game_calibration as calibration
from playtrace.simulate.game import (
    HABITS,
    KINDS,
    PREFERENCES,
    THINGS,
    Rules,
    experienced_matrix,
    play,
)
from playtrace.simulate.game_calibration.__main__ import calibrate
from playtrace.simulate.game_engine import BORED, next_state


@pytest.fixture(scope="module")
def game():
    return play(seed=0)


def test_a_game_has_the_papers_size(game):
    assert game.actions.groupby("kind").player.nunique().to_dict() == dict.fromkeys(KINDS, 800)
    assert game.actions.time.agg(["min", "max"]).tolist() == [0, 299]
    assert not game.actions.duplicated(["player", "time"]).any()
    standing = game.pieces.groupby(["kind", "world"]).size()
    assert standing[["monster", "potion", "food", "key"]].tolist() == [50] * 64


def test_a_seed_fixes_the_game():
    first, again, other = (pt.simulate_game(seed, worlds=1) for seed in (1, 1, 2))
    assert list(first) == ["player", "time", "action", "kind"]
    assert first.equals(again) and not first.equals(other)


def test_nobody_stands_in_a_wall_or_on_somebody_else(game):
    agents = game.pieces[~game.pieces.kind.isin(THINGS)]
    assert not game.walls[agents.world, agents.x, agents.y].any()
    assert not agents.duplicated(["world", "x", "y"]).any()


def test_doors_take_a_key_and_death_is_final(game):
    logs = pt.action_sequences(game.actions).map(spell)
    travels = logs.str.replace("[wacpf]", "", regex=True)
    assert travels.str.fullmatch("(kle)*(k|kl)?r?").all()
    assert not logs.str.contains("r.|l[^e]").any()
    gone = logs.str.endswith(("r", "l")).sum()
    assert gone > 0 and game.pieces.kind.isin(KINDS).sum() == 2400 - gone


def test_each_state_causes_only_actions_that_table_1_allows_it(game):
    markov = game.actions.query("kind != 'K' and action != 'removed'")
    seen = pd.crosstab(markov.state, markov.action)
    assert seen.shape == (8, 8)
    assert ((seen == 0) | (pt.ZEREAL_EMISSIONS.reindex_like(seen) > 0)).all(axis=None)


def test_actions_need_their_objects():
    alone = play(rules=Rules(earshot=0, doors=0), worlds=2).actions
    assert set(pt.ZEREAL_EMISSIONS) - set(alone.action) >= {"chat", "leaveworld", "enterworld"}


def test_the_matrix_is_pruned_and_renormalised():
    row, possible = np.array([0.5, 0.1, 0.3, 0.1, 0, 0, 0, 0]), (False, True, True) + (False,) * 5
    drawn = [next_state(row, possible, luck) for luck in (np.arange(100) + 0.5) / 100]
    assert np.bincount(drawn).tolist() == [0, 25, 75]
    assert next_state(row, (False,) * 6 + (True, False), 0.5) == BORED


def test_the_two_markov_killers_differ_only_in_the_matrix():
    table = calibration.mean_counts(pt.simulate_game(experienced=np.full((8, 8), 1 / 8)))
    np.testing.assert_allclose(table.loc["EMK"], table.loc["IMK"], rtol=0.12, atol=0.08)


def test_a_named_matrix_may_come_in_any_order():
    matrices = experienced_matrix(), experienced_matrix().iloc[::-1, ::-1]
    pd.testing.assert_frame_equal(*(pt.simulate_game(worlds=1, experienced=m) for m in matrices))


def test_the_habits_are_read_only_and_a_reader_passes_their_own():
    with pytest.raises(ValueError, match="read-only"):
        HABITS["steady"][0, 0] = 9
    for table in (HABITS, PREFERENCES):
        with pytest.raises(TypeError):
            table["mine"] = table["steady"]
    mine = experienced_matrix((np.eye(8) + 1).tolist(), PREFERENCES["steady"])
    pd.testing.assert_frame_equal(mine, experienced_matrix("steady"))


@pytest.mark.slow
def test_calibration_moves_towards_table_2(monkeypatch):
    monkeypatch.setattr(
        "playtrace.simulate.game.simulate_game", partial(pt.simulate_game, worlds=4)
    )
    rules, preferences = calibrate("memoryless", Rules(), games=4)
    matrix = experienced_matrix("memoryless", preferences)
    table = calibration.simulated_table([0], experienced=matrix)
    # Untuned, the experienced agent is the inexperienced one.
    before = calibration.misfit(table.loc[["IMK"] * 3].set_axis(KINDS)).abs().sum(axis=1)
    after = calibration.misfit(table).abs().sum(axis=1)
    assert rules == Rules() and after["EMK"] < 0.7 * before["EMK"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"worlds": 0}, "worlds"),
        ({"cycles": 10**9}, "limited"),
        ({"experienced": "lazy"}, "'lazy'"),
        ({"experienced": np.ones((8, 8))}, "sum to 1"),
        ({"rules": Rules(size=20)}, "overcrowd"),
        ({"rules": Rules(sight=np.nan)}, "between"),
        ({"rules": Rules(hit_points=0)}, "hit points"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(ValueError, match=message):
        pt.simulate_game(**settings)


@pytest.mark.parametrize("experienced", [{"fight": 1}, 3, [["a"]]])
def test_an_experienced_agent_of_another_type_gets_a_sentence(experienced):
    with pytest.raises(ValueError, match="experienced"):
        pt.simulate_game(worlds=1, experienced=experienced)
