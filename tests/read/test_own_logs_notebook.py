"""Notebook 07 on a user's files: awkward names, with labels and without, one half or both."""

import ast
import re
import shutil
from typing import NamedTuple

import nbformat
import notebook_runs
import numpy as np
import pandas as pd
import pytest
from tracks import track
from wire import accepted, replay

import playtrace as pt
from playtrace.cli import runner

pytestmark = [pytest.mark.filterwarnings("default"), pytest.mark.slow]

NAMES = ["=1+1", "007", "NA", "$a^$", "<b>Bo</b>", "a/b", "김철수", "_x", "José", "10"]
KINDS = ["$bot_$", "=human"] * 5
EXAMPLE = "data/recordings/*-20*/*.pcap.gz"


class Run(NamedTuple):
    html: str
    text: str
    tables: dict


@pytest.fixture
def run(tmp_path):
    """Run the notebook beside a user's logs, in which the classes alternate."""
    rng, moves, actions = np.random.default_rng(0), [], []
    for name, kind in zip(NAMES, KINDS, strict=True):
        bot = kind == KINDS[0]
        x, y = rng.integers(*((0, 2) if bot else (-9, 10)), (2, 300)).cumsum(axis=1)
        moves.append(pd.DataFrame({"Char ID": name, "Time": np.arange(300) / 2, "x": x, "y": y}))
        words = np.resize(["@hit", "player"] if bot else ["@hit", "@hit", "player", "player"], 80)
        actions.append(pd.DataFrame({"user": name, "t": range(80), "event": words}))
    moves.append(pd.DataFrame({"Char ID": ["idle"], "Time": 0, "x": 0, "y": 0}))
    labels = pd.DataFrame({"player": NAMES, "label": KINDS, "person": list("aabbccddee")})
    shutil.copytree(notebook_runs.ROOT / "data", tmp_path / "data")
    (tmp_path / "notebooks").mkdir()
    pd.concat(moves).to_csv(tmp_path / "moves.csv", sep=";", decimal=",", index=False)
    pd.concat(actions).to_json(tmp_path / "actions.jsonl", orient="records", lines=True)
    labels.to_csv(tmp_path / "labels.csv", index=False)

    def run(**settings):
        name = "notebooks/07-your-own-logs.ipynb"
        shutil.copy(notebook_runs.ROOT / name, tmp_path / name)
        runner.execute(tmp_path / name, {"RESULTS": "results"} | settings)
        assert not (tmp_path / "figures").exists()
        cells = nbformat.read(tmp_path / name, 4).cells
        outputs = [out for cell in cells for out in cell.get("outputs", [])]
        errors = "".join(out.text for out in outputs if out.get("name") == "stderr")
        assert all(re.match("Warning: .*(font|undecided)", line) for line in errors.splitlines())
        shown = [out.get("data", {"text/plain": out.get("text")}) for out in outputs]
        assert shown[-1]["text/plain"].startswith("Finding. ")
        return Run(
            *("\n".join(each.get(f"text/{k}", "") for each in shown) for k in ("html", "plain")),
            {
                path.stem: pd.read_csv(path, dtype={"player": str}, keep_default_na=False)
                for path in (tmp_path / settings.get("RESULTS", "results")).glob("*.csv")
            },
        )

    return run


def test_one_path_is_enough_and_a_second_data_set_replaces_the_first(run, tmp_path):
    html, text, tables = run(MOVES="moves.csv", SHOWN=9)
    assert "&lt;b&gt;Bo" in html and "<b>Bo" not in html
    verdicts = tables["moves-verdicts"].set_index("player").verdict
    assert set(verdicts.index) == {"'=1+1", *NAMES[1:], "idle"}
    assert verdicts["idle"] == "undecided"
    assert "no file of actions" in text and "moves-leave-one-out" not in tables
    assert all(name.startswith("moves-") for name in tables)

    results = tmp_path / "results"
    (results / "moves-notes.txt").write_text("mine")
    tables["moves-verdicts"].assign(banned="yes").to_csv(results / "moves-verdicts.csv")
    _, text, tables = run(ACTIONS="actions.jsonl")
    assert [path.name for path in results.glob("moves-*")] == ["moves-notes.txt"]
    assert "banned" in tables["kept-1-moves-verdicts"] and "kept-1-moves-verdicts.csv" in text
    counts = tables["actions-counts"]
    assert counts["'@hit"].tolist() == counts["player (action)"].tolist() == [40] * 10
    types = tables["actions-type-of-player"].set_index("player").type
    assert types[NAMES[2::2]].nunique() == types[NAMES[1::2]].nunique() == 1 < types.nunique()
    assert "actions-rates" not in tables and "OpenKore" not in text


def test_with_labels(run, tmp_path):
    files = {"MOVES": "moves.csv", "ACTIONS": "actions.jsonl", "RESULTS": "mine"}
    labels = {"MOVE_LABELS": "labels.csv", "ACTION_LABELS": "labels.csv", "GROUP": "person"}
    _, text, tables = run(**files, **labels, FOLDS=4, LEVELS="label")
    moves = tables["moves-leave-one-out"]
    assert moves.predicted.tolist() == moves.label.tolist()
    assert set(moves.label) == {"$bot_$", "'=human"}
    assert tables["moves-unlabelled"].player.tolist() == ["idle"]
    # The classes do the same things equally often, in another order.
    rates = tables["actions-rates"].groupby("method").rate.mean()
    assert rates["automatic HMM"] == rates["Markov chain"] == 1
    assert rates["AMBR"] == rates["logistic regression"] == 0.5
    folds = tables["actions-predictions"].groupby("player").fold.first()
    assert folds["'=1+1"] == folds["007"] and folds.nunique() == 4
    assert text.count("Nobody was misclassified") == 2
    # The first two players are one person, so neither helps to judge the other.
    counts = pt.angle_counts(pt.read_moves(tmp_path / "moves.csv")).drop("idle")
    known = pt.read_labels(tmp_path / "labels.csv", group="person")
    whole = pt.leave_one_out(pt.PrototypeClassifier(), counts, known.label, groups=known.person)
    assert moves["to $bot_$"].tolist() == pytest.approx(whole["to $bot_$"].tolist())


