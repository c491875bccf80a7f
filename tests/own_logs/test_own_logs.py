import ast
import json
from pathlib import Path

import pandas as pd
import pytest
from matplotlib.figure import Figure

import playtrace as pt
from playtrace import own_logs

ROOT = Path(__file__).parents[2]
MOVES = pd.DataFrame({"player": ["Ann", "Bo", "Bo", "Cy", "Di"]})


def test_the_example_is_what_the_notebook_is_published_with():
    stored = json.loads((ROOT / "notebooks/published/07.json").read_bytes())
    files = [ast.literal_eval(stored[name]) for name in ("MOVES", "ACTIONS", "ACTION_LABELS")]
    assert files == list(own_logs.EXAMPLE)


def test_labels_for_players_who_are_not_in_the_log_are_counted(capsys):
    sheet = pd.DataFrame({"label": ["bot", "human", "bot"]}, ["Cy", "gone", "Ann"])
    known = own_logs.in_log(sheet, pd.Index(["Ann", "Bo", "Cy", "Di"]))
    assert known.index.tolist() == ["Cy", "Ann"]
    assert "2 of the 4 players have a label, and 1 label" in capsys.readouterr().out
    with pytest.raises(ValueError, match="like 'Ann'.* like '7'. Use the same names"):
        own_logs.in_log(sheet, pd.Index(["7"]))


@pytest.mark.parametrize(
    ("labels", "people", "bots"),
    [
        ({"Cy": "human", "Bo": "bot"}, ["Cy"], ["Bo", "Bo"]),
        ({"Cy": "cheater", "Ann": "legit"}, ["Ann"], ["Cy"]),
        ({"Ann": "human"}, ["Ann"], None),
        ({"Ann": "bot"}, [], ["Ann"]),
        ({"Ann": "Mage"}, [], None),
        ({"Ann": "Mage", "Bo": "Knight"}, [], None),
        ({"Ann": "human", "Bo": "bot", "Cy": "unsure"}, [], None),
        ({}, [], None),
    ],
)
def test_only_plain_names_make_someone_a_known_person(labels, people, bots):
    found_people, found_bots = own_logs.people_and_bots(MOVES, pd.Series(labels))
    assert found_people.player.tolist() == people
    assert (None if found_bots is None else found_bots.player.tolist()) == bots


def test_each_answer_to_a_question_is_a_line_that_keeps_the_options_given():
    log = pd.DataFrame({"who": "Ann", "time": range(4), "x": [1, 5, 2, 9], "y": 0})
    log["event"] = ["click", "mousemove"] * 2
    given = {"columns": {"player": "who"}, "max_jump": 99}
    with pytest.raises(ValueError) as caught, own_logs.reading("OPTIONS", given):
        pt.read_moves(log, **given)
    lines = [line for line in caught.value._render_traceback_() if line.startswith("OPTIONS = ")]
    answers = [ast.literal_eval(line.removeprefix("OPTIONS = ")) for line in lines]
    assert given | {"events": ["click"]} in answers
    assert all(len(pt.read_moves(log, **answer)) for answer in answers)


def test_another_error_names_the_file_and_the_setting(tmp_path):
    with pytest.raises(ValueError, match=r"(?s)gone\.csv.*OPTIONS"), own_logs.reading("OPTIONS"):
        pt.read_moves(tmp_path / "gone.csv")
    with pytest.raises(ValueError, match=r"gone\.json"), own_logs.reading():
        pt.Detector.load(tmp_path / "gone.json")


def test_an_optional_part_says_why_it_was_skipped_and_hides_no_bug(capsys):
    findings = {}
    with own_logs.optional("Learning", findings):
        raise ValueError("Too few.")
    assert findings == {"Learning": "Learning was skipped: Too few."}
    assert "Too few." in capsys.readouterr().out
    with pytest.raises(KeyError), own_logs.optional("Learning", findings):
        raise KeyError("x")


def test_a_run_is_saved_whole_in_a_new_folder_and_touches_no_other(tmp_path):
    table = pd.DataFrame({"start": [1798190891.123456]}, pd.Index(["007"], name="player"))
    first = own_logs.save_run({"a.csv": table, "b.png": Figure()}, tmp_path / "results")
    assert (first / "a.csv").read_text() == "player,start\n007,1798190891.123456\n"
    assert (first / "b.png").read_bytes().startswith(b"\x89PNG")
    (first / "a.csv").write_text("my notes")
    second = own_logs.save_run({"a.csv": table}, tmp_path / "results")
    assert (first.name, second.name) == ("own-logs-001", "own-logs-002")
    assert (first / "a.csv").read_text() == "my notes" and (first / "b.png").exists()


def test_the_newest_run_has_the_highest_number(tmp_path):
    for name in ["own-logs-999", "own-logs-1000", "own-logs-004 copy", "own-logs-best"]:
        (tmp_path / name).mkdir()
    assert own_logs.save_run({}, tmp_path).name == "own-logs-1001"


def test_max_jump_cuts_the_examples_teleporting_bot_into_segments():
    moves = pt.read_moves(ROOT / own_logs.EXAMPLE_MOVES, max_jump=30)
    assert moves.query("segment > 0").player.unique().tolist() == ["150006"]


def test_angles_tell_the_examples_two_versions_apart():
    counts = pt.angle_counts(pt.read_moves(ROOT / own_logs.EXAMPLE_ACTIONS, by_file=True))
    labels = pt.read_labels(ROOT / own_logs.EXAMPLE_LABELS)
    held_out = pt.leave_one_out(pt.PrototypeClassifier(), counts, labels)
    assert len(held_out) == 65 and (held_out.label == held_out.predicted).mean() > 0.75
