"""Copy the notebooks' claims and closing findings into docs/claims.md: ``make claims``."""

import re
from pathlib import Path

import nbformat
import pandas as pd

ROOT = Path(__file__).parents[1]


def notebook_of(number):
    (path,) = ROOT.glob(f"notebooks/{number:02d}-*.ipynb")
    return path


def link(number):
    return f"[{number:02d}](../notebooks/{notebook_of(number).name})"


def table(numbers):
    lines = ["| Claim | Paper | Here | Data | Verdict | Notebook |", "|---" * 6 + "|"]
    for number in numbers:
        if (claims := ROOT / f"figures/claims-{number:02d}.csv").exists():
            for row in pd.read_csv(claims, dtype=str).itertuples(index=False):
                cells = [cell.removeprefix("'") for cell in row]
                cells[-1] = re.sub("(differs)", r"**\1**", cells[-1])
                lines.append(f"| {' | '.join(cells)} | {link(number)} |")
    return "\n".join(lines)


def findings(numbers):
    lines = ["| Notebook | Finding |", "|---|---|"]
    for number in numbers:
        cells = nbformat.read(notebook_of(number), 4).cells
        outputs = [output for cell in cells for output in cell.get("outputs", [])]
        finding = outputs[-1].data["text/plain"].removeprefix("Finding. ")
        lines.append(f"| {link(number)} | {finding} |")
    return "\n".join(lines)


def refreshed(text):
    by_marker = {
        "movement": table(range(1, 5)),
        "actions": table(range(5, 7)),
        "extensions": table(range(7, 14)),
        "findings": findings(range(8, 14)),
    }
    for name, rows in by_marker.items():
        start, end = f"<!-- {name} -->\n", f"\n<!-- end of {name} -->"
        before, rest = text.split(start)
        text = before + start + rows + end + rest.split(end)[1]
    return text


if __name__ == "__main__":
    page = ROOT / "docs/claims.md"
    page.write_text(refreshed(page.read_text("utf-8")), "utf-8")
