"""Notebook 13's rows of docs/claims.md, from its variables."""

RIVALS = ["Cornelissen, linear", "Cornelissen, 3 neighbours"]


def rows(LENGTHS, labels, contest, accuracy, **_):
    longest, shortest = accuracy.loc[max(LENGTHS)], accuracy.loc[min(LENGTHS)]
    starcraft = contest[(contest.data == "StarCraft II") & (contest.seconds == max(LENGTHS))]
    paper, mine = (starcraft.set_index("filter").loc[name] for name in ["paper", "recommended"])
    bots, people, mixed = (
        sum(labels == "bot"),
        sum(labels == "human"),
        "public + recorded + simulated",
    )

    def caught(row):
        return (
            f"{bots - row.missed} of {bots} bots caught, {row.accused} of {people} people accused"
        )

    def wins(table):
        rival = table[RIVALS].max(axis=1)
        return f"{sum(table.paper > rival)} won, {sum(table.paper < rival)} lost, of {len(table)}"

    def means(table):
        return f"the paper's: {table.paper.mean():.2f}", f"{table.recommended.mean():.2f}"

    return [
        (
            "The method finds other bot programs, in another game (StarCraft II)",
            "left to future work",
            caught(paper),
            "public",
            "ours",
        ),
        (
            "The same, with a likelihood as the distance",
            f"the paper's: {bots - paper.missed}",
            f"{caught(mine)}; p = {mine.p:.2f}",
            "public",
            "ours",
        ),
        (
            f"That filter's mean accuracy over the data sets, at {max(LENGTHS)} s",
            *means(longest),
            mixed,
            "ours",
        ),
        (f"The same, at {min(LENGTHS)} s", *means(shortest), mixed, "ours"),
        (
            f"Angles beat two of Cornelissen et al.'s features, at {max(LENGTHS)} s",
            "100% against 92% with all seven",
            wins(longest),
            mixed,
            "ours",
        ),
        (f"Angles against those features, at {min(LENGTHS)} s", "–", wins(shortest), mixed, "ours"),
    ]
