import pandas as pd
import pytest

import playtrace as pt
from playtrace import datasets


@pytest.fixture(scope="session")
def bots():
    return datasets.recorded_bots("openkore-2008", "openkore-2026", "tuned-2008", "tuned-2026")


@pytest.fixture(scope="session")
def part_timers(bots):
    """Two hours of a simulated person, who hands over to a default bot from 3,600 s to 4,200 s."""
    stock = bots[bots.player.str.startswith("openkore") & (bots.time <= 600)]
    stock = stock[stock.groupby("player").time.transform("size") >= 100]
    people = pt.simulate_humans(stock.player.nunique(), seconds=7200, seed=21)
    names = dict(zip(people.player.unique(), stock.player.unique(), strict=True))
    people = people[~people.time.between(3600, 4200)].assign(player=people.player.map(names))
    return pd.concat([people, stock.assign(time=stock.time + 3600, segment=stock.segment + 10_000)])


@pytest.fixture(scope="session")
def stock(bots):
    """The 49 default bots with 100 moves."""
    default = bots[bots.player.str.startswith("openkore")]
    return default[default.groupby("player").time.transform("size") >= 100]


@pytest.fixture(scope="session")
def humans():
    """None of them is one of the few button-holders who stand out."""
    return pt.simulate_humans(40, seed=2)


@pytest.fixture(scope="session")
def mine(humans, stock):
    return pt.Detector.learn(humans, bots=stock[stock.player.str.contains("2008")])
