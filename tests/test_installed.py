"""The package as a reader gets it: installed in a new environment, away from the checkout.

Its dependencies are borrowed from this environment. test_repository.py holds that all are declared.
"""

import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).parents[1]
OURS = {"PYTHONPATH", "LOKY_MAX_CPU_COUNT"}  # which a reader would not have set
pytestmark = pytest.mark.slow


def test_figures_from_an_installed_package(tmp_path):
    def call(program, *arguments):
        subprocess.run([scripts / program, *arguments], cwd=tmp_path, env=plain, check=True)

    plain = {name: value for name, value in os.environ.items() if name not in OURS}
    venv.create(tmp_path / "environment")
    scripts = tmp_path / "environment" / ("Scripts" if sys.platform == "win32" else "bin")
    # pip builds the wheel either way. Through git, a file that was never added is missed too.
    source = f"git+{ROOT.as_uri()}" if (ROOT / ".git").exists() else ROOT
    pip = [sys.executable, "-m", "pip", "--python", tmp_path / "environment"]
    subprocess.run([*pip, "install", "--quiet", "--no-deps", source], env=plain, check=True)
    (stub,) = tmp_path.glob("environment/**/playtrace/__init__.pyi")
    (stub.parents[1] / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    assert stub.with_name("py.typed").exists()
    call("python", "-c", "import playtrace as pt; assert 'environment' in pt.datasets.__file__")
    call("playtrace", "figures", "--out", "my figures", "02")

    out = tmp_path / "my figures"
    assert len(list(out.glob("notebooks/*.ipynb"))) == 13 and (out / "docs/formats.md").exists()
    assert (out / "figures/vankesteren-fig4-angles.png").exists()
    angles = pd.read_csv(out / "figures/vankesteren-fig4-angles.csv", index_col="angle")
    assert angles.bot[180] == pytest.approx(0.497, abs=5e-4)
    call("playtrace", "screen", out / "data/recordings/tuned-2026/bot03.pcap.gz", "--csv", "r.csv")
    assert pd.read_csv(tmp_path / "r.csv").verdict.tolist() == ["suspect"]
