import html
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pandas as pd
import pytest
from IPython.core.formatters import DisplayFormatter
from playwright.sync_api import expect, sync_playwright
from sklearn.neighbors import KNeighborsClassifier

import playtrace as pt
from playtrace import datasets
from playtrace.cli.cells import code_cells
from playtrace.plots import pins
from playtrace.plots.controls import CONTROLS, parse_ranges
from playtrace.plots.explorer import explore
from playtrace.plots.filters import filter_view
from playtrace.plots.shown import ShownFigure
from playtrace.study import fresh_players, movement_studies

ROOT = Path(__file__).parents[2]
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def study():
    return movement_studies("openkore-2008", seconds=200)[0]


@pytest.fixture(autouse=True)
def _new_kernel():
    pins.clear()


@pytest.fixture
def quickly(monkeypatch):
    """Leave out the pixels and the intervals, which take most of the time. Other tests see them."""
    monkeypatch.setattr(ShownFigure, "_repr_png_", lambda _: b"")
    interval = pd.DataFrame({"low": [0], "high": [1], "auc": [0.5]})
    monkeypatch.setattr("playtrace.plots.explorer.measures", lambda _: interval)


@pytest.mark.parametrize("where", CONTROLS["where"][2].split("; or "))
def test_the_examples_in_the_box_of_conditions_can_be_typed(study, where):
    assert 0 < len(pt.turn_table(study.moves, where=where)) < len(pt.turn_table(study.moves))


@pytest.mark.parametrize("text", ["90, 170-180", " 90 170 – 180 ", "90°; 170 to 180,"])
def test_ranges_as_people_type_them(text):
    assert parse_ranges(text) == [(90, 90), (170, 180)]


def top_three(shares, labels):
    return shares.groupby(labels).mean().diff().iloc[1].abs().nlargest(3).index


class Explorer:
    """The widgets, by the words that a user sees."""

    def __init__(self, *args, **kwargs):
        self.box = explore(*args, **kwargs)
        main, more, self.pins, self.report, self.picture = self.box.children
        self.controls = {}
        for each in main.children + more.children[0].children:
            control = getattr(each, "children", [each])[0]  # above its line of help
            self.controls[control.description] = control

    def set(self, name, value):
        setattr(self.controls[name], "label" if value == "no test" else "value", value)
        return html.unescape(re.sub("<[^>]*>", "", self.report.value.replace("</code>", "\n")))


@pytest.mark.slow
def test_every_control_changes_the_code_and_the_code_gives_the_same_view(study, quickly):
    selectors = {"top three": top_three}
    moves, labels, _ = study
    view = Explorer(moves, labels, selectors=selectors)
    changes = {
        "significance": 0.01,
        "bin width (°)": 5,
        "shortest step": 1.4,
        "keep angles": "10-180",
        "drop angles": "90",
        "repeats": "skip",
        "rounding": "nearest",
        "t-test": "welch",
        "correction": "fdr",
        "select in folds": "outside",
        "split at teleports": False,
        "renormalise": True,
        "seconds seen": 120,
        "stretch (s)": 60,
        "pool": "players",
        "distance": "l1",
        "floor": 0.001,
        "margin": 0.01,
        "where": "after < 12",
        "show player": "simulated-00013",
    }
    texts = [view.set(name, value) for name, value in changes.items()]
    assert [text.count("=") for text in texts] == list(range(1, 21))
    for text in (texts[-1], view.set("selector", "top three")):
        code, summary = text.split("\n")
        names = {"pt": pt, "selectors": selectors, "moves": moves, "labels": labels}
        titles = [ax.get_title("left") + ax.get_title() for ax in eval(code, names).axes]
        assert titles[0].split(": ")[1].removesuffix(" (grey") in summary
        assert "accuracy 0." in titles[1] and titles[1] in summary
        assert titles[2].startswith("simulated-00013: ") and titles[4] == "The bins that decided"
    assert "3 of 37 bins" in summary and view.controls["significance"].disabled
    text = view.set("counts", "strides")
    assert "3 of 273 bins" in text and "keep=" in text


