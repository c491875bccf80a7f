"""The filter explorer: `filter_view` behind widgets, with results that can be pinned."""

import io
import re
from collections.abc import Mapping
from typing import Any

import ipywidgets as widgets
import pandas as pd
from matplotlib.backends.backend_agg import FigureCanvasAgg

from playtrace.plots.filters import draw, headline
from playtrace.plots.filters import filter_view as filter_view
from playtrace.plots.style import mark_data
from playtrace.results import as_html
from playtrace.study import Study, fresh_players
from playtrace.study.filters import OUTCOMES, Trial, on_others, try_filter

#: Each setting's control: its label, the library's default, and the options for `_control`.
_CONTROLS: dict[str, tuple[str, Any, Any]] = {
    "alpha": ("significance", 0.05, [1e-6, 1e-4, 0.001, 0.01, 0.05, 0.1, 0.2, "no test"]),
    "bin_width": ("bin width (°)", 1, [1, 2, 3, 5, 10, 15, 30, 45]),
    "min_step": ("shortest step", 0, [0, 1.4, 2, 3, 5, 8]),
    "keep": ("keep angles", "", "all; or 0-90, 180"),
    "drop": ("drop angles", "", "none; or 90, 135, 180"),
    "repeats": ("repeats", "collapse", ("collapse", "skip")),
    "rounding": ("rounding", "up", ("up", "nearest")),
    "test": ("t-test", "student", ("student", "welch")),
    "correction": ("correction", "none", ("none", "bonferroni", "fdr")),
    "select": ("select in folds", "inside", ("inside", "outside")),
    "split_segments": ("split at teleports", True, None),
    "renormalise": ("renormalise", False, None),
    "seconds": ("seconds seen", "all", [10, 20, 30, 60, 120, 300, "all"]),
}
_NONE = {"alpha": "no test", "correction": "none", "seconds": "all"}  # a widget cannot offer None
_NOBODY = ""
_REMEDY = 'Raise the significance or choose "no test", keep more angles, or watch for longer.'


def parse_ranges(text: str) -> list[tuple[int, int]] | None:
    """Angle ranges as people type them; None for an empty box.

    >>> parse_ranges("90, 170-180"), parse_ranges("all"), parse_ranges("none")
    ([(90, 90), (170, 180)], [(0, 180)], [])
    """
    text = re.sub(r"\s*(?:[-–—:]|to|\.\.)\s*", "-", text.lower().replace("°", ""))
    parts, ranges = re.findall(r"[^,;\s]+", text), []
    for part in (part for part in parts if part != "none"):
        found = re.fullmatch(r"(\d{1,3})(?:-(\d{1,3}))?", "0-180" if part == "all" else part)
        if not found or not int(found[1]) <= int(found[2] or found[1]) <= 180:
            raise ValueError(
                f"Cannot read {part!r} as angles from 0 to 180, low to high. "
                "Type them like 90, 170-180."
            )
        ranges.append((int(found[1]), int(found[2] or found[1])))
    return ranges if parts else None


def _control(label: str, value: Any, options: Any) -> Any:
    """A check box, a text box with an example, a slider for a list, or a menu for a tuple."""
    look = {"description": label, "value": value, "layout": {"width": "290px"}}
    look["style"] = {"description_width": "95px"}
    if options is None:
        return widgets.Checkbox(**look)
    if isinstance(options, str):
        return widgets.Text(placeholder=options, continuous_update=False, **look)
    if isinstance(options, tuple):
        return widgets.Dropdown(options=tuple(dict.fromkeys([*options, value])), **look)
    numbers = sorted({each for each in [*options, value] if not isinstance(each, str)})
    named = [(f"{n:g}", n) for n in numbers] + [(o, o) for o in options if isinstance(o, str)]
    return widgets.SelectionSlider(options=named, continuous_update=False, **look)


def _misses(trial: Trial) -> dict[str, pd.Index]:
    outcome = trial.result.outcome.mask(~trial.counts.any(axis=1), "left out")
    titles = {"accused": "Accused", "missed": "Missed", "undecided": "Undecided"}
    titles["left out"] = "Left out for having no angles"
    return {title: outcome.index[outcome == key] for key, title in titles.items()}


