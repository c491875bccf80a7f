"""Thresholds, and training and calibrating apart."""

import pandas as pd
import pytest

import playtrace as pt
from playtrace.movement.steps import first_moving
from playtrace.screening.files import STEP_FILTER

pytestmark = pytest.mark.filterwarnings("error", "ignore:.*stand out")


@pytest.fixture(scope="module")
def minute(mine):
    """A minute each of people who all reach it, and their own scores and novelties."""
    moves = first_moving(pt.simulate_humans(30, holders=0, seed=4), 60)
    report = pt.screen(moves, mine).query("judged_s == 60 and steps >= 30")[:19]
    return moves[moves.player.isin(report.index)], report[["score", "novelty"]]


def thresholds(detector, rate):
    return detector.limits(rate).loc[True, 60][["threshold", "novelty_threshold"]].tolist()


def test_a_threshold_is_the_conformal_order_statistic(mine, minute):
    moves, found = minute
    detector = mine.calibrate(moves, rate=0.05)
    for rate, k in {0.05: 1, 0.099: 1, 0.1: 2, 0.35: 7}.items():
        kth = [found[name].nlargest(k).min() for name in found]
        assert thresholds(detector, rate) == pytest.approx(kth)


def test_humans_who_cannot_be_flagged_still_count(mine, minute):
    moves, found = minute
    slow = moves[moves.player == found.score.idxmin()]
    slow = slow.assign(time=[2.0 * n for n in range(len(slow))])  # under 30 steps in a minute
    detector = mine.calibrate(pd.concat([moves.drop(slow.index), slow]), rate=0.05)
    (row,) = (row for row in detector.calibrations if row["seconds"] == 60)
    assert (row["humans"], len(row["score"])) == (19, 18)


def test_a_person_with_several_logs_counts_once_with_their_highest(mine, minute):
    moves, found = minute
    groups = pd.Series([n % 3 for n in range(19)], found.index)
    detector = mine.calibrate(moves, rate=0.5, groups=groups[::-1])
    assert thresholds(detector, 0.5) == pytest.approx(found.groupby(groups).max().median().tolist())


def test_groups_without_ids_are_refused(mine, minute, stock):
    for learn in (mine.calibrate, lambda moves, **how: pt.Detector.learn(moves, bots=stock, **how)):
        with pytest.raises(ValueError, match="groups have no ids"):
            learn(minute[0], rate=0.5, groups=[n % 3 for n in range(19)])


def test_those_who_trained_a_detector_cannot_calibrate_it(humans, stock, mine, tmp_path):
    pt.Detector.train(stock, humans).save(tmp_path / "trained.json")
    trained = pt.Detector.load(tmp_path / "trained.json")
    namesakes = pt.simulate_humans(19, seed=9)
    one = first_moving(humans[humans.player == "simulated-00007"], 200)
    disguised = one.assign(player="new name", time=one.time + 1.8e9)
    for detector in (trained, mine):
        with pytest.raises(ValueError, match="trained on 40 of these.*Detector.learn"):
            detector.calibrate(humans, rate=0.05)
        with pytest.raises(ValueError, match="trained on 1 of these logs, such as 'new name'"):
            detector.calibrate(pd.concat([namesakes, disguised]), rate=0.05)
        assert detector.calibrate(namesakes, rate=0.05).rests_on == "19 known humans"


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
    known = {"bots": old.assign(**change), "filter": STEP_FILTER}
    detector = pt.Detector.learn(humans.assign(**change), **known)
    assert (pt.screen(new.assign(**change), detector).verdict == "bot").mean() > 0.9
    if "time" in change:
        assert (pt.screen(new, detector).verdict == "bot").mean() > 0.9


def test_an_episode_must_outweigh_whatever_a_known_human_did(humans, part_timers):
    one = part_timers[part_timers.player == "openkore-2026/bot01"]
    assert not pt.bot_episodes(one, pt.Detector.bundled().calibrate(humans, rate=0.05)).empty
    detector = pt.Detector.bundled().calibrate(pd.concat([humans, one]), rate=0.025)
    assert pt.bot_episodes(one, detector).empty


def test_calibrating_on_another_scale_is_refused_and_cell_size_is_remembered(humans):
    pixels, bundled = humans.assign(x=humans.x * 32, y=humans.y * 32), pt.Detector.bundled()
    with pytest.raises(ValueError, match="not in whole cells: set cell_size"):
        bundled.calibrate(pixels, rate=0.05)
    found = pt.screen(pixels, bundled.calibrate(pixels, rate=0.05, cell_size=32))
    pd.testing.assert_frame_equal(found, pt.screen(humans, bundled.calibrate(humans, rate=0.05)))
