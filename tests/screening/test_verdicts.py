import tracemalloc

import numpy as np
import pandas as pd
import pytest
from tracks import track

import playtrace as pt
from playtrace import datasets
from playtrace.movement.steps import first_moving

pytestmark = pytest.mark.filterwarnings("error")


def test_stock_bots_are_caught_and_no_bot_is_cleared(bots):
    report = pt.screen(bots)
    stock = report[report.index.str.startswith("openkore") & (report.moves >= 100)]
    assert len(stock) == 49 and set(stock.verdict) == {"suspect"}
    assert "human" not in set(report.verdict)


@pytest.mark.parametrize("tick_s", [0.001, 1])
def test_a_minute_of_moving_is_enough_on_either_clock(stock, tick_s):
    minute = first_moving(stock, 60).assign(time=lambda m: m.time // tick_s * tick_s)
    assert (pt.screen(minute).verdict == "suspect").mean() >= 0.95


def test_a_log_cut_at_sixty_seconds_is_judged_at_sixty(bots):
    minute = first_moving(bots[bots.player.str.startswith("openkore-2026")], 60)
    assert set(pt.screen(minute).judged_s) == {60}


@pytest.mark.slow
def test_fresh_humans_are_accused_at_about_the_rate_asked_on_either_clock():
    people = pt.simulate_humans(2000, seed=11)
    for time in (people.time, people.time // 1):
        verdicts = pt.screen(people.assign(time=time), rate=0.005).verdict
        assert 2 <= (verdicts == "suspect").sum() <= 20 and (verdicts == "human").mean() > 0.75


def test_a_verdict_ignores_other_players_row_order_and_the_clocks_origin(bots):
    one = bots[bots.player == "openkore-2026/bot01"].drop_duplicates("time")
    mixed = pd.concat([one.assign(time=one.time + 1.8e9), pt.simulate_humans(3)])
    found = pt.screen(mixed.sample(frac=1, random_state=0)).loc[["openkore-2026/bot01"]]
    pd.testing.assert_frame_equal(found.assign(bot_from=found.bot_from - 1.8e9), pt.screen(one))


def test_players_may_come_in_any_order(bots):
    backwards = pd.concat(log for _, log in reversed(list(bots.groupby("player"))))
    pd.testing.assert_frame_equal(pt.screen(backwards), pt.screen(bots))
    pd.testing.assert_frame_equal(pt.bot_episodes(backwards), pt.bot_episodes(bots))


@pytest.mark.parametrize("size", [1, 2, 9])
def test_a_few_moves_get_no_verdict(bots, size):
    (row,) = pt.screen(bots[:size]).itertuples()
    assert (row.verdict, row.moves) == ("undecided", size) and "too little play" in row.reason


def test_no_players_give_an_empty_report(mine):
    assert pt.screen(track([]), mine).empty
    assert pt.screen(track([])).empty and pt.bot_episodes(track([])).empty


@pytest.mark.parametrize("learned", [False, True])
@pytest.mark.parametrize("kind", ["by cell", "with pauses and warps", "on a timer"])
def test_a_log_of_positions_is_not_taken_for_a_bot(mine, kind, learned):
    rng = np.random.default_rng(0)
    legs, gaps = rng.integers(-1, 2, (150, 2)).repeat(10, axis=0), np.full(1500, 0.15)
    if kind == "with pauses and warps":
        legs[5::40], gaps[::30] = 9, 3
    elif kind == "on a timer":
        heading = rng.uniform(0, 7, 150).repeat(10)
        speed = rng.uniform(0.2, 1.4, (150, 1)).repeat(10, axis=0)
        legs = speed * np.c_[np.cos(heading), np.sin(heading)]
    row = pt.screen(track(legs.cumsum(axis=0), time=gaps.cumsum()), mine if learned else None).iloc[
        0
    ]
    assert row.score > row.threshold and row.verdict == "undecided"
    assert ("cell_size" if kind == "on a timer" and not learned else "positions") in row.reason


def drift(directions, n=3000, gap=0.2, seed=0):
    """Steps drawn at random from `directions`, every twentieth a long one, on a fine clock."""
    rng = np.random.default_rng(seed)
    steps = rng.choice(directions, n)
    steps[::20] *= 5
    return track(steps.cumsum(axis=0), time=(gap * rng.uniform(0.8, 1.2, n)).cumsum())


AROUND = [(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y]


def then(first, second):
    later = {"time": second.time + first.time.max() + 1, "segment": second.segment + 10_000}
    return pd.concat([first, second.assign(player=first.player.iloc[0], **later)])


def test_every_reason_is_given_where_it_is_due(bots):
    bot = bots[bots.player == "openkore-2026/bot01"]
    people = pt.simulate_humans(3, seconds=1800)
    person = people[people.player == "simulated-00003"]
    holder = pt.simulate_humans(1, seed=7)
    pixels = track(np.random.default_rng(0).integers(0, 1000, (2000, 2)), gap=0.2)
    line = track([(i, 0) for i in range(500)], gap=0.15)
    like = "like OpenKore, judged against simulated people only"
    cases = {
        f"{like}: beyond": bot,
        f"{like}: an episode": then(person, bot),
        "the steps are not whole map cells": bot.assign(x=bot.x * 2, y=bot.y * 2),
        "the clock is too coarse: needs": person.assign(time=person.time // 60 * 60),
        "too little play: needs 30 steps": bot[:20],
        "unlike both": pixels,
        "too few long steps": line,
        "unusual for a human, but unlike": drift([(1, 0), (-1, 0)] * 4 + [(0, 1)]),
        "unusual for a human, but not beyond": holder,
        "too little play to clear": first_moving(person, 50),
        "usual for a human at first": then(person, drift(AROUND, 20_000)),
        "usual for a human, but for a stretch": then(person, bot[:100]),
        "like the known humans": person,
    }
    moves = pd.concat([log.assign(player=reason) for reason, log in cases.items()])
    report = pt.screen(moves).loc[list(cases)]
    assert {due: r for due, r in report.reason.items() if not r.startswith(due)} == {}
    assert report.verdict.tolist() == ["suspect"] * 2 + ["undecided"] * 10 + ["human"]


def test_a_score_beyond_the_threshold_does_not_convict_without_likeness():
    known = pt.simulate_humans(19, holders=0)
    detector = pt.Detector.bundled().calibrate(known, rate=0.5)
    others = pt.simulate_humans(20, holders=0, seed=1)
    report = pt.screen(others, detector).query("score > threshold")
    assert len(report) > 5 and "bot" not in set(report.verdict)


def test_the_turning_of_a_straight_line_is_worked_by_hand():
    detector = pt.Detector.bundled()
    short = detector.profiles["1 cell"].T.groupby("turn").sum()
    human = short.drop(columns="bot") @ [0.25, 0.25, 0.25, 0.15, 0.05, 0.03, 0.01, 0.01]
    straight = [(side + 0.001)["180°"] / (side + 0.001).sum() for side in (short.bot, human)]
    found = pt.screen(track([(i, 0) for i in range(500)], gap=0.15)).turning["ann"]
    assert found == pytest.approx(np.log(straight[0] / straight[1]), abs=1e-4)


@pytest.mark.parametrize("tick_s", [0.1, 1 / 3, 1])
def test_bots_are_caught_on_a_coarse_clock_beside_players_on_a_fine_one(bots, tick_s):
    stock = bots[bots.player.str.startswith("openkore")]
    old = stock.player.str.contains("2008")
    report = pt.screen(stock.assign(time=stock.time.mask(old, stock.time // tick_s * tick_s)))
    due = report[report.moves >= 100]
    assert (
        set(due.verdict) == {"suspect"} and (due.gaps_used == due.index.str.contains("2026")).all()
    )
    fine = pt.screen(stock[~old])
    pd.testing.assert_frame_equal(report.loc[fine.index], fine)


def test_whole_seconds_still_show_a_pace_that_no_bot_has(bots):
    bot = bots[bots.player == "openkore-2026/bot02"]
    (row,) = pt.screen(bot.assign(time=bot.time / 4 // 1)).itertuples()
    assert row.score > row.threshold and row.like_bots < 0.4 and row.verdict == "undecided"


@pytest.mark.parametrize(("size", "offset"), [(32, 0), (0.1, 0.5), (0.5, 0.3), (10 / 3, 0.5)])
def test_another_scale_is_named_and_cell_size_undoes_it(bots, size, offset):
    cells = pd.concat([bots[bots.player == "openkore-2008/bot01"], pt.simulate_humans(2)])
    moves = cells.assign(x=(cells.x + offset) * size, y=(cells.y - 200 + offset) * size)
    assert pt.screen(moves).reason.str.contains("cells: set cell_size").all()
    pd.testing.assert_frame_equal(pt.screen(moves, cell_size=size), pt.screen(cells))


@pytest.mark.parametrize("size", [0, -1, np.nan, np.inf])
def test_an_impossible_cell_size_is_refused(size):
    with pytest.raises(ValueError, match="cell_size must be a positive"):
        pt.screen(track([(0, 0)]), cell_size=size)


def test_a_table_without_times_is_refused_by_step_kinds_alone(mine):
    moves = pt.read_moves(pt.simulate_humans(1), columns={"time": None})
    with pytest.raises(ValueError, match="needs times"):
        pt.screen(moves, cell_size=1)
    assert pt.screen(moves, mine).score.item() < 0


@pytest.mark.slow
def test_players_without_steps_take_little_memory():
    names = pd.Index([f"p{n}" for n in range(100_000)]).repeat(2)
    moves = pd.DataFrame({"player": names, "time": range(200_000), "x": range(200_000), "y": 0})
    pt.screen(moves[:10])
    tracemalloc.start()
    report = pt.screen(moves)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(report) == 100_000 and peak < 1000 * len(report)  # 180 counts would take 1,440


@pytest.mark.slow
@pytest.mark.skipif(not datasets.public_data_cached(), reason="the public data is not downloaded")
def test_real_people_are_not_called_bots():
    assert pt.screen(datasets.ragnarok_replays()).verdict.tolist() == ["human", "undecided"]
    pytest.importorskip("heroprotocol")
    for clicks_only in (False, True):
        moves = datasets.heroes(clicks_only)
        for time in (moves.time, moves.time // 1):
            assert (pt.screen(moves.assign(time=time)).verdict == "suspect").sum() <= 1
