"""The keys of a run's separate streams of randomness."""

import hashlib
import secrets


def fresh_seed() -> int:
    # Too many to search, so that a bot cannot work back from its own randomness to the deck.
    return secrets.randbits(63)


def stream_key(seed: int, stream: str) -> int:
    """A one-way hash: no stream's key tells anything about another's. Saved runs depend on it."""
    digest = hashlib.blake2b(f"{stream}:{seed}".encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little")
