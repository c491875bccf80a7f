"""The subcommands that read logs of moves: ``screen``, ``train`` and ``calibrate``."""

from __future__ import annotations

import io
import json
import os
import shlex
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import playtrace as pt
from playtrace.cli.receipts import add_receipt, may_write

if TYPE_CHECKING:
    import pandas as pd

    from playtrace.support.aliases import Moves

#: The options of `read_moves`, which docs/formats.md describes, as arguments of `add_argument`.
_READING: dict[str, dict[str, Any]] = {
    "columns": {"help": "your names or positions from 0, like player=who,x=2"},
    "events": {"action": "append", "help": "read only the rows of this event; may be repeated"},
    "time_unit": {"help": "s, ms, us, ns, min, h, d, or the seconds in one unit"},
    "date_format": {"help": "how dates are written, like '%%d/%%m/%%Y %%H:%%M:%%S'"},
    "decimal": {"help": "the decimal mark: . or ,"},
    "encoding": {"help": "of text files, like cp1252"},
    "client": {"help": "a capture's client version, or a file that describes it"},
    "keys": {"help": "a server's three obfuscation keys"},
    "max_gap_s": {"type": float, "help": "a longer gap starts a new segment"},
    "max_jump": {"type": float, "help": "a longer step starts a new segment"},
    "order": {"choices": ["file", "time"], "help": "which to go by where a player's times overlap"},
    "positions": {"action": "store_true", "help": "read a log of positions sampled on a timer"},
    "by_file": {"action": "store_true", "help": "the same id in two files is two players"},
}
_PRINTED = [
    "verdict",
    "moves",
    "moving_s",
    "judged_s",
    "score",
    "threshold",
    "novelty",
    "novelty_threshold",
    "peak_score",
    "bot_s",
    "bot_from",
    "reason",
]


def _flag(option: str, value: object = True) -> str:
    """An option of `read_moves`, as one types it in a shell."""
    if isinstance(value, list):
        return " ".join(_flag(option, each) for each in value)
    if isinstance(value, dict):
        value = ",".join(f"{role}={column}" for role, column in value.items())
    flag = "--" + option.replace("_", "-")
    return flag if value is True else f"{flag}={shlex.quote(str(value))}"


def _moves(files: list[str], args: Namespace) -> Moves:
    """Read logs. If the reader has a question, its answers are shown as flags."""
    from playtrace.read import Ambiguous

    try:
        return pt.read_moves(files, **{option: getattr(args, option) for option in _READING})
    except Ambiguous as error:
        question = str(error)
        for answer in error.options:
            in_python = ", ".join(f"{option}={value!r}" for option, value in answer.items())
            question = question.replace(in_python, " ".join(map(_flag, answer, answer.values())))
        raise ValueError(question) from None


def _groups(args: Namespace) -> pd.DataFrame | None:
    if args.groups is None:
        return None
    try:
        return pt.read_labels(args.groups, levels=[args.group_column])
    except ValueError as error:
        raise ValueError(
            "--groups takes a table with a column 'player', and each one's person in a column "
            f"'group' or in the one that --group-column names. {error}"
        ) from None


def _detector(args: Namespace) -> pt.Detector:
    return pt.Detector.load(args.detector) if args.detector else pt.Detector.bundled()


def _job(args: Namespace, files: list[str]) -> str:
    """Two runs are one job if the same command reads the same paths."""
    return f"{args.run.__name__} {sorted(map(os.path.abspath, files))}"


def _check_output(path: Path, job: str) -> None:
    if not may_write(path, job):
        raise ValueError(
            f"{path} exists, and is not what this command wrote from these logs: it is another "
            "file, or it was changed. Choose another name, or delete it if you no longer need it."
        )


