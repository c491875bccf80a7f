"""Notebook 13's rows of docs/claims.md, from the results that it hands over."""

MIXED = "public + recorded + simulated"
OTHER_GAMES = ["tap game", "StarCraft II"]


def rows(LENGTHS, labels, readings, steps, contest, totals, transfer, GAMES):
    bots, people = sum(labels == "bot"), sum(labels == "human")
    ladder, (paper, ours, rival) = totals(steps), contest["filter"].unique()
    shortest, longest = min(LENGTHS), max(LENGTHS)
    accuracy = contest.pivot_table("accuracy", ["seconds", "data"], "filter")

    def caught(row):
        found, accused = bots - int(row.missed), int(row.accused)
        return f"{found} of {bots} bots caught, {accused} of {people} people accused"

    def result(name, seconds):
        row = ladder.loc[name, seconds]
        return f"{row.accuracy:.2f}; {row.accused:.0f} logs accused, {row.missed:.0f} missed"

    def wins(name, seconds):
        lead = (accuracy[name] - accuracy[rival])[seconds].round(9)
        return f"{sum(lead > 0)} won, {sum(lead < 0)} lost, of {len(lead)}"

    def carried(name):
        return transfer.loc[name].loc[GAMES[:2], OTHER_GAMES].to_numpy().mean()

    one = readings.loc["one order a tick"]
    on_starcraft = {
        "The method finds other bot programs, in another game (StarCraft II)": (
            "left to future work",
            caught(one.loc["paper"]),
        ),
        "The same, with a likelihood as the distance": (
            f"the paper's: {bots - one.missed['paper']}",
            f"{caught(one.loc['likelihood'])}; p = {one.p['likelihood']:.2f}",
        ),
    }
    on_all = {
        f"The recommended filter's mean accuracy over seven data sets, at {seconds} s": (
            f"the paper's: {result('paper', seconds)}",
            result("margin", seconds),
        )
        for seconds in LENGTHS
    }
    on_all[f"The same without the t-test and with no other change, at {shortest} s"] = (
        f"the paper's: {ladder.accuracy['paper', shortest]:.2f}",
        result("no t-test", shortest),
    )
    on_all["Fitted to OpenKore, the recommended filter's accuracy in two other games"] = (
        f"the paper's: {carried(paper):.2f}",
        f"{carried(ours):.2f}",
    )
    for seconds in dict.fromkeys([longest, shortest]):
        on_all[f"Angles beat two of Cornelissen et al.'s features, at {seconds} s"] = (
            "100% against 92% with all seven",
            f"the paper's method: {wins(paper, seconds)}; ours: {wins(ours, seconds)}",
        )
    return [
        (claim, *row, data, "ours")
        for data, found in [("public", on_starcraft), (MIXED, on_all)]
        for claim, row in found.items()
    ]
