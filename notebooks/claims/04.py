"""Notebook 04's rows of docs/claims.md, from the results that it hands over."""

from playtrace.results import agrees, share
from playtrace.study import kind_of_people, summarise_draws


def mostly_perfect(run):
    """Whether most draws have no error."""
    return (run.predicted == run.label).groupby("draw").all().mean() > 0.5


def rows(humans, runs, moving, effect, alone):
    """`moving` names the one of the `runs` that has no stuck bot, and `alone` is its 180° alone.

    `effect` counts the errors with and without the filter, and is named for the play seen.
    """
    people = kind_of_people(humans)
    kind = people if people == "recorded" else "recorded + " + people
    accuracies = [
        (
            "Leave-one-out accuracy, " + name,
            "50 of 50",
            "{first draw}; perfect in {perfect draws} draws".format_map(summarise_draws(run)),
            kind,
            agrees(mostly_perfect(run)),
        )
        for name, run in runs.items()
    ]
    accused = runs[moving].query("label == 'human' and predicted == 'bot'")
    gain = effect["wrong without it"] - effect["wrong with it"]
    return accuracies + [
        (
            "Humans wrongly accused",
            "no chance; it saw " + share(0, 25),
            summarise_draws(runs[moving])["false positives"],
            people,
            agrees(accused.empty),
        ),
        (
            f"The t-test filter helps, with {effect.name} of play",
            "yes, no figure given",
            f"{abs(gain)} {'more' if gain < 0 else 'fewer'} errors in {effect.verdicts:,} verdicts",
            kind,
            agrees(gain > 0) if gain else "cannot be tested",
        ),
        (
            "180° alone is not enough",
            "not enough",
            f"perfect in {summarise_draws(alone)['perfect draws']} draws, {moving}",
            kind,
            agrees(not mostly_perfect(alone)),
        ),
    ]