def _print(text: str, encoding: str | None = None) -> None:
    """Print whatever the terminal's encoding, and whether or not its reader is still there."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
    try:
        print(text, flush=True)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes on exit


def _screen(args: Namespace) -> None:
    from playtrace import results
    from playtrace.screening.verdicts import most_suspect_first

    if args.top is not None and args.top < 1:
        raise ValueError(f"--top must be 1 or more, not {args.top}.")
    job = _job(args, args.files)
    to_file = args.csv not in (None, Path("-"))
    if to_file:
        _check_output(args.csv, job)
    detector = _detector(args)
    moves = _moves(args.files, args)
    report = pt.screen(moves, detector, rate=args.rate, cell_size=args.cell_size)
    shown = most_suspect_first(report)[: args.top]
    if to_file:
        results.write_csv(report, args.csv)
        add_receipt(args.csv, job)
    if args.plot:
        from playtrace.cli.sheets import save_sheets

        # A path that now holds other players is another job, so their forerunners' sheets stay.
        save_sheets(moves, shown, detector, args.plot, f"{job} {report.index.tolist()}")
        print(f"Wrote {len(shown):,} sheet(s) of evidence to {args.plot}", file=sys.stderr)
    if args.csv and not to_file:
        _print(results.as_csv(shown).rstrip("\n"), "utf-8")
    else:
        _print(_readable(shown, report, detector))


def _readable(shown: pd.DataFrame, report: pd.DataFrame, detector: pt.Detector) -> str:
    """The `shown` rows as a table for the terminal, and a summary of the whole `report`."""
    table = shown[_PRINTED].dropna(axis=1, how="all").rename_axis(index=None, columns="player")
    table = table.rename(lambda name: name if name.isprintable() else repr(name))
    table["reason"] = table.reason.str.ljust(table.reason.str.len().max())
    counts = ", ".join(f"{n:,} {verdict}" for verdict, n in report.verdict.value_counts().items())
    lines = [
        *table.to_string(float_format="{:.2f}".format, na_rep="-", justify="left").split("\n"),
        "",
        f"{counts}. Shown: the {len(shown):,} most suspect.",
        f"The false-positive rate of {100 * report.rate.max():g}% rests on {detector.rests_on}.",
    ]
    if detector.simulated:
        lines.append("So nobody is called a bot. Give it real people: see playtrace train --help.")
    return "\n".join(map(str.rstrip, lines))


def _save(detector: pt.Detector, args: Namespace, job: str) -> None:
    detector.save(args.out)
    add_receipt(args.out, job)
    _print(f"Wrote {args.out}, trained on {detector.trained_on}.")
    if detector.calibrations:
        _print(f"Its false-positive rate of {100 * detector.rate:g}% rests on {detector.rests_on}.")
    else:
        _print("Before screening, give it to playtrace calibrate as --detector, with other humans.")
    if args.groups is None:
        _print(
            "Each log was taken for another person. If anyone has several, that rate does not "
            "hold: say whose they are with --groups."
        )


def _train(args: Namespace) -> None:
    job = _job(args, args.humans + args.bots)
    _check_output(args.out, job)
    if args.rate is None and (args.set_aside or not args.bots):
        raise ValueError("Give --rate, such as 0.05, for a detector that is ready to screen with.")
    bots = _moves(args.bots, args) if args.bots else None
    humans = _moves(args.humans, args)
    options = {"filter": args.filter, "groups": _groups(args), "cell_size": args.cell_size}
    if args.rate is None:
        detector = pt.Detector.train(bots, humans, **options)
    else:
        detector = pt.Detector.learn(
            humans, bots=bots, rate=args.rate, set_aside=args.set_aside, **options
        )
    _save(detector, args, job)


def _calibrate(args: Namespace) -> None:
    job = _job(args, args.files)
    if args.out != args.detector:  # to name one file twice is to ask for its thresholds to change
        _check_output(args.out, job)
    detector = _detector(args).calibrate(
        _moves(args.files, args),
        rate=args.rate,
        groups=_groups(args),
        cell_size=args.cell_size,
        set_aside=args.set_aside,
    )
    _save(detector, args, job)


def add_commands(command: Callable[[Callable[[Namespace], None], str], ArgumentParser]) -> None:
    """Declare the subcommands. `command` makes a parser from a function and its summary."""
    screen = command(_screen, "Call each player bot, suspect, human or undecided; worst first.")
    add = screen.add_argument
    add("--rate", type=float, help="the false-positive rate; 0.001 if bundled")
    add("--top", type=int, metavar="N", help="print and draw only N players")
    summary = "write the whole report as CSV; without FILE, print it"
    add("--csv", nargs="?", type=Path, const="-", metavar="FILE", help=summary)
    summary = "draw a sheet per player; without DIR, into evidence/"
    add("--plot", nargs="?", type=Path, const="evidence", metavar="DIR", help=summary)

    train = command(_train, "Learn a detector from logs of known humans, and of known bots if any.")
    add = train.add_argument
    add("--humans", nargs="+", required=True, metavar="FILE", help="known humans")
    add("--bots", nargs="+", default=[], metavar="FILE", help="by default, the recorded bots")
    add("--rate", type=float, help="also calibrate; needs 1/RATE - 1 humans")
    add("--filter", type=json.loads, metavar="JSON", help="a filter's settings")

    calibrate = command(_calibrate, "Set a detector's thresholds from logs of known humans.")
    calibrate.add_argument("--rate", type=float, required=True, help="needs 1/RATE - 1 humans")

    for parser in (screen, calibrate):
        add = parser.add_argument
        add("files", nargs="+", metavar="FILE", help="captures, replays, tables, folders")
        add("--detector", type=Path, metavar="FILE", help="yours; by default the bundled one")
    for parser in (train, calibrate):
        add = parser.add_argument
        add("--out", type=Path, required=True, metavar="FILE", help="JSON to write")
        add("--groups", metavar="FILE", help="a table of each player's person, if one has several")
        add("--group-column", default="group", metavar="NAME", help="its column of persons")
        add("--set-aside", action="store_true", help="drop the known humans who stand out")
    for parser in (screen, train, calibrate):
        parser.add_argument("--cell-size", type=float, help="the units of x and y in one map cell")
        reading = parser.add_argument_group("reading")
        for option, arguments in _READING.items():
            reading.add_argument(_flag(option), **arguments)
