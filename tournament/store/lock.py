"""Only one process writes a run's folder."""

import errno
import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tournament.errors import InputError


@contextmanager
def locked(run: Path) -> Iterator[None]:
    """Hold the folder's lock. The system lets go of it when the process ends in any way."""
    try:
        file = (run / ".lock").open("a+")
    except OSError as error:
        raise InputError(f"cannot write in {run}: {error.strerror}.") from None
    with file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(
                f"another process is writing {run}. Stop it, or wait for it to end."
            ) from None
        except OSError as error:
            # These mean a file system without locks, which must still hold runs.
            if error.errno not in (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP):
                raise
        yield
