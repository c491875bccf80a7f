"""The filter explorer: `filter_view` behind widgets, with results that can be pinned."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass

import ipywidgets as widgets

from playtrace.datasets.labelled import BENCHMARK, Study, labelled
from playtrace.filters.counting import NO_TURN
from playtrace.filters.filter import Filter
from playtrace.filters.players import Players
from playtrace.filters.settings import Options
from playtrace.filters.trial import Trial, measures
from playtrace.movement.selection import Selector
from playtrace.plots import pins
from playtrace.plots.controls import CONTROLS, IN_VIEW, NONE, Value, control, panel, settings_of
from playtrace.plots.filters import bins_kept, draw, headline
from playtrace.plots.style import mark_data
from playtrace.settings import as_html
from playtrace.study import fresh_players
from playtrace.support.aliases import Groups, Label, Labels, Moves

_NOBODY = ""
_GIVEN = "as given"
_REMEDY = 'Raise the significance or choose "no test", keep more angles, or watch for longer.'


@dataclass
class _Source:
    """The players on screen."""

    players: Players
    data: str  #: what kind of data they are
    code: str  #: the arguments that name them in a line of `filter_view`
    fresh: Study | None = None


def _misses(trial: Trial) -> list[str]:
    """A sentence for each kind of error, naming those for whom it was the usual outcome."""
    outcome = trial.shares.idxmax(axis=1)
    wrong = outcome[outcome != "right"]
    mostly = " in most stretches" if trial.players.stretch else ""
    return [
        f"{kind.capitalize()}{mostly}: {', '.join(map(str, own.index))}."
        for kind, own in wrong.groupby(wrong)
    ]


class _Explorer:
    """The widgets, and the result that they show.

    `selectors_name` is that of the reader's variable, and `start` is where the controls start.
    """

    def __init__(
        self, given: _Source, selectors: Mapping[str, Selector], selectors_name: str, start: Options
    ) -> None:
        self.given = given
        self.selectors = selectors
        self.selectors_name = selectors_name
        selector = ("selector", "t-test", ("t-test", *selectors), "Yours, in the t-test's place")
        specs = CONTROLS | {"selector": selector}
        if unknown := [name for name in start if name not in specs or callable(start[name])]:
            raise ValueError(f"The explorer has no control for this {unknown[0]}: use filter_view.")
        start = {name: NONE.get(name, "") if v is None else v for name, v in start.items()}
        self.controls = {
            name: control(label, start.get(name, default), choices, help)
            for name, (label, default, choices, help) in specs.items()
        }
        self.data = control("data", _GIVEN, (_GIVEN, *BENCHMARK), "Public games download once")
        self.player = control("show player", _NOBODY, (_NOBODY,), "Why they were judged so")
        self.pin = widgets.Button(description="Pin result")
        clear = widgets.Button(description="Clear pins")
        self.pins = widgets.HTML(pins.as_table())  # above the picture, where a new one is seen
        self.report = widgets.HTML()
        self.picture = widgets.Image(layout={"max_width": "900px"})

        controls = list(self.controls.values())
        main = panel([self.data, *controls[:IN_VIEW], self.player], self.pin, clear)
        more = widgets.Accordion([panel(controls[IN_VIEW:])], titles=["More settings"])
        more.layout.max_width = "930px"
        self.box = widgets.VBox([main, more, self.pins, self.report, self.picture])
        for each in [self.data, *controls]:
            each.observe(self.judge, "value")
        self.player.observe(self.show, "value")
        self.pin.on_click(self.keep)
        clear.on_click(self.clear)
        self.judge()

    def code(self, **more: str) -> str:
        """The settings on the controls, as the keywords of a call."""
        texts = {name: repr(value) for name, value in (self.typed | more).items()}
        if "selector" in texts:
            texts["selector"] = f"{self.selectors_name}[{texts['selector']}]"
        return ", ".join(f"{name}={text}" for name, text in texts.items())

    def _trial(self) -> Trial:
        """The filter on the controls, on the data in the menu."""
        name = self.data.value
        self.source = self.given
        if name != _GIVEN:
            self.source = _Source(Players(*labelled(name)), BENCHMARK[name].data, repr(name))
        self.typed = settings_of(self.controls)
        settings = dict(self.typed)
        players = self.source.players.cut(settings.pop("stretch", None))
        if "selector" in settings:
            settings["selector"] = self.selectors[settings["selector"]]
        trial = Trial(Filter(**settings), players)
        if trial.model is None or trial.is_undecided:
            raise ValueError(NO_TURN if NO_TURN in trial.note else f"{trial.note} {_REMEDY}")
        return trial

    def judge(self, _: object = None) -> None:
        """Answer a change of the settings or the data."""
        self.trial: Trial | None = None
        try:
            trial = self._trial()
        except Exception as error:  # a user's selector can raise anything
            cause = "" if isinstance(error, ValueError) else f"{type(error).__name__}: "
            self.report.value = f"<b>{as_html(cause + str(error))}</b>"
            self.picture.layout.visibility = "hidden"
            self.pin.disabled = True
            return
        # The menu lists the misses first. Refilling it must not draw the picture a second time.
        outcomes = trial.shares.sort_values("right", kind="stable").idxmax(axis=1)
        chosen = self.player.value
        menu = [(f"{player} ({outcome})", player) for player, outcome in outcomes.items()]
        self.player.options = [("nobody", _NOBODY), *menu]
        self.player.value = chosen if chosen in outcomes.index else _NOBODY
        self.trial = trial
        self.figures = {"95% interval": "…"}
        self.show()

        # The interval takes longer than the picture, so it follows.
        found = measures([trial]).iloc[0]
        self.figures = {
            "95% interval": f"{found.low:.2f} to {found.high:.2f}",
            "AUC": f"{found.auc:.3f}",
        }
        self.describe(trial)

    def show(self, _: object = None) -> None:
        """Draw the picture."""
        if self.trial is None:
            return
        figure = draw(self.trial, None if self.player.value == _NOBODY else self.player.value)
        mark_data(figure, self.source.data)
        self.picture.value = figure._repr_png_()
        self.picture.layout.visibility = "visible"
        self.pin.disabled = False
        self.describe(self.trial)

    def describe(self, trial: Trial) -> None:
        """Write the line of code, and the result in words."""
        more = {} if self.player.value == _NOBODY else {"player": self.player.value}
        code = ", ".join(filter(None, [self.source.code, self.code(**more)]))
        figures = [f"{name} {text}" for name, text in self.figures.items()]
        result = "; ".join([bins_kept(trial), headline(trial), *figures])
        lines = [f"{result}. {trial.note}", *_misses(trial)]
        self.report.value = (
            f"<code>pt.filter_view({as_html(code)})</code>"
            '<div style="line-height: 1.5; max-height: 9em; max-width: 900px; overflow: auto">'
            f"{'<br>'.join(map(as_html, lines))}</div>"
        )

    def keep(self, _: object = None) -> None:
        """Pin the result on screen."""
        if self.trial is not None:
            heading = self.code() or "the paper's filter"
            figures = {"balanced accuracy": f"{self.trial.accuracy:.2f}", **self.figures}
            pins.pin(heading, self.trial, self.source.data, figures, self.source.fresh)
            self.pins.value = pins.as_table()

    def clear(self, _: object = None) -> None:
        """Remove the pins."""
        pins.clear()
        self.pins.value = ""


def explore(
    moves: Moves,
    labels: Labels,
    data: str = "your own",
    *,
    selectors: Mapping[str, Selector] | None = None,
    fresh: Study | None = None,
    groups: Groups = None,
    bot: Label = None,
    stretch: float | None = None,
    **start: Value | None,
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
    stretch, **start
        Where the controls start, such as ``stretch=30``, ``alpha=0.01`` or ``keep="170-180"``.

    Examples
    --------
    >>> explore(moves, labels, "my game", counts="strides", alpha=None)  # doctest: +SKIP
    """
    if not isinstance(data, str):
        raise ValueError("The third argument says what kind of data this is. Write groups=groups.")
    theirs = inspect.stack(0)[1].frame.f_locals

    def called(usual: str, value: object) -> str:
        """The name under which the reader has this value."""
        names = [name for name in (usual, *theirs) if theirs.get(name) is value and name[0] != "_"]
        return [*names, usual][0]

    arguments = [called("moves", moves), called("labels", labels)]
    arguments += [] if groups is None else [f"groups={called('groups', groups)}"]
    arguments += [] if bot is None else [f"bot={bot!r}"]
    fresh = fresh_players(moves) if fresh is None else Study(*fresh)
    given = _Source(Players(moves, labels, groups, bot), data, ", ".join(arguments), fresh)
    start["stretch"] = stretch
    return _Explorer(given, selectors or {}, called("selectors", selectors), start).box