@pytest.mark.slow
def test_the_line_of_code_uses_the_readers_names(study):
    logs, who = study.moves, study.labels.map({"bot": "a", "human": "b"})
    people = {name: n // 2 for n, name in enumerate(who.index)}
    box = explore(logs, who, groups=people, bot="a", **pt.RECOMMENDED_FILTER)
    code = html.unescape(re.search("<code>(.*)</code>", box.children[3].value)[1])
    assert code.startswith("pt.filter_view(logs, who, groups=people, bot='a', counts='strides'")
    assert "70 of 70 bins" in eval(code).axes[0].get_title("left") + eval(code).axes[0].get_title()


@pytest.mark.parametrize(
    "settings",
    [
        {"counts": "angle pairs", "alpha": None, "select": "outside"},
        {"counts": lambda moves: pt.angle_counts(moves).add_prefix("$a_"), "width": 3.3},
        {"model": KNeighborsClassifier()},
        {"model": KNeighborsClassifier(), "alpha": 0.01, "stretch": 50},
        {"counts": "signed angles", "stretch": 50},
        {"best": [{}, {"distance": "l1"}], "seconds": 20},
    ],
)
def test_filter_view_takes_every_setting(study, settings):
    groups = pd.Series(range(50), study.labels.index) % 4
    figure = filter_view(*study[:2], groups=groups, player="simulated-00013", **settings)
    figure.draw_without_rendering()
    settings.pop("width", None)
    stretch = settings.pop("stretch", None)
    table = pt.compare_filters(
        {"a": settings}, *study[:2], groups=groups, stretch=stretch, intervals=False
    )
    right = table.right[0]
    titles = " ".join(ax.get_title("left") + ax.get_title() for ax in figure.axes)
    assert f"{round(right, 1):g} of 50 right" in titles and "simulated-00013" in titles


@pytest.mark.slow
def test_what_it_says_away_from_the_defaults(study, quickly):
    view = Explorer(study.moves, study.labels, alpha=0.03)
    assert "alpha=0.03" in view.report.value and view.controls["correction"].label == "none"
    assert "181 of 181 bins kept" in view.set("significance", "no test")
    text = view.set("keep angles", "30-60")
    wrong = 50 - int(re.search(r"(\d+) of 50 right", text)[1])
    assert len(re.findall(r"simulated-|openkore-", text)) == wrong > 8
    assert text.index("Accused") < text.index("Missed")
    assert "use keep" in view.set("where", "angle < 90")
    assert view.set("where", "after > 999") == "No turn meets the condition."
    view.set("where", "")
    assert "181 of 181" in view.set("keep angles", "All") and "181 of" in view.set(
        "drop angles", "none"
    )
    assert 'keeps no angle. Raise the significance or choose "no test"' in view.set(
        "drop angles", "all"
    )
    assert view.picture.layout.visibility == "hidden" and view.controls["Pin result"].disabled
    assert "from 0 to 180, low to high" in view.set("drop angles", "90-200")
    view.set("drop angles", "0-179")
    assert "both distances are 0" in view.set("renormalise", True)
    filter_view(*study[:2], alpha=None, keep=[180], renormalise=True).draw_without_rendering()
    view.set("renormalise", False), view.set("drop angles", "")
    assert "Undecided: openkore" in view.set("seconds seen", 10)
    assert "of 50 right" in view.set("shortest step", 1.4)


def test_dropped_angles_are_drawn_in_grey(study):
    grey, kept = filter_view(study.moves, study.labels, drop=[180]).axes[0].collections[:2]
    assert grey.get_segments()[180][1, 1] ** 2 == pytest.approx(0.5, abs=0.05)
    assert 180 not in [segment[0, 0] for segment in kept.get_segments()]


@pytest.mark.slow
def test_pins_stand_side_by_side_and_are_scored_on_fresh_players(study, quickly):
    view = Explorer(study.moves, study.labels, alpha=None, keep="180")
    view.controls["Pin result"].click()
    view.set("keep angles", "all"), view.set("shortest step", 2), view.set("stretch (s)", 30)
    view.controls["Pin result"].click()
    table = view.pins.value
    assert (
        "keep=[(180, 180)]" in table
        and "stretch=30, alpha=None, keep=[(0, 180)], min_step=2" in table
    )
    fresh = fresh_players(study.moves)
    model = pt.PrototypeClassifier(None, keep=[180]).fit(pt.angle_counts(study.moves), study.labels)
    right = fresh.labels == model.predict(pt.angle_counts(fresh.moves))
    assert f">{right[fresh.labels == 'human'].sum()} of 200 right" in table
    assert "openkore-2026, and new simulated humans" in table and "AUC" in table

    other = Explorer(study.moves[study.moves.time < 50], study.labels)  # the cell runs again
    assert other.pins.value.count("<th ") == table.count("<th ")
    other.controls["Pin result"].click()
    assert "3. the paper's filter" in other.pins.value
    other.controls["Clear pins"].click()
    assert other.pins.value == ""


def test_a_figure_shows_in_a_notebook_that_has_drawn_nothing_yet(study):
    shown, _ = DisplayFormatter().format(filter_view(study.moves, study.labels))
    assert "image/png" in shown


def test_the_chosen_player_is_ringed(study):
    ring = filter_view(study.moves, study.labels, player="simulated-00013").axes[1].lines[-2]
    result = pt.leave_one_out(pt.PrototypeClassifier(), pt.angle_counts(study.moves), study.labels)
    assert (
        ring.get_xydata()[0].tolist()
        == result.loc["simulated-00013", ["to human", "to bot"]].tolist()
    )


@pytest.mark.slow
@pytest.mark.skipif(not datasets.public_data_cached(), reason="needs the public data")
def test_starcraft_from_the_menu_with_whole_programs_left_out(study):
    view = Explorer(study.moves, study.labels)
    view.set("data", "StarCraft II")
    code, text = view.set("show player", "program 2 game 11").split("\n")
    assert code == "pt.filter_view('StarCraft II', player='program 2 game 11')" and eval(code)
    moves, labels, groups = datasets.starcraft()
    row = pt.compare_filters({"paper": {}}, moves, labels, groups=groups).iloc[0]
    assert f"44 of 48 right; accuracy 0.86; 95% interval {row.low:.2f} to {row.high:.2f}" in text
    view.controls["Pin result"].click()
    view.set("data", "as given"), view.controls["Pin result"].click()
    assert view.pins.value.count("none for this data") == 3 and "></td>" not in view.pins.value
    assert "'speed' is not a column" in view.set("where", "speed > 2")


@pytest.mark.slow
def test_names_and_typing_stay_text(study):
    rename = {"openkore-2008/bot17": "<b>$x_{$"}
    moves, labels = study.moves.replace({"player": rename}), study.labels.rename(rename)
    view = Explorer(moves, labels, selectors={"<i>": lambda shares, _: shares["<u>"]})
    assert "<b>$x_{$" in view.set("show player", "<b>$x_{$") and "<b>" not in view.report.value
    assert view.set("selector", "<i>") == "KeyError: '<u>'"
    assert view.set("keep angles", "<i>").startswith("Cannot read '<i>'")


@pytest.fixture
def lab(tmp_path):
    """The address of notebook 03 in a JupyterLab of our own, on loopback, cut to its explorer."""
    (tmp_path / "data").mkdir()
    shutil.copytree(ROOT / "notebooks", tmp_path / "notebooks")
    path = tmp_path / "notebooks/03-angle-selection.ipynb"
    notebook = nbformat.read(path, 4)
    needed = r"use_style\(|SEED = |movement_studies\(|def effect_size|pt\.explore\("
    notebook.cells = [cell for cell in code_cells(notebook) if re.search(needed, cell.source)]
    notebook.cells[-2].source += '\nselectors = {"effect size": effect_size}'
    nbformat.write(notebook, path)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = {
        "ServerApp": {"ip": "127.0.0.1", "port": port, "allow_root": True, "root_dir": tmp_path},
        "IdentityProvider": {"token": "test"},
        "LabApp": {
            "open_browser": False,
            "expose_app_in_browser": True,
            "news_url": None,
            "extension_manager": "readonly",
            "check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
        },
    }
    flags = [f"--{app}.{k}={v}" for app, values in options.items() for k, v in values.items()]
    homes = {f"JUPYTER_{part}_DIR": str(tmp_path / ".jupyter") for part in ("CONFIG", "DATA")}
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    server = subprocess.Popen(
        [sys.executable, "-m", "jupyterlab", *flags], env=os.environ | homes | {"PATH": path}
    )
    try:
        for _ in range(600):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}/lab/tree/notebooks/03-angle-selection.ipynb?token=test"
    finally:
        server.terminate()
        server.wait(60)


