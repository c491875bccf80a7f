"""Notebook 10's rows of docs/claims.md, from the results that it hands over."""

from playtrace.results import agrees, share

MIXED = "public + recorded"
ALL = "public + recorded + simulated"


def rows(
    draws,
    known_people,
    histograms,
    protocol,
    wrong,
    by_length,
    ever,
    learned,
    starcraft,
    replay_straight,
    tap,
):
    paper = "paper's rule"
    main = by_length.loc["clicks and updates"].iloc[-1]
    clicks = by_length.loc["clicks only"].iloc[-1]
    updates = protocol.loc["clicks and updates"]
    peaks = [histogram[180] for histogram in histograms.values()]
    gain = wrong.iloc[:, 1:2].mean(axis=1) - wrong.iloc[:, 0]  # the second filter is no filter
    others = learned.loc["people"]
    flagged = starcraft.bot + starcraft.suspect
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
            "ours: " + agrees(updates["perfect draws"] == f"{draws} of {draws}"),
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
            f"Real people cleared by a detector that learned from {known_people} others",
            f"bundled: {main['screen: human']}",
            f"{others.human:.0%}, with {others.bot:.0%} called bot "
            f"and {others.suspect:.0%} suspect",
            MIXED,
            "ours",
        ),
        *(
            (
                f"StarCraft II bots' logs flagged in 60 s and 600 s (known bots: {known})",
                "–",
                f"{flagged[known, 'bots', 60]:.0%} and {flagged[known, 'bots', 600]:.0%}; "
                f"of people's, {flagged[known, 'humans', 600]:.0%} flagged and "
                f"{starcraft.human[known, 'humans', 600]:.0%} cleared",
                data,
                "ours",
            )
            for known, data in {"the other programs": "public", "none of this game": MIXED}.items()
        ),
        (
            "Share at 180° in a Ragnarok replay, presumably a person's",
            "just above 0.1, on average",
            replay_straight,
            "public",
            "ours",
        ),
        (
            "The angle method on a tap game",
            "–",
            f"{share(int(tap.right), int(tap.players))} right",
            "public",
            "ours",
        ),
    ]
