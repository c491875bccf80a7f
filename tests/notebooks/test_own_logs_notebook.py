"""Notebook 07 on a user's files, in one kernel that runs all cells again after each edit.

Every cell runs even after an error, as it may in JupyterLab on a busy machine.
"""

import ast
import re
from pathlib import Path
from typing import NamedTuple

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient
from tracks import track

import playtrace as pt

pytestmark = [pytest.mark.filterwarnings("default"), pytest.mark.slow]

ROOT = Path(__file__).parents[2]
NOTEBOOK = nbformat.read(ROOT / "notebooks/07-your-own-logs.ipynb", 4)
#: For a kernel, what the fixture ``rough_intervals`` does to `compare_classifiers`.
ROUGH_INTERVALS = "\nfrom playtrace.discovery import comparison; comparison.PAIRS = 1"
AWKWARD = ["=1+1", "007", "NA", "$a^$", "<b>Bo</b>", "a/b", "_x", "José"]
PEOPLE = AWKWARD + [f"person {number}" for number in range(14)]
BOTS = [f"bot {number}" for number in range(6)]
UNLABELLED = [PEOPLE[-1], BOTS[-1]]
LABELLED = {
    "MOVES": "game.csv",
    "MOVE_LABELS": "sheet.csv",
    "ACTIONS": "actions.jsonl",
    "ACTION_LABELS": "sheet.csv",
    "MOVE_LABEL_OPTIONS": {"columns": {"label": "is_bot"}},
    "GROUP": "owner",
    "FOLDS": 2,
    "TYPES": 2,
    "EMISSIONS": {"hitting": {"@hit": 0.8, "player": 0.2}, "resting": {"player": 1.0}},
    "SHOWN": 2,
}


class Run(NamedTuple):
    text: str
    html: str
    errors: list[str]  # as they are shown
    pictures: int
    folder: Path | None

    def table(self, name):
        path = self.folder / f"{name}.csv"
        return pd.read_csv(path, dtype={"player": str}, index_col="player", keep_default_na=False)


def write_files(folder):
    """People with awkward names, bots that walk dead straight, and a sheet in another order."""
    people = pt.simulate_humans(len(PEOPLE), seed=2)
    people["player"] = people.player.map(dict(zip(people.player.unique(), PEOPLE, strict=True)))
    legs = np.random.default_rng(0).choice([1j, -1j], (6, 10)).cumprod(axis=1).repeat(40, axis=1)
    paths = zip(BOTS, 3 * legs.cumsum(axis=1), strict=True)
    bots = [track(np.c_[path.real, path.imag], name, gap=0.5) for name, path in paths]
    game = pd.concat([people, *bots])
    game.to_csv(folder / "game.csv", index=False)
    few = game[game.player.isin(["007", "bot 0"])]
    few.to_csv(folder / "few.csv", index=False)
    clicks = pd.concat([few.assign(event="click"), few[::3].assign(event="mousemove")])
    clicks.to_csv(folder / "events.csv", index=False)

    # The classes do the same things equally often, in another order.
    actions = []
    for name in PEOPLE + BOTS:
        habit = ["@hit", "player"] if name in BOTS else ["@hit", "@hit", "player", "player"]
        actions.append(pd.DataFrame({"user": name, "t": range(40), "event": np.resize(habit, 40)}))
    pd.concat(actions).to_json(folder / "actions.jsonl", orient="records", lines=True)

    sheet = pd.DataFrame({"player": [*PEOPLE[:-1], *BOTS[:-1], "gone"]})
    sheet["is_bot"] = np.where(sheet.player.isin(BOTS), "yes", "no")
    sheet["owner"] = [f"owner {max(row, 1)}" for row in sheet.index]  # the first two are one
    sheet.sample(frac=1, random_state=0).to_csv(folder / "sheet.csv", index=False)


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("own")
    (root / "data").mkdir()
    (root / "notebooks/published").mkdir(parents=True)
    # A record from an earlier release, with a setting that the notebook no longer has.
    (root / "notebooks/published/07.json").write_text('{"LABEL_COLUMN": "None", "SHOWN": "4"}')
    write_files(root)
    return root


@pytest.fixture(scope="module")
def run_all(root):
    """A function that types some settings over the published ones, and runs every cell."""
    code = [cell for cell in NOTEBOOK.cells if cell.cell_type == "code"]
    settings_cells = [n for n, cell in enumerate(code) if cell.metadata.get("tags")]
    client = NotebookClient(
        nbformat.v4.new_notebook(),
        allow_errors=True,
        resources={"metadata": {"path": root / "notebooks"}},
    )

    def run_all(typed="", from_settings=False, **settings):
        sources = [cell.source for cell in code]
        sources[settings_cells[0]] += f"{ROUGH_INTERVALS}\n{typed}"
        sources[settings_cells[-1]] += "".join(f"\n{k} = {v!r}" for k, v in settings.items())
        first = settings_cells[0] if from_settings else 0
        client.nb.cells = [nbformat.v4.new_code_cell(source) for source in sources[first:]]
        for number, cell in enumerate(client.nb.cells):
            client.execute_cell(cell, number)
        outputs = [output for cell in client.nb.cells for output in cell.outputs]
        shown = [output.get("data", {"text/plain": output.get("text", "")}) for output in outputs]
        text = "\n".join(each.get("text/plain", "") for each in shown)
        saved = re.search("Saved under (.*)", text)
        return Run(
            text=text,
            html="\n".join(each.get("text/html", "") for each in shown),
            errors=["\n".join(output.traceback) for output in outputs if "traceback" in output],
            pictures=sum("image/png" in each for each in shown),
            folder=saved and root / saved[1],
        )

    with client.setup_kernel():
        yield run_all


