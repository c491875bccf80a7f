"""Rates with their exact 95% intervals."""

from scipy.special import betaincinv


def interval(count: float, total: float) -> tuple[float, float]:
    """The exact (Clopper-Pearson) two-sided 95% interval of a proportion.

    >>> [round(end, 3) for end in interval(0, 25)]
    [0.0, 0.137]
    """
    low = betaincinv(count, total - count + 1, 0.025) if count > 0 else 0
    high = betaincinv(count + 1, total - count, 0.975) if count < total else 1
    return float(low), float(high)


def share(count: int, total: int, digits: int = 1) -> str:
    """A count with its 95% interval, as text.

    >>> share(0, 25)
    '0 of 25 (0.0–13.7%)'
    """
    if not total:
        return "0 of 0"
    low, high = interval(count, total)
    return f"{count:,} of {total:,} ({100 * low:.{digits}f}–{100 * high:.{digits}f}%)"
