"""Notebooks 01 to 04: each thing that they invite the reader to edit or to set."""

import re

import nbformat
import pandas as pd
import pytest
from notebook_runs import ROOT, own_style, run

import playtrace as pt
from playtrace import datasets, settings
from playtrace.study import movement_studies

pytestmark = pytest.mark.slow


def table(folder, name):
    return pd.read_csv(folder / f"vankesteren-{name}.csv", index_col=0)


@pytest.fixture
def paper_cells(tmp_path, monkeypatch):
    """Run, without a kernel, the cells that draw the paper's figure and the check beside them."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(settings, "check_settings", lambda *_: None)

    def run_cells(number, edit=("", ""), **changed):
        (path,) = ROOT.glob(f"notebooks/{number}-*.ipynb")
        variables = {}
        for cell in nbformat.read(path, 4).cells:
            tags = cell.metadata.get("tags", [])
            if "parameters" in tags:
                exec(cell.source, variables)
                variables |= changed
            elif "paper" in tags or "= check_against_library(" in cell.source:
                exec(cell.source.replace(*edit), variables)
        return variables

    with own_style():
        yield run_cells


def stems(ax):
    """The heights of a panel's stems by angle, and the stems themselves."""
    (lines,) = ax.collections
    return pd.DataFrame([line[1] for line in lines.get_segments()]).set_index(0)[1], lines


def test_figure_4_follows_the_angles_on_the_page(paper_cells, capsys):
    page = paper_cells("02", ("np.diff(targets,", "np.diff(targets[::5],"))
    assert re.search(r"now differ on 50 of 50 .* Figure 4, ", capsys.readouterr().out)
    heights, _ = stems(page["axes"][1])
    assert heights[180] < 0.3 and heights[90] < 0.1


def test_the_selection_follows_the_test_on_the_page(paper_cells, capsys, tmp_path):
    page = paper_cells(
        "03", ("(bots, humans).pvalue", "(bots, humans, alternative='greater').pvalue")
    )
    assert "now differ" in capsys.readouterr().out
    heights, lines = stems(page["first"])
    black = heights.index[lines.get_colors()[:, 0] < 0.5]
    assert {90, 180} <= set(black) and len(black) < 10
    assert table(tmp_path / "results", "significance").selected.sum() == len(black)


def test_the_score_follows_the_distance_on_the_page(paper_cells, capsys, tmp_path):
    page = paper_cells("04", ("((x - prototype) ** 2).sum()", "abs(x - prototype).sum()"))
    assert "now differ on 50 of 50 players" in capsys.readouterr().out
    l1 = pt.leave_one_out(pt.PrototypeClassifier(distance="l1"), page["counts"], page["labels"])
    score = f"{(l1.predicted == l1.label).sum()} of 50"
    assert score != "48 of 50" and page["second"].get_title("left") == f"{score} right"
    assert page["first"].get_xlabel() == "distance to human"
    assert table(tmp_path / "results", "results").iloc[0, 1].startswith(score)


@pytest.mark.filterwarnings("ignore:Left .* without angles")
@pytest.mark.parametrize(
    ("number", "changed"),
    [
        ("02", {"HUMANS": "heroes", "SECONDS": None}),
        ("03", {"ALPHA": 1e-90, "SECONDS": 5}),
        ("04", {"ALPHA": 1e-90, "SECONDS": 20}),
        ("04", {"SECONDS": 5}),
    ],
    ids=str,
)
def test_the_page_agrees_with_the_library_under_other_settings(number, changed, paper_cells):
    if "HUMANS" in changed and not datasets.public_data_cached():
        pytest.skip("the public data is not downloaded")
    assert paper_cells(number, **changed)["agreed"]


def with_own_recordings(number, folder, warns=False, **changed):
    """A whole run, in which three people's recordings replace the simulated humans."""
    (folder / "2024_03").mkdir()
    for i, (_, moves) in enumerate(pt.simulate_humans(3, seed=9).groupby("player")):
        moves.drop(columns="player").to_csv(folder / f"2024_03/person{i}.csv", index=False)
    result = run(number, folder, changed | {"HUMANS": "2024_03"}, warns, bots=range(1, 10))
    text = "".join(path.read_text("utf-8") for path in result.files.glob("*.csv"))
    assert "recorded humans" in text and "simulated" not in text + result.finding
    assert "now differ" not in result.text
    return result


def test_01_with_the_2026_bots_and_a_stuck_example(tmp_path):
    result = with_own_recordings(
        "01", tmp_path, BOTS="openkore-2026", EXAMPLE="openkore-2008/bot09"
    )
    assert table(result.files, "moves").fewest["bot"] > 100


def test_02_follows_its_settings_in_every_reading(tmp_path):
    changed = {"REPEATS": "skip", "ROUNDING": "nearest", "SPLIT": False, "SECONDS": 60}
    result = with_own_recordings("02", tmp_path, **changed)
    readings = table(result.files, "readings").bot
    skipped = readings["angles next to a repeat skipped"]
    assert skipped == pytest.approx(table(result.files, "fig4-angles").bot[180])
    assert readings["not split at teleports"] == skipped > readings["repeats collapsed"] + 0.005


def test_03_without_a_filter_still_compares_one_with_none(tmp_path):
    result = with_own_recordings("03", tmp_path, ALPHA=None, SHUFFLES=2, SECONDS=60)
    assert "keeps 181 of 181" in result.finding and "a t-test at 0.05" in result.finding
    kept = table(result.files, "selection")["angles kept"]
    assert kept["Bonferroni"] < kept["Student, no correction (our default)"] < kept["no filter"]


def test_04_with_no_filter_no_shorter_watch_and_no_stuck_bot(tmp_path):
    changed = {"BOTS": "openkore-2026", "ALPHA": None, "SHORT_S": None, "SECONDS": 15}
    result = with_own_recordings("04", tmp_path, warns=True, **changed, CURVE_DRAWS=0)
    assert "without angles" in result.warnings
    assert table(result.files, "leave-one-out").kept.max() == 181
    claims = (result.files / "claims-04.csv").read_text("utf-8")
    assert "stuck" not in result.finding + claims
    assert re.search(r"filter helps.*,[1-9]\d* (more|fewer) errors", claims)


def test_a_strict_test_leaves_some_thirty_angles_as_04_says():
    moves, labels, _ = movement_studies("openkore-2008")[0]
    result = pt.leave_one_out(pt.PrototypeClassifier(alpha=1e-6), pt.angle_counts(moves), labels)
    assert 25 <= result.kept.median() <= 35
