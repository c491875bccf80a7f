"""Notebook 07 on a user's files: awkward names, with labels and without."""

import shutil

import nbformat
import numpy as np
import pandas as pd
import pytest

from playtrace import runner, workspace

pytestmark = pytest.mark.filterwarnings("default")

NAMES = ["=1+1", "007", "NA", "$a^$", "<b>Bo</b>", "a/b", "José", "_x"]
KINDS = ["$bot_$", "=human"] * 4


@pytest.fixture
def run(tmp_path):
    """Run the notebook beside a user's logs; return its outputs, and a reader of its results."""
    rng, moves, actions = np.random.default_rng(0), [], []
    for name, kind in zip(NAMES, KINDS, strict=True):
        bot = kind == KINDS[0]
        x, y = rng.integers(*((0, 2) if bot else (-9, 10)), (2, 300)).cumsum(axis=1)
        moves.append(pd.DataFrame({"Char ID": name, "Time": np.arange(300) / 2, "x": x, "y": y}))
        words = np.resize(["@hit", "$run$"] if bot else ["@hit", "@hit", "$run$", "$run$"], 80)
        actions.append(pd.DataFrame({"user": name, "t": range(80), "event": words}))
    moves.append(pd.DataFrame({"Char ID": ["idle"], "Time": 0, "x": 0, "y": 0}))
    labels = pd.DataFrame({"player": NAMES, "label": KINDS, "person": list("aabbccdd")})
    for folder in "data", "notebooks":
        (tmp_path / folder).mkdir()
    pd.concat(moves).to_csv(tmp_path / "moves.csv", sep=";", decimal=",", index=False)
    pd.concat(actions).to_json(tmp_path / "actions.jsonl", orient="records", lines=True)
    labels.to_csv(tmp_path / "labels.csv", index=False)

    def run(**settings):
        name = "notebooks/07-your-own-logs.ipynb"
        shutil.copy(workspace.bundle() / name, tmp_path / name)
        own = {"MOVES": "moves.csv", "ACTIONS": "actions.jsonl", "ACTION_OPTIONS": {}}
        runner.execute(tmp_path / name, own | {"RESULTS": "mine", "SHOWN": 9} | settings)
        assert not (tmp_path / "figures").exists()
        cells = nbformat.read(tmp_path / name, 4).cells
        outputs = [out for cell in cells for out in cell.get("outputs", [])]
        html = "".join(out.get("data", {}).get("text/html", "") for out in outputs)
        return html, {
            path.stem: pd.read_csv(path, dtype={"player": str}, keep_default_na=False)
            for path in (tmp_path / "mine").glob("*.csv")
        }

    return run


def test_without_labels(run):
    html, results = run(ACTION_LABELS=None)
    assert "&lt;b&gt;Bo" in html and "<b>" not in html
    verdicts = results["moves-verdicts"].set_index("player").verdict
    assert set(verdicts.index) == {"'=1+1", *NAMES[1:], "idle"}
    assert verdicts["idle"] == "undecided"
    assert results["actions-counts"]["'@hit"].tolist() == [40] * 8
    assert "moves-leave-one-out" not in results and "actions-rates" not in results


def test_with_labels(run):
    _, results = run(
        MOVE_LABELS="labels.csv", ACTION_LABELS="labels.csv", LEVELS=None, GROUP="person", FOLDS=4
    )
    moves = results["moves-leave-one-out"]
    assert moves.predicted.tolist() == moves.label.tolist()
    assert set(moves.label) == {"$bot_$", "'=human"}
    # The classes do the same things equally often, in another order.
    rates = results["actions-rates"].groupby("method").rate.mean()
    assert rates["HMM, forward"] == rates["Markov chain"] == 1
    assert rates["AMBR"] == rates["logistic regression"] == 0.5
    folds = results["actions-predictions"].groupby("player").fold.first()
    assert folds["'=1+1"] == folds["007"] != folds["NA"]
