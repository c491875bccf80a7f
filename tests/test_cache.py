import errno
import gzip
import importlib
import os
import pickle
import pkgutil
import shutil

import joblib
import numpy as np
import pytest

import playtrace as pt
from playtrace import cache, constants, workspace
from playtrace.parallel import parallel_map
from playtrace.simulate import game, game_calibration, humans


@pytest.fixture
def entries(tmp_path, monkeypatch):
    """The cache's files, for a private copy of the library's source."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(workspace, "PACKAGE", shutil.copytree(workspace.PACKAGE, tmp_path / "lib"))
    monkeypatch.setattr(cache, "_DIGEST_AT_IMPORT", cache._library_digest())
    return lambda: list(tmp_path.glob(".cache/playtrace/*"))


def test_only_the_same_call_to_the_same_code_is_remembered(entries, monkeypatch):
    cache.cached(pt.simulate_humans, 1, seed=1)
    entries()[0].write_bytes(gzip.compress(pickle.dumps("remembered")))
    assert cache.cached(pt.simulate_humans, 1, seed=1) == "remembered"
    assert len(cache.cached(pt.simulate_humans, 1, seed=2)) > 100

    (workspace.PACKAGE / "simulate/humans.py").write_text("# changed")
    assert len(cache.cached(pt.simulate_humans, 1, seed=1)) > 100
    monkeypatch.setattr(cache, "_DIGEST_AT_IMPORT", cache._library_digest())  # a new kernel
    assert len(cache.cached(pt.simulate_humans, 1, seed=1)) > 100


def test_code_from_outside_the_library_always_runs(entries):
    assert cache.cached(sorted, [1, 2], key=lambda n: -n) == [2, 1]
    assert entries() == []


@pytest.mark.parametrize(
    "damage",
    [
        lambda whole: b"",
        lambda whole: whole[: len(whole) // 2],
        lambda whole: whole[:-1],
        lambda whole: whole[:8192] + bytes(4096) + whole[12288:],
        lambda whole: bytes(len(whole)),
    ],
)
def test_a_damaged_entry_is_computed_again_and_mended(entries, damage):
    cache.cached(np.linspace, 0, 1, 5000)
    (entry,) = entries()
    whole = entry.read_bytes()
    entry.write_bytes(damage(whole))
    np.testing.assert_array_equal(cache.cached(np.linspace, 0, 1, 5000), np.linspace(0, 1, 5000))
    assert gzip.decompress(entry.read_bytes()) == gzip.decompress(whole)


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
def test_a_full_or_read_only_cache_gives_the_result_and_a_warning(entries, monkeypatch, code):
    def refuse(*_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(gzip.GzipFile, "write", refuse)
    with pytest.warns(UserWarning, match=os.strerror(code)):
        assert cache.cached(sorted, [2, 1]) == [1, 2]
    assert entries() == []


def test_a_file_in_place_of_the_cache_gives_the_result_and_a_warning(entries, tmp_path):
    (tmp_path / ".cache").write_text("mine")
    with pytest.warns(UserWarning, match="cannot be kept"):
        assert cache.cached(sorted, [2, 1]) == [1, 2]


def test_the_library_as_imported_counts_as_unchanged():
    """Otherwise nothing would be cached or run in parallel, and nobody would be told."""
    for module in pkgutil.walk_packages(pt.__path__, "playtrace."):
        importlib.import_module(module.name)
    assert humans in constants._as_imported and not constants.constants_changed()


@pytest.mark.parametrize("rebound", [False, True])
def test_a_changed_table_gives_the_new_result_and_leaves_the_old(entries, monkeypatch, rebound):
    old = cache.cached(humans.human_habits, 3)
    with monkeypatch.context() as notebook:
        if rebound:
            notebook.setattr(humans, "RANGES", humans.RANGES | {"reach": (2, 2)})
        else:
            notebook.setitem(humans.RANGES, "reach", (2, 2))
        assert cache.cached(humans.human_habits, 3).reach.tolist() == [2, 2, 2]
    assert cache.cached(humans.human_habits, 3).equals(old) and len(entries()) == 1
    assert not constants.constants_changed()


@pytest.mark.parametrize(
    ("table", "cell"),
    [(game.HABITS["steady"], (0, 0)), (game_calibration.TABLE_2.at, ("K", "walk"))],
)
def test_one_changed_cell_is_noticed(table, cell):
    before = table[cell]
    table[cell] = 9.0
    noticed = constants.constants_changed()
    table[cell] = before
    assert noticed and not constants.constants_changed()


def test_a_function_replaced_by_a_notebooks_is_noticed(monkeypatch):
    mine = eval("lambda *args: None", {"__name__": "__main__"})
    monkeypatch.setattr(humans, "human_habits", mine)
    assert constants.constants_changed()


@pytest.mark.slow
def test_a_changed_table_reaches_work_that_would_go_to_other_processes(monkeypatch):
    def reach(seed):
        from playtrace.simulate.humans import human_habits

        return os.getpid(), human_habits(1, seed=seed).reach.item()

    with joblib.parallel_config(backend="loky", n_jobs=2):
        assert os.getpid() not in dict(parallel_map(reach, [0, 1]))
        monkeypatch.setitem(humans.RANGES, "reach", (2, 2))
        assert [value for _, value in parallel_map(reach, [0, 1])] == [2, 2]


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (path := tmp_path / "a.txt").write_text("old")
    with pytest.raises(KeyboardInterrupt), workspace.replacing(path) as scratch:
        scratch.write_text("ha")
        raise KeyboardInterrupt
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]
