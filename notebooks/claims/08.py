"""Notebook 08's rows of docs/claims.md, from the results that it hands over."""

MIXED = "recorded + simulated"


def rows(rate, bot_minutes, unseen, searched, rates, fresh_flagged, worst):
    fresh = rates.loc["as calibrated"]
    new_maps = unseen.loc["maps left out"]
    promise = f"set for {rate:.1%}"
    found = [
        (
            f"Default bots flagged within 60 s of moving ({trial})",
            f"{row.flagged} on their whole log",
            f"{row['flagged in 60 s']} of {row['default bots']}",
            MIXED,
        )
        for trial, row in unseen.iterrows()
    ]
    found += [
        (
            "Recorded bots called human, on maps left out",
            "–",
            f"{new_maps['called human']} of {new_maps['all bots']}",
            MIXED,
        ),
        (
            f"{bot_minutes} minutes of a default bot found in two hours of a person",
            "–",
            f"{searched.flagged} of {searched.bots}",
            MIXED,
        ),
        (
            "Fresh humans whom the bundled detector flags after ten minutes",
            promise,
            f"{fresh_flagged:.2%}: {fresh.flagged}",
            "simulated",
        ),
        (
            f"The same, for the worst other habit ({worst})",
            promise,
            rates.flagged[worst],
            "simulated",
        ),
        ("Fresh humans called human", "–", fresh["called human"], "simulated"),
    ]
    return [(*row, "ours") for row in found]
