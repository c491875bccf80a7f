"""Every notebook runs from top to bottom in a temporary copy, the slow ones at reduced size."""

import shutil
from pathlib import Path

import nbformat
import pandas as pd
import pytest

import playtrace as pt
from playtrace import datasets, runner

ROOT = Path(__file__).parents[1]
FEW_HUMANS = {"COMPARISON_HUMANS": (200, 300), "RATE": 0.01, "FOLDS": 2}
REDUCED = {
    "05": {"GAMES": 1, "WORLDS": 2, "HABIT_GAMES": 1},
    "06": {"GAMES": 2, "WORLDS": 2, "CHECKPOINTS": [1, 10, 50], "HABIT_GAMES": 1},
    "08": FEW_HUMANS | {"LENGTHS": [15, 60], "CALIBRATION_HUMANS": 1000, "FRESH_HUMANS": 400},
    "09": FEW_HUMANS | {"RETRAINING_HUMANS": 100, "EVERY": [6], "SLACK": [2]},
    "10": {"RESTARTS": 2, "MAX_ITER": 10, "SEEDS": [0]},
}


def run(number, folder, settings):
    (source,) = ROOT.glob(f"notebooks/{number}-*.ipynb")
    shutil.copytree(ROOT / "data", folder / "data", dirs_exist_ok=True)
    (folder / "notebooks").mkdir()
    path = Path(shutil.copy(source, folder / "notebooks"))
    runner.execute(path, settings)
    outputs = [out for cell in nbformat.read(path, 4).cells for out in cell.get("outputs", [])]
    assert [out.text for out in outputs if out.get("name") == "stderr"] == []
    assert any("image/png" in out.get("data", {}) for out in outputs)
    return folder / "figures"


# Notebook 07 writes no committed results, and has tests of its own among the readers'.
@pytest.mark.parametrize("number", [f"{n:02d}" for n in range(1, 11) if n != 7])
def test_a_notebook_runs_and_writes_its_committed_results(number, tmp_path):
    if number == "10" and not datasets.public_data_cached():
        pytest.skip("the public data is not downloaded")
    written = sorted(run(number, tmp_path, REDUCED.get(number)).iterdir())
    assert written and all((ROOT / "figures" / path.name).exists() for path in written)
    if number not in REDUCED:
        for path in (path for path in written if path.suffix == ".csv"):
            committed = pd.read_csv(ROOT / "figures" / path.name)
            pd.testing.assert_frame_equal(pd.read_csv(path), committed, rtol=1e-4, obj=path.name)


@pytest.mark.parametrize("number", ["01", "02", "03", "04"])
def test_one_setting_replaces_the_simulated_humans(number, tmp_path):
    (tmp_path / "data/humans").mkdir(parents=True)
    for i, (_, moves) in enumerate(pt.simulate_humans(4, seed=9).groupby("player")):
        moves.drop(columns="player").to_csv(tmp_path / f"data/humans/person{i}.csv", index=False)
    tables = list(run(number, tmp_path, {"HUMANS": "data/humans"}).glob("*.csv"))
    text = "".join(table.read_text("utf-8") for table in tables)
    assert "recorded humans" in text and "simulated" not in text
