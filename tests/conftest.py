"""What the tests share: one core for each, short cuts, and the order that ends soonest."""

from functools import cache, partial

import pytest


def pytest_collection_modifyitems(items):
    """The published runs are the slowest tests, and fill the cache for others: they go first."""
    items.sort(key=lambda item: item.path.name != "test_published_runs.py")


@pytest.fixture(scope="session", autouse=True)
def _one_core():
    """Other tests have the other cores. A test of parallel work asks for ``n_jobs=2``."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LOKY_MAX_CPU_COUNT", "1")
        yield


@pytest.fixture(scope="session", autouse=True)
def _each_recording_decoded_once():
    """Many tests load the recorded bots. A file that a test has altered is decoded anew."""
    from playtrace.datasets import _recorded

    decode = _recorded._decoded
    remembered = cache(lambda player, content: decode(player))

    def decoded(player):
        moves, start = remembered(player, _recorded.capture_path(player).read_bytes())
        return moves.copy(), start

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_recorded, "_decoded", decoded)
        yield


@pytest.fixture
def rough_intervals(monkeypatch):
    """One pair of halves behind each interval, for a test that does not look at their width."""
    from playtrace.evaluation.accuracy import accuracies

    monkeypatch.setattr("playtrace.filters.trial.accuracies", partial(accuracies, pairs=1))
    monkeypatch.setattr("playtrace.filters.trial._AUC_ROUNDS", 1)
    monkeypatch.setattr("playtrace.discovery.comparison.PAIRS", 1)
