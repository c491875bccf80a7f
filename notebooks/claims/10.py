"""Notebook 10's rows of docs/claims.md, from the results that it hands over."""

from playtrace.results import agrees

MIXED = "public + recorded"


def rows(histograms, replay, protocol, wrong):
    peaks = [histogram[180] for histogram in histograms.values()]
    updates = protocol.loc["clicks and updates"]
    perfect, draws = updates["perfect draws"].split(" of ")
    gain = wrong.iloc[:, 1:2].mean(axis=1) - wrong.iloc[:, 0]  # the second filter is no filter
    return [
        (
            "Share at 180° in Heroes of the Storm",
            "just above 0.1",
            "{:.3f} with updates, {:.3f} by clicks alone".format(*peaks),
            "public",
            "ours",
        ),
        (
            "Share at 180° in a Ragnarok replay, presumably a person's",
            "just above 0.1, on average",
            replay,
            "public",
            "ours",
        ),
        (
            "Leave-one-out, 25 real bots against 25 real people of another game",
            "50 of 50",
            f"{updates['first draw']}; {perfect} of {draws} draws perfect",
            MIXED,
            "ours: " + agrees(perfect == draws),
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
    ]
