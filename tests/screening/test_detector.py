import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import playtrace as pt
from playtrace.datasets import recorded_bots
from playtrace.screening import recipe
from playtrace.screening.detector import BUNDLED, Calibration

VERSION_1 = Path(__file__).with_name("files") / "detector-version-1.json"


@pytest.fixture(scope="module")
def humans():
    return pt.simulate_humans(40, seed=7)


def test_the_threshold_is_the_conformal_order_statistic():
    calibration = Calibration.of(np.arange(1.0, 100))
    assert [calibration.threshold(rate) for rate in (0.01, 0.019, 0.02, 0.07)] == [99, 99, 98, 93]
    assert calibration.threshold(0.009) == np.inf


def test_humans_who_cannot_be_accused_still_count():
    assert Calibration.of(np.array([3.0, 1.0] + [np.nan] * 17)).threshold(0.05) == 3


def test_conformal_thresholds_give_the_promised_rate():
    scores = np.random.default_rng(0).exponential(size=(8000, 40))
    accused = [row[0] > Calibration.of(row[1:]).threshold(0.05) for row in scores]
    assert np.mean(accused) == pytest.approx(0.05, abs=0.008)


def test_too_few_humans_for_the_rate_is_an_error_with_a_rate_that_works(humans):
    with pytest.raises(ValueError, match=r"needs 99 .* there are 40.* 0\.024391 or higher"):
        pt.Detector.bundled().calibrate(humans, rate=0.01)
    with pytest.warns(UserWarning, match="judged on their first"):
        detector = pt.Detector.bundled().calibrate(humans, rate=0.024391)
    assert detector.rests_on == "40 known humans"
    with pytest.raises(ValueError, match="Too few known humans"):
        pt.screen(humans, detector, rate=0.001)


@pytest.mark.parametrize("rate", [0, 1, -0.1, 5, float("nan")])
def test_an_impossible_rate_is_refused(humans, rate):
    with pytest.raises(ValueError, match="between 0 and 1"):
        pt.screen(humans, rate=rate)


@pytest.mark.filterwarnings("ignore:Fewer than")
def test_a_trained_and_saved_detector_gives_the_same_report(humans, tmp_path):
    bots = recorded_bots("tuned-2026")
    detector = pt.Detector.train(bots, pt.simulate_humans(5, seed=8))
    with pytest.raises(ValueError, match="not calibrated yet"):
        pt.screen(bots, detector)
    detector = detector.calibrate(humans, rate=0.1, rests_on="clan members")
    detector.save(tmp_path / "mine.json")
    report = pt.screen(bots, tmp_path / "mine.json")
    pd.testing.assert_frame_equal(report, pt.screen(bots, detector))
    assert set(report.rests_on) == {"40 clan members"} and (report.verdict == "bot").sum() >= 6


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda d: d.update(version=3), "version 3: upgrade"),
        (lambda d: d.update(format="other"), "format"),
        (lambda d: d.pop("profiles"), "no 'profiles'"),
        (lambda d: d["profiles"].pop("bot"), "damaged"),
        (lambda d: d["profiles"]["bot"].pop(), "cannot be read"),
        (lambda d: d["calibrations"]["60"]["highest"].reverse(), "damaged"),
        (lambda d: d["calibrations"]["60"].update(usual=None), "cannot be read"),
        (lambda d: d["gapless"]["60"].update(humans=5), "damaged"),
        (lambda d: d["gapless"]["60"].update(humans=float("inf")), "cannot be read"),
        (lambda d: d["prototypes"].update(other=d["prototypes"]["bot"]), "damaged"),
        (lambda d: d.update(rate=float("nan")), "damaged"),
        (lambda d: d.update(evidence=[1]), "damaged"),
        (lambda d: d.update(uses_gaps="no"), "damaged"),
    ],
)
def test_a_damaged_file_is_named(damage, message, tmp_path):
    stored = json.loads(BUNDLED.read_text())
    damage(stored)
    (tmp_path / "mine.json").write_text(json.dumps(stored))
    with pytest.raises(ValueError, match=f"mine.json.*{message}"):
        pt.Detector.load(tmp_path / "mine.json")


