"""The subcommands that read logs of moves: ``screen``, ``train`` and ``calibrate``."""

import argparse
import io
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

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
    "by_file": {"action": "store_true", "help": "the same id in two files is two players"},
}
_DECIDING = ["score", "threshold", "turning", "like_bots", "like_humans", "peak_score"]
_PRINTED = {"moves": ",", "moving_s": ".0f", "judged_s": "d"} | dict.fromkeys(_DECIDING, ".2f")
_PRINTED |= {"bot_s": ".0f", "bot_from": ".0f"}
_DETECTOR_START = r'\{\s*"format":\s*"playtrace detector"'


def _moves(files: list[str], args: argparse.Namespace) -> Any:
    from playtrace.read import read_moves

    return read_moves(files, **{name: getattr(args, name) for name in _READING})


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
    from playtrace.screening import Detector, screen
    from playtrace.screening.verdicts import COLUMNS, most_suspect_first

    if args.top is not None and args.top < 1:
        raise ValueError(f"--top must be 1 or more, not {args.top}.")
    if to_file := args.csv not in (None, Path("-")):
        first, _, later = ",".join(COLUMNS).partition("rests_on")  # older reports end there
        _check_output(args.csv, "report", f"player,{first}rests_on({later})?\n")
    detector = Detector.load(args.detector) if args.detector else Detector.bundled()
    moves = _moves(args.files, args)
    report = screen(moves, detector, rate=args.rate, cell_size=args.cell_size).round(6)
    shown = most_suspect_first(report)[: args.top]
    if to_file:
        results.write_csv(report, args.csv, digits=15)  # Unix times need ten
    if args.plot:
        from playtrace.plots.style import use_style
        from playtrace.screening.sheets import save_sheets

        use_style()
        save_sheets(moves, shown, detector, args.plot)
        print(f"Wrote {len(shown):,} sheet(s) of evidence to {args.plot}", file=sys.stderr)
    if args.csv and not to_file:
        _print(results.as_csv(shown, digits=15).rstrip("\n"), "utf-8")
    else:
        _print(_readable(shown, report, bundled=not args.detector))


def _readable(shown: Any, report: Any, bundled: bool) -> str:
    rows = [["player", "verdict", *_PRINTED, "reason"]]
    for row in shown.itertuples():
        cells = [format(getattr(row, n), spec).replace("nan", "-") for n, spec in _PRINTED.items()]
        name = row.Index if row.Index.isprintable() else repr(row.Index)
        rows.append([name, row.verdict, *cells, row.reason])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    sides = "<<" + ">" * len(_PRINTED) + "<"
    lines = [
        "  ".join(f"{c:{side}{w}}" for c, side, w in zip(row, sides, widths, strict=True)).rstrip()
        for row in rows
    ]
    counts = ", ".join(f"{n:,} {verdict}" for verdict, n in report.verdict.value_counts().items())
    rate, rests_on = report.rate.iloc[0], report.rests_on.iloc[0]
    lines += [
        "",
        f"{counts}." + f" Shown: the {len(shown):,} most suspect." * (len(shown) < len(report)),
        f"The false-positive rate of {100 * rate:g}% holds for one look, and rests on {rests_on}.",
    ]
    if bundled:
        lines.append("That guarantees nothing about real people: see playtrace train --help.")
    if (report.verdict == "undecided").mean() > 0.5:
        lines.append("Most are undecided. docs/screening.md gives the next step for each reason.")
    return "\n".join(lines)


def _train(args: argparse.Namespace) -> None:
    from playtrace.screening import Detector

    _check_output(args.out, "detector", _DETECTOR_START)
    if not (args.bots or args.rate):
        raise ValueError("Give --rate, such as 0.05, for a detector that is ready to screen with.")
    bots, humans = args.bots and _moves(args.bots, args), _moves(args.humans, args)
    if args.rate is None:
        detector = Detector.train(bots, humans, cell_size=args.cell_size)
        state = "Before screening, give it to playtrace calibrate as --detector, with other humans"
    else:
        detector = Detector.learn(humans, rate=args.rate, bots=bots, cell_size=args.cell_size)
        state = f"Its false-positive rate of {100 * args.rate:g}% rests on {detector.rests_on}"
    detector.save(args.out)
    _print(f"Wrote {args.out}, trained on {detector.trained_on}. {state}.")


def _calibrate(args: argparse.Namespace) -> None:
    from playtrace.screening import Detector

    _check_output(args.out, "detector", _DETECTOR_START)
    detector = Detector.load(args.detector) if args.detector else Detector.bundled()
    humans = _moves(args.files, args)
    detector = detector.calibrate(humans, rate=args.rate, cell_size=args.cell_size)
    detector.save(args.out)
    _print(
        f"Wrote {args.out}: a false-positive rate of {100 * args.rate:g}%, on {detector.rests_on}."
    )


def add_commands(command: Callable[[Any, str], argparse.ArgumentParser]) -> None:
    """Declare the subcommands. `command` makes a parser from a function and its summary."""
    screen = command(_screen, "Call each player a bot, a human or undecided; most suspect first.")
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
    train.add_argument("--rate", type=float, help="also calibrate, on some of the humans")

    calibrate = command(_calibrate, "Set a detector's thresholds from logs of known humans.")
    calibrate.add_argument("--rate", type=float, required=True, help="needs 1/RATE - 1 humans")

    for sub, source in ((screen, "calibrate"), (calibrate, "train")):
        sub.add_argument(
            "files", nargs="+", metavar="FILE", help="captures, replays, tables, folders"
        )
        sub.add_argument("--detector", type=Path, metavar="FILE", help=f"from playtrace {source}")
    for sub in (train, calibrate):
        sub.add_argument("--out", type=Path, required=True, metavar="FILE", help="JSON to write")
    for sub in (screen, train, calibrate):
        sub.add_argument("--cell-size", type=float, help="the units of x and y in one map cell")
        reading = sub.add_argument_group("reading")
        for name, options in _READING.items():
            reading.add_argument("--" + name.replace("_", "-"), **options)
