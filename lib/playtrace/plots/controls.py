"""The explorer's controls: what each offers, its line of help, and the setting that it gives."""

import re
from collections.abc import Iterable

import ipywidgets as widgets

from playtrace.filters.settings import Options
from playtrace.movement.distances import DISTANCES
from playtrace.movement.kinds import COUNTS

Value = str | float
#: A list makes a slider, a tuple a menu, text a box with that example, and None a check box.
Choices = list[Value] | tuple[str, ...] | str | None

_LEVELS: list[Value] = [1e-6, 1e-4, 0.001, 0.01, 0.05, 0.1, 0.2, "no test"]
_LENGTHS: list[Value] = [10, 20, 30, 60, 120, 300, "all"]
_FLOORS: list[Value] = [1e-5, 1e-4, 0.001, 0.01, "usual"]
#: By setting: its label, the library's default, its choices, and a line of help.
#: The first few are in plain view, and the rest are folded away.
CONTROLS: dict[str, tuple[str, Value, Choices, str]] = {
    "counts": ("counts", "angles", COUNTS, "What is counted; strides add how the step grew"),
    "distance": ("distance", "squared", tuple(DISTANCES), "From a player to a prototype"),
    "stretch": ("stretch (s)", "all", _LENGTHS, "Judge every so many seconds of a log alone"),
    "alpha": ("significance", 0.05, _LEVELS, "A bin is kept if its t-test gives a lower p"),
    "keep": ("keep angles", "", "all; or 0-90, 180", "Compare only these; 180 is straight on"),
    "drop": ("drop angles", "", "none; or 90, 135, 180", "Leave these out of the comparison"),
    "where": ("where", "", "after <= 12; or before > 1 and gap_s < 2", "Count only these turns"),
    "seconds": ("seconds seen", "all", _LENGTHS, "Throw away the rest of each log"),
    "min_step": ("shortest step", 0, [0, 1.4, 2, 3, 5, 8], "Skip turns with a shorter step"),
    "bin_width": ("bin width (°)", 1, [1, 2, 3, 5, 10, 15, 30, 45], "Merge neighbouring angles"),
    "floor": ("floor", "usual", _FLOORS, "Added to prototypes' shares"),
    "margin": ("margin", 0, [0, 0.01, 0.05, 0.1, 0.2], "The benefit of the doubt, off each score"),
    "pool": ("pool", "turns", ("turns", "players"), "What weighs the same in a prototype"),
    "test": ("t-test", "student", ("student", "welch"), "Welch allows for unequal spreads"),
    "correction": ("correction", "none", ("none", "bonferroni", "fdr"), "For making many tests"),
    "select": ("select in folds", "inside", ("inside", "outside"), "Outside leaks, and flatters"),
    "repeats": ("repeats", "collapse", ("collapse", "skip"), "When a target is sent twice"),
    "rounding": ("rounding", "up", ("up", "nearest"), "To whole degrees; the paper's is up"),
    "split_segments": ("split at teleports", True, None, "No angle spans a teleport"),
    "renormalise": ("renormalise", False, None, "Rescale the kept shares to sum to 1"),
}
IN_VIEW = 5
#: A widget cannot offer None, so these words stand for it.
NONE = {
    "alpha": "no test",
    "correction": "none",
    "floor": "usual",
    "seconds": "all",
    "stretch": "all",
}


def parse_ranges(text: str) -> list[tuple[int, int]] | None:
    """Angle ranges as people type them; None for an empty box.

    >>> parse_ranges("90, 170-180"), parse_ranges("all"), parse_ranges("none")
    ([(90, 90), (170, 180)], [(0, 180)], [])
    """
    text = re.sub(r"\s*(?:[-–—:]|to|\.\.)\s*", "-", text.lower().replace("°", ""))
    parts = re.findall(r"[^,;\s]+", text)
    ranges = []
    for part in (part for part in parts if part != "none"):
        found = re.fullmatch(r"(\d{1,3})(?:-(\d{1,3}))?", "0-180" if part == "all" else part)
        ends = [int(end) for end in found.groups() if end] if found else []
        if not ends or not ends[0] <= ends[-1] <= 180:
            raise ValueError(
                f"Cannot read {part!r} as angles from 0 to 180, low to high. "
                "Type them like 90, 170-180."
            )
        ranges.append((ends[0], ends[-1]))
    return ranges if parts else None


def control(label: str, value: Value, options: Choices, help: str) -> widgets.ValueWidget:
    """A check box, a text box with an example, a slider for a list, or a menu for a tuple."""
    look: Options = {
        "description": label,
        "value": value,
        "tooltip": help,
        "layout": {"width": "290px"},
        "style": {"description_width": "95px"},
    }
    if options is None:
        return widgets.Checkbox(**look)
    if isinstance(options, str):
        return widgets.Text(placeholder=options, continuous_update=False, **look)
    if isinstance(options, tuple):
        return widgets.Dropdown(options=tuple(dict.fromkeys([*options, value])), **look)
    numbers = sorted({each for each in [*options, value] if not isinstance(each, str)})
    named: list[tuple[str, Value]] = [(f"{number:g}", number) for number in numbers]
    named += [(word, word) for word in options if isinstance(word, str)]
    return widgets.SelectionSlider(options=named, continuous_update=False, **look)


def panel(controls: Iterable[widgets.ValueWidget], *buttons: widgets.Button) -> widgets.Box:
    """Controls in rows, each with its line of help below it."""
    small = '<div style="font-size: 11px; opacity: 0.7; line-height: 1; text-align: right">'
    helped = [
        widgets.VBox([each, widgets.HTML(f"{small}{each.tooltip}</div>")]) for each in controls
    ]
    return widgets.Box([*helped, *buttons], layout={"flex_flow": "row wrap", "max_width": "900px"})


def settings_of(controls: dict[str, widgets.ValueWidget]) -> Options:
    """The settings that differ from the library's defaults. Controls with no effect turn grey."""
    idle = ["alpha", "test", "correction"] if controls["selector"].index else []
    found: Options = {}
    for name, each in controls.items():
        each.disabled = name in idle
        default = CONTROLS[name][1] if name in CONTROLS else each.options[0]
        if name in idle or each.value == default:
            continue
        found[name] = None if each.value == NONE.get(name) else each.value
        if name in ("keep", "drop"):
            found[name] = parse_ranges(each.value)
    return found
