"""One step from known people, known bots and any filter to a detector."""

import numpy as np
import pandas as pd
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from tracks import track

import playtrace as pt
from playtrace import datasets
from playtrace.movement.steps import first_moving
from playtrace.screening.files import STEP_FILTER
from playtrace.screening.verdicts import FLAGGED, most_suspect_first

pytestmark = pytest.mark.filterwarnings("error", "ignore:.*stand out")
OTHER_GAME = {"holders": 1, "repeat_s": (0.03, 0.06), "cell_s": (0.03, 0.05)}
HOLDERS = {"holders": 1, "leaves_pointer": (0.8, 0.95), "repeat_s": (0.15, 0.2), "reach": (3, 5)}
needs_public = pytest.mark.skipif(not datasets.public_data_cached(), reason="needs the public data")


def first(moves, n):
    return moves[moves.player.isin(moves.player.unique()[:n])]


def shares(report):
    return report.verdict.value_counts(normalize=True).reindex([*FLAGGED, "human"], fill_value=0)


def marchers(step, n=3, name="marcher"):
    """Bots that walk dead straight in equal steps, and turn a corner now and then."""
    turns = np.random.default_rng(0).choice([1j, -1j], (n, 10)).cumprod(axis=1)
    paths = (step * turns.repeat(40, axis=1)).cumsum(axis=1)
    logs = [track(np.c_[p.real, p.imag], f"{name} {i}", gap=0.5) for i, p in enumerate(paths)]
    return pd.concat(logs, ignore_index=True)


def test_people_of_another_game_are_undecided_until_it_learns_from_them(stock):
    known, others = (pt.simulate_humans(40, seconds=150, seed=s, **OTHER_GAME) for s in (1, 2))
    assert "human" not in set(pt.screen(others).verdict)
    detector = pt.Detector.learn(known, bots=stock)
    assert detector.rests_on == "40 known humans" and "40 human" in detector.trained_on
    assert shares(pt.screen(others, detector)).human > 0.7


def test_five_per_cent_takes_nineteen_people_and_fewer_are_told_a_rate_that_works(humans, stock):
    assert pt.Detector.learn(first(humans, 19), bots=stock).rests_on == "19 known humans"
    with pytest.raises(ValueError, match=r"a rate of 0\.1 or higher"):
        pt.Detector.learn(first(humans, 9), bots=stock)


def test_each_person_is_scored_by_a_fit_that_left_all_their_logs_out(humans, stock):
    people = first(humans, 4)
    twice = pd.concat([people, people.assign(player=people.player + " again")])
    groups = {name: name[:15] for name in twice.player.unique()}
    options = {"bots": stock, "rate": 0.2}
    detector = pt.Detector.learn(twice, groups=groups, **options)
    strangers, expected = pt.simulate_humans(6, seed=9), []
    for _, log in people.groupby("player"):
        without = pt.Detector.train(stock, people.drop(log.index))
        report = pt.screen(first_moving(log, 60), without.calibrate(strangers, rate=0.2))
        expected.append(report.score.item())
    (row,) = (row for row in detector.calibrations if row["seconds"] == 60)
    assert row["score"] == pytest.approx(sorted(expected, reverse=True))
    assert detector.rests_on == "4 known humans"


@pytest.mark.slow
def test_each_flag_keeps_to_the_rate_for_short_logs_and_for_long(stock):
    bots, found = first(stock, 10), {600: [], 3600: []}
    for seed in range(8):
        known = pt.simulate_humans(29, seed=100 + seed)
        detector = pt.Detector.learn(known, bots=bots, rate=0.1)
        for seconds, reports in found.items():
            reports.append(pt.screen(pt.simulate_humans(40, seconds=seconds, seed=seed), detector))
    short, long = (shares(pd.concat(reports)) for reports in found.values())
    assert max(short.bot, long.bot) <= 0.1 and 0.04 <= short.suspect <= 0.14
    assert long.bot + long.suspect <= short.bot + short.suspect + 0.01


