"""The filter explorer: `filter_view` behind widgets, with results that can be pinned."""

import inspect
import io
import re
from collections.abc import Mapping
from typing import Any

import ipywidgets as widgets
import pandas as pd
from matplotlib.backends.backend_agg import FigureCanvasAgg

from playtrace.datasets.labelled import BENCHMARK, Study
from playtrace.filters.comparison import Trial, measures
from playtrace.filters.filter import Filter
from playtrace.filters.players import Players
from playtrace.plots.controls import CONTROLS, IN_VIEW, NONE, control, panel, settings_of
from playtrace.plots.filters import draw, headline, players_from
from playtrace.plots.filters import filter_view as filter_view
from playtrace.plots.style import mark_data
from playtrace.settings import as_html
from playtrace.study import fresh_players

_NOBODY, _GIVEN = "", "as given"
_CELL = "padding: 0 1em; text-align: left; line-height: 1.5; max-width: 880px"
_REMEDY = 'Raise the significance or choose "no test", keep more angles, or watch for longer.'
#: The pinned columns by heading. They outlive an explorer, so that its cell can be run again.
_pins: dict[str, dict[str, Any]] = {}
_studies: dict[Any, int] = {}  # a number for each set of players that a pin was made on


def _misses(trial: Trial) -> list[str]:
    outcome = trial.result.outcome.where(trial.counted.known, "left out for having no angles")
    wrong = outcome[outcome != "right"]
    return [
        f"{kind.capitalize()}: {', '.join(map(str, own.index))}."
        for kind, own in wrong.groupby(wrong)
    ]


def _tally(outcomes: pd.Series) -> str:
    wrong = [f"{n} {name}" for name, n in outcomes[outcomes != "right"].value_counts().items()]
    return ", ".join([f"{(outcomes == 'right').sum()} of {len(outcomes)} right", *wrong])


class _Explorer:
    """The widgets, and the result that they show.

    `names` are those of the reader's variables.
    """

    def __init__(
        self, given: Players, data: str, fresh: Any, selectors: Any, names: Any, start: Any
    ) -> None:
        self.given, self.kind, self.fresh = given, data, fresh
        self.selectors, self.names = selectors, names
        selector = ("selector", "t-test", ("t-test", *selectors), "Yours, in the t-test's place")
        specs = CONTROLS | {"selector": selector}
        if unknown := [name for name in start if name not in specs or callable(start[name])]:
            raise ValueError(f"The explorer has no control for this {unknown[0]}: use filter_view.")
        start = {name: NONE.get(name, "") if v is None else v for name, v in start.items()}
        self.controls = {
            name: control(label, start.get(name, default), *rest)
            for name, (label, default, *rest) in specs.items()
        }
        self.data = control("data", _GIVEN, (_GIVEN, *BENCHMARK), "Public games download once")
        self.player = control("show player", _NOBODY, (_NOBODY,), "Why they were judged so")
        self.pin, self.clear = (widgets.Button(description=d) for d in ("Pin result", "Clear pins"))
        self.report, self.table = widgets.HTML(), widgets.HTML()
        self.picture = widgets.Image(layout={"max_width": "900px"})
        controls = list(self.controls.values())
        main = panel([self.data, *controls[:IN_VIEW], self.player], self.pin, self.clear)
        more = widgets.Accordion([panel(controls[IN_VIEW:])], titles=["More settings"])
        more.layout.max_width = "930px"
        self.box = widgets.VBox([main, more, self.table, self.report, self.picture])
        for each in [self.data, *controls]:
            each.observe(self.judge, "value")
        self.pin.on_click(self.keep)
        self.clear.on_click(lambda _: self.show_pins(clear=True))
        self.player.observe(self.show, "value")
        self.judge()
        self.show_pins()

    def code(self, **more: Any) -> str:
        texts = {name: repr(value) for name, value in (self.typed | more).items()}
        if "selector" in texts:
            texts["selector"] = f"{self.names['selectors']}[{texts['selector']}]"
        return ", ".join(f"{name}={text}" for name, text in texts.items())

    def judge(self, _: object = None) -> None:
        self.trial: Trial | None = None
        is_given = self.data.value == _GIVEN
        self.source = self.names["players"] if is_given else repr(self.data.value)
        self.words = self.kind if is_given else BENCHMARK[self.data.value].data
        try:
            settings = self.typed = settings_of(self.controls)
            if "selector" in settings:
                settings = settings | {"selector": self.selectors[settings["selector"]]}
            trial = Trial(
                Filter(**settings), self.given if is_given else players_from(self.data.value)
            )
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
        self.trial, self.figures = trial, {"balanced accuracy": "…"}
        self.show()

        # The interval takes longer than the picture, so it follows.
        found = measures([trial]).iloc[0]
        accuracy = "{accuracy:.2f} ({low:.2f} to {high:.2f})".format(**found)
        self.figures = {"balanced accuracy": accuracy, "AUC": f"{found.auc:.3f}"}
        self.describe(trial)

    def show(self, _: object = None) -> None:
        if self.trial is None:
            return
        figure = draw(self.trial, None if self.player.value == _NOBODY else self.player.value)
        mark_data(figure, self.words)
        FigureCanvasAgg(figure).print_png(png := io.BytesIO(), pil_kwargs={"compress_level": 1})
        self.picture.value, self.picture.layout.visibility = png.getvalue(), "visible"
        self.pin.disabled = False
        self.describe(self.trial)

    def describe(self, trial: Trial) -> None:
        more = {} if self.player.value == _NOBODY else {"player": self.player.value}
        code = ", ".join(filter(None, [self.source, self.code(**more)]))
        figures = [f"{name} {text}" for name, text in self.figures.items()]
        lines = [f"{'; '.join([*headline(trial), *figures])}. {trial.note}", *_misses(trial)]
        self.report.value = (
            f"<code>pt.filter_view({as_html(code)})</code>"
            '<div style="line-height: 1.5; max-height: 9em; max-width: 900px; overflow: auto">'
            f"{'<br>'.join(map(as_html, lines))}</div>"
        )

    def keep(self, _: object = None) -> None:
        if self.trial is None:
            return
        players, outcome = self.trial.players, self.trial.result.outcome
        identity = len(players.moves), players.moves.time.sum(), *players.groups, *players.ids
        number = _studies.setdefault(identity, len(_studies) + 1)
        column = {
            "data": f"set {number}: {self.words}",
            "bins kept": self.trial.model.selected_.sum(),
        }
        column |= {"verdicts": _tally(outcome), **self.figures}
        if self.fresh is not None and players is self.given:
            fresh = Players(self.fresh.moves, self.fresh.labels, bot=players.bot)
            others = pd.Series(fresh.outcomes(self.trial.filter.predict(fresh.moves)))
            column |= {
                f"fresh players: {k}": _tally(own) for k, own in others.groupby(fresh.labels)
            }
        heading = self.code() or "the paper's filter"
        _pins[heading + f", on set {number}" * (number > 1)] = column
        self.show_pins()

    def show_pins(self, clear: bool = False) -> None:
        """The pins stand above the picture, where a new one is seen at once."""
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
        table += f'<i style="display: block; {_CELL}">{as_html(note)}</i>'
        self.table.value = table if _pins else ""