@pytest.mark.slow
@pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="Chromium is not installed")
def test_the_explorer_in_jupyterlab(lab):
    assert CHROMIUM
    expect.set_options(timeout=240_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)
        page = browser.new_page(viewport={"width": 1400, "height": 1500})
        page.set_default_timeout(120_000)
        page.goto(lab)
        page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
            "?.connectionStatus === 'connected'"
        )
        page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells').then(() => null)")
        explorer = page.locator(".widget-vbox").first
        explorer.scroll_into_view_if_needed()
        code, picture = explorer.locator("code"), explorer.locator("img")

        def shows(setting=""):
            """The line of code has this one setting, and below it stand a result and a picture."""
            arguments = ", ".join(filter(None, ["moves, labels", setting]))
            expect(code).to_have_text(f"pt.filter_view({arguments})")
            expect(explorer).to_contain_text(re.compile(r"bins kept; \d+ of 50 right"))
            expect(picture).to_be_visible()

        shows()
        expect(explorer).to_contain_text("Missed: openkore-2008/bot17")
        before = picture.get_attribute("src")
        expect(explorer.get_by_label("rounding")).to_be_hidden()
        explorer.get_by_text("More settings").click()
        for *_, help in CONTROLS.values():
            expect(explorer.get_by_text(help, exact=True)).to_be_visible()

        # One control of each kind. Another test works them all, without a browser.
        slider = explorer.locator(".widget-slider", has_text="significance").locator(".noUi-handle")
        slider.press("ArrowRight")
        shows("alpha=0.1")
        slider.press("ArrowLeft")
        shows()
        explorer.get_by_label("renormalise", exact=True).click()
        shows("renormalise=True")
        explorer.get_by_label("renormalise", exact=True).click()
        shows()
        explorer.get_by_label("selector").select_option(label="effect size")
        shows("selector=selectors['effect size']")
        explorer.get_by_label("selector").select_option(label="t-test")
        shows()
        players = explorer.get_by_label("show player")
        name = players.locator("option").nth(1).inner_text().split()[0]
        players.select_option(index=1)
        shows(f"player={name!r}")
        expect(picture).not_to_have_attribute("src", before)

        explorer.get_by_role("button", name="Pin result").click()
        explorer.get_by_label("drop angles").fill("90, 135, 180")
        page.keyboard.press("Enter")
        expect(code).to_contain_text("drop=")
        explorer.get_by_text("More settings").click()
        explorer.get_by_role("button", name="Pin result").click()
        expect(explorer.locator("thead th")).to_have_count(3)
        expect(explorer).to_contain_text("of 200 right")
        expect(explorer.locator("table")).to_be_in_viewport()
        explorer.screenshot(path=ROOT / "build/explorer.png", style=".Toastify {display: none}")
        explorer.get_by_role("button", name="Clear pins").click()
        expect(explorer.locator("table")).to_have_count(0)

        explorer.get_by_label("keep angles").fill("180")
        page.keyboard.press("Enter")
        expect(explorer).to_contain_text("The filter keeps no angle")
        expect(picture).to_be_hidden()
