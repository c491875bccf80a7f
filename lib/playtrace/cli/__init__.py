"""The ``playtrace`` command. Each subcommand imports what it needs, so that ``--help`` is quick."""

import argparse
import sys
import warnings
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path

from playtrace.cli import screening


def _setting(text: str) -> tuple[str, str]:
    name, equals, value = (part.strip() for part in text.partition("="))
    if not (name and equals and value):
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=VALUE, like SECONDS=60")
    return name.upper(), value


def _figures(args: argparse.Namespace) -> None:
    from playtrace.cli import runner
    from playtrace.support import workspace

    if args.out is None and not (workspace.root() / "notebooks").is_dir():
        raise ValueError("There are no notebooks here. Say where to put them with --out DIR.")
    if args.width is not None and not (args.paper and 2 <= args.width <= 50):
        raise ValueError("--width goes with --paper, and takes 2 to 50 inches.")
    if args.captions and not args.paper:
        raise ValueError("--captions goes with --paper.")
    if args.paper and args.publish:
        raise ValueError("Only whole notebooks can be published: leave out --paper.")
    root = (args.out or workspace.root()).resolve()
    flags = runner.Flags(args.format, args.publish, args.paper, args.width, args.captions)
    runner.make_figures(root, args.numbers, dict(args.set), flags)


def _add_figures_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("numbers", nargs="*", type=int, metavar="NUMBER", help="only these")
    add("--paper", action="store_true", help="only what the two papers show, in about a minute")
    add("--width", type=float, metavar="INCHES", help="with --paper: for print, into results/")
    add("--captions", action="store_true", help="with --paper: kinds of data go in LaTeX captions")
    add("--out", type=Path, metavar="DIR", help="put notebooks and data here first")
    add("--format", choices=["png", "pdf", "svg"], help="vector figures too; pdf adds LaTeX tables")
    either = parser.add_mutually_exclusive_group().add_argument
    either(
        "--set",
        action="append",
        default=[],
        type=_setting,
        metavar="NAME=VALUE",
        help="try another setting, into results/; may be repeated",
    )
    either("--publish", action="store_true", help="make the notebooks' settings the published ones")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("playtrace", description="Tell game players apart.")
    parser.add_argument("--version", action="version", version=version("playtrace"))
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(run: Callable[[argparse.Namespace], None], summary: str) -> argparse.ArgumentParser:
        """The parser of a subcommand, which is named after the function that it runs."""
        subparser = commands.add_parser(run.__name__.strip("_"), help=summary, description=summary)
        subparser.set_defaults(run=run)
        return subparser

    figures = command(_figures, "Run the notebooks, and rewrite their figures and tables.")
    _add_figures_arguments(figures)
    screening.add_commands(command)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command. The exit status is 0 whatever the verdicts, and 2 for bad input."""
    args = _parser().parse_args(argv)
    with warnings.catch_warnings():
        warnings.showwarning = lambda text, *_, **__: print(f"warning: {text}", file=sys.stderr)
        try:
            args.run(args)
        except (ValueError, OSError) as error:
            print(f"error: {error}", file=sys.stderr)
            return 2
        except KeyboardInterrupt:
            return 130
    return 0
