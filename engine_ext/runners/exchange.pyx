"""The usual turn with a child process: a write, a wait, and a read that brings one whole line."""
from libc.string cimport memchr
from posix.unistd cimport read, write

cdef extern from "<poll.h>" nogil:
    enum:
        POLLIN

    struct pollfd:
        int fd
        short events, revents

    int poll(pollfd* files, unsigned long count, int milliseconds)

cdef enum:
    ROOM = 4096


def exchange(int writer, int reader, int log, bytes data not None, int milliseconds):
    """The line that answers the data, without its ending. The writer must not block.

    If anything else happens, such as a wait, an error or something in the log, it stops there. It
    then gives what is still to be sent and what has been read, for the caller to go on from.
    """
    cdef char heard[ROOM]
    cdef const char* message = data
    cdef ssize_t length = len(data), sent, size = 0
    cdef pollfd files[2]
    files[0], files[1] = pollfd(reader, POLLIN, 0), pollfd(log, POLLIN, 0)
    with nogil:
        sent = write(writer, message, length)
        if sent == length and poll(files, 2, milliseconds) == 1 and files[0].revents == POLLIN:
            size = read(reader, heard, ROOM)
    if size <= 0 or memchr(heard, b"\n", size) != &heard[size - 1]:
        return data[max(sent, 0):], heard[:max(size, 0)]
    size -= 1
    while size and heard[size - 1] == b"\r":
        size -= 1
    return heard[:size]
