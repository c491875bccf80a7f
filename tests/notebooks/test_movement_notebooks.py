"""Notebooks 01 to 04: the published run, and each thing that they invite the reader to try."""

import re

import pandas as pd
import pytest
from notebook_runs import ROOT, run

import playtrace as pt
from playtrace import datasets
from playtrace.study import movement_studies

pytestmark = pytest.mark.slow
SMALL = {"01": {}, "02": {}, "03": {"SHUFFLES": 3}, "04": {"DRAWS": 2, "CURVE_DRAWS": 1}}
BY_HAND = {
    "01": "1,005 of the 1,005 moves",
    "02": "\n0 of 9,050 counts differ",
    "03": "181 of the library's p-values equal",
    "04": "100 of the library's 100 distances",
}


def table(result, name):
    return pd.read_csv(result.files / f"vankesteren-{name}.csv", index_col=0)


@pytest.mark.parametrize("number", SMALL)
def test_the_published_run_gives_the_committed_results(number, tmp_path):
    result = run(number, tmp_path, twice=number == "02")
    assert BY_HAND[number] in result.text
    written = sorted(result.files.iterdir())
    assert written and all((ROOT / "figures" / path.name).exists() for path in written)
    for path in (path for path in written if path.suffix == ".csv"):
        committed = pd.read_csv(ROOT / "figures" / path.name)
        live = pd.read_csv(path).replace(r"\. Not the published run$", "", regex=True)
        pd.testing.assert_frame_equal(live[committed.columns], committed, rtol=1e-4, obj=path.name)


def with_own_recordings(number, folder, **settings):
    """A run in which three people's recordings replace the simulated humans."""
    (folder / "2024_03").mkdir()
    for i, (_, moves) in enumerate(pt.simulate_humans(3, seed=9).groupby("player")):
        moves.drop(columns="player").to_csv(folder / f"2024_03/person{i}.csv", index=False)
    result = run(number, folder, SMALL[number] | settings | {"HUMANS": "2024_03"})
    text = "".join(path.read_text("utf-8") for path in result.files.glob("*.csv"))
    assert "recorded humans" in text and "simulated" not in text + result.finding
    return result


def with_real_people(number, folder, **settings):
    if not datasets.public_data_cached():
        pytest.skip("the public data is not downloaded")
    result = run(number, folder, SMALL[number] | settings | {"HUMANS": "heroes"})
    assert "public humans" in result.finding and BY_HAND[number] in result.text
    return result


def test_01_with_the_2026_bots_and_a_stuck_example(tmp_path):
    settings = {"BOTS": "openkore-2026", "EXAMPLE": "openkore-2008/bot09"}
    assert table(with_own_recordings("01", tmp_path, **settings), "moves").fewest["bot"] > 100


def test_02_follows_its_settings_in_every_reading(tmp_path):
    result = with_own_recordings("02", tmp_path, REPEATS="skip", SECONDS=60)
    readings = table(result, "readings").bot
    skipped = readings["angles next to a repeat skipped"]
    assert skipped == pytest.approx(table(result, "fig4-angles").bot[180])
    assert abs(readings["not split at teleports"] - skipped) < 0.005 < skipped - readings.iloc[0]


def test_02_with_all_the_play_of_real_people(tmp_path):
    with_real_people("02", tmp_path, SECONDS=None)


def test_03_with_real_people_and_no_filter(tmp_path):
    assert "keeps 0 of" not in with_real_people("03", tmp_path, ALPHA=None).finding


@pytest.mark.parametrize("number", ["03", "04"])
def test_no_angle_is_kept(number, tmp_path):
    assert " 0 of 28 players right" in with_own_recordings(number, tmp_path, ALPHA=1e-90).finding


def test_04_with_one_minute_of_real_people(tmp_path):
    result = with_real_people("04", tmp_path, SECONDS=60)
    verdicts = table(result, "leave-one-out")
    right = (verdicts.label == verdicts.predicted).sum()
    assert right < 48 and f"gets {right} of 50" in result.finding
    assert not re.search(r"-\d+ fewer", (result.files / "claims-04.csv").read_text("utf-8"))


def test_04_with_a_perfect_score_and_no_filter(tmp_path):
    result = with_own_recordings("04", tmp_path, BOTS="openkore-2026", ALPHA=None, CURVE_DRAWS=0)
    assert "gets 28 of 28" in result.finding and table(result, "misses").empty
    assert (table(result, "leave-one-out").kept == 181).all() and "bot25" not in result.text


def test_a_strict_test_leaves_some_thirty_angles_as_04_says():
    moves, labels, _ = movement_studies("openkore-2008")[0]
    result = pt.leave_one_out(pt.PrototypeClassifier(alpha=1e-6), pt.angle_counts(moves), labels)
    assert 25 <= result.kept.median() <= 35
