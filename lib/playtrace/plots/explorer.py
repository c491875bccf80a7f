"""The filter explorer: one view of the angle method, as a static figure or behind widgets."""

import io
import re
from html import escape
from typing import Any

import ipywidgets as widgets
import pandas as pd
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import PlaceHolderLayoutEngine

from playtrace.movement.angles import angle_counts
from playtrace.movement.prototypes import PrototypeClassifier, leave_one_out
from playtrace.plots.movement import plot_distances, plot_prototypes
from playtrace.plots.style import mark_data

_ANGLE_SETTINGS = ("repeats", "rounding", "split_segments", "min_step")


def _draw(moves: pd.DataFrame, labels: pd.Series, settings: dict[str, Any]) -> tuple[Figure, str]:
    settings = dict(settings)
    select = settings.pop("select", "inside")
    counts = angle_counts(moves, **{k: settings.pop(k) for k in _ANGLE_SETTINGS if k in settings})
    without_angles = counts.sum(axis=1) == 0
    counts = counts[~without_angles]
    model = PrototypeClassifier(**settings).fit(counts, labels)
    result = leave_one_out(model, counts, labels, select=select)
    right = result.label == result.predicted
    kept = f"{model.selected_.sum()} of {len(model.selected_)} bins kept"
    score = f"{right.sum()} of {len(right)} right"

    # A fixed layout: working one out would take longer than everything else together.
    figure = Figure((9, 3.6), layout=PlaceHolderLayoutEngine(True, True))
    left = plot_prototypes(
        model.prototypes_, model.selected_, figure.add_axes((0.07, 0.18, 0.53, 0.74))
    )
    left.set_title(f"Prototypes: {kept} (grey: dropped)")
    plot_distances(result, figure.add_axes((0.68, 0.18, 0.31, 0.74))).set_title(
        f"Leave-one-out: {score}"
    )
    missed = [str(player) for player in result.index[~right]]
    named = ", ".join(missed[:8]) + (f" and {len(missed) - 8} more" if len(missed) > 8 else "")
    summary = f"{kept}; {score}. Missed: {named or 'nobody'}."
    if without_angles.any():
        summary += f" Left out for having no angles: {without_angles.sum()}."
    return figure, summary


def filter_view(moves: pd.DataFrame, labels: pd.Series, **settings: Any) -> Figure:
    """Draw the prototypes, the kept angles and the leave-one-out result under some settings.

    The `settings` are the keywords of `angle_counts` and `PrototypeClassifier`, and ``select``.
    """
    return _draw(moves, labels, settings)[0]


def parse_ranges(text: str) -> list[tuple[int, int]] | None:
    """Angle ranges as people type them.

    >>> parse_ranges("90, 170-180")
    [(90, 90), (170, 180)]
    """
    ranges = []
    for part in re.split(
        r"[,;\s]+", re.sub(r"\s*(?:[-–—:]|to|\.\.)\s*", "-", text.replace("°", ""))
    ):
        if found := re.fullmatch(r"(\d{1,3})(?:-(\d{1,3}))?", part):
            ranges.append((int(found[1]), int(found[2] or found[1])))
        elif part:
            raise ValueError(f"Cannot read {part!r} as angles. Type them like 90, 170-180.")
    return ranges or None


def _controls() -> dict[str, widgets.ValueWidget]:
    def slider(label: str, options: Any, value: Any) -> widgets.SelectionSlider:
        return widgets.SelectionSlider(
            description=label, options=options, value=value, continuous_update=False
        )

    def text(label: str, example: str) -> widgets.Text:
        return widgets.Text(description=label, placeholder=example, continuous_update=False)

    def menu(label: str, *options: Any) -> widgets.Dropdown:
        return widgets.Dropdown(description=label, options=[(str(o).lower(), o) for o in options])

    levels = [(f"{alpha:g}", alpha) for alpha in (1e-6, 1e-4, 0.001, 0.01, 0.05, 0.1, 0.2)]
    return {
        "alpha": slider("significance", [*levels, ("no test", None)], 0.05),
        "bin_width": slider("bin width (°)", [1, 2, 3, 5, 10, 15, 30, 45], 1),
        "min_step": slider("shortest step", [0, 1.4, 2, 3, 5, 8], 0),
        "keep": text("keep angles", "all; or 0-90, 180"),
        "drop": text("drop angles", "none; or 90, 135, 180"),
        "repeats": menu("repeats", "collapse", "skip"),
        "rounding": menu("rounding", "up", "nearest"),
        "test": menu("t-test", "student", "welch"),
        "correction": menu("correction", None, "bonferroni", "fdr"),
        "select": menu("select in folds", "inside", "outside"),
        "split_segments": widgets.Checkbox(True, description="split at teleports"),
        "renormalise": widgets.Checkbox(False, description="renormalise"),
    }


def explore(moves: pd.DataFrame, labels: pd.Series, data: str = "your own") -> widgets.VBox:
    """Controls for every setting of `filter_view`, its figure, and the line of code behind it.

    `data` says on the figure what kind of data it shows.
    """
    controls = _controls()
    defaults = {name: control.value for name, control in controls.items()}
    picture, report = widgets.Image(layout={"max_width": "900px"}), widgets.HTML()

    def update(_: object = None) -> None:
        settings = {name: c.value for name, c in controls.items() if c.value != defaults[name]}
        try:
            for name in settings.keys() & {"keep", "drop"}:
                settings[name] = parse_ranges(settings[name])
            figure, summary = _draw(moves, labels, settings)
        except ValueError as error:
            picture.layout.visibility = "hidden"
            report.value = f"<b>{escape(str(error))}</b>"
            return
        mark_data(figure, data)
        FigureCanvasAgg(figure).print_png(png := io.BytesIO(), pil_kwargs={"compress_level": 1})
        picture.value, picture.layout.visibility = png.getvalue(), "visible"
        arguments = "".join(f", {name}={value!r}" for name, value in settings.items())
        code = f"filter_view(moves, labels{arguments})"
        report.value = f"<code>{escape(code)}</code><br>{escape(summary)}"

    for control in controls.values():
        control.style.description_width, control.layout.width = "95px", "290px"
        control.observe(update, "value")
    update()
    panel = widgets.Box(
        list(controls.values()), layout={"flex_flow": "row wrap", "max_width": "900px"}
    )
    return widgets.VBox([panel, report, picture])
