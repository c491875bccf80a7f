import os
import subprocess
import sys

import pytest

SCRIPT = """
import sys
from numba.core import caching
from playtrace.compiling import compiled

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
def test_compiling_afresh_changes_no_constant(tmp_path):
    """Or a first run would cache nothing, and keep to one core."""
    script = (
        "import playtrace as pt; from playtrace.constants import constants_changed\n"
        "pt.HMMClassifier(pt.ZEREAL_EMISSIONS).fit([['attack'], ['chat']], ['a', 'b'])\n"
        "print(constants_changed())"
    )
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True)
    assert done.stdout.strip() == b"False", done.stderr


@pytest.mark.slow
def test_a_change_in_an_imported_file_alone_is_compiled_afresh(tmp_path):
    (tmp_path / "a.py").write_text(
        "from b import FACTOR\nfrom playtrace.compiling import compiled\n"
        "print(compiled(lambda x: FACTOR * x)(7))"
    )
    for factor in (2, 30):
        (tmp_path / "b.py").write_text(f"FACTOR = {factor}")
        assert int(subprocess.check_output([sys.executable, tmp_path / "a.py"])) == 7 * factor
