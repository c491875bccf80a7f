"""Notebook 04's rows of docs/claims.md, from the results that it hands over."""

from playtrace.results import agrees, share
from playtrace.study import kind_of_people


def errors(run):
    """How many players are wrong in each draw."""
    return (run.predicted != run.label).groupby("draw").sum()


def rows(HUMANS, everything, runs, summary, variants, alone):
    people = kind_of_people(HUMANS)
    kind = " + ".join(dict.fromkeys(["recorded", people]))
    here = summary["first draw"] + "; perfect in " + summary["perfect draws"] + " draws"
    accused = runs["without the stuck bots"].query("label == 'human' and predicted == 'bot'")
    unfiltered, one_angle = variants["alpha=None"], errors(alone)
    gain = errors(unfiltered).sum() - errors(runs["all bots"]).sum()
    return [
        *[
            (
                f"Leave-one-out accuracy, {name}",
                "50 of 50",
                here[name],
                kind,
                agrees(errors(run).median() == 0),
            )
            for name, run in runs.items()
        ],
        (
            "Humans wrongly accused",
            f"no chance; it saw {share(0, 25)}",
            summary["false positives"]["without the stuck bots"],
            people,
            agrees(accused.empty),
        ),
        (
            f"The t-test filter helps, with {everything} of play",
            "yes, no figure given",
            f"{abs(gain)} {'more' if gain < 0 else 'fewer'} errors in {len(unfiltered):,} verdicts",
            kind,
            agrees(gain > 0) if gain else "cannot be tested",
        ),
        (
            "180° alone is not enough",
            "not enough",
            f"perfect in {(one_angle == 0).sum()} of {len(one_angle)} draws without the stuck bots",
            kind,
            agrees(one_angle.median() > 0),
        ),
    ]
