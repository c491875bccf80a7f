import shutil

import joblib
import pytest

import playtrace as pt
from playtrace import cache, workspace


@pytest.fixture
def entries(tmp_path, monkeypatch):
    """The cache's files, for a private copy of the library's source."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(workspace, "PACKAGE", shutil.copytree(workspace.PACKAGE, tmp_path / "lib"))
    monkeypatch.setattr(cache, "_DIGEST_AT_IMPORT", cache._library_digest())
    return lambda: list(tmp_path.glob(".cache/playtrace/*"))


def test_only_the_same_call_to_the_same_code_is_remembered(entries, monkeypatch):
    cache.cached(pt.simulate_humans, 1, seed=1)
    joblib.dump("remembered", *entries())
    assert cache.cached(pt.simulate_humans, 1, seed=1) == "remembered"
    assert len(cache.cached(pt.simulate_humans, 1, seed=2)) > 100

    (workspace.PACKAGE / "simulate/humans.py").write_text("# changed")
    assert len(cache.cached(pt.simulate_humans, 1, seed=1)) > 100
    monkeypatch.setattr(cache, "_DIGEST_AT_IMPORT", cache._library_digest())  # a new kernel
    assert len(cache.cached(pt.simulate_humans, 1, seed=1)) > 100


def test_code_from_outside_the_library_always_runs(entries):
    assert cache.cached(sorted, [1, 2], key=lambda n: -n) == [2, 1]
    assert entries() == []


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (path := tmp_path / "a.txt").write_text("old")
    with pytest.raises(KeyboardInterrupt), workspace.replacing(path) as scratch:
        scratch.write_text("ha")
        raise KeyboardInterrupt
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]
