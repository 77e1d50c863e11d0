"""Wording that messages in many folders share."""


def counted(count: int, noun: str) -> str:
    """As in "1 hand" and "2,000 hands"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def duration(seconds: float) -> str:
    """The time of a decision, as in "1.5 ms"."""
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{seconds * scale:,.1f} {unit}"
