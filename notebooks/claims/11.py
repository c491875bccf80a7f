"""Notebook 11's rows of docs/claims.md, from the results that it hands over."""


def rows(scores, leads, mixture, agreement, kinds, simple, adjusted_rand_score):
    rate, rivals = scores.accuracy, ["Table 1", "Table 1, long, forward", "n-gram regression"]
    found = [
        (
            f"Learned states tell IMK from EMK, against: {rival}",
            f"{rate[rival]:.1%}",
            f"{rate['automatic HMM']:.1%}; lead {{:+.1f}} points ({{:.1f}} to {{:.1f}})".format(
                *(0 - 100 * leads.loc[rival, ["lead", "lead_high", "lead_low"]])
            ),
        )
        for rival in rivals
    ]
    found.append(
        (
            "A mixture of HMMs finds the three kinds without labels",
            f"k-means: {adjusted_rand_score(kinds, simple):.2f}",
            f"{mixture.n_types_} types, adjusted Rand index {agreement:.2f}",
        )
    )
    return [(*row, "simulated", "ours") for row in found]
