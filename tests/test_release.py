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
#: Each release's commit, and how many notebooks it had.
RELEASES = {"2b4fa7b": 10, "8a39a7d": 12}
#: A line per name, with the parameters that it had. A default of ... is not compared.
LISTS = [(ROOT / f"tests/released/{release}.txt").read_text("utf-8") for release in RELEASES]
NAMES = sorted(set("".join(LISTS).splitlines()))
READING = (
    "--columns x=east --time-unit ms --date-format %d --decimal , --encoding cp1252 "
    "--client 20151104 --keys 1,2,3 --max-gap-s 2.5 --max-jump 30 --by-file"
)
FEW_HUMANS = {"COMPARISON_HUMANS": (30, 100), "RATE": 0.02, "FOLDS": 2}
ONE_GAME = {"GAMES": 1, "WORLDS": 1, "HABIT_GAMES": 1}
HANABI = {"RESTARTS": 1, "MAX_ITER": 3, "SEEDS": [0], "MAX_GAMES": 1, "FOLDS": 2}
#: Each notebook's settings for a quick run. One that a release's notebook lacks is left out.
REDUCED = {
    "03": {"SHUFFLES": 2},
    "04": {"DRAWS": 1},
    "05": ONE_GAME,
    "06": ONE_GAME | {"CHECKPOINTS": [1, 10]},
    "07": {"FOLDS": 2, "TYPES": 2, "RESTARTS": 1, "ITERATIONS": 3},
    "08": FEW_HUMANS
    | {"LENGTHS": [60], "CALIBRATION_HUMANS": 200, "FRESH_HUMANS": 100, "LONG_LOGS": {1: 2}},
    "09": FEW_HUMANS | {"RETRAINING_HUMANS": 20, "EVERY": [6], "SLACK": [1]},
    "10": HANABI | {"DRAWS": 1, "LENGTHS": [60]},
    "11": {"WORLDS": 1, "FOLDS": 2, "RESAMPLES": 1, "N_TYPES": 3},
    "12": HANABI,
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
        (
            "figures 4 --set SECONDS=60 --set bots=openkore-2026 --format pdf",
            {"set": [("SECONDS", 60), ("BOTS", "openkore-2026")], "format": "pdf"},
        ),
        ("figures --publish --format svg", {"publish": True, "format": "svg"}),
        ("figures --format png", {"format": "png"}),
        ("screen a --top 20 --cell-size 32", {"top": 20, "cell_size": 32}),
        ("calibrate a --rate 0.05 --detector d --out e --cell-size 2", {"detector": Path("d")}),
        (
            f"train --bots a b --humans c --out d --cell-size 2 {READING}",
            {"bots": ["a", "b"], "humans": ["c"], "out": Path("d"), "cell_size": 2},
        ),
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
@pytest.mark.parametrize(
    ("release", "number"),
    [(release, f"{n + 1:02d}") for release, count in RELEASES.items() for n in range(count)],
)
def test_a_released_notebook_runs(release, number, tmp_path):
    if number in ("10", "12") and not datasets.public_data_cached():
        pytest.skip("the public data is not downloaded")
    command = ["git", "archive", "-o", tmp_path / "a.zip", release, "notebooks", "figures/*.csv"]
    if not shutil.which("git") or subprocess.run(command, cwd=ROOT).returncode:
        pytest.skip("this copy lacks the release's commit")
    shutil.unpack_archive(tmp_path / "a.zip", tmp_path)
    shutil.copytree(ROOT / "data", tmp_path / "data")
    then = {path.name: path.read_bytes() for path in tmp_path.glob("figures/*")}
    (path,) = tmp_path.glob(f"notebooks/{number}-*")
    known = runner.settings_of(path)
    runner.execute(path, {k: v for k, v in REDUCED.get(number, {}).items() if k in known})
    assert {name: (tmp_path / "figures" / name).read_bytes() for name in then} == then
    tables = list(tmp_path.glob("results/**/*.csv"))
    assert tables
    for path in tables if number in ("01", "02") else []:
        expected = pd.read_csv(tmp_path / "figures" / path.name)
        pd.testing.assert_frame_equal(pd.read_csv(path), expected, rtol=1e-4)
