def unseen_share(tries: int) -> float:
    """How common a thing that none of `tries` showed can be, by the exact binomial 95% interval."""
    return float(1 - 0.025 ** (1 / tries))
