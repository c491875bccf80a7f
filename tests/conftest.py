"""What the tests share: one core for each, and the order that ends soonest."""

from functools import partial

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


@pytest.fixture
def rough_intervals(monkeypatch):
    """One pair of halves behind each interval, for a test that does not look at their width."""
    from playtrace.evaluation.accuracy import accuracies

    monkeypatch.setattr("playtrace.filters.trial.accuracies", partial(accuracies, pairs=1))
    monkeypatch.setattr("playtrace.filters.trial._AUC_ROUNDS", 1)
    monkeypatch.setattr("playtrace.discovery.comparison.PAIRS", 1)