@pytest.fixture(scope="module")
def labelled(run_all):
    run = run_all(**LABELLED)
    assert run.errors == []
    return run


def test_a_detector_is_learned_from_the_labels_and_finds_the_unlabelled_bot(labelled):
    verdicts = labelled.table("moves-verdicts").verdict
    assert (verdicts[BOTS] == "bot").all() and (verdicts.drop(BOTS) == "bot").sum() <= 1
    assert "rests on 20 known humans" in labelled.text  # 21 logs, two of them one person's
    assert labelled.pictures == len(list(labelled.folder.glob("*.png"))) == 4


def test_only_settings_that_still_exist_are_compared_with_the_published_ones(labelled):
    assert "Changed: SHOWN = 2 (published: 4). " in labelled.text


def test_names_stay_text(labelled):
    assert "&lt;b&gt;Bo" in labelled.html and "<b>Bo" not in labelled.html
    assert set(labelled.table("moves-verdicts").index) == {"'=1+1", *PEOPLE[1:], *BOTS}
    counts = labelled.table("actions-counts")
    assert set(counts["'@hit"]) == set(counts["player (action)"]) == {20}


def test_labels_and_groups_go_by_id_in_both_halves(labelled, root):
    sheet = pt.read_labels(root / "sheet.csv", group="owner").drop("gone")
    counts = pt.angle_counts(pt.read_moves(root / "game.csv")).loc[sheet.index]
    expected = pt.leave_one_out(pt.PrototypeClassifier(), counts, sheet.label, groups=sheet.owner)
    held_out = labelled.table("moves-leave-one-out")
    assert held_out["to human"].tolist() == pytest.approx(expected["to human"].tolist())

    predictions = labelled.table("actions-predictions")
    assert set(predictions.fold["'=1+1"]) == set(predictions.fold["007"])
    right = predictions.groupby("method").correct.mean()
    assert right["automatic HMM"] == 1 > right["AMBR"] and "paper's HMM" in right
    for half in ("moves", "actions"):
        assert labelled.table(f"{half}-misclassified").empty
        called = labelled.table(f"{half}-unlabelled").predicted
        assert called[UNLABELLED].tolist() == ["human", "bot"]


@pytest.mark.parametrize(
    "mistake",
    [
        {"MOVES": "wrong.csv", "from_settings": True},
        {"typed": r'MOVES = "C:\Users\me\game.csv"'},  # a SyntaxError
        {"MOVES": "few.csv", "DETECTOR": "game.csv", "from_settings": True},
        {"MOVES": "few.csv", "PEOPLE": "wrong.csv", "from_settings": True},
        {"MOVES": "few.csv", "MOVE_LABELS": "wrong.csv", "from_settings": True},
    ],
    ids=["moves", "syntax", "detector", "people", "labels"],
)
def test_after_a_mistake_there_are_no_verdicts_and_the_results_stay(run_all, mistake):
    good = run_all(MOVES="few.csv")
    assert "Verdicts on the moves" in good.text and good.errors == []
    assert all(path.name.startswith("moves-") for path in good.folder.iterdir())
    before = {path: path.read_bytes() for path in good.folder.iterdir()}
    bad = run_all(**mistake)
    assert bad.errors and "Verdicts on the moves" not in bad.text
    assert "MOVES" not in mistake or len(bad.errors) == 1
    assert before == {path: path.read_bytes() for path in good.folder.iterdir()}


def test_too_few_people_give_a_reason_and_no_other_detectors_verdicts(run_all):
    run = run_all(MOVES="few.csv", PEOPLE="few.csv")
    assert re.search("Finding. Learning a detector was skipped: .*19", run.text)
    assert run.errors == [] and not (run.folder / "moves-verdicts.csv").exists()


def test_the_printed_detector_serves_after_a_run_without_one(labelled, run_all):
    run_all(MOVES="few.csv")
    again = run_all(re.search("^DETECTOR = .*", labelled.text, re.M)[0], MOVES="few.csv")
    scores = again.table("moves-verdicts").score
    first = labelled.table("moves-verdicts").score[["007", "bot 0"]]
    assert scores.to_dict() == pytest.approx(first.to_dict(), rel=1e-12)


def test_the_line_that_an_error_gives_reads_the_file(run_all):
    (error,) = run_all(MOVES="events.csv", MOVE_OPTIONS={"max_jump": 99}).errors
    assert "Traceback" not in error
    options = ast.literal_eval(re.search("^MOVE_OPTIONS = (.*click.*)", error, re.M)[1])
    assert options == {"max_jump": 99, "events": ["click"]}
    assert run_all(MOVES="events.csv", MOVE_OPTIONS=options).table("moves-players").moves.min() > 99
