"""The package as a reader gets it: installed in a new environment, away from the checkout."""

import subprocess
import sys
import venv
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).parents[1]
pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def scripts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    venv.create(folder, with_pip=True)
    return folder / ("Scripts" if sys.platform == "win32" else "bin")


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_figures_from_an_installed_package(route, scripts, tmp_path):
    def call(program, *arguments):
        subprocess.run([scripts / program, *arguments], cwd=tmp_path, check=True)

    if route == "wheel":
        call("pip", "wheel", "--quiet", "--no-deps", ROOT)
        (source,) = tmp_path.glob("playtrace-*.whl")
    elif (ROOT / ".git").exists():
        source = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("this copy is not a git repository")
    call("pip", "uninstall", "--quiet", "--yes", "playtrace")
    call("pip", "install", "--quiet", source)
    call("playtrace", "figures", "--out", "my figures", "01", "02")

    out = tmp_path / "my figures"
    assert len(list(out.glob("notebooks/*.ipynb"))) == 13 and (out / "docs/formats.md").exists()
    assert (out / "figures/vankesteren-fig2-3-paths.png").exists()
    angles = pd.read_csv(out / "figures/vankesteren-fig4-angles.csv", index_col="angle")
    assert angles.bot[180] == pytest.approx(0.497, abs=5e-4)
    call("playtrace", "screen", out / "data/recordings/tuned-2026/bot03.pcap.gz", "--csv", "r.csv")
    assert pd.read_csv(tmp_path / "r.csv").verdict.tolist() == ["bot"]
