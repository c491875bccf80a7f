"""Notebook 10's rows of docs/claims.md, from its variables."""

import playtrace as pt
from playtrace.movement.angles import prototype
from playtrace.results import agrees

MIXED, ALL = "public + recorded", "public + recorded + simulated"


def rows(DRAWS, KNOWN_PEOPLE, people, protocol, wrong, halves, ever, learned, straight, tap, **_):
    main, clicks = (halves.loc[form, "both"] for form in people)
    test, updates, paper = halves.iloc[1], protocol.iloc[0], "paper's rule"
    gain = wrong.iloc[:, 1:2].mean(axis=1) - wrong.iloc[:, 0]
    peaks = [prototype(pt.angle_counts(logs))[180] for logs in people.values()]
    return [
        (
            "Share at 180° in Heroes of the Storm",
            "just above 0.1",
            "{:.3f} with updates, {:.3f} by clicks alone".format(*peaks),
            "public",
            "ours",
        ),
        (
            "Leave-one-out, 25 real bots against 25 real people of another game",
            "50 of 50",
            f"{updates['first draw']}; {updates['perfect draws']} draws perfect",
            MIXED,
            "ours: " + agrees(updates["perfect draws"] == f"{DRAWS} of {DRAWS}"),
        ),
        (
            "Real people ever accused in those draws",
            "none",
            "{} with updates, {} by clicks alone".format(*protocol["false positives"]),
            MIXED,
            "ours",
        ),
        (
            f"Misses of 50 that the t-test saves on real people, against {wrong.columns[:2][-1]}",
            "helps",
            f"from {gain.min():.1f} to {gain.max():.1f}",
            MIXED,
            "ours",
        ),
        (
            "Real logs accused by the paper's rule, trained on simulated humans",
            "none",
            f"{main[paper]} of {main.logs}, or {clicks[paper]} of {clicks.logs} by clicks alone",
            ALL,
            "ours: " + agrees(not main[paper]),
        ),
        (
            "Real logs accused by the bundled `screen`, among those not used to design it",
            f"the paper's rule: {test[paper]}",
            f"{test.screen} of {test.logs}",
            ALL,
            "ours",
        ),
        (
            "Real logs accused by its score alone",
            "set for 0.1%",
            f"{main['score alone']} of {main.logs}",
            ALL,
            "ours",
        ),
        (
            "Real logs that it leaves undecided",
            "–",
            f"{main['screen, undecided']} of {main.logs}",
            ALL,
            "ours",
        ),
        (
            "Real people whom it accuses at some length under ten minutes",
            "set for 0.1%",
            "{} with updates and {} by clicks alone, of {}".format(*ever.sum(), len(ever)),
            ALL,
            "ours",
        ),
        (
            f"Real people cleared by a detector that learned from {KNOWN_PEOPLE} others",
            f"bundled: {main.logs - main['screen, undecided'] - main.screen}",
            f"{learned.human['people']:.0%}, with {learned.bot['people']:.0%} accused",
            MIXED,
            "ours",
        ),
        (
            "Share at 180° in a Ragnarok replay, presumably a person's",
            "just above 0.1, on average",
            straight,
            "public",
            "ours",
        ),
        ("The angle method on a tap game", "–", f"{tap.right.iloc[0]} right", "public", "ours"),
    ]
