"""Notebook 02's rows of docs/claims.md, from the results that it hands over."""

from playtrace.results import agrees
from playtrace.study import kind_of_people


def rows(HUMANS, straight, low, high, reach, stride, lost, by_hand, sent_per_s):
    (collapsed, skipped), human = straight.bot.iloc[:2], straight.human.iloc[0]
    people = kind_of_people(HUMANS)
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
            f"{human:.3f}" + (", an input" if HUMANS is None else ""),
            people,
            "cannot be tested" if HUMANS is None else agrees(0.1 < human < 0.15),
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
            f"added up every 10 s, {lost} of {by_hand.size:,} counts differ; "
            f"a player sends {sent_per_s:.1f} moves a second",
            " + ".join(dict.fromkeys(["recorded", people])),
            agrees(lost == 0),
        ),
    ]
