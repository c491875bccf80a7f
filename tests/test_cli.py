import io
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import playtrace as pt
from playtrace.cli import main
from playtrace.datasets import capture_path, recorded_bots

BOT = str(capture_path("openkore-2026/bot01"))


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def people_file():
    pt.simulate_humans(19, seed=2).to_csv("people.csv", index=False)
    return "people.csv"


def test_screen_prints_verdicts_and_what_they_rest_on(capsys):
    assert main(["screen", BOT]) == 0
    header, row, *rest = capsys.readouterr().out.splitlines()
    assert header.split()[:2] == ["player", "verdict"] and row.split()[:2] == ["150001", "suspect"]
    assert "20,000 simulated humans" in " ".join(rest)


@pytest.mark.slow
def test_awkward_names_stay_text_in_the_table_the_csv_and_the_sheets(tmp_path, capsys):
    names = ["=1+1", "$\\frac{$ <b>", "../../up", "\x1b[31mred"]
    moves = pt.simulate_humans(4, seconds=60)
    moves["player"] = moves.player.map(dict(zip(moves.player.unique(), names, strict=True)))
    moves.to_csv("moves.csv", index=False)
    assert main(["screen", "moves.csv", "--csv", "report.csv", "--plot", "sheets"]) == 0
    assert "\x1b" not in capsys.readouterr().out
    assert set(pd.read_csv("report.csv").player) == {"'=1+1", *names[1:]}
    assert len(list((tmp_path / "sheets").glob("*.png"))) == 4


def test_csv_without_a_file_is_printed_alone(capsys):
    main(["screen", BOT, "--csv"])
    assert pd.read_csv(io.StringIO(capsys.readouterr().out)).verdict.tolist() == ["suspect"]


def test_an_input_named_as_the_output_is_not_lost(tmp_path, capsys):
    shutil.copy(BOT, "a.pcap.gz")
    assert main(["screen", "--csv", "a.pcap.gz", BOT]) == 2
    assert "Choose another name" in capsys.readouterr().err
    assert len(pt.read_moves("a.pcap.gz")) == len(pt.read_moves(BOT))
    assert main(["screen", BOT, "--csv", "r.csv"]) == main(["screen", BOT, "--csv", "r.csv"]) == 0


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text.replace("moves,", "note,moves,").replace("threshold,", "threshold,ban,"),
        lambda text: text.replace("suspect", "cleared"),
    ],
)
def test_a_report_that_the_user_has_changed_is_not_replaced(edit, capsys):
    main(["screen", BOT, "--csv", "r.csv"])
    Path("r.csv").write_text(edited := edit(Path("r.csv").read_text()))
    assert main(["screen", BOT, "--csv", "r.csv"]) == 2
    assert Path("r.csv").read_text() == edited and "was changed" in capsys.readouterr().err


def test_a_report_is_replaced_from_the_same_logs_alone_and_keeps_its_mode():
    for players in (1, 2):
        pt.simulate_humans(players).to_csv("m.csv", index=False)
        assert main(["screen", "m.csv", "--csv", "r.csv"]) == 0
        mode = Path("r.csv").stat().st_mode
        Path("r.csv").chmod(0o600)
    assert mode == Path("r.csv").stat().st_mode
    assert main(["screen", BOT, "--csv", "r.csv"]) == 2 and len(pd.read_csv("r.csv")) == 2


def test_a_report_loses_no_digit():
    moves = pt.read_moves(BOT)
    moves.assign(time=moves.time + 1.8e9 + 1 / 3).to_parquet("m.parquet")
    main(["train", "--humans", people_file(), "--rate", "0.1", "--out", "d.json"])
    main(["screen", "m.parquet", "--detector", "d.json", "--csv", "r.csv"])
    numbers = pt.screen(pt.read_moves("m.parquet"), "d.json").select_dtypes(float).dropna(axis=1)
    written = pd.read_csv("r.csv", dtype=str)
    assert written[numbers.columns].map(float).to_numpy().tolist() == numbers.to_numpy().tolist()


def sheets_in(folder):
    return {path.name: path.read_bytes() for path in Path(folder).glob("*.png")}