class _Explorer:
    """The widgets, and the result that they show."""

    def __init__(
        self, study: Study, fresh: Study | None, selectors: Mapping[str, Any], start: dict[str, Any]
    ) -> None:
        self.study, self.fresh, self.selectors = study, fresh, selectors
        self.specs = _CONTROLS | {"selector": ("selector", "t-test", ("t-test", *selectors))}
        if unknown := start.keys() - self.specs.keys():
            raise ValueError(f"The explorer has no control for {min(unknown)!r}.")
        start = {name: _NONE.get(name, "") if v is None else v for name, v in start.items()}
        self.controls = {
            name: _control(label, start.get(name, default), options)
            for name, (label, default, options) in self.specs.items()
        }
        self.player = _control("show player", _NOBODY, (_NOBODY,))
        self.pin, self.clear = (widgets.Button(description=d) for d in ("Pin result", "Clear pins"))
        self.report, self.table = widgets.HTML(), widgets.HTML()
        self.picture = widgets.Image(layout={"max_width": "900px"})
        panel = widgets.Box(
            [*self.controls.values(), self.player, self.pin, self.clear],
            layout={"flex_flow": "row wrap", "max_width": "900px"},
        )
        self.box = widgets.VBox([panel, self.report, self.picture])
        self.pins: dict[str, dict[str, Any]] = {}
        self.trial: Trial | None = None
        for control in self.controls.values():
            control.observe(self.judge, "value")
        self.pin.on_click(self.keep)
        self.clear.on_click(lambda _: self.show_pins({}))
        self.player.observe(self.show, "value")
        self.judge()

    def read_controls(self) -> dict[str, Any]:
        """The settings that differ from the library's defaults."""
        found = {n: c.value for n, c in self.controls.items() if c.value != self.specs[n][1]}
        for name in ("alpha", "test", "correction"):  # a selector takes the t-test's place
            self.controls[name].disabled = "selector" in found
            if "selector" in found:
                found.pop(name, None)
        for name, value in found.items():
            if name in ("keep", "drop"):
                found[name] = parse_ranges(value)
            elif value == _NONE.get(name):
                found[name] = None
        return found

    def code(self, **more: Any) -> str:
        texts = {name: repr(value) for name, value in (self.typed | more).items()}
        if "selector" in texts:
            texts["selector"] = f"selectors[{texts['selector']}]"
        return ", ".join(f"{name}={text}" for name, text in texts.items())

    def judge(self, _: object = None) -> None:
        self.trial = None
        try:
            self.typed = self.read_controls()
            self.settings = dict(self.typed)
            if "selector" in self.typed:
                self.settings["selector"] = self.selectors[self.typed["selector"]]
            trial = try_filter(self.study.moves, self.study.labels, self.settings)
            if trial.model is None:
                raise ValueError(f"{trial.note} {_REMEDY}")
        except Exception as error:  # a user's selector can raise anything
            cause = "" if isinstance(error, ValueError) else f"{type(error).__name__}: "
            self.report.value = f"<b>{as_html(cause + str(error))}</b>"
            self.picture.layout.visibility, self.pin.disabled = "hidden", True
            return
        # The menu lists the misses first. Refilling it must not draw the picture a second time.
        outcomes = trial.result.outcome.sort_values(key=lambda o: o == "right", kind="stable")
        chosen, menu = self.player.value, [(f"{p} ({o})", p) for p, o in outcomes.items()]
        self.player.options = [("nobody", _NOBODY), *menu]
        self.player.value = chosen if chosen in outcomes.index else _NOBODY
        self.trial = trial
        self.show()

    def show(self, _: object = None) -> None:
        if self.trial is None:
            return
        more = {} if self.player.value == _NOBODY else {"player": self.player.value}
        figure = draw(self.trial, self.study.moves, self.settings, **more)
        mark_data(figure, self.study.data)
        FigureCanvasAgg(figure).print_png(png := io.BytesIO(), pil_kwargs={"compress_level": 1})
        self.picture.value, self.picture.layout.visibility = png.getvalue(), "visible"
        code = ", ".join(filter(None, ["moves, labels", self.code(**more)]))
        lines = [f"{'; '.join(headline(self.trial))}. {self.trial.note}"]
        for title, players in _misses(self.trial).items():
            lines += [f"{title}: {', '.join(map(str, players))}."] if len(players) else []
        self.report.value = (
            f"<code>filter_view({as_html(code)})</code>"
            '<div style="line-height: 1.5; max-height: 9em; max-width: 900px; overflow: auto">'
            f"{'<br>'.join(map(as_html, lines))}</div>"
        )
        self.pin.disabled = False

    def keep(self, _: object = None) -> None:
        if self.trial is None:
            return
        outcome = self.trial.result.outcome
        column = {"bins kept": self.trial.model.selected_.sum()}
        column |= {name: (outcome == name).sum() for name in OUTCOMES}
        if self.fresh is not None:
            others = on_others(self.trial, self.settings, self.fresh.moves, self.fresh.labels)
            for label, own in others.groupby("label").outcome:
                wrong = own[own != "right"].value_counts().items()
                words = [
                    f"{(own == 'right').sum()} of {len(own)} right",
                    *(f"{n} {o}" for o, n in wrong),
                ]
                column[f"fresh players: {label}"] = ", ".join(words)
        self.show_pins(self.pins | {self.code() or "as published": column})

    def show_pins(self, pins: dict[str, dict[str, Any]]) -> None:
        self.pins = pins
        note = "Pass fresh= to score these on players who had no part in the tweaking."
        if self.fresh is not None:
            note = f"Fresh players had no part in the tweaking. They are {self.fresh.data}."
        table = pd.DataFrame(pins).to_html(border=0, justify="left").replace("$", "<span>$</span>")
        table = re.sub(
            "<(t[dh])>", r'<\1 style="padding: 0 1em; text-align: left; line-height: 1.5">', table
        )
        self.table.value = f"{table}<i>{as_html(note)}</i>"
        self.box.children = self.box.children[:3] + ((self.table,) if pins else ())


def explore(
    moves: pd.DataFrame,
    labels: pd.Series,
    data: str = "your own",
    *,
    selectors: Mapping[str, Any] | None = None,
    fresh: Study | None = None,
    **start: Any,
) -> widgets.VBox:
    """Controls for every setting of `filter_view`, its figure, and the line of code behind it.

    Parameters
    ----------
    data
        Says on the figure what kind of data it shows.
    selectors
        Selectors for the menu, by name. The line of code calls this dictionary ``selectors``.
    fresh
        Other players' moves, labels and kind of data, on whom each pinned result is also scored.
        With our recorded bots, the default is `study.fresh_players`.
    start
        Where the controls start, such as ``alpha=0.01`` or ``keep="170-180"``.
    """
    fresh = fresh_players(moves) if fresh is None else Study(*fresh)
    return _Explorer(Study(moves, labels, data), fresh, selectors or {}, start).box
