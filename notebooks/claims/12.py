"""Notebook 12's rows of docs/claims.md, from the results that it hands over."""

from playtrace.results import agrees

PAIRS = [("HMM, Viterbi", "AMBR"), ("HMM, forward", "AMBR"), ("automatic HMM", "n-gram regression")]


def rows(levels, scores, leads, found):
    claims = []
    for method, rival in PAIRS:
        for level in levels:
            lead, low, high = 100 * leads.loc[rival, method, level]
            here = (
                f"{scores.accuracy[method, level]:.0%}; lead {lead:+.1f} ({low:.1f} to {high:.1f})"
            )
            verdict = "ours: " + agrees(low > 0) if rival == "AMBR" else "ours"
            theirs = f"{rival}: {scores.accuracy[rival, level]:.0%}"
            claims.append((f"Hanabi, {level}: {method}", theirs, here, "public", verdict))
    types = f"{found.types.chosen} types, adjusted Rand index {found.iloc[0, 1]:.2f}"
    return [
        *claims,
        ("Types without labels among Hanabi's three AIs", "–", types, "public", "ours"),
    ]
