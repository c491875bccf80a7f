"""The subcommands that read logs of moves: ``screen`` and ``calibrate``."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

#: The options of `read_moves`, which docs/formats.md describes.
_READING: dict[str, dict[str, Any]] = {
    "columns": {"help": "your names for our columns, like player=who,x=east"},
    "time_unit": {"help": "s, ms, us, ns, or the seconds in one unit"},
    "date_format": {"help": "how dates are written, like '%%d/%%m/%%Y %%H:%%M:%%S'"},
    "decimal": {"help": "the decimal mark: . or ,"},
    "encoding": {"help": "of text files, like cp1252"},
    "client": {"help": "a capture's client version, or a file that describes it"},
    "keys": {"help": "a server's three obfuscation keys"},
    "max_gap_s": {"type": float, "help": "a longer gap starts a new segment"},
    "max_jump": {"type": float, "help": "a longer step starts a new segment"},
    "by_file": {"action": "store_true", "help": "the same id in two files is two players"},
}


def _moves(args: argparse.Namespace) -> Any:
    from playtrace.read import read_moves

    return read_moves(args.files, **{name: getattr(args, name) for name in _READING})


def _check_output(path: Path | None, start: str, kind: str) -> None:
    """An input file named where an output belongs must not be lost."""
    if path is not None and path.exists():
        with path.open("rb") as file:
            if start.encode() not in file.read(40):
                raise ValueError(f"{path} exists and is not a {kind}. Choose another name.")


def _screen(args: argparse.Namespace) -> None:
    from playtrace import results
    from playtrace.screening import Detector, screen

    to_terminal = args.csv == Path("-")
    _check_output(None if to_terminal else args.csv, "player,verdict,reason", "report")
    detector = Detector.load(args.detector) if args.detector else Detector.bundled()
    moves = _moves(args)
    report = screen(moves, detector, rate=args.rate)
    if to_terminal:
        sys.stdout.write(results.as_csv(report))
    else:
        print(_readable(report))
        if args.csv:
            results.write_csv(report, args.csv)
    if args.plot:
        from playtrace.plots.style import use_style
        from playtrace.screening.sheets import save_sheets

        use_style()
        save_sheets(moves, report, detector, args.plot)
        print(f"Wrote {len(report):,} sheet(s) of evidence to {args.plot}", file=sys.stderr)


def _readable(report: Any) -> str:
    numbers = {"moves": ",", "moving_s": ".0f", "judged_s": "d", "score": ".2f", "threshold": ".2f"}
    rows = [["player", "verdict", *numbers, "reason"]]
    for player, row in report.iterrows():
        cells = [format(row[name], spec).replace("nan", "-") for name, spec in numbers.items()]
        rows.append(
            [player if player.isprintable() else repr(player), row.verdict, *cells, row.reason]
        )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    sides = "<<" + ">" * len(numbers) + "<"
    lines = [
        "  ".join(f"{c:{side}{w}}" for c, side, w in zip(row, sides, widths, strict=True)).rstrip()
        for row in rows
    ]
    counts = ", ".join(f"{n:,} {verdict}" for verdict, n in report.verdict.value_counts().items())
    rate, rests_on = report.rate.iloc[0], report.rests_on.iloc[0]
    lines += [
        "",
        f"{counts}.",
        f"The false-positive rate of {100 * rate:g}% holds for one look, and rests on {rests_on}.",
    ]
    if "simulated" in rests_on:
        lines.append("That guarantees nothing about real people: see playtrace calibrate --help.")
    return "\n".join(lines)


def _calibrate(args: argparse.Namespace) -> None:
    from playtrace.screening.detector import FORMAT, Detector

    _check_output(args.out, FORMAT, "detector")
    detector = Detector.bundled().calibrate(_moves(args), rate=args.rate)
    detector.save(args.out)
    print(
        f"Wrote {args.out}: a false-positive rate of {100 * args.rate:g}%, on {detector.rests_on}."
    )


def add_commands(command: Callable[[Any, str], argparse.ArgumentParser]) -> None:
    """Add these subcommands and their flags; `command` takes the function and its summary."""
    screen = command(_screen, "Call each player a bot, a human or undecided.")
    screen.add_argument("--rate", type=float, help="the false-positive rate; 0.001 if bundled")
    screen.add_argument("--detector", type=Path, metavar="FILE", help="from playtrace calibrate")
    for flag, value, default, summary in (
        ("--csv", "FILE", "-", "write the whole report as CSV; without FILE, print it"),
        ("--plot", "DIR", "evidence", "draw a sheet per player; without DIR, into evidence/"),
    ):
        screen.add_argument(flag, nargs="?", type=Path, const=default, metavar=value, help=summary)

    calibrate = command(_calibrate, "Set a detector's thresholds from logs of known humans.")
    calibrate.add_argument("--rate", type=float, required=True, help="needs 1/RATE - 1 humans")
    calibrate.add_argument("--out", type=Path, required=True, metavar="FILE", help="JSON to write")

    for sub in (screen, calibrate):
        sub.add_argument(
            "files", nargs="+", metavar="FILE", help="captures, replays, tables, folders"
        )
        reading = sub.add_argument_group("reading")
        for name, options in _READING.items():
            reading.add_argument("--" + name.replace("_", "-"), **options)
