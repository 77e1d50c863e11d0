"""Whether this process can be forked whole. A fork lacks its parent's threads."""

import ctypes
import os
import re
import time
from contextlib import suppress

import psutil

_OPENMP = re.compile(r"/libgomp[^/]*$")
_SOFT_PAUSE = 1  # It keeps the settings, such as the number of threads.
_WAITS = 0, 0.01, 0.04  # In seconds. A thread that has ended is counted for a moment longer.


def _pause_openmp() -> None:
    """PyTorch and others keep a pool of GNU OpenMP's threads, which starts again when needed."""
    with suppress(OSError), open("/proc/self/maps", errors="replace") as maps:
        paths = {line.split(maxsplit=5)[-1].rstrip("\n") for line in maps}
        for path in filter(_OPENMP.search, paths):
            with suppress(OSError, AttributeError):  # Only since GCC 9 can it pause.
                ctypes.CDLL(path, os.RTLD_NOLOAD).omp_pause_resource_all(_SOFT_PAUSE)


def stop_threads() -> bool:
    """Stop those that start again by themselves, and say whether this is the only one left."""
    if not (child := os.fork()):  # NumPy's stop for a fork.
        os._exit(0)
    os.waitpid(child, 0)
    if psutil.Process().num_threads() == 1:
        return True
    _pause_openmp()
    for seconds in _WAITS:
        time.sleep(seconds)
        if psutil.Process().num_threads() == 1:
            return True
    return False
