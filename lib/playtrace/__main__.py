"""``python -m playtrace`` is the ``playtrace`` command."""

from playtrace.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
