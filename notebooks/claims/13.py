"""Notebook 13's rows of docs/claims.md, from the results that it hands over."""

RESULT = "{accuracy:.2f}; {accused:.0f} logs accused"
LEAD = "; lead {lead:+z.3f} ({lead_low:z.3f} to {lead_high:.3f})"


def rows(logs, starcraft, contest):
    """`starcraft` is the paper's method on those `logs`, and `contest` is by filter and length."""
    other_programs = (
        "The method finds other bot programs, in another game (StarCraft II)",
        "left to future work",
        f"{starcraft.missed:.0f} of {logs.bot} bots missed, "
        f"{starcraft.accused:.0f} of {logs.human} people accused",
        "public",
        "ours",
    )
    return [other_programs] + [
        (
            f"Another filter, on stretches of {seconds} s: {name}",
            "its filter gets " + RESULT.format_map(contest.loc["paper", seconds]),
            (RESULT + LEAD).format_map(row),
            "public + recorded + simulated",
            "ours",
        )
        for (name, seconds), row in contest.drop("paper", level="filter").iterrows()
    ]
