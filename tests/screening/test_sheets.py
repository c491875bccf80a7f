import shutil

import pytest

import playtrace as pt
from playtrace.screening.sheets import evidence, save_sheets, sheets

BOT = "openkore-2026/bot01"


@pytest.mark.parametrize("tick_s", [0.001, 1])
def test_a_part_time_bots_evidence_is_its_episode(part_timers, tick_s):
    log = part_timers[part_timers.player == BOT]
    log = log.assign(time=log.time // tick_s * tick_s)
    found, (episode,) = evidence(log, pt.Detector.bundled()), pt.bot_episodes(log).itertuples()
    assert found.moves.time.agg(["min", "max"]).tolist() == [episode.start, episode.end]
    assert found.weights.sum() == pytest.approx(episode.score, abs=1e-4)
    assert found.histogram[180] > 0.4 and 3600 < found.along.score.idxmax() < 4200


def test_a_persons_evidence_adds_up_to_their_score():
    person = pt.simulate_humans(1)
    found = evidence(person, pt.Detector.bundled())
    assert found.weights.sum() == pytest.approx(pt.screen(person).score.iloc[0], abs=1e-4)


def test_a_stretch_that_bars_clearing_is_the_one_drawn(part_timers):
    log = part_timers[part_timers.player == "openkore-2026/bot02"]
    log = log[(log.segment < 10_000) | (log.time <= log.time[log.segment >= 10_000].iloc[70])]
    found = evidence(log, pt.Detector.bundled())
    assert "stretch" in pt.screen(log).reason.iloc[0]
    assert found.moves.time.between(3500, 4300).all() and found.weights.sum() > 0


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
