"""Notebook 09's rows of docs/claims.md, from the results that it hands over."""

from playtrace.results import agrees


def rows(WATCH_S, found, costs, retrained, examples, EVERY):
    steered, informed = costs.loc[examples[2]], retrained.loc[examples[2], "angle pairs"]
    fooled, rarer, paper = (
        costs["called human"].idxmax(),
        costs.loc["fewer moves", EVERY[0]],
        "paper's rule",
    )
    return [
        (
            f"Bots with one changed behaviour that step kinds catch in {WATCH_S} s",
            f"the paper's rule: {found[paper].sum()}",
            f"{found['step kinds'].sum()} of {len(found)}",
            "recorded + simulated",
            "ours",
        ),
        (
            "A bot can fake the human histogram",
            "predicted",
            f"the paper's rule catches {steered[paper]:.0f}% of those that do, and step "
            f"kinds {steered['step kinds']:.0f}%",
            "simulated",
            "ours: " + agrees(steered[paper] < 5),
        ),
        (
            f"Faking it costs efficiency (steering by {examples[2][1]} cells)",
            "predicted",
            f"without walls, {steered['extra distance']:.1f}% more distance "
            f"and {steered['extra time']:.1f}% more time",
            "simulated",
            "ours",
        ),
        (
            "The order of angles exposes the fake",
            "predicted",
            f"angle pairs catch {steered['angle pairs']:.0f}%, "
            f"or {informed:.0f}% if trained on the fake",
            "simulated",
            "ours: " + agrees(informed > 50),
        ),
        (
            f"Share caught by step kinds, of bots that click every {EVERY[0]} cells",
            f"the paper's rule: {rarer[paper]:.0f}%",
            f"{rarer['step kinds']:.0f}%",
            "simulated",
            "ours",
        ),
        (
            f"Evaders that a learned detector calls human, at most ({fooled[0]})",
            f"the paper's rule: {100 - costs[paper][fooled]:.0f}%",
            f"{costs['called human'].max():.0f}%",
            "simulated",
            "ours",
        ),
    ]