def test_the_default_needs_no_unit_and_no_clock(humans, stock, mine):
    moves = pd.concat([pt.simulate_humans(20, seed=1), stock[stock.player.str.contains("2026")]])
    report = pt.screen(moves, mine)
    assert shares(report[:25]).bot == 1 and shares(report[25:]).human >= 0.75
    for size in (32, 0.01):
        scaled = pt.screen(moves.assign(x=moves.x * size, y=moves.y * size), mine)
        pd.testing.assert_series_equal(scaled.score, report.score)
        assert (scaled.verdict == report.verdict).mean() > 0.95
    assert shares(pt.screen(moves.assign(time=moves.time // 5 * 5), mine)[:25]).bot == 1


@pytest.mark.parametrize("settings", [None, STEP_FILTER])
def test_cell_size_is_remembered(humans, stock, settings):
    pixels, bots = (m.assign(x=m.x * 32, y=m.y * 32) for m in (humans, first(stock, 5)))
    detector = pt.Detector.learn(pixels, bots=bots, filter=settings, cell_size=32)
    assert shares(pt.screen(pixels, detector)).human >= 0.7
    assert shares(pt.screen(bots, detector)).bot == 1


def test_without_known_bots_openkore_stands_in_and_a_new_kind_is_suspect(humans, stock):
    detector = pt.Detector.learn(humans)
    pacer = track([(0, 0), (9, 2)] * 200, "pacer", gap=0.7)
    report = pt.screen(pd.concat([pacer, first(stock, 1)]), detector)
    assert (
        report.verdict.tolist() == ["bot", "suspect"] and "no known bot" in report.reason["pacer"]
    )
    assert pt.bot_episodes(pacer, detector).player.tolist() == ["pacer"]
    assert most_suspect_first(report[::-1]).verdict.tolist() == ["bot", "suspect"]


@pytest.mark.parametrize(("step", "known"), [(1, 1), (0.5, 2), (40, 1)])
def test_bots_that_walk_dead_straight_are_caught_once_one_is_known(humans, step, known):
    detector = pt.Detector.learn(humans, bots=marchers(step, known))
    assert detector.trained_on == f"{known} bot(s) and 40 human(s)"
    assert set(pt.screen(marchers(step, 5), detector).verdict) == {"bot"}


def test_the_bundled_detector_does_not_blame_the_scale_of_equal_steps():
    assert not pt.screen(marchers(5)).reason.str.contains("cell_size").any()


@pytest.mark.slow
def test_people_who_stand_out_are_kept_so_that_the_rate_holds_for_their_like(stock):
    def crowd(n, seed):
        holders = pt.simulate_humans(n // 5, seed=seed + 50, **HOLDERS)
        holders["player"] = "holder " + holders.player
        return pd.concat([pt.simulate_humans(n - n // 5, seed=seed), holders])

    others, reports = crowd(200, seed=10), []
    for seed in range(8):  # the rate is an average over the people who might be known
        known = crowd(60, seed)
        with pytest.warns(UserWarning, match="stand out.*'holder .*are kept.*set_aside=True"):
            detector = pt.Detector.learn(known, bots=stock)
        reports.append(pt.screen(others, detector))
    found = shares(pd.concat(reports))
    assert found.bot <= 0.05 and found.human > 0.65
    assert detector.rests_on == "60 known humans" and not detector.set_aside
    assert shares(pt.screen(stock, detector)).human == 0


@pytest.mark.filterwarnings("error")
def test_people_of_whom_nobody_stands_out_get_no_warning(humans, stock):
    assert pt.Detector.learn(humans, bots=stock).standing_out == ()


def pacers(n, seed):
    """A kind of bot that no detector here knows."""
    slips = np.random.default_rng(seed).random((n, 400, 2)) < 0.1
    logs = [
        track([(0, 0), (9, 2)] * 200 + slip, f"pacer {i}", gap=0.7) for i, slip in enumerate(slips)
    ]
    return pd.concat(logs, ignore_index=True)


@pytest.mark.parametrize(("people", "hidden"), [(18, 2), (40, 6), (200, 12)])
def test_bots_among_the_known_people_are_named_and_clear_none_of_their_like(
    stock, tmp_path, people, hidden
):
    known, new = (stock[stock.player.str.contains(year)] for year in ("2008", "2026"))
    among = pd.concat([first(new, hidden), pacers(hidden // 2, seed=0)])
    mixed = pd.concat([pt.simulate_humans(people, seed=2), among])
    with pytest.warns(UserWarning, match="'openkore-2026/bot01'.*'pacer 0'.*are kept"):
        pt.Detector.learn(mixed, bots=known).save(tmp_path / "mine.json")
    their_like = pd.concat([new, pacers(10, seed=1)])
    assert shares(pt.screen(their_like, tmp_path / "mine.json")).human == 0


def test_calibrating_on_hidden_bots_clears_none_of_their_like_either(stock, mine):
    mixed = pd.concat([pt.simulate_humans(19, seed=5), first(stock, 2), pacers(2, seed=0)])
    detector = mine.calibrate(mixed, rate=0.05)
    assert detector.rests_on == "23 known humans"
    assert shares(pt.screen(pd.concat([stock, pacers(10, seed=1)]), detector)).human == 0


def test_those_set_aside_leave_the_detector_of_the_rest(humans, stock):
    hidden, known = (stock[stock.player.str.contains(end)] for end in ("2026/bot0[12]", "2008"))
    mixed = pd.concat([first(humans, 18), hidden])
    with pytest.warns(UserWarning, match="2 known.*bot01', 'openkore-2026/bot02'.*are set aside"):
        detector = pt.Detector.learn(mixed, bots=known, set_aside=True)
    assert detector.set_aside == detector.standing_out == tuple(hidden.player.unique())
    assert (detector.rests_on, detector.rate) == ("18 known humans", 0.052632)
    clean = pt.Detector.learn(first(humans, 18), bots=known, rate=detector.rate)
    assert detector.thresholds() == clean.thresholds()
    assert shares(pt.screen(stock, detector)).bot > 0.95
    calibrated = pt.Detector.bundled().calibrate(mixed, rate=0.1, set_aside=True)
    assert calibrated.rests_on == "18 known humans"


def sides(moves):
    turns = pt.turn_table(moves)
    return pd.crosstab(turns.player, [turns.side, turns.angle // 45])


def pace(moves):
    return pt.turn_table(moves).groupby("player")[["after", "angle"]].mean()


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"where": "after < 8", "repeats": "skip", "seconds": 500},
        {"keep": [(100, 180)], "drop": [135], "bin_width": 10, "distance": "l1", "alpha": 0.3},
        {"distance": "likelihood", "floor": 0.01, "keep": [90, 135, 180], "alpha": None},
        {"distance": lambda x, p: abs(x - p) ** 1.5, "renormalise": True},
        {"counts": "strides", "drop": [(100, 110)], "alpha": 0.3, "pool": "turns"},
        {"counts": "signed angles", "bin_width": 20},
        {"counts": pace, "model": LinearDiscriminantAnalysis()},
        {"bin_width": 30, "alpha": 0.2, "model": LinearDiscriminantAnalysis()},
        {"counts": sides, "alpha": None},
    ],
)
def test_a_detector_scores_as_its_filter_does(humans, stock, settings):
    both = pd.concat([first(stock, 8), first(humans, 8)])
    is_bot = both.player.str.startswith("openkore")
    detector = pt.Detector.learn(both[~is_bot], bots=both[is_bot], filter=settings, rate=0.2)
    assert detector.model or detector.filter.settings["pool"] == settings.get("pool", "players")
    labels = is_bot.groupby(both.player).first().rename("is_bot")
    fitted = pt.Filter.of(detector.filter).fit(both, labels)
    others = first_moving(pd.concat([stock[-3000:], humans[-1500:]]), 60)
    report = pt.screen(others, detector).query("judged_s == 60 and steps >= 30")
    assert len(report) >= 4
    np.testing.assert_allclose(report.score, fitted.scores(others)[report.index], atol=1e-8)


def test_of_a_list_of_filters_the_best_is_kept(humans, stock):
    filters = [{"keep": [1], "alpha": None}, {"counts": "angle pairs", "alpha": None}]
    detector = pt.Detector.train(first(stock, 8), first(humans, 8), filter=filters)
    assert detector.filter.settings == filters[1] | {"pool": "players"}


def test_a_log_in_which_a_function_finds_nothing_is_undecided(humans, stock):
    def bends(moves):
        turns = pt.turn_table(moves, where="angle != 90 and angle != 180")
        return pd.crosstab(turns.player, turns.angle // 30)

    detector = pt.Detector.learn(humans, bots=stock, filter={"counts": bends})
    report = pt.screen(pd.concat([marchers(5, 1), first(stock, 1)]), detector)
    assert report.verdict.tolist() == ["undecided", "bot"]


def test_people_and_bots_may_share_names(humans, stock, mine):
    bots = stock[stock.player.str.contains("2008")]
    names = dict(zip(bots.player.unique(), humans.player.unique(), strict=False))
    detector = pt.Detector.learn(humans, bots=bots.assign(player=bots.player.map(names)))
    assert detector.thresholds() == pytest.approx(mine.thresholds())


@needs_public
@pytest.mark.slow
def test_a_bot_that_is_not_caught_still_comes_before_most_people(bots):
    missed = bots[bots.player == "tuned-2026/bot08"]
    report = most_suspect_first(pt.screen(pd.concat([datasets.heroes(), missed])))
    assert report.verdict["tuned-2026/bot08"] == "undecided"
    assert report.index.get_loc("tuned-2026/bot08") < len(report) / 2
