import ast
import runpy

import joblib
import pytest

import playtrace as pt
from playtrace.actions.baselines import AMBR, Shuffled
from playtrace.simulate import game, game_calibration
from playtrace.simulate.game import play, player_types
from playtrace.simulate.game_trials import predictions_by_game, recognition_by_game


def test_each_game_gets_its_own_leave_one_out_rates():
    with joblib.parallel_config(n_jobs=1):
        both = recognition_by_game({"AMBR": AMBR()}, [1, 2], worlds=1)
        lower = recognition_by_game({"AMBR": AMBR()}, [2], lower_only=True, worlds=1)
    log = pt.simulate_game(2, worlds=1).query("kind != 'K'")
    kinds = player_types(log).lower
    predicted = pt.leave_one_out(AMBR(), pt.action_sequences(log), kinds).predicted
    hits = (predicted == kinds).groupby(kinds).sum()
    assert both.game.tolist() == [1] * 5 + [2] * 5
    for rates in (both.query("game == 2"), lower):
        assert rates.query("parent == 'MK'").recognised.tolist() == hits.tolist()


def test_fetching_is_each_players_share_of_hunting_and_transit():
    (calls,) = predictions_by_game({"AMBR": AMBR()}, [3], worlds=1)
    player, fetching = calls.loc[calls.fetching.idxmax(), ["player", "fetching"]]
    log = play(3, worlds=1).actions
    states = log.state[log.player == player].tolist()
    assert fetching == pytest.approx((states.count("hunt") + states.count("transit")) / len(states))


def test_order_helps_a_little_without_memory():
    hmm = pt.HMMClassifier(pt.ZEREAL_EMISSIONS, scoring="viterbi")
    methods = {"ordered": hmm, "shuffled": Shuffled(hmm)}
    rates = recognition_by_game(methods, [1], True, worlds=4, experienced="memoryless")
    rate = rates.groupby("method").rate.mean()
    assert 0 < rate["ordered"] - rate["shuffled"] < 0.06


def test_a_crowded_world_leaves_table_2():
    table = game_calibration.simulated_table([1], worlds=1, each=100)
    assert game_calibration.misfit(table).abs().max(axis=None) > 1


@pytest.mark.parametrize(("habit", "low", "high"), [("restless", 0, 0.2), ("stubborn", 0.5, 1)])
def test_a_habit_shows_in_how_often_a_chat_follows_a_chat(habit, low, high):
    log = pt.simulate_game(1, worlds=2, experienced=habit).query("kind == 'EMK'")
    assert low < (log.action.shift(-1)[log.action == "chat"] == "chat").mean() < high


@pytest.mark.slow
def test_the_tuning_command_prints_the_rules_and_every_habit(monkeypatch, capsys):
    log = pt.simulate_game(worlds=1, cycles=20)  # stands in for each of the tuning's 240 games
    monkeypatch.setattr(game, "simulate_game", lambda *_, **__: log)
    with joblib.parallel_config(n_jobs=1):
        runpy.run_path(f"{game_calibration.__path__[0]}/__main__.py", run_name="__main__")
    rules, *habits = capsys.readouterr().out.splitlines()
    assert rules.startswith("Rules(size=")
    assert list(ast.literal_eval("{" + "".join(habits) + "}")) == list(game.HABITS)
