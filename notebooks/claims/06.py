"""Notebook 06's rows of docs/claims.md, from the results that it hands over."""

from scipy.stats import binomtest

from playtrace.results import agrees

BARTLE = (
    "Real people can be sorted into Bartle's four types",
    "its aim, not tested",
    "no data here has people with such labels",
    "none",
    "cannot be tested",
)


def rows(games, results, controls, habits, course, edits):
    upper = results.loc["K and MK"]
    lower = results.loc["IMK and EMK"]
    testable = binomtest(games, games).pvalue < 0.05  # else not even a clean sweep would count
    few = "" if testable else ", too few games to test"

    def over_games(holds):
        return agrees(holds) if testable else "cannot be tested"

    def ahead_in_every_game(name, figure, row):
        return (
            f"The HMM is slightly ahead on {name} in every game (fig {figure})",
            "10 of 10 games",
            f"wins {row.won} and loses {row.lost} of {games} games "
            f"(sign test p = {row.p:.2f}){few}",
            "simulated",
            over_games(row.won == games),
        )

    rate = controls.rate.map("{:.1%}".format)
    order = 100 * habits["gain from order"]
    worst_stop = course.loc[course["HMM, Viterbi"].idxmin()]
    worst_edit = edits.iloc[0]
    unedited = edits.viterbi["no edit"]
    return [
        (
            "Both methods tell Killers from MarkovKillers (figs 4, 5)",
            "high rates",
            f"HMM {upper['HMM (%)']}%, AMBR {upper['AMBR (%)']}%",
            "simulated",
            agrees(min(upper["HMM (%)"], upper["AMBR (%)"]) > 90),
        ),
        ahead_in_every_game("Killers", 4, results.loc["K"]),
        ahead_in_every_game("MarkovKillers", 5, results.loc["MK"]),
        (
            "The HMM beats AMBR on inexperienced against experienced (figs 6, 7)",
            "significantly",
            f"{lower['HMM (%)']}% against {lower['AMBR (%)']}%; {lower.won} of {games} games{few}",
            "simulated",
            over_games(lower.won > lower.lost and lower.p < 0.05),
        ),
        (
            "A plain Markov chain does as well as the HMM",
            "not tried",
            f"in one game it gets {rate['Markov chain']}, and the HMM {rate['HMM, Viterbi']}",
            "simulated",
            "ours",
        ),
        (
            "Frequencies alone give low rates for any classifier",
            "argued, not tested",
            f"in one game a regression on them gets {rate['logistic regression']}, "
            f"and the HMM {rate['HMM, Viterbi']}",
            "simulated",
            "ours",
        ),
        (
            "The order of actions is why",
            "argued, not tested",
            f"order adds {order.min():.0f} to {order.max():.0f} points, by our choice of matrix",
            "simulated",
            "cannot be tested",
        ),
        (
            "Viterbi scoring depends on stopping training early",
            "no stopping rule given",
            f"{worst_stop['HMM, Viterbi']:.0%} at {worst_stop.name} iterations; "
            f"forward score {worst_stop['HMM, forward']:.0%}",
            "simulated",
            "ours",
        ),
        (
            "Viterbi scoring depends on Table 1's zeros",
            "depends on the start in general",
            f"{(edits.viterbi < unedited - 0.1).sum()} of {len(edits) - 1} zeros matter; at worst "
            f"({worst_edit.name}) a type's rate goes from {unedited:.0%} to "
            f"{worst_edit.viterbi:.0%}; forward score {worst_edit.forward:.0%}",
            "simulated",
            "ours",
        ),
        BARTLE,
    ]
