"""What the tests share: one published run of each notebook, and the order that ends soonest."""

import pickle

import pytest

NEED_PUBLIC_DATA = {"10", "12", "13"}


def pytest_collection_modifyitems(items):
    """The published runs are the slowest tests, and fill the cache for others: they go first."""
    items.sort(key=lambda item: item.path.name != "test_published_runs.py")


@pytest.fixture(scope="session")
def published_run(tmp_path_factory, worker_id):
    """``published_run("04")`` is that notebook's `notebook_runs.Run`, whichever test asks first."""
    import notebook_runs

    from playtrace import datasets
    from playtrace.support.workspace import replacing

    own = tmp_path_factory.getbasetemp()
    shared = own if worker_id == "master" else own.parent

    def result(number):
        if number in NEED_PUBLIC_DATA and not datasets.public_data_cached():
            pytest.skip("the public data is not downloaded")
        kept = shared / f"published-{number}.pickle"
        if not kept.exists():
            folder = tmp_path_factory.mktemp(f"published-{number}-")
            done = notebook_runs.run(number, folder, twice=number == "02")
            with replacing(kept) as scratch:
                scratch.write_bytes(pickle.dumps(done))
        return pickle.loads(kept.read_bytes())

    return result
