"""Soft starts and stops for what is drawn."""


def smooth(value: float, start: float = 0.0, end: float = 1.0) -> float:
    """How far a value has come from one to the other, eased."""
    share = min(max((value - start) / (end - start), 0.0), 1.0)
    return share * share * (3 - 2 * share)