@pytest.mark.slow
def test_only_unchanged_sheets_of_the_same_logs_are_replaced(capsys):
    pt.simulate_humans(3, seconds=20).to_csv("m.csv", index=False)
    main(["screen", "m.csv", "--plot", "sheets"])
    first, second, _ = sorted(sheets_in("sheets"))
    shutil.copy(Path("sheets", first), "sheets/001-keep.png")
    with Path("sheets", second).open("ab") as sheet:
        sheet.write(b"a note")
    main(["screen", "m.csv", "--top", "1", "--plot", "sheets"])
    before = sheets_in("sheets")
    assert before.keys() == {first, second, "001-keep.png"}
    assert "2 sheet(s) that are of other logs" in capsys.readouterr().err

    for name in ("m.csv", "other.csv"):  # other players at the same path, and namesakes at another
        pt.simulate_humans(1, seconds=20, seed=1).to_csv(name, index=False)
        main(["screen", name, "--plot", "sheets"])
    after = sheets_in("sheets")
    assert before.items() < after.items() and len(after) == 5


@pytest.mark.slow
def test_the_most_suspect_come_first_and_top_limits_all_but_the_file(tmp_path, capsys):
    bot = pt.read_moves(BOT)
    people = pt.simulate_humans(2, seed=3000).assign(time=lambda moves: moves.time + 1.8e9)
    logs = [
        people,
        bot[:10].assign(player="u"),
        bot[:300].assign(player="y"),
        bot.assign(player="z"),
    ]
    pd.concat(logs).assign(x=lambda m: m.x * 32, y=lambda m: m.y * 32).to_csv("m.csv", index=False)
    options = ["--cell-size", "32", "--top", "3", "--csv", "r.csv", "--plot"]
    assert main(["screen", "m.csv", *options]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert [line[:1] for line in lines[1:5]] == ["z", "y", "u", ""] and "2 human" in lines[5]
    names = sorted(path.name for path in (tmp_path / "evidence").glob("*.png"))
    assert names == ["001-z.png", "002-y.png", "003-u.png"]
    written = pd.read_csv("r.csv", index_col="player")
    assert len(written) == 5
    assert written.bot_from["z"] == pytest.approx(pt.screen(bot).bot_from.iloc[0], abs=0.001, rel=0)


@pytest.mark.slow
@pytest.mark.parametrize("reader_leaves", [False, True])
def test_printing_never_fails(reader_leaves):
    pt.simulate_humans(1).assign(player="라그나").to_csv("m.csv", index=False)
    command = [sys.executable, "-m", "playtrace", "screen", "m.csv", "--csv", "r.csv"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, **pipes) as job:
        if reader_leaves:
            job.stdout.close()
        else:
            assert rb"\ub77c\uadf8\ub098" in job.stdout.read()
        assert (job.stderr.read(), job.wait()) == (b"", 0)
    assert pd.read_csv("r.csv").player.tolist() == ["라그나"]


def test_printed_csv_is_utf_8_whatever_the_terminal(monkeypatch):
    pt.simulate_humans(1).assign(player="라그나").to_csv("m.csv", index=False)
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(printed := io.BytesIO(), "cp1252"))
    assert main(["screen", "m.csv", "--csv"]) == 0 and "\n라그나," in printed.getvalue().decode()


def test_train_then_calibrate_then_screen(capsys):
    bots, people = recorded_bots("tuned-2026"), pt.simulate_humans(25, seed=1)
    bots.to_csv("bots.csv", index=False)
    people.to_csv("people.csv", index=False)
    pt.simulate_humans(25, seed=2).to_csv("others.csv", index=False)
    assert main(["train", "--bots", "bots.csv", "--humans", "people.csv", "--out", "d.json"]) == 0
    trained = pt.Detector.train(bots, people).profiles
    pd.testing.assert_frame_equal(pt.Detector.load("d.json").profiles, trained, check_names=False)
    assert main(["screen", BOT, "--detector", "d.json"]) == 2
    assert "not calibrated yet" in capsys.readouterr().err
    options = ["--detector", "d.json", "--rate", "0.05", "--out", "d.json"]
    assert main(["calibrate", "others.csv", *options]) == 0
    pd.testing.assert_frame_equal(pt.Detector.load("d.json").profiles, trained, check_names=False)
    assert pt.screen(pt.read_moves(BOT), "d.json").verdict.tolist() == ["bot"]


