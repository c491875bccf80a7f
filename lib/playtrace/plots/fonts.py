"""Fonts for names in Korean, Japanese and Chinese."""

import logging
import os
import warnings
from contextlib import suppress
from functools import cache

import matplotlib
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont, fontManager
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

_OWN = "DejaVu Sans"


def _lacking(path: str, characters: set[str]) -> set[str]:
    font = FT2Font(path)
    return {each for each in characters if not font.get_char_index(ord(each))}


@cache
def _fallbacks() -> dict[str, str]:
    """Fonts in matplotlib's list that cover Hangul, kana and Han between them, and their files."""
    wanted, found = set("한あ漢汉"), {}
    for font in sorted(fontManager.ttflist, key=lambda font: (font.weight != 400, font.fname)):
        with suppress(OSError, RuntimeError):  # a file that is gone, or that FreeType cannot open
            large = wanted and os.path.getsize(font.fname) > 1e6  # as all such fonts are
            if large and (left := _lacking(font.fname, wanted)) != wanted:
                wanted, found[font.name] = left, font.fname
    return found


def _not_about_weight(record: logging.LogRecord) -> bool:
    return "Failed to find font weight" not in record.getMessage()  # a fallback may have no bold


def use_fallbacks() -> None:
    """Draw what the style's font lacks in one that has it."""
    matplotlib.rcParams["font.family"] = [_OWN, *_fallbacks()]
    logging.getLogger("matplotlib.font_manager").addFilter(_not_about_weight)
    # matplotlib warns for each glyph, with no category or setting. `warn_of_boxes` says it once.
    warnings.filterwarnings("ignore", r"Glyph \d+ .* missing from font")


def foreign(figure: Figure) -> set[str]:
    """The characters in a figure that the style's own font lacks."""
    text = "".join(each.get_text() for each in figure.findobj(Text))
    return _lacking(findfont(_OWN), set(filter(str.isprintable, text)))


def warn_of_boxes(figure: Figure) -> None:
    """Say so if no font has some of a figure's characters."""
    missing = foreign(figure)
    for path in _fallbacks().values():
        missing = missing and _lacking(path, missing)
    if missing:
        warnings.warn(
            "No font has all of a figure's characters, so some are drawn as boxes. For Korean or "
            "Japanese, install Noto Sans CJK and clear matplotlib.get_cachedir().",
            stacklevel=1,
        )
