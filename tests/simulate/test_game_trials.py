import joblib

import playtrace as pt
from playtrace.actions.baselines import AMBR
from playtrace.simulate.game import player_types
from playtrace.simulate.game_trials import recognition_by_game


def test_each_game_gets_its_own_leave_one_out_rates():
    with joblib.parallel_config(n_jobs=1):
        both = recognition_by_game({"AMBR": AMBR()}, [1, 2], worlds=1)
        lower = recognition_by_game({"AMBR": AMBR()}, [2], lower_only=True, worlds=1)
    game = pt.simulate_game(2, worlds=1).query("kind != 'K'")
    kinds = player_types(game).lower
    hits = (AMBR().leave_one_out(pt.action_sequences(game), kinds) == kinds).groupby(kinds).sum()
    assert both.game.tolist() == [1] * 5 + [2] * 5
    for rates in (both.query("game == 2"), lower):
        assert rates.query("parent == 'MK'").recognised.tolist() == hits.tolist()
