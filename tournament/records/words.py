"""Wording that messages in many folders share."""


def counted(count: int, noun: str) -> str:
    """As in "1 hand" and "2,000 hands"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
