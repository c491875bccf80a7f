import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB
from tracks import track

import playtrace as pt
from playtrace.movement.steps import first_moving
from playtrace.screening.sheets import evidence, sheets

BOT = "openkore-2026/bot01"
pytestmark = pytest.mark.filterwarnings("ignore:.*stand out")


@pytest.mark.parametrize("tick_s", [0.001, 1])
def test_a_part_time_bots_evidence_is_its_episode(part_timers, tick_s):
    log = part_timers[part_timers.player == BOT]
    log = log.assign(time=log.time // tick_s * tick_s)
    found, (episode,) = evidence(log, pt.Detector.bundled()), pt.bot_episodes(log).itertuples()
    assert found.moves.time.agg(["min", "max"]).tolist() == [episode.start, episode.end]
    assert found.parts.sum() == pytest.approx(episode.score, abs=1e-4)
    assert 3600 < found.along.idxmax() < 4200


def test_a_persons_evidence_adds_up_to_their_score():
    person = first_moving(pt.simulate_humans(1), 120)
    found = evidence(person, pt.Detector.bundled())
    assert found.parts.sum() == pytest.approx(pt.screen(person).score.iloc[0], abs=1e-4)


def test_a_suspect_is_shown_by_what_sets_them_apart_from_the_humans(mine):
    pacer = track([(0, 0), (9, 2)] * 200, gap=0.7)
    assert evidence(pacer, mine).parts.idxmax() == ("0°", "same length")


@pytest.mark.parametrize("settings", [{}, GaussianNB()])
def test_any_filter_has_sheets_also_for_a_single_move(humans, stock, settings):
    detector = pt.Detector.learn(humans, bots=stock, filter=settings)
    moves = pd.concat([stock[stock.player == BOT], track([(0, 0)])])
    titles = [sheet.get_suptitle() for sheet in sheets(moves, pt.screen(moves, detector), detector)]
    assert titles[0].startswith("ann: undecided") and titles[1].startswith(f"{BOT}: bot")


def test_a_stretch_that_bars_clearing_is_the_one_drawn(part_timers):
    log = part_timers[part_timers.player == "openkore-2026/bot02"]
    log = log[(log.segment < 10_000) | (log.time <= log.time[log.segment >= 10_000].iloc[70])]
    found = evidence(log, pt.Detector.bundled())
    assert "stretch" in pt.screen(log).reason.iloc[0]
    assert found.moves.time.between(3500, 4300).all() and found.parts.sum() > 0


def test_a_sheet_is_drawn_in_the_cells_that_were_screened(bots):
    log = bots[bots.player == BOT]
    pixels = log.assign(x=log.x * 32, y=log.y * 32)
    (sheet,) = sheets(pixels, pt.screen(pixels, cell_size=32), pt.Detector.bundled())
    (path,) = (ax for ax in sheet.axes if "episode" in ax.get_title("left") + ax.get_title())
    assert path.dataLim.x1 <= log.x.max()


def test_a_sheet_draws_the_shares_that_gave_the_score(mine, stock):
    log = first_moving(stock[stock.player == BOT], 60)
    report = pt.screen(log, mine)
    (sheet,) = sheets(log, report, mine)
    (ax,) = (ax for ax in sheet.axes if "share of each" in ax.get_title("left") + ax.get_title())
    player = np.array([bar[1, 1] for bar in ax.collections[0].get_segments()])
    bot, human = (line.get_ydata() + 0.001 for line in ax.lines)  # the filter's floor
    assert player @ np.log(bot / human) == pytest.approx(report.score.item())
