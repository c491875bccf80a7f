import pandas as pd
import pytest

import playtrace as pt
from playtrace.datasets import bot_manifest, recorded_bots
from playtrace.screening import comparison


def test_bots_that_share_a_map_share_a_fold():
    manifest = bot_manifest("openkore-2008", "openkore-2026", "tuned-2008", "tuned-2026")
    folds = comparison.map_folds(manifest)
    assert folds.nunique() == 5 and folds.groupby(manifest["map"]).nunique().max() == 1


@pytest.mark.slow
def test_every_method_scores_bots_high_and_learns_nothing_from_the_held_out_fold():
    bots = recorded_bots("openkore-2026", seconds=300)
    folds = comparison.map_folds(bot_manifest("openkore-2026"), 2)
    trainers, known = pt.simulate_humans(60, seed=1), pt.simulate_humans(100, seed=2)
    models = comparison.fit_methods(bots, folds, trainers)
    thresholds = comparison.calibrate_methods(models, known, 60, 0.05)
    assert (comparison.caught(models, thresholds, bots, folds, 60).mean() > 0.8).all()

    changed = bots.assign(x=bots.x.mask(bots.player.map(folds) == 0, bots.x * 3))
    again = comparison.fit_methods(changed, folds, trainers)
    moved = comparison.calibrate_methods(again, known, 60, 0.05)
    pd.testing.assert_series_equal(moved.loc[0], thresholds.loc[0])
    assert (moved.loc[1] != thresholds.loc[1]).all()
