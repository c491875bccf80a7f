import numpy as np
import pandas as pd
import pytest

import playtrace as pt
from playtrace.movement.features import STEP_KINDS
from playtrace.movement.steps import first_moving
from playtrace.screening.scoring import WINDOW_STEPS, Scorer

pytestmark = pytest.mark.filterwarnings("error")


def test_ten_minutes_of_a_bot_are_found_in_hours_of_a_person(part_timers):
    report, episodes = pt.screen(part_timers), pt.bot_episodes(part_timers)
    assert len(report) == 49 and "human" not in set(report.verdict)
    assert (report.verdict == "bot").mean() >= 0.95
    assert set(episodes.player) == set(report.index[report.verdict == "bot"])
    close = (abs(episodes.start - 3600) <= 180) & (abs(episodes.end - 4200) <= 180)
    assert close.sum() >= 0.85 * len(report)
    pd.testing.assert_series_equal(
        report.bot_from.dropna(), episodes.groupby("player").start.min(), check_names=False
    )
    assert report.bot_s.between(0, 600).all()


def test_two_sessions_are_two_episodes_on_the_logs_own_clock(bots):
    bot = bots[bots.player == "openkore-2026/bot02"]
    days = pd.concat([bot.assign(time=bot.time + start) for start in (1.8e9, 1.8e9 + 86_400)])
    episodes, (row,) = pt.bot_episodes(days), pt.screen(days).itertuples()
    np.testing.assert_allclose(episodes.start - 1.8e9, [0, 86_400], atol=60)
    np.testing.assert_allclose(episodes.end - 1.8e9, bot.time.max() + np.r_[0, 86_400], atol=60)
    assert row.episodes == 2 and row.bot_s == pytest.approx(row.moving_s, rel=0.1)


def test_a_bot_caught_at_first_sight_has_that_look_as_its_episode(bots):
    brief = first_moving(bots[bots.player == "openkore-2026/bot02"], 30)
    (row,), (episode,) = pt.screen(brief).itertuples(), pt.bot_episodes(brief).itertuples()
    assert row.verdict == "bot" and row.steps * row.score < 50
    assert (episode.score, episode.end) == (row.score, brief.time.max())


@pytest.mark.slow
def test_long_play_gives_button_holders_no_episode():
    with pytest.warns(UserWarning, match="unlike the detector's humans"):
        report = pt.screen(pt.simulate_humans(100, seconds=3 * 3600, seed=22, holders=1))
    assert not report.reason.str.contains("episode").any()


@pytest.mark.parametrize("steps", [1, 30, WINDOW_STEPS, WINDOW_STEPS + 1, 200])
def test_the_score_along_a_log_is_that_of_each_window(steps):
    detector = pt.Detector.bundled()
    scorer = Scorer(detector.profiles)
    kinds = np.random.default_rng(steps).integers(0, len(STEP_KINDS), steps).astype(np.int16)
    starts = np.clip(np.arange(steps) - WINDOW_STEPS // 2 + 1, 0, max(steps - WINDOW_STEPS, 0))
    windows = [np.bincount(kinds[s : s + WINDOW_STEPS], minlength=len(STEP_KINDS)) for s in starts]
    expected = scorer.describe(100.0 * np.array(windows))[["score", "turning"]].T
    np.testing.assert_allclose(scorer.along(kinds), expected, atol=1e-4)
