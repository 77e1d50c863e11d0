"""How much memory a process uses."""

import psutil


def private_memory(process: int | None = None) -> int:
    """In bytes, less mapped files where the system tells of them. It is 0 for one that has gone."""
    try:
        memory = psutil.Process(process).memory_info()
    except psutil.Error:
        return 0
    return int(memory.rss - getattr(memory, "shared", 0))


def half_the_memory() -> int:
    """The limit where one bot runs outside any worker."""
    return int(psutil.virtual_memory().total) // 2


def own_share(process: int) -> int:
    """Like `private_memory`, but slower, and a page that forks share is divided among them."""
    try:
        facts = psutil.Process(process).memory_full_info()
    except psutil.Error:  # On macOS only root may ask.
        return private_memory(process)
    return min(private_memory(process), getattr(facts, "pss", facts.uss))
