"""Fonts for names in Korean, Japanese and Chinese, and fonts that travel inside an SVG file."""

import base64
import io
import logging
import os
import warnings
from contextlib import suppress
from functools import cache
from pathlib import Path

import matplotlib
from matplotlib import _text_helpers, font_manager
from matplotlib.figure import Figure
from matplotlib.text import Text


@cache
def _fallbacks() -> list[str]:
    """Installed fonts that between them cover Hangul, kana and Han. Such fonts are large files."""
    wanted, names = set(map(ord, "한あ漢汉")), []
    for path in sorted(font_manager.findSystemFonts(), key=lambda p: ("Regular" not in p, p)):
        with suppress(OSError, RuntimeError):  # a file that FreeType cannot open
            if wanted and os.path.getsize(path) > 1e6:
                font = font_manager.get_font(path)
                if covered := set(filter(font.get_char_index, wanted)):
                    font_manager.fontManager.addfont(path)
                    names.append(font.family_name)
                    wanted -= covered
    return names


@cache
def _warn_once() -> None:
    message = "No installed font has all of a figure's characters, so some are drawn as boxes."
    warnings.warn(f"{message} For Korean or Japanese, install Noto Sans CJK.", stacklevel=2)


def _not_about_weight(record: logging.LogRecord) -> bool:
    return "Failed to find font weight" not in record.getMessage()  # a fallback may have no bold


def use_fallbacks() -> None:
    """Draw what the style's font lacks in one that has it; else warn once, not for each glyph."""
    matplotlib.rcParams["font.family"] = ["DejaVu Sans", *_fallbacks()]
    logging.getLogger("matplotlib.font_manager").addFilter(_not_about_weight)
    _text_helpers.warn_on_missing_glyph = lambda *_: _warn_once()  # type: ignore[assignment]


def embed(svg: Path, figure: Figure) -> None:
    """Put into an SVG file the glyphs that its `figure` uses, so that its text stays text."""
    from fontTools import subset

    texts, faces = figure.findobj(Text), []
    characters = "".join(text.get_text() for text in texts)
    used = {(f, t.get_fontstyle(), t.get_fontweight()) for t in texts for f in t.get_fontfamily()}
    for family, style, weight in sorted(used, key=str):
        path = font_manager.findfont(
            font_manager.FontProperties(family=[family], style=style, weight=weight)
        )
        options = subset.Options(font_number=0)
        options.drop_tables += ["FFTM"]
        font, subsetter = subset.load_font(str(path), options), subset.Subsetter(options)
        subsetter.populate(text=characters)
        subsetter.subset(font)
        font.save(data := io.BytesIO())
        name = font["name"].getDebugName(1)
        source = f"url(data:font/ttf;base64,{base64.b64encode(data.getvalue()).decode()})"
        faces.append(
            f"@font-face{{font-family:'{name}';font-style:{style};font-weight:{weight};src:{source}}}"
        )
    text = svg.read_text("utf-8").replace("</style>", "".join(faces) + "</style>", 1)
    svg.write_text(text, "utf-8")
