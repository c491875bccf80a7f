"""Notebook 02's rows of docs/claims.md, from the results that it hands over."""

from playtrace.results import agrees


def rows(people, straight, interval, medians, lost, live):
    """`straight` has the share at 180° under each reading, and `interval` is the first's."""
    collapsed = straight.bot["repeats collapsed"]
    skipped = straight.bot["angles next to a repeat skipped"]
    human = straight.human["repeats collapsed"]
    low, high = interval
    reach, stride = medians
    tuned = people == "simulated"
    return [
        (
            "Bots' share of angles at 180°, repeated targets skipped",
            "above 0.5",
            f"{skipped:.3f}",
            "recorded",
            agrees(skipped > 0.5),
        ),
        (
            "The same, repeats collapsed",
            "above 0.5",
            f"{collapsed:.3f} ({low:.2f}–{high:.2f})",
            "recorded",
            agrees(high > 0.5),
        ),
        (
            "Humans' share at 180°",
            "just above 0.1",
            f"{human:.3f}" + (", an input" if tuned else ""),
            people,
            "cannot be tested" if tuned else agrees(0.1 < human < 0.15),
        ),
        (
            "Why bots have peaks",
            "likely, they click very close to themselves",
            f"median {reach:.0f} cells from themselves, {stride:.0f} from the last target",
            "recorded",
            agrees(reach <= 3),
        ),
        (
            "The method runs in real time",
            "argued, not tested",
            "added up every 10 s, " + live,
            people if people == "recorded" else "recorded + " + people,
            agrees(lost == 0),
        ),
    ]