def test_a_bot_flag_is_a_label_and_the_mislabelled_player_is_named(run, tmp_path):
    flags = ["True", "no", "1", "0", "yes", "false", "no", "No", "TRUE"]  # 김철수 is a bot
    table = pd.DataFrame({"player": [*NAMES[:-1], "gone"], "is_bot": [*flags, "0"]})
    table.to_csv(tmp_path / "flags.csv", index=False)
    labels = {"MOVE_LABELS": "flags.csv", "ACTION_LABELS": "flags.csv"}
    html, text, tables = run(MOVES="moves.csv", ACTIONS="actions.jsonl", **labels, FOLDS=4)
    for half in ("moves", "actions"):
        assert tables[f"{half}-misclassified"].player.tolist() == ["김철수"]
        assert tables[f"{half}-unlabelled"].set_index("player").predicted["10"] == "human"
        assert f"1 labelled player(s) have no {half}, such as 'gone'" in text
    assert "recover 8 of 9 labels" in text


def test_a_part_that_the_data_cannot_support_says_why(run, tmp_path):
    pd.DataFrame({"#": NAMES, "guild": list("aaabbbcccc")}).to_csv(tmp_path / "guilds.csv")
    labels = {"MOVE_LABELS": "guilds.csv", "ACTION_LABELS": "guilds.csv", "LABEL_COLUMN": "guild"}
    labels["LABEL_OPTIONS"] = {"columns": {"player": "#"}}
    table = {"hitting": {"@hit": 0.8, "player": 0.25}, "resting": {"player": 1.0}}
    (tmp_path / "Ann.rrf").write_bytes(replay([accepted(10, 10), accepted(20, 14)]))
    logs = {"MOVES": ["moves.csv", "Ann.rrf"], "ACTIONS": "actions.jsonl"}
    _, text, tables = run(**logs, **labels, EMISSIONS=table, FOLDS=2)
    assert "Learning from the moves was skipped" in text
    assert (
        re.search(r"actions was skipped: State 'hitting'.* sum to 1", text)
        and "actions-types" in tables
    )
    assert tables["moves-verdicts"].set_index("player").verdict["Ann"] == "undecided"


def test_bots_that_walk_dead_straight_are_learned_and_the_detector_serves_again(run, tmp_path):
    legs = np.random.default_rng(0).choice([1j, -1j], (4, 10)).cumprod(axis=1).repeat(40, axis=1)
    paths = {f"bot {n}": 3 * path for n, path in enumerate(legs.cumsum(axis=1))}
    bots = [track(np.c_[path.real, path.imag], name, gap=0.5) for name, path in paths.items()]
    people = pt.simulate_humans(22, seed=2)
    pd.concat([people, *bots]).to_csv(tmp_path / "game.csv", index=False)
    known = dict.fromkeys(people.player.unique()[:20], "no") | {"bot 0": "yes", "bot 1": "yes"}
    pd.Series(known, name="cheater").rename_axis("player").to_csv(tmp_path / "known.csv")
    _, text, first = run(MOVES="game.csv", MOVE_LABELS="known.csv", MOVE_LABEL_COLUMN="cheater")
    verdicts = first["moves-verdicts"].set_index("player").verdict
    assert set(verdicts.index[verdicts == "bot"]) == set(paths) and "20 known humans" in text
    _, _, again = run(MOVES="game.csv", DETECTOR="results/detector.json")
    assert again["moves-verdicts"].score.equals(first["moves-verdicts"].score)
    assert (tmp_path / "results" / "detector.json").exists()


def test_the_example_with_max_jump_cuts_the_teleporting_bot_into_segments(tmp_path):
    done = notebook_runs.run("07", tmp_path, {"MOVE_OPTIONS": {"max_jump": 30}, "ACTIONS": None})
    segments = pd.read_csv(done.files / "moves-players.csv")
    assert segments.query("segments > 1").player.tolist() == [150006]
    assert "against 40 simulated humans: 6 bot" in done.finding


def test_angles_tell_the_two_versions_apart(run):
    tables = run(MOVES=EXAMPLE, MOVE_LABELS="data/bot-labels.csv", ACTIONS=None).tables
    result = tables["moves-leave-one-out"]
    assert len(result) == 65 and (result.label == result.predicted).mean() > 0.75


def test_columns_of_other_names_get_one_line_to_paste(run, tmp_path):
    renamed = pt.simulate_humans(2).rename(columns={"x": "east", "y": "north"})
    renamed.to_csv(tmp_path / "mine.csv", index=False)
    with pytest.raises(ValueError, match="MOVE_OPTIONS = ") as error:
        run(MOVES="mine.csv", MOVE_OPTIONS={"max_jump": 99})
    line = ast.literal_eval(re.search("MOVE_OPTIONS = (.*})", str(error.value))[1])
    assert line == {"max_jump": 99, "columns": {"x": "east", "y": "north"}}
    assert not (tmp_path / "results").exists()