def test_train_with_a_rate_learns_with_any_filter_and_names_who_stands_out(capsys):
    pd.concat([pt.simulate_humans(19, seed=2), pt.read_moves(BOT)]).to_parquet("people.parquet")
    train = ["train", "--humans", "people.parquet", "--rate", "0.1", "--out", "d.json"]
    for flags, humans in ((["--set-aside"], 19), (["--filter", '{"bin_width": 10}'], 20)):
        assert main(train + flags) == 0
        printed = capsys.readouterr()
        assert "'150001'" in printed.err and f"10% rests on {humans} known humans" in printed.out
    assert pt.Detector.load("d.json").filter.settings["bin_width"] == 10
    assert main(["calibrate", *train[2:-1], "other.json", "--set-aside"]) == 0
    assert "rests on 19 known humans" in capsys.readouterr().out


def test_a_detector_of_other_people_is_not_replaced():
    main(["train", "--humans", people_file(), "--rate", "0.1", "--out", "d.json"])
    before = Path("d.json").read_bytes()
    shutil.copy("people.csv", "others.csv")
    assert main(["train", "--humans", "others.csv", "--rate", "0.1", "--out", "d.json"]) == 2
    assert Path("d.json").read_bytes() == before


@pytest.mark.parametrize("command", [["train", "--humans"], ["calibrate"]])
def test_several_logs_of_one_person_count_once_if_the_groups_are_given(command, capsys):
    names = pd.read_csv(people_file()).player.unique()
    sheet = pd.DataFrame({"person": [f"p{n % 4}" for n in range(19)], "player": names})
    sheet[::-1].to_csv("who.csv", index=False)
    command = [*command, "people.csv", "--out", "d.json", "--rate"]
    assert main([*command, "0.05"]) == 0
    assert re.search("Each log was taken for another person.*--groups", capsys.readouterr().out)
    assert main([*command, "0.05", "--groups", "who.csv"]) == 2
    assert "--group-column" in capsys.readouterr().err
    groups = ["--groups", "who.csv", "--group-column", "person"]
    assert main([*command, "0.05", *groups]) == 2 and "there are 4" in capsys.readouterr().err
    assert main([*command, "0.2", *groups]) == 0
    assert capsys.readouterr().out.endswith("rests on 4 known humans.\n")


@pytest.mark.parametrize(
    "doubt",
    [
        {"event": ["left click", "-mouse's move"] * 10},
        {"target x": range(20, 0, -1), "target y": 5},
        {"time": [*range(10)] * 2},
    ],
)
def test_the_flags_that_a_question_shows_work(doubt, capsys):
    log = {"player": "ann", "time": range(20), "x": [n * n for n in range(20)], "y": [0, 7] * 10}
    pd.DataFrame(log | doubt).to_csv("m.csv", index=False)
    assert main(["screen", "m.csv"]) == 2
    flags = re.findall(r"""--[\w-]+=(?:'[^']*'|"'"|[^\s'])+""", capsys.readouterr().err)
    assert flags and all(main(["screen", "m.csv", *shlex.split(flag)]) == 0 for flag in flags)


def test_calibrate_then_screen(capsys):
    pt.simulate_humans(25).to_csv("people.csv", index=False)
    assert main(["calibrate", "people.csv", "--rate", "0.001", "--out", "mine.json"]) == 2
    assert "needs 999" in capsys.readouterr().err
    assert main(["calibrate", "people.csv", "--rate", "0.05", "--out", "mine.json"]) == 0
    assert main(["screen", BOT, "--detector", "mine.json"]) == 0
    assert "5% rests on 25 known humans" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["screen", "missing.csv"], "missing.csv: no such file"),
        (["screen", BOT, "--detector", BOT], "cannot be read as a detector"),
        (["screen", BOT, "--top", "0"], "--top must be 1 or more"),
        (["screen", BOT, "--cell-size", "0"], "must be a positive number"),
        (["train", "--bots", BOT, "--humans", BOT, "--out", BOT], "Choose another name"),
        (["train", "--humans", BOT, "--out", "d.json"], "Give --rate"),
    ],
)
def test_bad_input_gets_one_line(arguments, message, capsys):
    assert main(arguments) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
