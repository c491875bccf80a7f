"""What was released keeps working: each name with its arguments, each flag, and the notebooks."""

import inspect
import pkgutil
import shlex
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest

from playtrace import cli, datasets, runner

ROOT = Path(__file__).parents[1]
RELEASE = "2b4fa7b"
#: A line per name, with the parameters that it had. A default of ... is not compared.
NAMES = (ROOT / "tests/released-names.txt").read_text("utf-8").splitlines()
READING = (
    "--columns x=east --time-unit ms --date-format %d --decimal , --encoding cp1252 "
    "--client 20151104 --keys 1,2,3 --max-gap-s 2.5 --max-jump 30 --by-file"
)
FEW_HUMANS = {"COMPARISON_HUMANS": (200, 300), "RATE": 0.01, "FOLDS": 2}
REDUCED = {
    "03": {"SHUFFLES": 3},
    "04": {"DRAWS": 2},
    "05": {"GAMES": 1, "WORLDS": 2, "HABIT_GAMES": 1},
    "06": {"GAMES": 2, "WORLDS": 2, "CHECKPOINTS": [1, 10, 50], "HABIT_GAMES": 1},
    "08": FEW_HUMANS | {"LENGTHS": [15, 60], "CALIBRATION_HUMANS": 1000, "FRESH_HUMANS": 400},
    "09": FEW_HUMANS | {"RETRAINING_HUMANS": 100, "EVERY": [6], "SLACK": [2]},
    "10": {"RESTARTS": 2, "MAX_ITER": 10, "SEEDS": [0]},
}


@pytest.mark.parametrize("line", NAMES, ids=lambda line: line.partition("(")[0])
def test_a_released_name_takes_its_arguments(line):
    name, called, parameters = line.partition("(")
    found = pkgutil.resolve_name(name)
    if not called:
        return
    then = inspect.signature(eval(f"lambda {parameters[:-1]}: None")).parameters.values()
    now = inspect.signature(found)
    positional = [p.name for p in then if p.kind <= p.POSITIONAL_OR_KEYWORD]
    assert list(now.parameters)[: len(positional)] == positional
    keywords = {p.name: 0 for p in then if p.kind == p.KEYWORD_ONLY}
    now.bind(*positional, **keywords)
    required = [p for p in then if p.default is p.empty and p.kind != p.VAR_POSITIONAL]
    now.bind(
        *(0 for p in required if p.kind == p.POSITIONAL_ONLY),
        **{p.name: 0 for p in required if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)},
    )
    for p in then:
        if p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD):
            assert p.kind in [each.kind for each in now.parameters.values()]
        elif p.default not in (p.empty, ...):
            assert now.parameters[p.name].default == p.default


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("figures", {"numbers": [], "out": None}),
        ("figures 01 4 --out study", {"numbers": [1, 4], "out": Path("study")}),
        ("screen a b --csv --plot", {"csv": Path("-"), "plot": Path("evidence")}),
        (
            f"screen a --rate 0.01 --detector d --csv r --plot p {READING}",
            {"files": ["a"], "rate": 0.01, "detector": Path("d"), "csv": Path("r"), "max_jump": 30},
        ),
        (f"calibrate a --rate 0.05 --out d {READING}", {"out": Path("d"), "by_file": True}),
    ],
)
def test_the_released_flags(command, expected):
    parsed = vars(cli._parser().parse_args(shlex.split(command)))
    assert {name: parsed[name] for name in expected} == expected


def test_the_version_flag(capsys):
    with pytest.raises(SystemExit) as stop:
        cli.main(["--version"])
    assert stop.value.code == 0 and capsys.readouterr().out[0].isdigit()


@pytest.mark.slow
@pytest.mark.parametrize("number", [f"{n:02d}" for n in range(1, 11)])
def test_a_released_notebook_runs(number, tmp_path):
    if number == "10" and not datasets.public_data_cached():
        pytest.skip("the public data is not downloaded")
    command = ["git", "archive", "-o", tmp_path / "a.zip", RELEASE, "notebooks", "figures/*.csv"]
    if not shutil.which("git") or subprocess.run(command, cwd=ROOT).returncode:
        pytest.skip("this copy lacks the release's commit")
    shutil.unpack_archive(tmp_path / "a.zip", tmp_path)
    shutil.copytree(ROOT / "data", tmp_path / "data")
    then = (tmp_path / "figures").rename(tmp_path / "then")
    runner.execute(*tmp_path.glob(f"notebooks/{number}-*"), REDUCED.get(number))
    tables = list(tmp_path.glob("results/*.csv" if number == "07" else "figures/*.csv"))
    assert tables
    for path in tables if number in ("01", "02") else []:
        pd.testing.assert_frame_equal(pd.read_csv(path), pd.read_csv(then / path.name), rtol=1e-4)