def explore(
    moves: pd.DataFrame,
    labels: pd.Series,
    data: str = "your own",
    *,
    selectors: Mapping[str, Any] | None = None,
    fresh: Study | None = None,
    groups: Any = None,
    bot: Any = None,
    **start: Any,
) -> widgets.VBox:
    """Controls for a filter's settings, `filter_view`'s figure, and the line of code behind it.

    Pins stay until they are cleared or the kernel restarts, also when the data changes.

    Parameters
    ----------
    moves, labels, groups, bot
        As for `compare_filters`. A menu also offers the data sets of `datasets.benchmark`.
    data
        Says on the figure what kind of data it shows.
    selectors
        Selectors for the menu, by name.
    fresh
        Other players' moves, labels and kind of data, on whom each pinned result is also scored.
        With our recorded bots, the default is `study.fresh_players`.
    **start
        Where the controls start, such as ``alpha=0.01`` or ``keep="170-180"``.

    Examples
    --------
    >>> explore(moves, labels, "my game", counts="strides", alpha=None)  # doctest: +SKIP
    """
    if not isinstance(data, str):
        raise ValueError("The third argument says what kind of data this is. Write groups=groups.")
    theirs = inspect.stack(0)[1].frame.f_locals

    def called(usual: str, value: Any) -> str:
        """The name under which the reader has this value."""
        names = [name for name in (usual, *theirs) if theirs.get(name) is value and name[0] != "_"]
        return [*names, usual][0]

    arguments = [called("moves", moves), called("labels", labels)]
    arguments += [] if groups is None else [f"groups={called('groups', groups)}"]
    arguments += [] if bot is None else [f"bot={bot!r}"]
    names = {"players": ", ".join(arguments), "selectors": called("selectors", selectors)}
    fresh = fresh_players(moves) if fresh is None else Study(*fresh)
    players = Players(moves, labels, groups, bot)
    return _Explorer(players, data, fresh, selectors or {}, names, start).box
