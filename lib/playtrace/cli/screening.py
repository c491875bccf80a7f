"""The subcommands that read logs of moves: ``screen``, ``train`` and ``calibrate``."""

import argparse
import io
import json
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import playtrace as pt

#: The options of `read_moves`, which docs/formats.md describes.
_READING: dict[str, dict[str, Any]] = {
    "columns": {"help": "your names or positions from 0, like player=who,x=2"},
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
_PRINTED = ["verdict", "moves", "moving_s", "judged_s", "score", "threshold", "novelty"]
_PRINTED += ["novelty_threshold", "peak_score", "bot_s", "bot_from", "reason"]
_DETECTOR_START = r'\{\s*"format":\s*"playtrace detector"'


def _moves(files: list[str], args: argparse.Namespace) -> Any:
    return pt.read_moves(files, **{name: getattr(args, name) for name in _READING})


def _check_output(path: Path, kind: str, start: str) -> None:
    """Replace only a file with the `start` of ours, so that no input or user's note is lost."""
    if path.exists():
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            if not re.match(start, file.read(1000)):
                raise ValueError(
                    f"{path} exists and is not a {kind} as playtrace wrote it. Choose another name."
                )


def _print(text: str, encoding: str | None = None) -> None:
    """Print whatever the terminal's encoding, and whether or not its reader is still there."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
    try:
        print(text, flush=True)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes on exit


def _screen(args: argparse.Namespace) -> None:
    from playtrace import results
    from playtrace.screening.verdicts import COLUMNS, most_suspect_first

    if args.top is not None and args.top < 1:
        raise ValueError(f"--top must be 1 or more, not {args.top}.")
    if to_file := args.csv not in (None, Path("-")):  # a report that gained a user's column is kept
        _check_output(
            args.csv, "report", f"player,verdict,reason,.*rests_on(,({'|'.join(COLUMNS)}))*\n"
        )
    detector = pt.Detector.load(args.detector) if args.detector else pt.Detector.bundled()
    moves = _moves(args.files, args)
    report = pt.screen(moves, detector, rate=args.rate, cell_size=args.cell_size).round(6)
    shown = most_suspect_first(report)[: args.top]
    if to_file:
        results.write_csv(report, args.csv, digits=15)  # Unix times need ten
    if args.plot:
        from playtrace.cli.sheets import save_sheets

        save_sheets(moves, shown, detector, args.plot)
        print(f"Wrote {len(shown):,} sheet(s) of evidence to {args.plot}", file=sys.stderr)
    if args.csv and not to_file:
        _print(results.as_csv(shown, digits=15).rstrip("\n"), "utf-8")
    else:
        _print(_readable(shown, report, detector.simulated))


def _readable(shown: Any, report: Any, simulated: bool) -> str:
    table = shown[_PRINTED].dropna(axis=1, how="all").rename_axis(index=None, columns="player")
    table = table.rename(lambda name: name if name.isprintable() else repr(name))
    table["reason"] = table.reason.str.ljust(table.reason.str.len().max())
    counts = ", ".join(f"{n:,} {verdict}" for verdict, n in report.verdict.value_counts().items())
    rate, rests_on = report.rate.iloc[0], report.rests_on.iloc[0]
    lines = table.to_string(float_format="{:.2f}".format, na_rep="-", justify="left").split("\n")
    lines += ["", f"{counts}. Shown: the {len(shown):,} most suspect."]
    lines += [f"The false-positive rate of {100 * rate:g}% rests on {rests_on}."]
    if simulated:
        lines += ["So nobody is called a bot. Give it real people: see playtrace train --help."]
    return "\n".join(map(str.rstrip, lines))


def _saved(detector: Any, args: argparse.Namespace) -> None:
    detector.save(args.out)
    state = "Before screening, give it to playtrace calibrate as --detector, with other humans"
    if detector.calibrations:
        state = f"Its false-positive rate of {100 * detector.rate:g}% rests on {detector.rests_on}"
    _print(f"Wrote {args.out}, trained on {detector.trained_on}. {state}.")


def _train(args: argparse.Namespace) -> None:
    _check_output(args.out, "detector", _DETECTOR_START)
    if not args.bots and args.rate is None:
        raise ValueError("Give --rate, such as 0.05, for a detector that is ready to screen with.")
    bots, humans = args.bots and _moves(args.bots, args), _moves(args.humans, args)
    options = {"filter": args.filter, "cell_size": args.cell_size}
    if args.rate is None:
        _saved(pt.Detector.train(bots, humans, **options), args)
    else:
        options |= {"rate": args.rate, "set_aside": not args.keep_all}
        _saved(pt.Detector.learn(humans, bots=bots, **options), args)


def _calibrate(args: argparse.Namespace) -> None:
    _check_output(args.out, "detector", _DETECTOR_START)
    detector = pt.Detector.load(args.detector) if args.detector else pt.Detector.bundled()
    options = {"rate": args.rate, "cell_size": args.cell_size, "set_aside": not args.keep_all}
    _saved(detector.calibrate(_moves(args.files, args), **options), args)


def add_commands(command: Callable[[Any, str], argparse.ArgumentParser]) -> None:
    """Declare the subcommands. `command` makes a parser from a function and its summary."""
    screen = command(_screen, "Call each player bot, suspect, human or undecided; worst first.")
    screen.add_argument("--rate", type=float, help="the false-positive rate; 0.001 if bundled")
    screen.add_argument("--top", type=int, metavar="N", help="print and draw only N players")
    for flag, value, default, summary in (
        ("--csv", "FILE", "-", "write the whole report as CSV; without FILE, print it"),
        ("--plot", "DIR", "evidence", "draw a sheet per player; without DIR, into evidence/"),
    ):
        screen.add_argument(flag, nargs="?", type=Path, const=default, metavar=value, help=summary)

    train = command(_train, "Learn a detector from logs of known humans, and of known bots if any.")
    train.add_argument("--humans", nargs="+", required=True, metavar="FILE", help="known humans")
    train.add_argument("--bots", nargs="+", metavar="FILE", help="by default, the recorded bots")
    train.add_argument("--rate", type=float, help="also calibrate; needs 1/RATE - 1 humans")
    train.add_argument("--filter", type=json.loads, metavar="JSON", help="a filter's settings")

    calibrate = command(_calibrate, "Set a detector's thresholds from logs of known humans.")
    calibrate.add_argument("--rate", type=float, required=True, help="needs 1/RATE - 1 humans")

    for sub, source in ((screen, "calibrate"), (calibrate, "train")):
        sub.add_argument(
            "files", nargs="+", metavar="FILE", help="captures, replays, tables, folders"
        )
        sub.add_argument("--detector", type=Path, metavar="FILE", help=f"from playtrace {source}")
    for sub in (train, calibrate):
        sub.add_argument("--out", type=Path, required=True, metavar="FILE", help="JSON to write")
        sub.add_argument("--keep-all", action="store_true", help="set no known human aside")
    for sub in (screen, train, calibrate):
        sub.add_argument("--cell-size", type=float, help="the units of x and y in one map cell")
        reading = sub.add_argument_group("reading")
        for name, options in _READING.items():
            reading.add_argument("--" + name.replace("_", "-"), **options)
