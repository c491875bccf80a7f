import errno
import importlib
import os
import pkgutil
import shutil
import subprocess
import sys
from types import MappingProxyType

import joblib
import numpy as np
import pytest

import playtrace as pt
from playtrace import cache
from playtrace.parallel import parallel_map
from playtrace.simulate import game, game_calibration, humans
from playtrace.support import workspace


@pytest.fixture
def entries(tmp_path, monkeypatch):
    """The cache's files."""
    monkeypatch.chdir(tmp_path)
    return lambda: list(tmp_path.glob(".cache/**/output.pkl"))


def test_only_the_same_call_to_the_same_code_is_remembered(entries, monkeypatch, tmp_path):
    monkeypatch.setattr(workspace, "PACKAGE", shutil.copytree(workspace.PACKAGE, tmp_path / "lib"))
    monkeypatch.setattr(cache, "_as_imported", cache._source())
    cache.cached(humans.human_habits, 3, seed=1)
    joblib.dump("remembered", entries()[0])
    assert cache.cached(humans.human_habits, 3, seed=1) == "remembered"
    assert len(cache.cached(humans.human_habits, 3, seed=2)) == 3

    (workspace.PACKAGE / "labels.py").write_text("# changed")
    assert len(cache.cached(humans.human_habits, 3, seed=1)) == 3
    monkeypatch.setattr(cache, "_as_imported", cache._source())  # a new kernel
    assert len(cache.cached(humans.human_habits, 3, seed=1)) == 3


@pytest.mark.parametrize("kind", [dict, MappingProxyType])
def test_the_order_of_a_table_is_part_of_the_call(entries, kind):
    assert cache.cached(list, kind({"a": 1, "b": 2})) == ["a", "b"]
    assert cache.cached(list, kind({"b": 2, "a": 1})) == ["b", "a"] and len(entries()) == 2


def test_code_from_outside_the_library_always_runs(entries, monkeypatch):
    assert cache.cached(sorted, [1, 2], key=lambda n: -n) == [2, 1]
    mine = eval("lambda *args: None", {"__name__": "__main__"})
    monkeypatch.setattr(humans, "simulate_humans", mine)
    cache.cached(humans.human_habits, 3)
    assert entries() == []


@pytest.mark.parametrize(
    "damage",
    [
        lambda whole: b"",
        lambda whole: whole[: len(whole) // 2],
        lambda whole: whole[:8192] + bytes(4096) + whole[12288:],
        lambda whole: whole[:9000] + bytes([whole[9000] ^ 1]) + whole[9001:],
        lambda whole: bytes(len(whole)),
    ],
)
def test_a_damaged_entry_is_computed_again_and_mended(entries, damage):
    cache.cached(np.linspace, 0, 1, 5000)
    (entry,) = entries()
    whole = entry.read_bytes()
    entry.write_bytes(damage(whole))
    np.testing.assert_array_equal(cache.cached(np.linspace, 0, 1, 5000), np.linspace(0, 1, 5000))
    assert entry.read_bytes() == whole


def test_a_full_disk_gives_the_result_and_a_warning(entries, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(joblib.numpy_pickle, "dump", refuse)
    with pytest.warns(Warning, match=os.strerror(errno.ENOSPC)):
        assert cache.cached(sorted, [2, 1]) == [1, 2]
    assert entries() == []


def test_a_file_in_place_of_the_cache_gives_the_result_and_a_warning(entries, tmp_path):
    (tmp_path / ".cache").write_text("mine")
    with pytest.warns(UserWarning) as caught:  # joblib adds one of its own
        assert cache.cached(sorted, [2, 1]) == [1, 2]
    assert "cannot be kept" in str(caught[-1].message)


def test_the_library_as_imported_can_be_cached():
    """Otherwise every run would be a first run, and nobody would be told."""
    modules = pkgutil.walk_packages(pt.__path__, "playtrace.")
    assert not cache.Fingerprint([importlib.import_module(m.name) for m in modules]).foreign


@pytest.mark.slow
def test_a_key_is_the_same_in_another_kernel_and_after_a_first_call():
    script = (
        "import playtrace as pt; from playtrace.cache import Fingerprint\n"
        "model = pt.HMMClassifier(pt.ZEREAL_EMISSIONS)\n"
        "print(Fingerprint([pt.simulate_humans, pt.simulate_game, model]).digest)"
    )
    pt.simulate_humans(1)
    here = [pt.simulate_humans, pt.simulate_game, pt.HMMClassifier(pt.ZEREAL_EMISSIONS)]
    there = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert there.strip() == cache.Fingerprint(here).digest


def test_a_replaced_table_gives_the_new_result_and_leaves_the_old(entries, monkeypatch):
    old = cache.cached(humans.human_habits, 3)
    with monkeypatch.context() as notebook:
        notebook.setattr(humans, "RANGES", humans.RANGES | {"reach": (2, 2)})
        assert cache.cached(humans.human_habits, 3).reach.tolist() == [2, 2, 2]
    assert cache.cached(humans.human_habits, 3).equals(old) and len(entries()) == 2


def test_a_table_of_another_module_that_the_call_uses_is_in_the_key(monkeypatch):
    before = cache.Fingerprint(game_calibration.simulated_table).digest
    monkeypatch.setattr(game, "HABITS", {})
    assert cache.Fingerprint(game_calibration.simulated_table).digest != before


@pytest.mark.slow
@pytest.mark.parametrize("backend", ["loky", "threading", "multiprocessing"])
@pytest.mark.parametrize("prefer", [None, "threads"])
def test_every_back_end_gives_the_same_result(backend, prefer):
    with joblib.parallel_config(backend=backend, n_jobs=2):
        assert parallel_map(lambda n: n * n, range(4), prefer=prefer) == [0, 1, 4, 9]


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (path := tmp_path / "a.txt").write_text("old")
    with pytest.raises(KeyboardInterrupt), workspace.replacing(path) as scratch:
        scratch.write_text("ha")
        raise KeyboardInterrupt
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


def test_a_script_that_is_terminated_while_it_writes_leaves_nothing(tmp_path):
    script = (
        "import signal; from playtrace.support.workspace import replacing\n"
        "with replacing('a.txt') as file: file.touch(); signal.raise_signal(signal.SIGTERM)"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == 143
    assert list(tmp_path.iterdir()) == []
