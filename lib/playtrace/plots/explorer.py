"""The filter explorer: `filter_view` behind widgets, with results that can be pinned."""

import io
import re
from collections.abc import Mapping
from typing import Any

import ipywidgets as widgets
import pandas as pd
from matplotlib.backends.backend_agg import FigureCanvasAgg

from playtrace.movement.distances import DISTANCES
from playtrace.plots.filters import draw, headline
from playtrace.plots.filters import filter_view as filter_view
from playtrace.plots.style import mark_data
from playtrace.settings import as_html
from playtrace.study import Study, fresh_players
from playtrace.study.filters import measures
from playtrace.study.trials import Trial, on_others, try_filter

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
    "distance": ("distance", "squared", tuple(DISTANCES)),
    "where": ("where", "", "after <= 12; or before > 1 and gap_s < 2"),
}
_NONE = {"alpha": "no test", "correction": "none", "seconds": "all"}  # a widget cannot offer None
_NOBODY = ""
_CELL = "padding: 0 1em; text-align: left; line-height: 1.5; max-width: 880px"
_REMEDY = 'Raise the significance or choose "no test", keep more angles, or watch for longer.'
#: The pinned columns by heading. They outlive an explorer, so that its cell can be run again.
_pins: dict[str, dict[str, Any]] = {}
_studies: dict[Any, int] = {}  # a number for each set of players that a pin was made on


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


def _tally(outcomes: pd.Series) -> str:
    wrong = [f"{n} {name}" for name, n in outcomes[outcomes != "right"].value_counts().items()]
    return ", ".join([f"{(outcomes == 'right').sum()} of {len(outcomes)} right", *wrong])


def _figures(trial: Trial) -> dict[str, str]:
    found = measures(trial.result)
    accuracy = "{accuracy:.2f} ({low:.2f} to {high:.2f})".format(**found)
    return {"balanced accuracy": accuracy, "AUC": f"{found['auc']:.3f}"}


class _Explorer:
    """The widgets, and the result that they show."""

    def __init__(
        self, study: Study, groups: Any, fresh: Study | None, selectors: Any, start: dict[str, Any]
    ) -> None:
        self.study, self.groups, self.fresh, self.selectors = study, groups, fresh, selectors
        self.specs = _CONTROLS | {"selector": ("selector", "t-test", ("t-test", *selectors))}
        times, (label, _, lengths) = study.moves.groupby("player").time, _CONTROLS["seconds"]
        shorter = [n for n in lengths[:-1] if n < (times.max() - times.min()).max()]
        self.specs["seconds"] = label, "all", [*shorter, "all"]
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
        self.trial: Trial | None = None
        for control in self.controls.values():
            control.observe(self.judge, "value")
        self.pin.on_click(self.keep)
        self.clear.on_click(lambda _: self.show_pins(clear=True))
        self.player.observe(self.show, "value")
        self.judge()
        self.show_pins()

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
            trial = try_filter(self.study.moves, self.study.labels, self.settings, self.groups)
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
        groups = "groups=groups" * (self.groups is not None)
        code = ", ".join(filter(None, ["moves, labels", groups, self.code(**more)]))
        figures = [f"{name} {text}" for name, text in _figures(self.trial).items()]
        lines = [f"{'; '.join([*headline(self.trial), *figures])}. {self.trial.note}"]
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
        outcome, (moves, _, data) = self.trial.result.outcome, self.study
        players = len(moves), moves.time.sum(), tuple(self.trial.result.group), *outcome.index
        number = _studies.setdefault(players, len(_studies) + 1)
        column = {"data": f"set {number}: {data}", "bins kept": self.trial.model.selected_.sum()}
        column |= {"verdicts": _tally(outcome), **_figures(self.trial)}
        if self.fresh is not None:
            others = on_others(self.trial, self.settings, self.fresh.moves, self.fresh.labels)
            column |= {f"fresh players: {k}": _tally(o) for k, o in others.groupby("label").outcome}
        heading = self.code() or "the paper's filter"
        _pins[heading + f", on set {number}" * (number > 1)] = column
        self.show_pins()

    def show_pins(self, clear: bool = False) -> None:
        """The pins stand right below the button, where a new one is seen at once."""
        if clear:
            _pins.clear()
        note = "Pass fresh= to score these on players who had no part in the tweaking."
        if self.fresh is not None:
            note = f"Fresh players had no part in the tweaking. They are {self.fresh.data}. "
            note += "A filter that fails the fresh humans was lucky. One that fails only the fresh "
            note += "bots suits just the bot on screen."
        newest_first = pd.DataFrame(dict(reversed(_pins.items())))
        table = newest_first.to_html(border=0, justify="left", na_rep="")
        table = table.replace("$", "<span>$</span>")
        table = re.sub("<(t[dh])>", rf'<\1 style="{_CELL}">', table)
        self.table.value = f'{table}<i style="display: block; {_CELL}">{as_html(note)}</i>'
        pinned = [self.table] if _pins else []
        self.box.children = [self.box.children[0], *pinned, self.report, self.picture]


def explore(
    moves: pd.DataFrame,
    labels: pd.Series,
    data: str = "your own",
    *,
    selectors: Mapping[str, Any] | None = None,
    fresh: Study | None = None,
    groups: Any = None,
    **start: Any,
) -> widgets.VBox:
    """Controls for every setting of `filter_view`, its figure, and the line of code behind it.

    Pins stay until they are cleared or the kernel restarts, also when the data changes.

    Parameters
    ----------
    data
        Says on the figure what kind of data it shows.
    selectors
        Selectors for the menu, by name. The line of code calls this dictionary ``selectors``.
    fresh
        Other players' moves, labels and kind of data, on whom each pinned result is also scored.
        With our recorded bots, the default is `study.fresh_players`.
    groups
        The person or program behind each player, as for `leave_one_out`.
    start
        Where the controls start, such as ``alpha=0.01`` or ``keep="170-180"``.
    """
    if isinstance(data, pd.Series):
        raise ValueError("The third argument says what kind of data this is. Write groups=groups.")
    fresh = fresh_players(moves) if fresh is None else Study(*fresh)
    return _Explorer(Study(moves, labels, data), groups, fresh, selectors or {}, start).box
