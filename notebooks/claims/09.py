"""Notebook 09's rows of docs/claims.md, from the results that it hands over."""

from playtrace.results import agrees


def rows(steered, informed):
    """`steered` is one strength's row of the costs, and `informed` what angle pairs can learn."""
    caught = steered["paper's rule"]
    return [
        (
            "A bot can fake the human histogram",
            "predicted",
            f"the paper's rule catches {caught:.0f}% of those that do",
            "simulated",
            "ours: " + agrees(caught < 5),
        ),
        (
            f"Faking it costs efficiency (steering by {steered.name[1]} cells)",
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
    ]
