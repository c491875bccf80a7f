import numpy as np
import pandas as pd
import pytest
from tracks import track

import playtrace as pt
from playtrace import datasets
from playtrace.movement.steps import first_moving
from playtrace.screening.verdicts import evidence

pytestmark = pytest.mark.filterwarnings("error")
FOLDERS = ("openkore-2008", "openkore-2026", "tuned-2008", "tuned-2026")


@pytest.fixture(scope="module")
def bots():
    return datasets.recorded_bots(*FOLDERS)


def test_stock_bots_are_caught_and_no_bot_is_cleared(bots):
    report = pt.screen(bots)
    stock = report[report.index.str.startswith("openkore") & (report.moves >= 100)]
    assert len(stock) == 49 and set(stock.verdict) == {"bot"}
    assert "human" not in set(report.verdict)


def test_a_log_cut_at_sixty_seconds_is_judged_at_sixty(bots):
    minute = first_moving(bots[bots.player.str.startswith("openkore-2026")], 60)
    assert set(pt.screen(minute).judged_s) == {60}


def test_fresh_humans_are_accused_at_about_the_rate_asked():
    verdicts = pt.screen(pt.simulate_humans(2000, seed=11), rate=0.005).verdict
    assert 2 <= (verdicts == "bot").sum() <= 20
    assert (verdicts == "human").mean() > 0.75


def test_a_verdict_ignores_other_players_row_order_and_the_clocks_origin(bots):
    one = bots[bots.player == "openkore-2026/bot01"].drop_duplicates("time")
    mixed = pd.concat([one.assign(time=one.time + 1.8e9), pt.simulate_humans(3)])
    found = pt.screen(mixed.sample(frac=1, random_state=0)).loc[["openkore-2026/bot01"]]
    pd.testing.assert_frame_equal(found, pt.screen(one))


@pytest.mark.parametrize("size", [1, 2, 9])
def test_a_few_moves_get_no_verdict(bots, size):
    (row,) = pt.screen(bots[:size]).itertuples()
    assert (row.verdict, row.moves) == ("undecided", size) and "too little play" in row.reason


def test_no_players_give_an_empty_report():
    assert pt.screen(track([])).empty


def test_play_unlike_both_classes_is_undecided():
    pixels = track(np.random.default_rng(0).integers(0, 1000, (2000, 2)), gap=0.2)
    assert pt.screen(pixels).reason["ann"] == "unlike both the bots and the humans"


@pytest.mark.parametrize("pauses_and_warps", [False, True])
def test_a_log_of_positions_is_not_taken_for_a_bot(pauses_and_warps):
    legs = np.random.default_rng(0).integers(-1, 2, (150, 2)).repeat(10, axis=0)
    gaps = np.full(len(legs), 0.15)
    if pauses_and_warps:
        legs[5::40], gaps[::30] = 9, 3
    row = pt.screen(track(legs.cumsum(axis=0), time=gaps.cumsum())).iloc[0]
    assert row.score > row.threshold and row.verdict == "undecided" and "positions" in row.reason


def test_a_human_start_does_not_clear_hours_of_botting(bots):
    person = pt.simulate_humans(2, seconds=1800).query("player == 'simulated-00002'")
    assert pt.screen(person).verdict.iloc[0] == "human"
    later = bots[:20_000].assign(player="simulated-00002", time=2000 + np.arange(20_000) * 0.2)
    assert "at first" in pt.screen(pd.concat([person, later])).reason.iloc[0]


def test_the_evidence_adds_up_to_the_score(bots):
    report = pt.screen(bots).dropna(subset="score")
    parts = evidence(bots, report, pt.Detector.bundled())
    np.testing.assert_allclose(parts.sum(axis=1), report.score, atol=1e-4)


@pytest.mark.skipif(not datasets.public_data_cached(), reason="the public data is not downloaded")
def test_real_people_are_not_called_bots():
    assert pt.screen(datasets.ragnarok_replays()).verdict.tolist() == ["human", "undecided"]
