"""Notebook 12's rows of docs/claims.md, from the results that it hands over."""

from playtrace.results import agrees


def rows(accuracy, leads):
    """The `leads` are over AMBR."""
    in_points = 100 * leads.loc[["HMM, Viterbi", "HMM, forward"]]
    return [
        (
            f"Hanabi, {level}: {method}",
            f"beats AMBR, which gets {accuracy['AMBR', level]:.0%}",
            f"{accuracy[method, level]:.0%}; lead {lead:+.1f} ({low:.1f} to {high:.1f})",
            "public",
            "ours: " + agrees(low > 0),
        )
        for (method, level), lead, low, high in in_points.itertuples()
    ]
