"""Notebook 13's rows of docs/claims.md, from the results that it hands over."""

MIXED = "public + recorded + simulated"


def judged(stretch_s):
    return "on whole logs" if stretch_s == 600 else f"on every {stretch_s} s"


def result(row):
    """A row of the notebook's `totals` in words."""
    lead = f"lead {row.lead:+.3f} ({row.lead_low:.3f} to {row.lead_high:.3f}); "
    return f"{row.accuracy:.2f}; {lead if row.notna().lead else ''}{row.accused:.0f} logs accused"


def rows(labels, readings, final, gains, newer, transfer):
    bots, people = sum(labels == "bot"), sum(labels == "human")
    starcraft = readings.loc["one order a tick"]
    paper, ours, rival = final.index.unique("filter")

    def caught(name):
        missed, accused = starcraft.missed[name], starcraft.accused[name]
        return f"{bots - missed} of {bots} bots caught, {accused} of {people} people accused"

    def carried(name):
        """From the two sets of OpenKore bots to the two other games."""
        return transfer.loc[name].iloc[:2, 2:].to_numpy().mean()

    found = [
        (
            "The method finds other bot programs, in another game (StarCraft II)",
            "left to future work",
            caught("paper"),
            "public",
        ),
        (
            "The same, with a likelihood as the distance",
            "–",
            f"{caught('likelihood')}; p = {starcraft.p['likelihood']:.2f}",
            "public",
        ),
    ]
    for table, names, first, words in [
        (final, [ours], paper, "Mean accuracy on seven data sets"),
        (
            final,
            [rival],
            paper,
            "The rival that the paper says it beats",
        ),
        (newer, ["every log", "beat"], ours, "A further idea"),
    ]:
        for (name, stretch_s), row in table.loc[names].iterrows():
            against = f"{first}: {result(table.loc[first, stretch_s])}"
            found.append((f"{words}, {judged(stretch_s)}: {name}", against, result(row), MIXED))
    for (name, stretch_s), row in gains.iterrows():
        found.append(
            (f"One step, {judged(stretch_s)}: {name}", "the step before", result(row), MIXED)
        )
    claim = "Fitted to OpenKore, the recommended filter's accuracy in two other games"
    found.append((claim, f"paper: {carried(paper):.2f}", f"{carried(ours):.2f}", MIXED))
    return [(*row, "ours") for row in found]
