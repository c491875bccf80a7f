"""Notebook 12's rows of docs/claims.md, from the results that it hands over."""

from playtrace.results import agrees

RIVALS = {"HMM, Viterbi": "AMBR", "HMM, forward": "AMBR", "automatic HMM": "n-gram regression"}


def rows(accuracy, leads, n_types, agreement):
    claims = []
    for method, rival in RIVALS.items():
        for level, (lead, low, high) in (100 * leads.loc[rival].loc[method]).iterrows():
            claims.append(
                (
                    f"Hanabi, {level}: {method}",
                    f"{rival}: {accuracy[rival, level]:.0%}",
                    f"{accuracy[method, level]:.0%}; lead {lead:+.1f} ({low:.1f} to {high:.1f})",
                    "public",
                    f"ours: {agrees(low > 0)}" if rival == "AMBR" else "ours",
                )
            )
    types = f"{n_types} types, adjusted Rand index {agreement:.2f}"
    return [
        *claims,
        ("Types without labels among Hanabi's three AIs", "–", types, "public", "ours"),
    ]
