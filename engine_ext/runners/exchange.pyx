"""The usual turn with a child process: a write, a wait, and a read that brings one whole line."""
cimport cython
from libc.string cimport memchr
from posix.unistd cimport read, write

from time import monotonic

cdef extern from "<poll.h>" nogil:
    enum:
        POLLIN

    struct pollfd:
        int fd
        short events, revents

    int poll(pollfd* files, unsigned long count, int milliseconds)

cdef enum:
    ROOM = 4096
    MOST_READS = 2              # Python's `print` writes the line's ending by itself.
    WAIT_MILLISECONDS = 50


@cython.auto_pickle(False)
cdef class Channel:
    """The files through which we talk to a process. The writer must not block.

    If a turn brings anything unusual, such as a wait, an error or something in the log, the
    subclass's `_finish_turn` goes on from there.
    """

    cdef public int _reader, _writer, _log
    cdef public bytes _heard    # What has been read, and not yet taken.
    cdef public double _deadline

    def ask(self, bytes data not None, double seconds, longest=None):
        """A whole turn: send the data, and give the line that answers it, without its ending."""
        cdef char heard[ROOM]
        cdef const char* message = data
        cdef ssize_t length = len(data), sent, size = 0
        self._deadline = <double>monotonic() + seconds
        if self._heard:
            return self._finish_turn(data, longest)
        with nogil:
            sent = write(self._writer, message, length)
            if sent == length:
                size = read_answer(self._reader, self._log, heard)
        if not size or memchr(heard, b"\n", size) != &heard[size - 1]:
            self._heard = heard[:size]
            return self._finish_turn(data[max(sent, 0):], longest)
        size -= 1
        while size and heard[size - 1] == b"\r":
            size -= 1
        return heard[:size]

    @property
    def is_silent(self):
        """Whether it has sent nothing past the last line that was taken."""
        return not self._heard or not self._heard.strip()


cdef ssize_t read_answer(int reader, int log, char* heard) noexcept nogil:
    """Returns how many bytes came."""
    cdef pollfd files[2]
    cdef ssize_t size = 0, more
    files[0], files[1] = pollfd(reader, POLLIN, 0), pollfd(log, POLLIN, 0)
    for _ in range(MOST_READS):
        if poll(files, 2, WAIT_MILLISECONDS) != 1 or files[0].revents != POLLIN:
            break
        more = read(reader, heard + size, ROOM - size)
        size += max(more, 0)
        if more <= 0 or size == ROOM or memchr(heard, b"\n", size) != NULL:
            break
    return size
