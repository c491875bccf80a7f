import io
import shutil

import pandas as pd
import pytest

import playtrace as pt
from playtrace.cli import main
from playtrace.datasets import capture_path

BOT = str(capture_path("openkore-2026/bot01"))


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_screen_prints_verdicts_and_what_they_rest_on(capsys):
    assert main(["screen", BOT]) == 0
    header, row, *rest = capsys.readouterr().out.splitlines()
    assert header.split()[:2] == ["player", "verdict"] and row.split()[:2] == ["150001", "bot"]
    assert "20,000 simulated humans" in " ".join(rest)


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
    assert pd.read_csv(io.StringIO(capsys.readouterr().out)).verdict.tolist() == ["bot"]


def test_an_input_named_as_the_output_is_not_lost(tmp_path, capsys):
    shutil.copy(BOT, "a.pcap.gz")
    assert main(["screen", "--csv", "a.pcap.gz", BOT]) == 2
    assert "is not a report" in capsys.readouterr().err
    assert len(pt.read_moves("a.pcap.gz")) == len(pt.read_moves(BOT))
    assert main(["screen", BOT, "--csv", "r.csv"]) == main(["screen", BOT, "--csv", "r.csv"]) == 0


def test_calibrate_then_screen(capsys):
    pt.simulate_humans(25).to_csv("people.csv", index=False)
    assert main(["calibrate", "people.csv", "--rate", "0.001", "--out", "mine.json"]) == 2
    assert "needs 999" in capsys.readouterr().err
    assert main(["calibrate", "people.csv", "--rate", "0.05", "--out", "mine.json"]) == 0
    assert main(["screen", BOT, "--detector", "mine.json"]) == 0
    assert "5% holds for one look, and rests on 25 known humans" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["screen", "missing.csv"], "missing.csv: no such file"),
        (["screen", BOT, "--detector", BOT], "cannot be read as a detector"),
        (["figures"], "--out DIR"),
        (["figures", "--out", "here", "99"], "no notebook 99"),
    ],
)
def test_bad_input_gets_one_line(arguments, message, capsys):
    assert main(arguments) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
