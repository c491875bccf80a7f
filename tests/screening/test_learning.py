"""One step from known people to a detector that can clear others."""

import warnings

import pandas as pd
import pytest

import playtrace as pt
from playtrace import datasets
from playtrace.cli import main
from playtrace.screening.detector import UnlikeWarning
from playtrace.screening.verdicts import most_suspect_first

OTHER_GAME = {"holders": 1, "repeat_s": (0.03, 0.06), "cell_s": (0.03, 0.05)}
needs_heroes = pytest.mark.skipif(not datasets.public_data_cached(), reason="needs the public data")


def test_people_of_another_game_are_undecided_until_it_learns_from_them():
    known, others = (pt.simulate_humans(60, seed=seed, **OTHER_GAME) for seed in (1, 2))
    with pytest.warns(UnlikeWarning, match="undecided.*Detector.learn"):
        assert "human" not in set(pt.screen(others).verdict)
    with pytest.warns(UnlikeWarning, match="clear few of them.*Detector.learn"):
        pt.Detector.bundled().calibrate(known, rate=0.05)
    detector = pt.Detector.learn(known, rate=0.05)
    assert detector.rests_on == "45 known humans" and "15 humans" in detector.trained_on
    assert (pt.screen(others, detector).verdict == "human").mean() > 0.6


def test_too_few_people_are_told_a_rate_that_works():
    people = pt.simulate_humans(12)
    with pytest.raises(ValueError, match=r"a rate of 0\.1 or higher"):
        pt.Detector.learn(people, rate=0.05)
    with warnings.catch_warnings(action="ignore"):  # some of them move for less long than others
        assert pt.Detector.learn(people, rate=0.1).rate == 0.1


def test_the_command_does_the_same(tmp_path):
    (people := pt.simulate_humans(30)).to_parquet(tmp_path / "people.parquet")
    arguments = ["--humans", tmp_path / "people.parquet", "--rate", 0.1, "--out", tmp_path / "d"]
    assert main(["train", *map(str, arguments)]) == 0
    with warnings.catch_warnings(action="ignore"):
        expected = pt.Detector.learn(people, rate=0.1).thresholds()
    assert pt.Detector.load(tmp_path / "d").thresholds() == pytest.approx(expected)


def test_a_detector_that_was_only_trained_says_so(bots):
    people = pt.simulate_humans(8)
    with pytest.raises(ValueError, match="not calibrated yet"):
        pt.screen(people, pt.Detector.train(bots, people))


@needs_heroes
@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:Fewer than")
def test_real_people_are_cleared_and_unseen_bots_caught(bots):
    logs = datasets.heroes()
    names = logs.player.drop_duplicates()
    names = names[~names.str[:10].duplicated()].sample(frac=1, random_state=0)
    stock = bots[bots.player.str.startswith("openkore")]
    seen = stock.player.str[-1].isin([*"02468"])
    detector = pt.Detector.learn(logs[logs.player.isin(names[:78])], bots=stock[seen])
    people = pt.screen(logs[logs.player.isin(names[78:])], detector).verdict
    assert (people == "human").mean() >= 0.7 and (people == "bot").mean() <= 0.05
    assert (pt.screen(stock[~seen], detector).verdict == "bot").mean() >= 0.9


@needs_heroes
@pytest.mark.slow
def test_a_bot_that_is_not_caught_still_comes_before_most_people(bots):
    missed = bots[bots.player == "tuned-2026/bot08"]
    with pytest.warns(UnlikeWarning):
        report = most_suspect_first(pt.screen(pd.concat([datasets.heroes(), missed])))
    assert report.verdict["tuned-2026/bot08"] == "undecided"
    assert report.index.get_loc("tuned-2026/bot08") < len(report) / 2