@pytest.mark.slow
def test_the_bundled_detector_is_what_its_recipe_makes():
    bundled, rebuilt = pt.Detector.bundled(), recipe.rebuild()
    np.testing.assert_allclose(bundled.profiles, rebuilt.profiles, atol=1e-4)
    assert bundled.thresholds() == pytest.approx(rebuilt.thresholds(), abs=0.005)
    assert bundled.rests_on == rebuilt.rests_on == "20,000 simulated humans"
    assert bundled.evidence == pytest.approx(rebuilt.evidence, abs=0.5)
    assert bundled.gapless[60].usual == pytest.approx(rebuilt.gapless[60].usual, abs=0.005)


def test_a_file_of_version_1_opens_whole_and_gives_the_same_verdicts(bots, part_timers, tmp_path):
    for moves in (bots, part_timers):
        pd.testing.assert_frame_equal(pt.screen(moves, VERSION_1), pt.screen(moves))
    pt.Detector.load(VERSION_1).save(tmp_path / "again.json")
    old, new = (json.loads(path.read_text()) for path in (VERSION_1, tmp_path / "again.json"))
    assert {key: new[key] for key in old} == old | {"version": 2}


def test_a_file_of_version_2_opens_whole_and_gives_the_same_verdicts(bots, tmp_path):
    stored = VERSION_1.with_name("detector-version-2.json")
    pd.testing.assert_frame_equal(pt.screen(bots, stored), pt.screen(bots))
    pt.Detector.load(stored).save(tmp_path / "again.json")
    assert json.loads((tmp_path / "again.json").read_text()) == json.loads(stored.read_text())


def test_version_1_says_when_a_clock_is_too_coarse_for_it_and_the_remedy_works(bots, humans):
    bot = bots[bots.player == "openkore-2026/bot01"].assign(time=lambda m: m.time // 1)
    assert pt.screen(bot, VERSION_1).reason.iloc[0].endswith("calibrate it again")
    with pytest.warns(UserWarning, match="Fewer than"):
        again = pt.Detector.load(VERSION_1).calibrate(humans, rate=0.05)
    assert pt.screen(bot, again).verdict.iloc[0] == "bot"


@pytest.mark.filterwarnings("ignore:Fewer than")
@pytest.mark.parametrize("change", [{"time": lambda m: m.time // 1}, {"x": lambda m: m.x * 0.4}])
def test_a_detector_trained_on_another_clock_or_scale_judges_such_logs(bots, humans, change):
    old, new = (bots[bots.player.str.startswith(f"openkore-{year}")] for year in (2008, 2026))
    detector = pt.Detector.train(old.assign(**change), pt.simulate_humans(50).assign(**change))
    detector = detector.calibrate(humans.assign(**change), rate=0.05)
    assert (pt.screen(new.assign(**change), detector).verdict == "bot").mean() > 0.9
    if "time" in change:
        assert (pt.screen(new, detector).verdict == "bot").mean() > 0.9


@pytest.mark.filterwarnings("ignore:Fewer than")
def test_an_episode_must_outweigh_whatever_a_known_human_did(humans, part_timers):
    one = part_timers[part_timers.player == "openkore-2026/bot01"]
    assert not pt.bot_episodes(one, pt.Detector.bundled().calibrate(humans, rate=0.05)).empty
    detector = pt.Detector.bundled().calibrate(pd.concat([humans, one]), rate=0.025)
    assert pt.bot_episodes(one, detector).empty


@pytest.mark.filterwarnings("ignore:Fewer than")
def test_calibrating_on_another_scale_says_so(humans):
    pixels = humans.assign(x=humans.x * 32, y=humans.y * 32)
    with pytest.warns(UserWarning, match="40 humans are not in cells: set cell_size"):
        pt.Detector.bundled().calibrate(pixels, rate=0.05)
    detector = pt.Detector.bundled().calibrate(pixels, rate=0.05, cell_size=32)
    assert detector.thresholds() == pt.Detector.bundled().calibrate(humans, rate=0.05).thresholds()
