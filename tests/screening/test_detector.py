"""Thresholds, and training and calibrating apart."""

import numpy as np
import pandas as pd
import pytest

import playtrace as pt
from playtrace.screening.calibration import limits, summarise
from playtrace.screening.files import STEP_FILTER

pytestmark = pytest.mark.filterwarnings("error")


def thresholds(scores, rate, people=None):
    observed = pd.DataFrame({"gaps": True, "seconds": 60, "score": scores, "novelty": scores})
    found = summarise(observed.eval("novelty = 2 * novelty"), pd.Series(people or observed.index))
    return limits(found, rate).iloc[0][["threshold", "novelty_threshold"]].tolist()


def test_a_threshold_is_the_conformal_order_statistic():
    found = [thresholds(np.arange(1.0, 100), rate) for rate in (0.01, 0.019, 0.02, 0.07)]
    assert found == [[99, 198], [99, 198], [98, 196], [93, 186]]


def test_humans_who_cannot_be_flagged_still_count():
    assert thresholds([3.0, 1.0] + [np.nan] * 17, 0.05) == [3, 6]


def test_a_person_with_several_logs_counts_once_with_their_highest():
    assert thresholds([9.0, 8.0, 1.0, 2.0], 0.5, people=[0, 0, 1, 2]) == [2, 4]


def test_too_few_humans_for_the_rate_is_an_error_with_a_rate_that_works(humans):
    with pytest.raises(ValueError, match=r"needs 99 .* there are 40.* 0\.024391 or higher"):
        pt.Detector.bundled().calibrate(humans, rate=0.01)
    detector = pt.Detector.bundled().calibrate(humans, rate=0.024391)
    assert detector.rests_on == "40 known humans"
    with pytest.raises(ValueError, match="Too few known humans"):
        pt.screen(humans, detector, rate=0.001)
    with pytest.raises(ValueError, match="there are 0. Give more.$"):
        pt.Detector.bundled().calibrate(humans[:20], rate=0.05)


@pytest.mark.parametrize("rate", [0, 1, -0.1, 5, float("nan")])
def test_an_impossible_rate_is_refused(humans, rate):
    with pytest.raises(ValueError, match="between 0 and 1"):
        pt.screen(humans, rate=rate)


def test_train_then_calibrate(humans, bots):
    bots = bots[bots.player.str.startswith("tuned-2026")]
    detector = pt.Detector.train(bots, pt.simulate_humans(5, seed=8))
    with pytest.raises(ValueError, match="not calibrated yet"):
        pt.screen(bots, detector)
    report = pt.screen(bots, detector.calibrate(humans, rate=0.1, rests_on="clan members"))
    assert set(report.rests_on) == {"40 clan members"} and (report.verdict == "bot").sum() >= 6


def test_the_bundled_detector_says_bot_only_once_the_user_has_calibrated_it(humans, stock):
    quick = pt.simulate_humans(60, holders=1, seed=1, repeat_s=(0.1, 0.1))
    assert set(pt.screen(stock).verdict) == {"suspect"}
    assert "bot" not in set(pt.screen(quick).verdict)
    assert set(pt.screen(stock, pt.Detector.bundled().calibrate(humans, rate=0.05)).verdict) == {
        "bot"
    }


@pytest.mark.parametrize("change", [{"time": lambda m: m.time // 1}, {"x": lambda m: m.x * 0.4}])
def test_step_kinds_trained_on_another_clock_or_scale_judge_such_logs(stock, humans, change):
    old, new = (stock[stock.player.str.contains(year)] for year in ("2008", "2026"))
    known = {"bots": old.assign(**change), "filter": STEP_FILTER, "set_aside": False}
    detector = pt.Detector.learn(humans.assign(**change), **known)
    assert (pt.screen(new.assign(**change), detector).verdict == "bot").mean() > 0.9
    if "time" in change:
        assert (pt.screen(new, detector).verdict == "bot").mean() > 0.9


def test_an_episode_must_outweigh_whatever_a_known_human_did(humans, part_timers):
    one = part_timers[part_timers.player == "openkore-2026/bot01"]
    assert not pt.bot_episodes(one, pt.Detector.bundled().calibrate(humans, rate=0.05)).empty
    detector = pt.Detector.bundled().calibrate(
        pd.concat([humans, one]), rate=0.025, set_aside=False
    )
    assert pt.bot_episodes(one, detector).empty


def test_calibrating_on_another_scale_is_refused_and_cell_size_is_remembered(humans):
    pixels, bundled = humans.assign(x=humans.x * 32, y=humans.y * 32), pt.Detector.bundled()
    with pytest.raises(ValueError, match="not in whole cells: set cell_size"):
        bundled.calibrate(pixels, rate=0.05)
    found = pt.screen(pixels, bundled.calibrate(pixels, rate=0.05, cell_size=32))
    pd.testing.assert_frame_equal(found, pt.screen(humans, bundled.calibrate(humans, rate=0.05)))
