import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from playtrace.plots.explorer import explore, filter_view, parse_ranges
from playtrace.study import movement_studies

ROOT = Path(__file__).parents[2]
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def study():
    return movement_studies("openkore-2008", seconds=200)[0]


@pytest.mark.parametrize("text", ["90, 170-180", " 90 170 – 180 ", "90°; 170 to 180,"])
def test_ranges_as_people_type_them(text):
    assert parse_ranges(text) == [(90, 90), (170, 180)]


def test_every_control_changes_the_code_and_the_code_gives_the_same_view(study):
    panel, report, _ = explore(study.moves, study.labels).children
    values = [
        0.01,
        5,
        1.4,
        "10-180",
        "90",
        "skip",
        "nearest",
        "welch",
        "fdr",
        "outside",
        False,
        True,
    ]
    for count, (control, value) in enumerate(zip(panel.children, values, strict=True), 1):
        control.value = value
        assert report.value.count("=") == count
    code = report.value.removeprefix("<code>").partition("</code>")[0].replace("&#x27;", "'")
    figure = eval(code, {"filter_view": filter_view, "moves": study.moves, "labels": study.labels})
    assert figure.axes[1].get_title("left").removeprefix("Leave-one-out: ") in report.value


def test_names_and_typing_stay_text(study):
    rename = {"openkore-2008/bot17": "<b>$x_{$"}
    moves, labels = study.moves.replace({"player": rename}), study.labels.rename(rename)
    panel, report, picture = explore(moves, labels).children
    assert "&lt;b&gt;$x_{$" in report.value
    panel.children[3].value = "<i>"
    assert "Cannot read &#x27;&lt;i&gt;" in report.value and picture.layout.visibility == "hidden"


@pytest.fixture
def lab(tmp_path):
    """The address of notebook 03 in a JupyterLab of our own, on loopback."""
    (tmp_path / "data").mkdir()
    shutil.copytree(ROOT / "notebooks", tmp_path / "notebooks")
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


@pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="Chromium is not installed")
def test_the_explorer_in_jupyterlab(lab):
    assert CHROMIUM
    expect.set_options(timeout=240_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)
        page = browser.new_page(viewport={"width": 1400, "height": 1100})
        page.set_default_timeout(120_000)
        page.goto(lab)
        page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
            "?.connectionStatus === 'connected'"
        )
        page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells').then(() => null)")
        explorer = page.locator(".widget-vbox")
        explorer.scroll_into_view_if_needed()
        code, picture = explorer.locator("code"), explorer.locator("img")
        expect(code).to_have_text("filter_view(moves, labels)")
        expect(explorer).to_contain_text("Missed: openkore-2008/bot17")

        before = picture.get_attribute("src")
        explorer.get_by_label("drop angles").fill("90, 135, 180")
        page.keyboard.press("Enter")
        explorer.get_by_label("t-test").select_option(label="welch")
        explorer.locator(".widget-slider", has_text="bin width").locator(".noUi-handle").press(
            "ArrowRight"
        )
        expect(code).to_have_text(
            "filter_view(moves, labels, bin_width=2, drop=[(90, 90), (135, 135), (180, 180)], "
            "test='welch')"
        )
        expect(explorer).to_contain_text("of 91 bins kept")
        expect(picture).not_to_have_attribute("src", before)
        page.screenshot(path=ROOT / "build" / "explorer.png")

        explorer.get_by_label("keep angles").fill("180")
        page.keyboard.press("Enter")
        expect(explorer).to_contain_text("The filter keeps no angle")
        expect(picture).to_be_hidden()
