import json

import numpy as np
import pandas as pd
import pytest

import playtrace as pt
from playtrace.datasets import recorded_bots
from playtrace.screening import recipe
from playtrace.screening.detector import BUNDLED, Calibration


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
    with pytest.raises(ValueError, match="Calibrate on more"):
        pt.screen(bots, detector)
    detector = detector.calibrate(humans, rate=0.1, rests_on="clan members")
    detector.save(tmp_path / "mine.json")
    report = pt.screen(bots, tmp_path / "mine.json")
    pd.testing.assert_frame_equal(report, pt.screen(bots, detector))
    assert set(report.rests_on) == {"40 clan members"} and (report.verdict == "bot").sum() >= 6


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda d: d.update(version=2), "version 2: upgrade"),
        (lambda d: d.update(format="other"), "format"),
        (lambda d: d.pop("profiles"), "no 'profiles'"),
        (lambda d: d["profiles"].pop("bot"), "damaged"),
        (lambda d: d["profiles"]["bot"].pop(), "cannot be read"),
        (lambda d: d["calibrations"]["60"]["highest"].reverse(), "damaged"),
        (lambda d: d["calibrations"]["60"].update(usual=None), "cannot be read"),
    ],
)
def test_a_damaged_file_is_named(damage, message, tmp_path):
    stored = json.loads(BUNDLED.read_text())
    damage(stored)
    (tmp_path / "mine.json").write_text(json.dumps(stored))
    with pytest.raises(ValueError, match=f"mine.json.*{message}"):
        pt.Detector.load(tmp_path / "mine.json")


def test_the_bundled_detector_is_what_its_recipe_makes():
    bundled, rebuilt = pt.Detector.bundled(), recipe.rebuild()
    np.testing.assert_allclose(bundled.profiles, rebuilt.profiles, atol=1e-4)
    assert bundled.thresholds() == pytest.approx(rebuilt.thresholds(), abs=0.005)
    assert bundled.rests_on == rebuilt.rests_on == "20,000 simulated humans"
