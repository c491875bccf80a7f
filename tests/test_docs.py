"""Every example in the README and the docs runs, in order, and gives the results that it shows.

An example that names the reader's files gets stand-ins for them. Commands that build the figures
are only parsed here; test_runner.py and test_paper.py run their like.
"""

import doctest
import re
import shlex
import warnings
from pathlib import Path

import pandas as pd
import pytest
from wire import accepted, replay

import playtrace as pt
from playtrace import cli, datasets
from playtrace.read.versions import candidates

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "data/README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLE = re.compile(r"^```(python|pycon|sh|toml)\n(.*?)^```", re.MULTILINE | re.DOTALL)
pytestmark = pytest.mark.slow


@pytest.fixture
def readers_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    bots = datasets.recorded_bots("tuned-2026")
    logs = {"people": pt.simulate_humans(30), "others": pt.simulate_humans(30, seed=1)}
    logs |= {"bots": bots, "logs": bots[bots.player < "tuned-2026/bot04"], "exports": bots}
    for folder, moves in logs.items():
        Path(folder).mkdir()
        moves.to_csv(f"{folder}/moves.csv", index=False)
    (game := pt.simulate_game(worlds=1)).to_csv("actions.csv", index=False)
    pd.DataFrame({"label": game.groupby("player").kind.first()}).to_csv("labels.csv")
    Path("my.rrf").write_bytes(replay([accepted(10, 10), accepted(20, 14)]))
    Path("data/humans").mkdir(parents=True)


def checked(example, variables, page):
    """Run an example that shows its results, and compare them. Returns its variables."""
    test = doctest.DocTestParser().get_doctest(example, variables, page.name, None, 0)
    runner, report = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE), []
    result = runner.run(test, out=report.append, clear_globs=False)
    assert result.attempted and not result.failed, "".join(report)
    return test.globs


def command(line):
    program, *arguments = shlex.split(line, comments=True)
    if program == "make":
        assert re.search(rf"^{arguments[0]}\b.*:", (ROOT / "Makefile").read_text(), re.MULTILINE)
    elif arguments[0] == "figures":
        cli._parser().parse_args(arguments)
    else:
        assert program == "playtrace" and cli.main(arguments) == 0, line


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if EXAMPLE.search(page.read_text("utf-8"))],
    ids=lambda page: page.relative_to(ROOT).as_posix(),
)
def test_the_examples_run(page, readers_files, request):
    variables = {}
    for language, example in EXAMPLE.findall(page.read_text("utf-8")):
        if re.search("starcraft|benchmark_filters", example) and not datasets.public_data_cached():
            continue
        with warnings.catch_warnings(action="ignore"):
            if language == "python":
                if re.search("benchmark_filters|compare_classifiers|plot_lengths", example):
                    request.getfixturevalue("rough_intervals")  # these show none
                exec(example, variables)
            elif language == "pycon":
                variables = checked(example, variables, page)
            elif language == "toml":
                Path("client.toml").write_text(example)
                assert len(candidates("client.toml", None)) == 1
            else:
                for line in filter(None, example.splitlines()):
                    command(line)
