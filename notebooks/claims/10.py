"""Notebook 10's rows of docs/claims.md, from the results that it hands over."""

import playtrace as pt
from playtrace.movement.angles import prototype
from playtrace.results import agrees

MIXED, ALL = "public + recorded", "public + recorded + simulated"


def rows(DRAWS, KNOWN_PEOPLE, people, protocol, wrong, by_length, ever, learned, fair, **rest):
    main, clicks = (by_length.loc[form].iloc[-1] for form in people)
    updates, paper, straight, tap = protocol.iloc[0], "paper's rule", rest["straight"], rest["tap"]
    flagged = fair.bot + fair.suspect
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
            "Errors in 50 verdicts on real people that the t-test prevents; below 0, it adds them",
            "helps",
            f"from {gain.min():.1f} to {gain.max():.1f}",
            MIXED,
            "ours",
        ),
        (
            "Real people accused by the paper's rule, trained on simulated humans",
            "none",
            f"{main[paper]} of {main.people}, or {clicks[paper]} by clicks alone",
            ALL,
            "ours: " + agrees(not main[paper]),
        ),
        (
            "Real people whom the bundled detector flags, with its checks designed on them",
            f"its score alone: {main['score alone']}",
            f"{main['screen: suspect']} of {main.people}; it clears {main['screen: human']}",
            ALL,
            "ours",
        ),
        (
            "Real people whom it flags at some length up to ten minutes",
            "set for 0.1%",
            "{} with updates and {} by clicks alone, of {}".format(*ever.sum(), len(ever)),
            ALL,
            "ours",
        ),
        (
            f"Real people cleared by a detector that learned from {KNOWN_PEOPLE} others",
            f"bundled: {main['screen: human']}",
            f"{learned.human['people']:.0%}, with {learned.bot['people']:.0%} called bot "
            f"and {learned.suspect['people']:.0%} suspect",
            MIXED,
            "ours",
        ),
        *(
            (
                f"StarCraft II bots' logs flagged in 60 s and 600 s (known bots: {known})",
                "–",
                f"{flagged[known, 'bots', 60]:.0%} and {flagged[known, 'bots', 600]:.0%}; "
                f"of people's, {flagged[known, 'humans', 600]:.0%} flagged and "
                f"{fair.human[known, 'humans', 600]:.0%} cleared",
                data,
                "ours",
            )
            for known, data in {"the other programs": "public", "none of this game": MIXED}.items()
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
