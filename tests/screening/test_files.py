"""Detector files: of today, of earlier versions, and damaged."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import playtrace as pt
from playtrace.screening import recipe
from playtrace.screening.files import STEP_FILTER

FILES = Path(__file__).with_name("files")
pytestmark = pytest.mark.filterwarnings("ignore:.*stand out")


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("whole_seconds", [False, True])
def test_an_earlier_file_gives_the_scores_and_thresholds_that_it_gave(bots, version, whole_seconds):
    """The expected table was written by the code of 8962f60."""
    moves = pd.concat([bots[bots.player.str.startswith("tuned")], pt.simulate_humans(5)])
    moves = moves.assign(time=moves.time // 1) if whole_seconds else moves
    expected = pd.read_csv(FILES / "earlier-scores.csv", index_col=[0, 1, 2]).sort_index()
    expected = expected.loc[version, whole_seconds]
    report = pt.screen(moves, FILES / f"detector-version-{version}.json")
    pd.testing.assert_frame_equal(report[expected.columns], expected, rtol=0, atol=1e-12)
    assert "bot" not in set(report.verdict)


@pytest.mark.parametrize("version", ["3", "3-bins"])
def test_a_file_of_version_3_gives_the_report_that_it_gave(bots, version):
    """These files and the expected table were written by the code of 3e28093."""
    moves = pd.concat([bots[bots.player.str.startswith("tuned")], pt.simulate_humans(5)])
    expected = pd.read_csv(FILES / "version-3-scores.csv", index_col=[0, 1]).loc[version]
    report = pt.screen(moves, FILES / f"detector-version-{version}.json")
    pd.testing.assert_frame_equal(report[expected.columns], expected, rtol=0, atol=1e-12)


def saved_again(version, folder):
    path = FILES / f"detector-version-{version}.json"
    pt.Detector.load(path).save(folder / "again.json")
    return (json.loads(each.read_text()) for each in (path, folder / "again.json"))


@pytest.mark.parametrize("version", [1, 2])
def test_an_earlier_file_opens_whole(version, tmp_path):
    old, new = saved_again(version, tmp_path)
    rows = {(row["gaps"], str(row["seconds"])): row for row in new["calibrations"]}
    for gaps, name in {True: "calibrations", False: "gapless"}.items():
        for seconds, was in old.pop(name, {}).items():
            row = rows.pop((gaps, seconds))
            assert was == {"humans": row["humans"], "highest": row["score"], "usual": row["usual"]}
    assert not rows and {key: new[key] for key in old} == old | {"version": 4}


def test_a_file_of_version_3_opens_whole(tmp_path):
    old, new = saved_again("3-bins", tmp_path)
    assert {row.pop("standing_out") for row in new["calibrations"]} == {0}
    assert new["filter"].pop("pool") == "players"
    assert new == old | {"version": 4, "fingerprints": []}


def test_a_path_may_start_at_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    pt.Detector.bundled().save("~/mine.json")
    assert (tmp_path / "mine.json").exists() and pt.Detector.load("~/mine.json").simulated


def test_an_earlier_file_that_rests_on_the_users_people_still_says_bot(stock, tmp_path):
    stored = json.loads((FILES / "detector-version-2.json").read_text())
    (tmp_path / "mine.json").write_text(json.dumps(stored | {"rests_on": "20,000 known humans"}))
    assert set(pt.screen(stock, tmp_path / "mine.json").verdict) == {"bot"}


def test_version_1_says_when_a_clock_is_too_coarse_for_it_and_the_remedy_works(stock, humans):
    bot = stock[stock.player == "openkore-2026/bot01"].assign(time=lambda m: m.time // 1)
    old = pt.Detector.load(FILES / "detector-version-1.json")
    assert pt.screen(bot, old).reason.item().endswith("calibrate the detector again")
    assert pt.screen(bot, old.calibrate(humans, rate=0.05)).verdict.item() == "bot"


@pytest.mark.parametrize(
    "settings",
    [
        None,
        {"keep": [90, (170, 180)], "bin_width": 5, "alpha": np.float64(0.2), "distance": "l1"},
        {"counts": "angle pairs", "where": "after < 9", "seconds": 300},
        pt.RECOMMENDED_FILTER | {"drop": [180, (100, 110)], "pool": "turns"},
        {"counts": "signed angles", "bin_width": 15, "drop": [90]},
        STEP_FILTER | {"drop": [(0, 20)]},
        {"best": [{"keep": range(3), "alpha": None}, STEP_FILTER]},
    ],
)
def test_a_saved_detector_gives_the_same_report_and_names_nobody(settings, humans, bots, tmp_path):
    bots = bots[bots.player.str.startswith("tuned")]
    detector = pt.Detector.learn(humans, bots=bots, filter=settings, cell_size=1)
    detector.save(tmp_path / "mine.json")
    report = pt.screen(bots, tmp_path / "mine.json")
    pd.testing.assert_frame_equal(report, pt.screen(bots, detector))
    assert (report.verdict == "bot").sum() >= 8
    assert "simulated-" not in (tmp_path / "mine.json").read_text()


@pytest.mark.parametrize(
    "settings", [{"where": lambda turns: turns.after < 9}, LogisticRegression(max_iter=500)]
)
def test_a_filter_with_code_says_why_it_cannot_be_saved(settings, humans, stock, tmp_path):
    detector = pt.Detector.train(stock, humans, filter=settings)
    (path := tmp_path / "mine.json").write_text("earlier")
    with pytest.raises(ValueError, match="cannot be stored: its filter holds (<function|Logistic)"):
        detector.save(path)
    assert path.read_text() == "earlier"


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda d: d.update(version=5), "version 5: upgrade"),
        (lambda d: d.update(format="other"), "format"),
        (lambda d: d.pop("profiles"), "no 'profiles'"),
        (lambda d: d["profiles"].pop("bot"), "damaged"),
        (lambda d: d["profiles"]["bot"].pop(), "cannot be read"),
        (lambda d: d["calibrations"][5]["score"].reverse(), "damaged"),
        (lambda d: d["calibrations"][5].update(usual=None), "cannot be read"),
        (lambda d: d["calibrations"][5].update(humans=5), "damaged"),
        (lambda d: d["calibrations"][5].update(humans=float("inf")), "damaged"),
        (lambda d: d["calibrations"][5].pop("gaps"), "no 'gaps'"),
        (lambda d: d["calibrations"][5].update(standing_out=-1), "damaged"),
        (lambda d: d["profiles"].update(other=d["profiles"]["bot"]), "damaged"),
        (lambda d: d.update(rate=float("nan")), "damaged"),
        (lambda d: d.update(evidence=[1]), "damaged"),
        (lambda d: d.update(uses_gaps="no"), "damaged"),
        (lambda d: d["kept"].pop(), "cannot be read"),
        (lambda d: d["filter"].update(distance="far"), "distance is"),
        (lambda d: d["filter"].update(where="angle.to_csv('x.csv') == angle"), "cannot be read"),
    ],
)
def test_a_damaged_file_is_named(damage, message, tmp_path):
    pt.Detector.bundled().save(tmp_path / "mine.json")
    stored = json.loads((tmp_path / "mine.json").read_text())
    damage(stored)
    (tmp_path / "mine.json").write_text(json.dumps(stored))
    with pytest.raises(ValueError, match=f"mine.json.*{message}"):
        pt.Detector.load(tmp_path / "mine.json")


@pytest.mark.slow
def test_the_bundled_detector_is_what_its_recipe_makes(bots):
    """Its humans come in batches, so the first 1,000 must be among its own with their scores."""
    bundled = pt.Detector.bundled()
    part = recipe.build(bots[bots.player.str.startswith("openkore")], humans=1000)
    pd.testing.assert_frame_equal(part.profiles, bundled.profiles, check_names=False)
    assert bundled.simulated and part.simulated and bundled.rests_on == "20,000 simulated humans"
    assert (np.array(part.evidence) <= bundled.evidence).all()
    for few, many in zip(part.calibrations, bundled.calibrations, strict=True):
        high = {score for score in few["score"] if score >= many["score"][-1]}
        assert high <= set(many["score"]) and len(high) >= 10 and not many["novelty"]
        assert few["usual"] == pytest.approx(many["usual"], abs=0.25)
