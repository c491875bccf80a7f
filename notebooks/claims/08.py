"""Notebook 08's rows of docs/claims.md, from the results that it hands over."""


def rows(RATE, BOT_MINUTES, unseen, searched, people, worst, flagged):
    fresh, mixed = people["as calibrated"], "recorded + simulated"
    found = [
        (
            f"Default bots flagged within 60 s of moving ({trial})",
            f"{row.flagged} on their whole log",
            f"{row['flagged in 60 s']} of {row['default bots']}",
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
            f"{searched.flagged} of {searched.bots}",
            mixed,
        ),
        (
            "Fresh humans whom the bundled detector flags after ten minutes",
            f"set for {RATE:.1%}",
            f"{(fresh.verdict == 'suspect').mean():.2%}: {flagged(fresh)}",
            "simulated",
        ),
        (
            f"The same, for the worst other habit ({worst})",
            f"set for {RATE:.1%}",
            flagged(people[worst]),
            "simulated",
        ),
        ("Fresh humans called human", "–", f"{(fresh.verdict == 'human').mean():.1%}", "simulated"),
    ]
    return [(*row, "ours") for row in found]
