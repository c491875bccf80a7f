"""The look that every figure shares, and how a figure is saved."""

import logging
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib import rc_params_from_file
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont, get_font, get_font_names
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter, NullFormatter

from playtrace import settings
from playtrace.support import latex, workspace

STYLE_SHEET = Path(__file__).with_name("playtrace.mplstyle")
PRINT_SHEET = STYLE_SHEET.with_name("print.mplstyle")

#: Each format's metadata, without what would make an unchanged figure a changed file.
_UNDATED: dict[str, dict[str, None]] = {
    ".png": {"Software": None},
    ".pdf": {"CreationDate": None},
    ".svg": {"Date": None},
}

#: For names in Korean, Japanese and Chinese, on Linux, Windows and macOS.
_FALLBACKS = {
    "Noto Sans CJK JP",
    "NanumGothic",
    "WenQuanYi Zen Hei",
    "Malgun Gothic",
    "Yu Gothic",
    "Microsoft YaHei",
    "Apple SD Gothic Neo",
    "Hiragino Sans",
    "Arial Unicode MS",
}

#: One colour per class (Okabe and Ito's palette), and per method (Paul Tol's).
COLORS = {
    "human": "#0072B2",
    "bot": "#D55E00",
    "bot 2026": "#E69F00",
    "real human": "#009E73",
    "suspect": "#E69F00",
    "undecided": "#999999",
    "paper": "#222222",
    "K": "#CC79A7",
    "MK": "#555555",
    "IMK": "#56B4E9",
    "EMK": "#009E73",
    "HMM, Viterbi": "#332288",
    "HMM, forward": "#44AA99",
    "AMBR": "#CC6677",
    "logistic regression": "#DDAA33",
    "Markov chain": "#88CCEE",
    "HMM, shuffled": "#777777",
    "automatic HMM": "#882255",
    "n-gram regression": "#117733",
    "Table 1": "#332288",
}


def use_style() -> None:
    """Apply the style sheet, under which a ``$`` in a name is a dollar sign and not mathtext."""
    # A whole run starts from matplotlib's defaults, whatever the user's matplotlibrc says.
    plt.style.use(["default", STYLE_SHEET] if settings.FOLDER else STYLE_SHEET)
    plt.rcParams["font.family"] = ["DejaVu Sans", *sorted(_FALLBACKS & set(get_font_names()))]
    logging.getLogger("matplotlib.font_manager").setLevel("ERROR")  # a fallback may have no bold
    pd.set_option("display.max_colwidth", None, "display.precision", 3)


@contextmanager
def at_width(width: float | None) -> Iterator[None]:
    """In this block, text has the 7 to 8 points that suit a figure printed at `width` inches.

    None, or more than a page's 7.5 inches, keeps the sizes for a screen.
    """
    if width is not None and not 2 <= width <= 50:
        raise ValueError(f"The width must be from 2 to 50 inches, not {width!r}.")
    sizes = rc_params_from_file(PRINT_SHEET, use_default_template=False)
    # Not `rc_context`, which would also undo the interactive mode that a kernel's first figure
    # switches on. No later figure would be shown.
    before: Any = {name: plt.rcParams[name] for name in sizes}
    plt.rcParams.update(sizes if width and width <= 7.5 else {})
    try:
        yield
    finally:
        plt.rcParams.update(before)


def log_axis(ax: Axes, which: str = "x") -> None:
    """Make an axis logarithmic, with plain numbers on it: the style has no mathtext."""
    axis = ax.xaxis if which == "x" else ax.yaxis
    ax.set(**{f"{which}scale": "log"})
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_formatter(NullFormatter())


def mark_data(figure: Figure, data: str) -> None:
    """Say on the figure itself what kind of data it shows."""
    inches = figure.get_figwidth()
    size = 8.5 if inches > 7.5 else 7
    letters_per_line = int(130 / size * inches)
    mark = textwrap.fill(f"Data: {data}", letters_per_line)
    figure.supxlabel(
        mark, x=0.995, ha="right", size=size, style="italic", color="#555", parse_math=False
    )


def _pdf_font_type(figure: Figure) -> int:
    """Journals ask for TrueType (42), but only Type 3 can hold every fallback's glyphs."""
    text = "".join(each.get_text() for each in figure.findobj(Text)).replace("\n", "")
    usual_glyphs = get_font(findfont("DejaVu Sans")).get_charmap()
    return 42 if set(map(ord, text)) <= usual_glyphs.keys() else 3


def save_figure(
    figure: Figure, name: str, data: str, *, caption: str = "", label: str = ""
) -> None:
    """Mark a figure with its kind of `data` and write it to ``<name>.png``, at its own size.

    A `name` that ends in ``.pdf``, ``.svg`` or ``.png`` chooses the format. `playtrace.settings`
    says which folder the file goes to.

    With a `caption` or a `label` the figure is not marked. Its kind of data then ends the caption,
    which is plain text, of a LaTeX ``figure`` in ``<name>-figure.tex``.
    """
    has_ending = name.lower().endswith(tuple(_UNDATED))
    path = settings.destination(name if has_ending else f"{name}.png")
    mark = settings.with_caveat(data)
    if caption or label or settings.CAPTIONS:
        picture = f"\\includegraphics{{{path.stem}}}\n"
        text = latex.captioned("figure", picture, caption, mark, label)
        workspace.write_text(path.with_name(f"{path.stem}-figure.tex"), text)
    else:
        mark_data(figure, mark)

    paths = {path}
    if settings.FORMAT and not has_ending:
        paths.add(path.with_suffix(f".{settings.FORMAT}"))
    saving: Any = {
        "pdf.fonttype": _pdf_font_type(figure),
        "svg.hashsalt": "playtrace",
        "savefig.bbox": None,
    }
    for each in paths:
        with workspace.replacing(each) as scratch, plt.rc_context(saving):
            figure.savefig(scratch, metadata=_UNDATED[each.suffix.lower()])


@contextmanager
def paper_figure(
    name: str,
    data: str,
    *grid: int,
    apart: Sequence[str] = (),
    tall: float | Sequence[float] = 2.4,
    **options: Any,
) -> Iterator[Any]:
    """Axes for one of the papers' figures, which is saved as `name` when the block ends.

    `grid` and `options` are those of ``plt.subplots``. Under ``playtrace figures --width``, the
    figure is drawn for print. Its panels then stand side by side, or below 6 inches one above
    another. `tall` is a panel's height at a width of 3.3 inches: one number, or one for each.
    Panels that the paper numbers `apart` get a file each, under those names.
    """
    names = [name]
    width = settings.WIDTH
    if width:
        names = list(apart or names)
        panels = 1 if apart else int(np.prod(grid))
        growth = (width / 3.3) ** (0.6 if panels == 1 else 0.2)  # slower than the width's
        heights = np.broadcast_to(tall, panels) * growth
        if width < 6:
            grid = (panels, 1)
            options = {"height_ratios": heights, "figsize": (width, 0.3 + heights.sum())}
        else:
            grid = (1, panels)
            options = {"width_ratios": heights, "figsize": (width, 0.3 + heights.max())}
    with at_width(width or None):
        figures, axes = zip(*(plt.subplots(*grid, **options) for _ in names), strict=True)
        yield np.reshape(axes, (-1, 1)) if len(axes) > 1 else axes[0]
        for each, figure in zip(names, figures, strict=True):
            save_figure(figure, each, data)
