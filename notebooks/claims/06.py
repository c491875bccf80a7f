"""Notebook 06's rows of docs/claims.md, from the results that it hands over."""

from scipy.stats import binomtest

from playtrace.results import agrees


def rows(GAMES, summary, by_type, controls, habits, course, fighters_walk, edits):
    up, low = summary.loc["upper"], summary.loc["lower"]
    order, viterbi = habits["gain from order"] * 100, course["HMM, Viterbi"]
    testable = binomtest(GAMES, GAMES).pvalue < 0.05  # else not even a clean sweep would count
    few = "" if testable else ", too few games to test"

    def over_games(holds):
        return agrees(holds) if testable else "cannot be tested"

    found = {
        "Both methods tell Killers from MarkovKillers (figs 4, 5)": (
            "high rates",
            f"HMM {up['HMM, Viterbi']:.1%}, AMBR {up['AMBR']:.1%}",
            agrees(min(up["HMM, Viterbi"], up["AMBR"]) > 0.9),
        ),
        **{
            f"The HMM is slightly ahead on {name} in every game (fig {number})": (
                "10 of 10 games",
                f"wins {row.won:.0f} and loses {row.lost:.0f} of {GAMES} games "
                f"(sign test p = {row.p:.2f}){few}",
                over_games(row.won == GAMES),
            )
            for name, number, row in [
                ("Killers", 4, by_type.loc["K"]),
                ("MarkovKillers", 5, by_type.loc["MK"]),
            ]
        },
        "The HMM beats AMBR on inexperienced against experienced (figs 6, 7)": (
            "significantly",
            f"{low['HMM, Viterbi']:.1%} against {low['AMBR']:.1%}; {low.won:.0f} of {GAMES} games"
            + few,
            over_games(low["HMM, Viterbi"] > low["AMBR"] and low.p < 0.05),
        ),
        "Frequencies alone give low rates for any classifier": (
            "argued, not tested",
            f"in one game a regression on them gets {controls.rate['logistic regression']:.1%}, "
            f"and the HMM {controls.rate['HMM, Viterbi']:.1%}",
            "ours",
        ),
        "The order of actions is why": (
            "argued, not tested",
            f"order adds {order.min():.0f} to {order.max():.0f} points, by our choice of matrix",
            "cannot be tested",
        ),
        "Viterbi scoring depends on stopping training early": (
            "no stopping rule given",
            f"{viterbi.min():.0%} at {viterbi.idxmin()} iterations; forward score "
            f"{course['HMM, forward'][viterbi.idxmin()]:.0%}",
            "ours",
        ),
        "Viterbi scoring depends on Table 1's zeros": (
            "depends on the start in general",
            f"if fight may walk, it recognises {fighters_walk.viterbi['K']:.0%} of Killers and the "
            f"forward score {fighters_walk.forward['K']:.0%}; "
            f"{(edits.viterbi < 0.9).sum()} of {len(edits)} zeros matter",
            "ours",
        ),
    }
    bartle = (
        "Real people can be sorted into Bartle's four types",
        "its aim, not tested",
        "no data here has people with such labels",
        "none",
        "cannot be tested",
    )
    return [*((claim, *row[:2], "simulated", row[2]) for claim, row in found.items()), bartle]
