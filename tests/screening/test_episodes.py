import numpy as np
import pandas as pd
import pytest
from tracks import track

import playtrace as pt
from playtrace.movement.steps import first_moving
from playtrace.screening.verdicts import FLAGGED, judge

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("learned", [False, True])
def test_ten_minutes_of_a_bot_are_found_in_hours_of_a_person(part_timers, mine, learned):
    detector = mine if learned else None
    report, episodes = pt.screen(part_timers, detector), pt.bot_episodes(part_timers, detector)
    assert len(report) == 49 and "human" not in set(report.verdict)
    assert report.verdict.isin(FLAGGED).mean() >= 0.95
    assert set(episodes.player) == set(report.index[report.verdict.isin(FLAGGED)])
    close = (abs(episodes.start - 3600) <= 180) & (abs(episodes.end - 4200) <= 180)
    assert close.sum() >= 0.85 * len(report)
    pd.testing.assert_series_equal(
        report.bot_from.dropna(), episodes.groupby("player").start.min(), check_names=False
    )
    assert report.bot_s.between(
        0, 700
    ).all()  # a window at each end may hold 25 of the person's steps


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
    assert row.verdict == "suspect" and row.steps * row.score < 40
    assert (episode.score, episode.end) == (row.score, brief.time.max())


@pytest.mark.slow
def test_long_play_gives_button_holders_no_episode():
    report = pt.screen(pt.simulate_humans(100, seconds=3 * 3600, seed=22, holders=1))
    assert not report.reason.str.contains("episode").any()


@pytest.mark.parametrize(
    ("steps", "starts"), [(29, []), (30, [0]), (50, [0]), (51, [0, 1]), (110, [0, 25, 50, 60])]
)
def test_windows_cover_each_log_and_score_as_it_would_alone(mine, steps, starts):
    points = np.random.default_rng(steps).random((steps + 2, 2))
    log = track(points, gap=60 / (steps + 1))
    windows = judge(pd.concat([log[:5].assign(player="brief"), log]), mine).windows
    assert (windows.start - 3).tolist() == starts
    for start, score in zip(starts, windows.score, strict=True):
        alone = track(points[start : start + 52], gap=60 / (min(steps, 50) + 1))
        assert pt.screen(alone, mine).score.item() == pytest.approx(score)
