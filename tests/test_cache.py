import errno
import os
import subprocess
import sys
import warnings
from types import MappingProxyType

import joblib
import numpy as np
import pytest
import sklearn

from playtrace import cache
from playtrace.actions import baselines
from playtrace.parallel import parallel_map
from playtrace.support import workspace


@pytest.fixture
def entries(tmp_path, monkeypatch):
    """The cache's files."""
    monkeypatch.chdir(tmp_path)
    return lambda: list(tmp_path.glob(".cache/**/output.pkl"))


def test_only_the_same_call_is_remembered(entries):
    cache.cached(sorted, [2, 1])
    joblib.dump(("remembered", []), entries()[0])
    assert cache.cached(sorted, [2, 1]) == "remembered"
    assert cache.cached(sorted, [2, 1], reverse=True) == [2, 1]
    with sklearn.config_context(transform_output="pandas"):
        assert cache.cached(sorted, [2, 1]) == [1, 2]


def test_a_cached_step_warns_every_time(entries):
    for _ in range(2):
        with pytest.warns(RuntimeWarning, match="divide by zero"):
            assert cache.cached(np.log, 0) == -np.inf
    assert len(entries()) == 1


@pytest.mark.parametrize("kind", [dict, MappingProxyType])
def test_the_order_of_a_table_is_part_of_the_call(entries, kind):
    assert cache.cached(list, kind({"a": 1, "b": 2})) == ["a", "b"]
    assert cache.cached(list, kind({"b": 2, "a": 1})) == ["b", "a"] and len(entries()) == 2


def test_a_notebooks_code_always_runs(entries, monkeypatch):
    for sign in (1, -1):
        notebook = {"__name__": "__main__"}
        exec(f"def key(n): return {sign} * n\nclass Key: __call__ = staticmethod(key)", notebook)
        for name in ("key", "Key"):
            monkeypatch.setattr(sys.modules["__main__"], name, notebook[name], raising=False)
        for key in (notebook["key"], notebook["Key"](), lambda n, sign=sign: sign * n):
            assert cache.cached(sorted, [1, 2], key=key) == [1, 2][::sign]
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
    with pytest.warns(UserWarning, match="cannot be kept"):
        assert cache.cached(sorted, [2, 1]) == [1, 2]


def test_a_changed_constant_or_function_of_the_library_is_never_missed(entries, monkeypatch):
    def chance_of_chat():
        model = baselines.MarkovChain().fit([["walk"], ["chat"]], ["a", "b"])
        return np.exp(cache.cached(model.log_scores, [["chat"]]).a[0])

    assert chance_of_chat() == pytest.approx(0.01 / 1.02)
    with monkeypatch.context() as patch:
        patch.setattr(baselines, "PSEUDOCOUNT", 1)
        assert chance_of_chat() == pytest.approx(1 / 3)
    with monkeypatch.context() as patch:
        pairs = baselines._pairs
        patch.setattr(baselines, "_pairs", lambda coded: pairs(coded).assign(times=0))
        assert chance_of_chat() == 1
    assert chance_of_chat() == pytest.approx(0.01 / 1.02) and len(entries()) == 2


@pytest.mark.slow
def test_another_kernel_finds_a_result_with_all_the_methods_loaded(entries):
    script = (
        "import playtrace as pt, playtrace.cache\n"
        "pt.Detector, pt.HMMMixture, pt.benchmark_filters, pt.simulate_game\n"
        "print(playtrace.cache.cached(repr, pt.HMMClassifier(pt.ZEREAL_EMISSIONS)))"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
    joblib.dump(("remembered", []), entries()[0])
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b"remembered"


@pytest.mark.slow
@pytest.mark.parametrize("backend", ["loky", "threading", "multiprocessing"])
def test_every_back_end_gives_the_results_one_warning_and_scikit_learns_configuration(backend):
    def job(n):
        warnings.warn("Careful.", stacklevel=1)
        return n * n, sklearn.get_config()["transform_output"]

    with (
        joblib.parallel_config(backend=backend, n_jobs=2),
        sklearn.config_context(transform_output="pandas"),
        pytest.warns(UserWarning, match="Careful") as caught,
    ):
        assert parallel_map(job, range(3)) == [(0, "pandas"), (1, "pandas"), (4, "pandas")]
    assert len(caught) == 1


@pytest.mark.skipif(sys.platform == "win32", reason="it has no such modes")
def test_a_replaced_file_keeps_its_mode(tmp_path):
    (tmp_path / "a.txt").touch(mode=0o600)
    workspace.write_text(tmp_path / "a.txt", "new")
    assert (tmp_path / "a.txt").stat().st_mode & 0o777 == 0o600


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
