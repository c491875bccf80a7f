"""Notebook 09's rows of docs/claims.md, from the results that it hands over."""

from playtrace.results import agrees


def rows(watch_s, tuned_caught, costs, steering, informed, every):
    paper = "paper's rule"
    caught = tuned_caught.sum()
    steered = costs.loc[steering]
    rarer = costs.loc["fewer moves", every]
    fooling = costs.loc[costs["called human"].idxmax()]
    return [
        (
            f"Bots with one changed behaviour that step kinds catch in {watch_s} s",
            f"the paper's rule: {caught[paper]}",
            f"{caught['step kinds']} of {len(tuned_caught)}",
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
            f"Faking it costs efficiency (steering by {steering[1]} cells)",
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
            f"Share caught by step kinds, of bots that click every {every} cells",
            f"the paper's rule: {rarer[paper]:.0f}%",
            f"{rarer['step kinds']:.0f}%",
            "simulated",
            "ours",
        ),
        (
            f"Evaders that a learned detector calls human, at most ({fooling.name[0]})",
            f"the paper's rule: {100 - fooling[paper]:.0f}%",
            f"{fooling['called human']:.0f}%",
            "simulated",
            "ours",
        ),
    ]
