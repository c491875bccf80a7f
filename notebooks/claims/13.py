"""Notebook 13's rows of docs/claims.md, from the results that it hands over."""

MIXED = "public + recorded + simulated"


def judged(stretch_s):
    return "whole logs" if stretch_s == 600 else f"every {stretch_s} s"


def result(row):
    """A row of the notebook's `totals` in words."""
    lead = f"lead {row.lead:+z.3f} ({row.lead_low:z.3f} to {row.lead_high:.3f}); "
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
    shortest = final.index[0][1]
    compared = [(final, ours, paper, stretch_s) for stretch_s in final.loc[ours].index]
    compared += [(final, rival, paper, shortest)]
    compared += [(newer, name, ours, shortest) for name in ("every log", "beat")]
    for table, name, first, stretch_s in compared:
        against, here = (result(table.loc[each, stretch_s]) for each in (first, name))
        found.append((f"Filters, {judged(stretch_s)}: {name}", f"{first}: {against}", here, MIXED))
    leads = ", ".join(f"{name} {lead:+z.3f}" for (name, _), lead in gains.lead.items())
    found.append((f"What each step adds, {judged(shortest)}", "–", leads, MIXED))
    claim = "Fitted to OpenKore, the recommended filter's accuracy in two other games"
    found.append((claim, f"paper: {carried(paper):.2f}", f"{carried(ours):.2f}", MIXED))
    return [(*row, "ours") for row in found]
