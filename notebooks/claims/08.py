"""Notebook 08's rows of docs/claims.md, from its variables."""


def rows(RATE, BOT_MINUTES, unseen, searched, people, worst, accused, **_):
    fresh, mixed = people["as calibrated"], "recorded + simulated"
    found = [
        (
            f"Default bots caught within 60 s of moving ({trial})",
            f"{row.caught} on their whole log",
            f"{row['caught in 60 s']} of {row['default bots']}",
            mixed,
        )
        for trial, row in unseen.iterrows()
    ]
    found += [
        (
            "Recorded bots called human, on maps left out",
            "–",
            f"{unseen['called human'].iloc[0]} of {unseen['all bots'].iloc[0]}",
            mixed,
        ),
        (
            f"{BOT_MINUTES} minutes of a default bot found in two hours of a person",
            "–",
            f"{searched.caught} of {searched.bots}",
            mixed,
        ),
        (
            "Fresh humans called bots after ten minutes",
            f"set for {RATE:.1%}",
            f"{(fresh.verdict == 'bot').mean():.2%}: {accused(fresh)}",
            "simulated",
        ),
        (
            f"The same, for the worst other habit ({worst})",
            f"set for {RATE:.1%}",
            accused(people[worst]),
            "simulated",
        ),
        ("Fresh humans called human", "–", f"{(fresh.verdict == 'human').mean():.1%}", "simulated"),
    ]
    return [(*row, "ours") for row in found]
