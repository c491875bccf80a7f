import os
import shutil
import subprocess
import sys

import pytest

from playtrace.support import workspace

SCRIPT = """
import sys
from numba.core import caching
from playtrace.support.compiling import compiled

def full(*_):
    raise OSError(28, "No space left on device")

if sys.argv[1] == "full":
    caching.IndexDataCacheFile.save = full
if sys.argv[1] == "read-only":
    caching._CacheLocator.ensure_cache_path = full

@compiled
def double(x):
    return 2 * x

print(double(21), double(0.5))
"""


def run(folder, state):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache")}
    if not (folder / "a.py").exists():
        (folder / "a.py").write_text(SCRIPT)
    command = [sys.executable, folder / "a.py", state]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.stdout == "42 1.0\n", done.stderr
    return done.stderr.count("Compiled code cannot be saved")


@pytest.mark.slow
@pytest.mark.parametrize("state", ["full", "read-only"])
def test_a_cache_that_cannot_be_written_gives_the_result_and_one_warning(tmp_path, state):
    assert run(tmp_path, state) == 1


@pytest.mark.slow
def test_a_damaged_cache_is_compiled_again(tmp_path):
    assert run(tmp_path, "fine") == 0
    (index,) = tmp_path.glob("cache/*/*.nbi")
    index.write_bytes(index.read_bytes()[:40])
    assert run(tmp_path, "fine") == 0 and index.stat().st_size > 40


@pytest.mark.slow
def test_a_change_in_a_called_function_or_a_constant_is_compiled_afresh(tmp_path):
    package = shutil.copytree(workspace.PACKAGE, tmp_path / "playtrace")
    head = "from playtrace.support.compiling import compiled\n"
    (package / "a.py").write_text(
        head + "from playtrace.b import g\nMORE = 0\nf = compiled(lambda x: g(x) + MORE)"
    )

    def result(factor, edit=""):
        (package / "b.py").write_text(head + f"g = compiled(lambda x: {factor} * x)")
        command = [sys.executable, "-c", f"from playtrace import a\n{edit}\nprint(a.f(7))"]
        return int(subprocess.check_output(command, cwd=tmp_path))

    assert [result(2, "a.MORE = 1"), result(2), result(30)] == [15, 14, 210]
