"""Compiled and cached work follows every edit of the library, tried on a copy of it."""

import os
import shutil
import subprocess
import sys

import pytest

from playtrace.support import source, workspace

CALLER = """
from playtrace.called import FACTOR
from playtrace.support.compiling import compiled

@compiled
def quick(x):
    return FACTOR * x

def slow(x):
    return FACTOR * x
"""
SCRIPT = """
import pathlib, playtrace.called
{edit}
from playtrace import cache, caller
caller.FACTOR, factor = 100, caller.FACTOR  # which must not be compiled in
caller.quick(7)
caller.FACTOR = factor
print(caller.quick(7), cache.cached(caller.slow, 7), len(caller.quick.stats.cache_hits))
"""


@pytest.mark.slow
def test_an_edit_in_another_file_is_never_missed_even_after_the_import(tmp_path):
    ignored = shutil.ignore_patterns("__pycache__")
    package = shutil.copytree(workspace.PACKAGE, tmp_path / "playtrace", ignore=ignored)
    (package / "caller.py").write_text(CALLER)
    (tmp_path / "a file").touch()  # no folder can be made in it, so another place is found
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "a file")}

    def results(factor, edit=""):
        (package / "called.py").write_text(f"FACTOR = {factor}")
        command = [sys.executable, "-B", "-c", SCRIPT.format(edit=edit)]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).strip()

    edit = "pathlib.Path('playtrace/called.py').write_text('FACTOR = 3')"
    assert results(2) == "14 14 0"
    assert results(2, edit) == "14 14 0"  # the old code runs, and the new one's folder is not used
    assert results(3) == "21 21 0"
    assert results(2) == "14 14 1"


def test_old_folders_do_not_pile_up_and_other_files_stay(tmp_path):
    for age, name in enumerate([*(f"source-{n:016}" for n in range(5)), "source-code"]):
        (tmp_path / name).mkdir()
        os.utime(tmp_path / name, (0, 100 - age))
    own = source.folder_in(tmp_path)
    kept = {own.name, f"source-{0:016}", f"source-{1:016}", "source-code"}
    assert {path.name for path in tmp_path.iterdir()} == kept
