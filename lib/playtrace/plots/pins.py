"""Results that a reader has pinned in the explorer, side by side."""

import re

import pandas as pd

from playtrace.datasets.labelled import Study
from playtrace.filters.players import Players
from playtrace.filters.trial import Trial
from playtrace.settings import as_html

_CELL = "padding: 0 1em; text-align: left; line-height: 1.5; max-width: 880px"
#: The pinned columns by heading. They outlive an explorer, so that its cell can be run again.
_pins: dict[str, dict[str, str]] = {}


def _in_words(shares: pd.DataFrame) -> str:
    """How many of some logs had each outcome."""
    logs = shares.sum().round(1)
    wrong = [f"{n:g} {outcome}" for outcome, n in logs.drop("right").items() if n]
    return ", ".join([f"{logs.right:g} of {len(shares)} right", *wrong])


def pin(
    heading: str, trial: Trial, data: str, figures: dict[str, str], fresh: Study | None
) -> None:
    """Keep a trial's result on some kind of `data`, and its result on the `fresh` players."""
    players = trial.players
    column = {
        "data": f"{data}; {len(players.moves):,} moves",
        "bins kept": str(trial.summary()["kept"]),
        "verdicts": _in_words(trial.shares),
        **figures,
    }
    if fresh is not None:
        others = Players(fresh.moves, fresh.labels, bot=players.bot).cut(players.stretch)
        shares = others.shares(trial.filter.judge(trial.chosen.judged(others)))
        for label, own in shares.groupby(others.labels):
            column[f"fresh players: {label}"] = _in_words(own)
        column["fresh players are"] = fresh.data
    _pins[f"{len(_pins) + 1}. {heading}"] = column


def clear() -> None:
    """Forget every pin."""
    _pins.clear()


def as_table() -> str:
    """The pins as HTML, newest first; nothing if there are none."""
    if not _pins:
        return ""
    pins = pd.DataFrame(dict(reversed(_pins.items())))
    note = "Pass fresh= to score your own data on players who had no part in the tweaking."
    if "fresh players are" in pins.index:
        note = (
            "Fresh players had no part in the tweaking. A filter that fails the fresh humans was "
            "lucky. One that fails only the fresh bots suits just the bot on screen."
        )
    table = pins.to_html(border=0, justify="left", na_rep="none for this data")
    table = table.replace("$", "<span>$</span>")
    table = re.sub("<(t[dh])>", rf'<\1 style="{_CELL}">', table)
    return f'{table}<i style="display: block; {_CELL}">{as_html(note)}</i>'
