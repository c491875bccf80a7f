"""Notebook 11's rows of docs/claims.md, from the results that it hands over."""


def rows(comparison, n_types, agreement):
    claims = []
    for rival in ["Table 1", "Table 1, long, forward", "n-gram regression"]:
        theirs = comparison.loc[rival]
        ahead = 0 - 100 * theirs  # the table has the rival's lead over us; 0 - 0 has no minus sign
        claims.append(
            (
                f"Learned states tell IMK from EMK, against: {rival}",
                f"{theirs.accuracy:.1%}",
                f"{comparison.accuracy['automatic HMM']:.1%}; lead {ahead.lead:+.1f} points "
                f"({ahead.lead_high:.1f} to {ahead.lead_low:.1f})",
                "simulated",
                "ours",
            )
        )
    without_labels = (
        "A mixture of HMMs finds the three kinds without labels",
        f"k-means: {agreement['k-means']:.2f}",
        f"{n_types} types, adjusted Rand index {agreement['mixture']:.2f}",
        "simulated",
        "ours",
    )
    return [*claims, without_labels]
