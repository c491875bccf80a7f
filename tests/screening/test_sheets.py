import shutil

import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB
from tracks import track

import playtrace as pt
from playtrace.cli.sheets import save_sheets
from playtrace.movement.steps import first_moving
from playtrace.screening.sheets import evidence, sheets

BOT = "openkore-2026/bot01"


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
    detector = pt.Detector.learn(humans, bots=stock, filter=settings, set_aside=False)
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


@pytest.mark.slow
def test_a_second_run_leaves_only_its_sheets_and_the_users_files(tmp_path):
    detector, moves = pt.Detector.bundled(), pt.simulate_humans(2, seconds=20)
    report = pt.screen(moves)
    save_sheets(moves, report, detector, tmp_path)
    shutil.copy(tmp_path / "001-simulated-00001.png", tmp_path / "001-keep.png")
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.warns(UserWarning, match="1 older file.*001-keep.png"):
        save_sheets(moves, report[1:], detector, tmp_path)
    names = sorted(path.name for path in tmp_path.iterdir())
    assert names == ["001-keep.png", "001-simulated-00002.png", "notes.txt"]


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*older file")
def test_the_users_own_file_with_a_sheets_name_is_kept(tmp_path):
    moves = pt.simulate_humans(1, seconds=20).assign(player="Ann")
    (tmp_path / "001-Ann.png").write_text("mine")
    save_sheets(moves, pt.screen(moves), pt.Detector.bundled(), tmp_path)
    assert (tmp_path / "001-Ann.png").read_text() == "mine" and len([*tmp_path.iterdir()]) == 2
