"""Copy the notebooks' claims from figures/ into docs/claims.md: ``make claims``."""

import re
from pathlib import Path

import pandas as pd

ROOT = Path(__file__).parents[1]
#: Each table's marker in the page, its notebooks, and the heading of its second column.
TABLES = {
    "movement": (range(1, 5), "Paper"),
    "actions": (range(5, 7), "Paper"),
    "extensions": (range(7, 14), "Prediction or rival"),
}


def table(numbers, expected):
    lines = [f"| Claim | {expected} | Here | Data | Verdict | Notebook |", "|---" * 6 + "|"]
    for number in numbers:
        if (claims := ROOT / f"figures/claims-{number:02d}.csv").exists():
            (notebook,) = ROOT.glob(f"notebooks/{number:02d}-*.ipynb")
            for row in pd.read_csv(claims, dtype=str).itertuples(index=False):
                cells = [cell.removeprefix("'") for cell in row]
                cells[-1] = re.sub("(differs)", r"**\1**", cells[-1])
                lines.append(
                    f"| {' | '.join(cells)} | [{number:02d}](../notebooks/{notebook.name}) |"
                )
    return "\n".join(lines)


def refreshed(text):
    for name, (numbers, expected) in TABLES.items():
        start, end = f"<!-- {name} -->\n", f"\n<!-- end of {name} -->"
        before, rest = text.split(start)
        text = before + start + table(numbers, expected) + end + rest.split(end)[1]
    return text


if __name__ == "__main__":
    page = ROOT / "docs/claims.md"
    page.write_text(refreshed(page.read_text("utf-8")), "utf-8")
